// Reads the run from the page's data elements. A record is parsed only when it is shown.

/** @import {Detail, Index, Kept, Source, Test, Timeline, Totals, Verdict} from "./types.js" */

/** @param {string} id */
function dataText(id) {
  return document.getElementById(id)?.textContent ?? "";
}

export const [run, totals] = /** @type {[Index, Totals]} */ (JSON.parse(dataText("index")));

/** @type {Verdict[]} Worst first. */
export const VERDICTS = ["error", "failed", "diverged", "skipped", "passed"];

/** @type {Test[]} */
export const tests = run.tests.map(
  ([name, suite, verdict, microseconds, calls, assertions, reason, detail, timeline], at) => ({
    number: at + 1,
    name,
    suite: run.suites[suite],
    verdict,
    seconds: microseconds / 1e6,
    calls,
    assertions,
    reason: reason === null ? null : run.reasons[reason],
    detail,
    timeline,
    series: null,
  }),
);
for (const series of run.series) {
  for (const test of tests.slice(series.first, series.first + series.count)) test.series = series;
}

export const files = new Map(run.files.map((file) => [file.path, file]));

/** @type {string[] | undefined} */
let records;

/**
 * @param {Kept | null | undefined} kept
 * @returns {unknown}
 */
function record(kept) {
  if (typeof kept !== "number") return null;
  records ??= dataText("records").split("\n");
  return JSON.parse(records[kept]);
}

/** @param {Test} test */
export function detailOf(test) {
  return /** @type {Detail | null} */ (record(test.detail));
}

/** @param {Test} test */
export function timelineOf(test) {
  return /** @type {Timeline | null} */ (record(test.timeline));
}

/** @type {Map<string, Source & {rows: string[]}>} */
const sources = new Map();

/** @param {string} path */
export function sourceOf(path) {
  if (!sources.has(path)) {
    const source = /** @type {Source | null} */ (record(files.get(path)?.record));
    const rows = source?.text.replace(/\r?\n$/, "").split(/\r?\n/);
    if (source && rows) sources.set(path, { ...source, rows });
  }
  return sources.get(path);
}

/**
 * Keeps the run's order within each verdict.
 * @param {Test[]} some
 * @returns {Map<Verdict, Test[]>}
 */
export function byVerdict(some) {
  const groups = new Map(VERDICTS.map((verdict) => [verdict, /** @type {Test[]} */ ([])]));
  for (const test of some) groups.get(test.verdict)?.push(test);
  return groups;
}

/** @param {Test[]} some */
export function worstFirst(some) {
  return /** @type {Test[]} */ ([]).concat(...byVerdict(some).values());
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 * @returns {Map<K, T[]>}
 */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
