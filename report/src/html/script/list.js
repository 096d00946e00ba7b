// The list of tests beside every view of them, worst first, with its filter.

import { byVerdict, grouped, tests, VERDICTS, worstFirst } from "./data.js";
import { button, el, fill, having } from "./dom.js";
import { filter, withVerdict, withWords } from "./filter.js";
import { counted, figure } from "./format.js";
import { link, route } from "./route.js";
import { glyph, paged } from "./widgets.js";

/** @import {Test} from "./types.js" */

export const searchBox = /** @type {HTMLInputElement} */ (
  having(el("input"), {
    type: "search",
    placeholder: "Filter by name, suite or reason",
    "aria-label": "Filter tests",
    "aria-keyshortcuts": "/",
    spellcheck: "false",
  })
);
searchBox.addEventListener("input", () => setFilter({ q: searchBox.value }));

const chips = VERDICTS.filter((verdict) => tests.some((test) => test.verdict === verdict)).map(
  (verdict) => {
    const toggle = () => setFilter({ verdict: filter.verdict === verdict ? "" : verdict });
    return { verdict, element: button(`button.chip.${verdict}`, "", toggle) };
  },
);
const entries = el("div.entries");
const listStatus = having(el("p.status"), { role: "status" });

export const testList = el(
  "nav.side",
  el("div.filter", searchBox, el("div.chips", ...chips.map((chip) => chip.element))),
  entries,
  listStatus,
);
testList.ariaLabel = "Tests";

/** @param {Partial<typeof filter>} changes */
function setFilter(changes) {
  Object.assign(filter, changes);
  refreshList();
  dispatchEvent(new Event("filtered"));
}

/**
 * One test, or those iterations of one that the filter has left.
 * @param {Test[]} members Worst first.
 */
function entry(members) {
  const [{ series, number, name, verdict, reason, suite, calls }] = members;
  const wrong = members.filter((test) => test.reason).length;
  const all = counted(members.length, "iteration");
  const seriesNote = wrong > 0 ? `${figure(wrong)} of ${all} did not pass` : `${suite} · ${all}`;
  const element = link(
    "a.entry",
    series ? { iterations: series.first + 1 } : { test: number },
    glyph(verdict),
    el("span.name", series?.name ?? name),
    el("span.note", series ? seriesNote : (reason?.text ?? `${suite} · ${counted(calls, "call")}`)),
  );
  element.dataset.first = String(series ? series.first + 1 : number);
  return having(element, { title: series?.name ?? name });
}

export function refreshList() {
  const found = withWords(tests);
  const counts = byVerdict(found);
  for (const { verdict, element } of chips) {
    fill(element, glyph(verdict), el("b", figure(counts.get(verdict)?.length ?? 0)), verdict);
    element.ariaPressed = String(filter.verdict === verdict);
  }
  const shown = worstFirst(withVerdict(found));
  const groups = [...grouped(shown, (test) => test.series ?? test).values()];
  const rows = el("div");
  const more = paged(rows, groups, entry);
  fill(entries, rows, more, shown.length === 0 && el("p.empty", "No test matches."));
  entries.scrollTop = 0;
  const all = counted(tests.length, "test");
  fill(
    listStatus,
    el("span", shown.length < tests.length ? `${figure(shown.length)} of ${all}` : all),
    el("span.keys", el("kbd", "j"), el("kbd", "k"), " move ", el("kbd", "/"), " filter"),
  );
  if (searchBox.value !== filter.q) searchBox.value = filter.q;
  markCurrent();
}

export function markCurrent() {
  const test = tests[Number(route().get("test") ?? route().get("iterations")) - 1];
  const first = test?.series ? test.series.first + 1 : test?.number;
  entries.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = entries.querySelector(`[data-first="${first}"]`);
  current?.setAttribute("aria-current", "page");
  return current;
}
