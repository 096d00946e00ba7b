// The small parts that several views share.

import { files } from "./data.js";
import { button, el, fill, having } from "./dom.js";
import { figure, percent } from "./format.js";
import { link } from "./route.js";

/** @import {Content, Reached, Test, Verdict} from "./types.js" */

const PAGE_LENGTH = 200;
const GLYPHS = { passed: "✓", failed: "✕", diverged: "≠", error: "!", skipped: "–" };

/** @param {Verdict} verdict */
export function glyph(verdict) {
  const names = { role: "img", "aria-label": verdict, title: verdict };
  return having(el(`span.glyph.${verdict}`, GLYPHS[verdict]), names);
}

/** @param {Verdict} verdict */
export function badge(verdict) {
  return el(`span.badge.${verdict}`, `${GLYPHS[verdict]} ${verdict}`);
}

/** @param {Test} test */
export function testLink(test) {
  return link("a.test-link", { test: test.number }, glyph(test.verdict), test.name);
}

/**
 * A link, if the page holds that file.
 * @param {{path: string, line: number} | null} place
 * @param {string} [label]
 */
export function placeLink(place, label) {
  if (!place) return null;
  const { path, line } = place;
  const text = label ?? `${path.split(/[\\/]/).at(-1)}:${line}`;
  const element = files.has(path)
    ? link("a.place", { source: path, line }, text)
    : el("span.place", text);
  return having(element, { title: `${path}:${line}` });
}

/**
 * @param {string} title
 * @param {Content[]} children
 */
export function section(title, ...children) {
  return el("section", el("h2", title), ...children);
}

/**
 * @param {Content} title
 * @param {Content[]} about
 */
export function heading(title, ...about) {
  const parts = about.filter(Boolean).map((part) => el("span", part));
  return el("header.heading", el("h1", title), el("p.about", parts));
}

/** @param {string} text */
export function omission(text) {
  return el("p.omission", text);
}

/**
 * Names with their values. Those with none are passed over.
 * @param {[string, Content][]} pairs
 */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  const rows = given.flatMap(([name, value]) => [el("dt", name), el("dd", value)]);
  return rows.length > 0 && el("dl.facts", rows);
}

/** @param {string[]} texts */
export function stacked(texts) {
  return texts.map((text) => el("div", text));
}

/**
 * Fills `parent` a page at a time, so that no view takes longer for a larger run.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {(item: T, at: number) => HTMLElement} render
 * @param {number} [needed] How many must be there at once.
 * @returns {HTMLElement} The button that shows more.
 */
export function paged(parent, items, render, needed = 0) {
  let shown = 0;
  const show = (/** @type {number} */ count) => {
    for (const item of items.slice(shown, shown + count)) parent.append(render(item, shown++));
    more.hidden = shown === items.length;
    fill(more, `Show more (${figure(items.length - shown)} left)`);
  };
  const more = button("button.more", "", () => show(PAGE_LENGTH));
  parent.replaceChildren();
  show(needed + PAGE_LENGTH);
  return more;
}

/**
 * @template T
 * @typedef {object} Column
 * @property {string} name
 * @property {(item: T) => Content} cell
 * @property {string} [style] Its cells' class.
 * @property {(item: T) => number} [rank] Makes it sortable, with the greatest first.
 */

/**
 * @template T
 * @param {T[]} items
 * @param {(Column<T> | false)[]} wanted
 * @param {(item: T) => string} [rowStyle]
 */
export function table(items, wanted, rowStyle = () => "") {
  const columns = wanted.filter((column) => column !== false);
  const styled = (/** @type {string} */ tag, style = "") => (style ? `${tag}.${style}` : tag);
  const row = (/** @type {T} */ item) =>
    el(
      styled("tr", rowStyle(item)),
      columns.map((column) => el(styled("td", column.style), column.cell(item))),
    );
  const body = el("tbody");
  let more = paged(body, items, row);
  const heads = columns.map(({ name, style, rank }) => {
    const head = el(styled("th", style), name);
    if (!rank) return head;
    const sort = () => {
      const sign = head.ariaSort === "descending" ? 1 : -1;
      for (const other of heads) other.ariaSort = null;
      head.ariaSort = sign > 0 ? "ascending" : "descending";
      const sorted = items.toSorted((a, b) => sign * (rank(a) - rank(b)));
      const before = more;
      more = paged(body, sorted, row);
      before.replaceWith(more);
    };
    return fill(head, button("button", name, sort));
  });
  return el("div.table", el("table", el("thead", el("tr", heads)), body), more);
}

/** @param {number} share From 0 to 1. */
export function bar(share) {
  const filled = el("span");
  filled.style.width = `${100 * share}%`;
  return el("span.bar", filled);
}

/** @param {Reached} it */
export function gauge(it) {
  if (it.of === 0) return el("span.gauge.quiet", el("b", "none"));
  const counts = el("span.quiet", `${figure(it.reached)}/${figure(it.of)}`);
  return el("span.gauge", el("b", percent(it)), bar(it.reached / it.of), counts);
}

/**
 * A value, with the part that is unlike `other` marked.
 * @param {string} text
 * @param {string} other
 */
export function contrasted(text, other) {
  // A longer word shortens the padding, which would make all that follows it unlike.
  const unpadded = (/** @type {string} */ it) =>
    it.endsWith('"') ? it.slice(0, -1).trimEnd() : it;
  const [mine, theirs] = [[...unpadded(text)], [...unpadded(other)]];
  const shortest = Math.min(mine.length, theirs.length);
  let [start, tail] = [0, 0];
  while (start < shortest && mine[start] === theirs[start]) start++;
  while (start + tail < shortest && mine.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const ends = [0, start, mine.length - tail, mine.length];
  const [before, unlike, after] = [0, 1, 2].map((at) =>
    mine.slice(ends[at], ends[at + 1]).join(""),
  );
  return [before, unlike && el("mark", unlike), after, text.slice(unpadded(text).length)];
}
