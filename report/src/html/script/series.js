// The iterations of one test, as a table of inputs against results.

import { detailOf, tests, worstFirst } from "./data.js";
import { withVerdict, withWords } from "./filter.js";
import { counted, figure } from "./format.js";
import { link } from "./route.js";
import { badge, heading, omission, table } from "./widgets.js";

/** @import {Series, Test, View} from "./types.js" */

/**
 * @param {Series} series
 * @returns {View}
 */
export function seriesView({ name, first, count, of }) {
  const all = worstFirst(tests.slice(first, first + count));
  const shown = withVerdict(withWords(all));
  const wrong = all.filter((test) => test.reason).length;
  const label = (/** @type {Test} */ test) => test.name.slice(name.length).replace(/^ \[|\]$/g, "");
  // In a long run, only the first iterations that pass carry their inputs.
  const inputs = (shown[0] && detailOf(shown[0])?.inputs) ?? [];
  const inputColumns = inputs.map(([column], at) => ({
    name: column,
    style: "cell",
    cell: (/** @type {Test} */ test) => detailOf(test)?.inputs[at]?.[1],
  }));
  return {
    tab: "tests",
    title: name,
    content: [
      heading(
        [badge(all[0].verdict), name],
        all[0].suite,
        (count < of ? `${figure(count)} of ` : "") + counted(of, "iteration"),
        wrong > 0 && `${figure(wrong)} did not pass`,
      ),
      table(shown, [
        { name: "Verdict", cell: (test) => badge(test.verdict) },
        {
          name: "Iteration",
          style: "cell",
          cell: (test) => link("a", { test: test.number }, label(test) || name),
        },
        ...inputColumns,
        wrong > 0 && { name: "Result", style: "wide", cell: (test) => test.reason?.text },
        { name: "Calls", style: "number", cell: (test) => figure(test.calls) },
      ]),
      shown.length < count &&
        omission(`The filter hides ${counted(count - shown.length, "iteration")}.`),
    ],
  };
}
