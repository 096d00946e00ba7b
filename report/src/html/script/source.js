// A file's lines with how often each ran, the branches never taken, and the tests that got there.

import { coverageTotals } from "./coverage.js";
import { files, grouped, sourceOf, tests, worstFirst } from "./data.js";
import { el, having } from "./dom.js";
import { counted, figure } from "./format.js";
import { link, route } from "./route.js";
import { facts, heading, omission, testLink } from "./widgets.js";

/** @import {Branch, Line, Paragraph, Source, Test, View} from "./types.js" */
/** @typedef {{line?: Line, paragraph?: Paragraph, branches: Branch[], wrong: Test[]}} LineFacts */

/** The browser lays out only the blocks that are in sight. */
const BLOCK_LINES = 100;
const MOST_TESTS_NAMED = 20;

/** @param {number} hits */
function tally(hits) {
  return hits > 0 ? `${figure(hits)}×` : "never";
}

/** @param {string} text */
function highlighted(text) {
  if (/^(.{6}[*/]|\s*\*>)/.test(text)) return el("span.comment", text);
  return text.split(/('[^']*'|"[^"]*")/).map((it, at) => (at % 2 ? el("span.literal", it) : it));
}

/** @param {LineFacts} it */
function countsOn({ line, paragraph, branches }) {
  const others = paragraph ? [paragraph, ...branches] : branches;
  return [...(line?.hits ?? []), ...others.map((it) => it.hits)];
}

/** @param {number[]} hits */
function lineState(hits) {
  if (hits.length === 0) return "plain";
  if (hits.every((count) => count > 0)) return "reached";
  return hits.some((count) => count > 0) ? "partial" : "missed";
}

/**
 * @param {Test[]} some
 * @param {number} unnamed
 */
function testNames(some, unnamed) {
  const named = worstFirst(some).slice(0, MOST_TESTS_NAMED);
  const others = some.length - named.length + unnamed;
  const rest = others > 0 ? [el("div.quiet", `and ${counted(others, "more test")}`)] : [];
  return [...named.map((test) => el("div", testLink(test))), ...rest];
}

/** @param {LineFacts} it */
function linePanel({ line, branches, wrong }) {
  const times = (/** @type {number} */ hits) => (hits > 0 ? counted(hits, "time") : "never");
  const reaching = line?.tests.flatMap((place) => tests[place] ?? []) ?? [];
  const panel = facts([
    ["Ran", line?.hits.map(times).join(", then ")],
    ["Branches", branches.map((it) => el("div", el("code", it.label), `: ${times(it.hits)}`))],
    ["Went wrong here", testNames(wrong, 0)],
    ["Reached by", testNames(reaching, line?.tests_left_out ?? 0)],
  ]);
  return panel && el("div.line-panel", panel);
}

/**
 * @param {string} path
 * @param {number} number
 * @param {string} text
 * @param {LineFacts} it
 */
function sourceLine(path, number, text, it) {
  const counts = countsOn(it);
  const state = lineState(counts);
  const untaken = state === "partial" ? it.branches.filter((branch) => branch.hits === 0) : [];
  const hits = counts.at(0);
  const gutter = link(
    "a.gutter",
    { source: path, line: number },
    el("span.line-number", String(number)),
    el("span.hits", hits !== undefined && tally(hits)),
    el("span.state", state === "partial" && "◐"),
  );
  if (state === "plain") gutter.tabIndex = -1;
  return el(
    `div.line.${state}`,
    gutter,
    el(it.paragraph ? "code.label" : "code", highlighted(text.trimEnd())),
    untaken.length > 0 && el("span.tag", `never: ${untaken.map((it) => it.label).join(", ")}`),
    it.wrong.length > 0 && el("span.tag.failed", `${counted(it.wrong.length, "test")} went wrong`),
  );
}

/** @param {Source & {rows: string[]}} source */
function listing({ path, rows, ...source }) {
  const wanted = Number(route().get("line"));
  const lines = new Map(source.lines.map((line) => [line.line, line]));
  const paragraphs = new Map(source.paragraphs.map((it) => [it.line, it]));
  const branches = grouped(source.branches, (branch) => branch.line);
  const wrongHere = tests.filter((test) => test.reason?.place?.[0] === path);
  const wrong = grouped(wrongHere, (test) => test.reason?.place?.[1]);
  const blocks = el("div");
  rows.forEach((text, at) => {
    const number = at + 1;
    const it = {
      line: lines.get(number),
      paragraph: paragraphs.get(number),
      branches: branches.get(number) ?? [],
      wrong: wrong.get(number) ?? [],
    };
    if (at % BLOCK_LINES === 0) {
      const isNear = Math.abs(at - wanted) <= 2 * BLOCK_LINES;
      blocks.append(el(isNear ? "div" : "div.distant"));
    }
    const line = sourceLine(path, number, text, it);
    blocks.lastElementChild?.append(line);
    if (number === wanted) {
      line.classList.add("target");
      line.after(linePanel(it) || "");
    }
  });
  return el("div.listing", blocks);
}

/** @param {Source} source */
function outline({ path, paragraphs }) {
  const wanted = Number(route().get("line"));
  const current = paragraphs.findLast((paragraph) => paragraph.line <= wanted);
  const rows = paragraphs.map((paragraph) => {
    const { name, line, hits } = paragraph;
    const row = link(
      hits > 0 ? "a.paragraph" : "a.paragraph.missed",
      { source: path, line },
      el("span.name", name),
      el("span.hits", tally(hits)),
    );
    return paragraph === current ? having(row, { "aria-current": "location" }) : row;
  });
  const side = el("nav.side.outline", el("h2", "Paragraphs"), el("div.entries", rows));
  return having(side, { "aria-label": "Paragraphs" });
}

/**
 * @param {string} path
 * @returns {View | undefined}
 */
export function sourceView(path) {
  const [file, source] = [files.get(path), sourceOf(path)];
  if (!file) return undefined;
  const legend = [
    "◐ marks a statement or a branch that never ran",
    "a line's number opens its tests",
  ];
  return {
    tab: "coverage",
    title: path,
    side: source?.paragraphs.length ? outline(source) : undefined,
    content: [
      heading(path, ...legend),
      coverageTotals([file]),
      source ? listing(source) : omission("Its source was left out of this page."),
    ],
  };
}
