// One reason for a verdict: its line, its fields, who last set them, and the stack.

import { sourceOf } from "./data.js";
import { el } from "./dom.js";
import { link } from "./route.js";
import { contrasted, facts, placeLink, table } from "./widgets.js";

/** @import {Difference, Finding, LastWrite, Place, Step} from "./types.js" */
/** @typedef {{test: number, number: number, step: Step}} Origin The step at which it arose. */

const SHORT_VALUE = 20;

/** @type {Record<Finding["kind"], [string, string]>} Each kind's word, and its verdict's colour. */
export const FINDING_KINDS = {
  failure: ["failure", "failed"],
  divergence: ["divergence", "diverged"],
  gap: ["gap", "diverged"],
  effect: ["effect", "changed"],
  unjudged_effect: ["unjudged effect", "diverged"],
  error: ["error", "error"],
};

/**
 * The line, between its neighbours if the page holds its file.
 * @param {Place} place
 */
function excerpt({ path, line, text }) {
  const rows = sourceOf(path)?.rows;
  const numbers = rows?.[line - 1] ? [line - 1, line, line + 1] : [line];
  const row = (/** @type {number} */ number) =>
    el(
      number === line ? "div.here" : "div",
      el("span.line-number", String(number)),
      (rows?.[number - 1] ?? text).trimEnd(),
    );
  return el("div.excerpt", numbers.filter((it) => it === line || rows?.[it - 1]).map(row));
}

/** @param {LastWrite | undefined} write */
export function writer(write) {
  return write ? [write.by, " ", placeLink(write.location)] : [];
}

/**
 * Long values stand one above the other, where their characters line up.
 * @param {string} before What the first value is called.
 * @param {Difference[]} differences
 */
function valueColumns(before, differences) {
  const was = (/** @type {Difference} */ it) => contrasted(it.recorded, it.now);
  const is = (/** @type {Difference} */ it) => contrasted(it.now, it.recorded);
  if (differences.every((it) => Math.max(it.recorded.length, it.now.length) <= SHORT_VALUE)) {
    return [
      { name: before, style: "value.before", cell: was },
      { name: "Actual", style: "value.after", cell: is },
    ];
  }
  const both = (/** @type {Difference} */ it) =>
    facts([
      [before, el("code.before", was(it))],
      ["Actual", el("code.after", is(it))],
    ]);
  return [{ name: "Values", style: "stacked", cell: both }];
}

/**
 * @param {Finding} finding
 * @param {Origin} [origin]
 */
function differenceTable({ kind, differences, last_writes }, origin) {
  const writeOf = (/** @type {string} */ field) => last_writes.find((it) => it.field === field);
  const inStep = new Set(origin?.step.arguments.flatMap((it) => it.fields.map((it) => it.name)));
  const name = (/** @type {string} */ field) =>
    origin && inStep.has(field)
      ? link("a", { test: origin.test, step: origin.number, field }, field)
      : field;
  return table(differences, [
    { name: "Field", style: "code", cell: (it) => name(it.field) },
    { name: "Picture", style: "code.quiet.picture", cell: (it) => it.picture },
    ...valueColumns(kind === "failure" ? "Expected" : "Recorded", differences),
    differences.some((it) => writeOf(it.field)) && {
      name: "Last set by",
      cell: (it) => writer(writeOf(it.field)),
    },
  ]);
}

/**
 * @param {Finding} finding
 * @param {Origin} [origin]
 */
export function findingCard(finding, origin) {
  const { location, details, differences, last_writes, stack } = finding;
  const [word, colour] = FINDING_KINDS[finding.kind];
  const otherWrites = last_writes.filter((it) => !differences.some((d) => d.field === it.field));
  const where = [
    location && placeLink(location, `${location.path}:${location.line}`),
    location?.paragraph && el("span", `in ${location.paragraph}`),
    origin &&
      link(
        "a",
        { test: origin.test, step: origin.number },
        `step ${origin.number} of the timeline`,
      ),
  ];
  return el(
    `article.finding.${colour}`,
    el("header", el("h3", el("span.kind", word), finding.headline), el("p.where", where)),
    location && excerpt(location),
    details.length > 0 && el("pre.details", details.join("\n")),
    differences.length > 0 && differenceTable(finding, origin),
    facts([
      ["Last set", otherWrites.map((it) => el("div", el("code", it.field), ": ", writer(it)))],
      ["Stack", stack.map((it) => el("div", el("code", `${it.what} `), placeLink(it.location)))],
    ]),
  );
}
