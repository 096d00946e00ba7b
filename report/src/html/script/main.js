// The frame, and the view that the fragment asks for.

import { coverageView } from "./coverage.js";
import { run, tests } from "./data.js";
import { button, el, fill, spelled } from "./dom.js";
import { filter } from "./filter.js";
import { onKey } from "./keys.js";
import { markCurrent, refreshList, testList } from "./list.js";
import { outcome, overview } from "./overview.js";
import { profileView } from "./profile.js";
import { amendRoute, link, route } from "./route.js";
import { seriesView } from "./series.js";
import { sourceView } from "./source.js";
import { testView } from "./test.js";
import { heading } from "./widgets.js";

/** @import {View} from "./types.js" */

const tabs = {
  tests: link("a", {}, "Tests"),
  coverage: run.files.length > 0 && link("a", { view: "coverage" }, "Coverage"),
  profile: run.profile && link("a", { view: "profile" }, "Profile"),
};
const main = el("main");
const panes = el("div.panes", main);

/** @returns {View | undefined} */
function wantedView() {
  const { test, iterations, source, view } = Object.fromEntries(route());
  const numbered = tests[Number(test ?? iterations) - 1];
  if (test) return numbered && testView(numbered);
  if (iterations) return numbered?.series ? seriesView(numbered.series) : undefined;
  if (source) return sourceView(source);
  if (view === "coverage") return coverageView();
  return view === "profile" ? profileView() : overview();
}

function showView() {
  const title = "This report has no such view";
  const view = wantedView() ?? { tab: "tests", title, content: [heading(title)] };
  const side = view.tab === "tests" ? testList : view.side;
  const shownSide = main.previousElementSibling;
  if (shownSide !== side) {
    shownSide?.remove();
    if (side) main.before(side);
  }
  panes.classList.toggle("home", view.title === outcome());
  fill(main, el("div.view", view.content));
  for (const [name, tab] of Object.entries(tabs)) {
    if (tab) tab.ariaCurrent = name === view.tab ? "page" : null;
  }
  document.title = spelled(`${view.title} · zreplay`);
}

/**
 * A link leaves the filter as it is, unless it names one. Back restores the earlier one.
 * @param {boolean} isRevisit
 */
function followFilter(isRevisit) {
  const [q, verdict] = [route().get("q"), route().get("verdict")];
  const wanted = { q: q ?? "", verdict: verdict ?? "" };
  const isOther = wanted.q !== filter.q || wanted.verdict !== filter.verdict;
  if (isOther && (q || verdict || isRevisit)) {
    Object.assign(filter, wanted);
    refreshList();
  }
  amendRoute(filter);
}

function navigate() {
  const isRevisit = history.state !== null;
  const scrollers = () => [...panes.querySelectorAll(".entries, main")];
  followFilter(isRevisit);
  const before = { title: document.title, scrolls: scrollers().map((it) => it.scrollTop) };
  showView();
  // A link within a view, as from one line to another, moves nothing that it need not.
  const isSameView = document.title === before.title;
  if (isSameView) for (const [at, it] of scrollers().entries()) it.scrollTop = before.scrolls[at];
  if (isRevisit || !isSameView) main.scrollTop = history.state?.scroll ?? 0;
  markCurrent();
  panes.querySelector(".side [aria-current]")?.scrollIntoView({ block: "nearest" });
  const target = main.querySelector(".target");
  if (target instanceof HTMLElement) {
    target.tabIndex = 0;
    target.focus({ preventScroll: true });
    const { top } = target.getBoundingClientRect();
    const isInSight = top > 0.15 * innerHeight && top < 0.7 * innerHeight;
    if (!isRevisit && !isInSight) target.scrollIntoView({ block: "center" });
  } else if (document.activeElement === document.body) {
    main.focus({ preventScroll: true });
  }
  rememberScroll();
}

function rememberScroll() {
  history.replaceState({ scroll: main.scrollTop }, "");
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
}

main.tabIndex = -1;
document.body.append(
  el(
    "header.top",
    el("b.brand", "zreplay"),
    el("nav", Object.values(tabs)),
    el("span.outcome", outcome()),
    button("button.theme", "Light / dark", switchTheme),
  ),
  panes,
);
addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
addEventListener("filtered", () => {
  amendRoute(filter);
  if (route().has("iterations")) showView();
});
main.addEventListener("scrollend", rememberScroll);
main.addEventListener("click", rememberScroll);
refreshList();
navigate();
