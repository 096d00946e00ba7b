// Coverage in all, by program and by file.

import { run } from "./data.js";
import { el } from "./dom.js";
import { counted, figure, percent } from "./format.js";
import { link } from "./route.js";
import { bar, gauge, heading, section, table } from "./widgets.js";

/** @import {Covered, View} from "./types.js" */

const MEASURES = /** @type {const} */ ([
  ["statements", "Statements"],
  ["branches", "Branches"],
  ["paragraphs", "Paragraphs"],
]);

/** @param {Covered[]} parts */
export function coverageTotals(parts) {
  const tiles = MEASURES.map(([measure, name]) => {
    const reached = parts.reduce((sum, part) => sum + part[measure].reached, 0);
    const of = parts.reduce((sum, part) => sum + part[measure].of, 0);
    return el(
      "div",
      el("span", name),
      el("b", percent({ reached, of })),
      of > 0 && bar(reached / of),
      el("span.quiet", `${figure(reached)} of ${figure(of)}`),
    );
  });
  return el("div.tiles", tiles);
}

/**
 * @param {string} noun
 * @param {(Covered & {name?: string})[]} parts
 */
function coverageTable(noun, parts) {
  return table(parts, [
    {
      name: noun,
      style: "code.wide",
      cell: ({ name, path }) => link("a", { source: path }, name ?? path),
    },
    ...MEASURES.map(([measure, name]) => ({
      name,
      cell: (/** @type {Covered} */ part) => gauge(part[measure]),
      rank: (/** @type {Covered} */ { [measure]: it }) => (it.of ? 1 - it.reached / it.of : 0),
    })),
  ]);
}

/** @returns {View} */
export function coverageView() {
  const { programs, files, uncounted } = run;
  return {
    tab: "coverage",
    title: "Coverage",
    content: [
      heading("Coverage", counted(programs.length, "program"), counted(files.length, "file")),
      coverageTotals(programs),
      uncounted.length > 0 &&
        el("p.quiet", `Not counted, because they do not compile: ${uncounted.join(", ")}`),
      section("Programs, with their copybooks", coverageTable("Program", programs)),
      section("Files", coverageTable("File", files)),
    ],
  };
}
