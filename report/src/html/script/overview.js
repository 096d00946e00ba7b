// The first view: how the run went, where it went wrong, and what the page lacks.

import { coverageTotals } from "./coverage.js";
import { byVerdict, grouped, run, tests, totals, worstFirst } from "./data.js";
import { el } from "./dom.js";
import { findingCard } from "./finding.js";
import { counted, duration, figure } from "./format.js";
import { link } from "./route.js";
import { facts, heading, placeLink, section, stacked, table, testLink } from "./widgets.js";

/** @import {Test, View} from "./types.js" */

const wrongTests = worstFirst(tests.filter((test) => test.reason));

export function outcome() {
  const all = counted(tests.length, "test");
  if (wrongTests.length > 0) return `${figure(wrongTests.length)} of ${all} did not pass`;
  if (run.run_errors.length > 0)
    return `${counted(run.run_errors.length, "fault")} outside the tests`;
  const passed = tests.filter((test) => test.verdict === "passed").length;
  if (tests.length === 0) return "No test ran";
  return passed < tests.length ? `${figure(passed)} of ${all} passed` : `${all} passed`;
}

/** Its parts are named and counted by the list's filter. */
function verdictBar() {
  const parts = [...byVerdict(tests)].filter(([, some]) => some.length > 0);
  return el(
    "div.verdicts",
    parts.map(([verdict, some]) => {
      const part = el(`span.${verdict}`);
      part.style.flexGrow = String(some.length);
      part.title = `${figure(some.length)} ${verdict}`;
      return part;
    }),
  );
}

/** @param {Test[]} some Those that went wrong in one place. */
function causeCell([first, ...others]) {
  const q = first.reason?.place?.join(":") ?? first.reason?.text ?? "";
  const rest = others.length > 0 && link("a.quiet", { q }, `and ${figure(others.length)} more`);
  return [el("div", first.reason?.text), el("div.examples", testLink(first), rest)];
}

function causes() {
  const groups = grouped(wrongTests, ({ reason }) => reason?.place?.join(":") ?? reason?.text);
  const place = (/** @type {Test[]} */ [{ reason }]) =>
    reason?.place && placeLink({ path: reason.place[0], line: reason.place[1] });
  return table(
    [...groups.values()].sort((a, b) => b.length - a.length),
    [
      { name: "Tests", style: "number", cell: (some) => figure(some.length) },
      { name: "First reason", style: "wide", cell: causeCell },
      { name: "Line", cell: place },
    ],
  );
}

function warnings() {
  return table(totals.warnings, [
    { name: "Tests", style: "number", cell: ([, [, count]]) => figure(count) },
    { name: "Warning", style: "wide", cell: ([, [text]]) => text },
    { name: "Line", cell: ([[path, line]]) => placeLink({ path, line }) },
  ]);
}

/** @param {number} count */
function testsIfAny(count) {
  return count > 0 && counted(count, "test");
}

function omissions() {
  const lacking = (/** @type {(test: Test) => boolean} */ lacks) =>
    testsIfAny(tests.filter(lacks).length);
  return facts([
    ["Findings and output", lacking((test) => test.detail === "left out")],
    ["Timelines", lacking((test) => test.timeline === "left out")],
    ["Source", stacked(run.files.filter((it) => it.record === "left out").map((it) => it.path))],
  ]);
}

/** @returns {View} */
export function overview() {
  const leftOut = omissions();
  const ran = facts([
    ["Executed", totals.executed.join(", ")],
    ["Played, not executed", totals.played.join(", ")],
    ["Not compared", stacked(totals.not_compared)],
    ["What-if effects", testsIfAny(totals.with_effects)],
    ["Accepted gaps", testsIfAny(totals.with_accepted_gaps)],
    ["Accepted changes", testsIfAny(totals.with_accepted_changes)],
  ]);
  const errors = run.run_errors.flatMap(([name, finding]) => [
    el("h3", name),
    findingCard(finding),
  ]);
  const advice = "To see all of a test, run it alone with --html.";
  const about = [counted(totals.calls, "call"), counted(totals.assertions, "assertion")];
  return {
    tab: "tests",
    title: outcome(),
    content: [
      heading(outcome(), ...about, duration(run.seconds)),
      verdictBar(),
      errors.length > 0 && section("Outside the tests", errors),
      wrongTests.length > 0 && section("Where tests went wrong", causes()),
      totals.warnings.length > 0 && section("Warnings", warnings()),
      run.files.length > 0 && section("Coverage", coverageTotals(run.programs)),
      ran && section("What ran", ran),
      leftOut && section("Left out of this page", leftOut, el("p.quiet", advice)),
    ],
  };
}
