// Where the run's work went, by program and by paragraph.

import { run } from "./data.js";
import { el } from "./dom.js";
import { duration, figure } from "./format.js";
import { bar, heading, placeLink, section, table } from "./widgets.js";

/** @import {View, Work} from "./types.js" */
/** @typedef {Work & {program?: string}} WorkRow */

/**
 * @param {string} noun
 * @param {WorkRow[]} rows
 */
function workTable(noun, rows) {
  const most = rows.reduce((most, row) => Math.max(most, row.statements), 1);
  /**
   * @param {string} name
   * @param {(work: Work) => number} rank
   */
  const measure = (name, rank, show = figure) => ({
    name,
    rank,
    style: "number",
    cell: (/** @type {Work} */ work) => show(rank(work)),
  });
  return table(
    rows.toSorted((a, b) => b.statements - a.statements),
    [
      {
        name: noun,
        style: "code.wide",
        cell: (row) => [placeLink(row, row.name), el("span.quiet", ` ${row.program ?? ""}`)],
      },
      { name: "", style: "share", cell: (row) => bar(row.statements / most) },
      measure("Statements", (it) => it.statements),
      measure("Time", (it) => it.time_ns / 1e9, duration),
      measure("Entered", (it) => it.entered),
      measure("Calls", (it) => it.calls),
      measure("Peak bytes", (it) => it.peak_storage),
    ],
  );
}

/** @returns {View} */
export function profileView() {
  const programs = run.profile?.programs ?? [];
  const wholes = programs.map((program) => program.total);
  const paragraphs = programs.flatMap(({ total, paragraphs }) =>
    paragraphs.map((work) => ({ ...work, program: total.name })),
  );
  return {
    tab: "profile",
    title: "Profile",
    content: [
      heading("Profile", "Each row is its own share, without what it performs or calls"),
      section("Programs", workTable("Program", wholes)),
      section("Paragraphs", workTable("Paragraph", paragraphs)),
    ],
  };
}
