// Keys for the list. Everything else is a link, a button or a disclosure, which Tab reaches.

import { searchBox } from "./list.js";

/**
 * Follows the side's next or previous link.
 * @param {boolean} isForward
 */
function moveInList(isForward) {
  const current = document.querySelector(".entries [aria-current]");
  const more = document.querySelector(".entries .more");
  if (isForward && current && !current.nextElementSibling && more instanceof HTMLElement) {
    more.click();
  }
  const sibling = isForward ? current?.nextElementSibling : current?.previousElementSibling;
  const next = current ? sibling : document.querySelector(".entries a");
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  next.click();
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event;
  const isTyping = target === searchBox;
  const isInSide = target instanceof Element && target.closest(".side");
  if (isTyping && key === "Enter") {
    /** @type {HTMLElement | null} */ (document.querySelector(".entries a"))?.click();
    searchBox.blur();
  } else if (isInSide && (key === "ArrowDown" || key === "ArrowUp")) {
    moveInList(key === "ArrowDown");
  } else if (!isTyping && (key === "j" || key === "k")) {
    moveInList(key === "j");
  } else if (!isTyping && key === "/") {
    searchBox.focus();
  } else {
    return;
  }
  event.preventDefault();
}
