// A 3270 screen, drawn on its grid.

import { el, having, UNSEEN } from "./dom.js";

/** @import {Screen, Span} from "./types.js" */

/**
 * @param {HTMLElement} element
 * @param {number} row
 * @param {number} column
 */
function placed(element, row, column) {
  element.style.top = `${row}lh`;
  element.style.left = `${column}ch`;
  return element;
}

/** @param {Span} span */
function screenSpan(span) {
  // Spelling a character out would move its neighbours off their columns.
  const element = el("span", span.text.replace(UNSEEN, "\uFFFD"));
  element.dataset.colour = span.colour;
  element.classList.toggle("input", span.is_input);
  element.classList.toggle("bright", span.is_bright);
  element.classList.toggle("reversed", span.is_reversed);
  element.classList.toggle("underlined", span.is_underlined);
  return placed(element, span.row, span.column);
}

/** @param {Screen} screen */
export function drawScreen({ spans, cursor }) {
  const grid = el("div.grid", spans.map(screenSpan), cursor && placed(el("i"), ...cursor));
  const status = el(
    "figcaption",
    el("span", "3270 · 24×80"),
    cursor && el("span", `cursor ${cursor[0] + 1}/${cursor[1] + 1}`),
  );
  return el("div.screen", having(el("figure", grid, status), { "aria-label": "3270 screen" }));
}
