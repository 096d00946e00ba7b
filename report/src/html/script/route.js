// The URL's fragment says what is shown: `#test=3&step=2`, `#source=cobol/A.cbl&line=88`.

import { el } from "./dom.js";

/** @import {Content} from "./types.js" */
/** @typedef {Record<string, string | number>} Target */

export function route() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {Target} target */
export function fragment(target) {
  const encoded = (/** @type {string | number} */ it) =>
    encodeURIComponent(it).replaceAll("%2F", "/");
  const parts = Object.entries(target).filter(([, value]) => value !== "");
  return `#${parts.map(([key, value]) => `${key}=${encoded(value)}`).join("&")}`;
}

/**
 * Changes the fragment with no new entry in the history. An empty value removes its key.
 * @param {Target} changes
 */
export function amendRoute(changes) {
  const amended = fragment({ ...Object.fromEntries(route()), ...changes });
  if (amended !== (location.hash || "#")) history.replaceState(history.state, "", amended);
}

/**
 * The only maker of links, so none leads out of the page.
 * @param {string} selector
 * @param {Target} target
 * @param {Content[]} children
 */
export function link(selector, target, ...children) {
  const element = el(selector, ...children);
  element.setAttribute("href", fragment(target));
  return element;
}
