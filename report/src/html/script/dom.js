// The one way in which text reaches the page: as text nodes, never as markup.

/** @import {Content} from "./types.js" */

/** Controls, and characters that hide or reorder their neighbours. Tabs and line ends are layout. */
export const UNSEEN = /((?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/gu;

/** @param {string} character */
function escapeOf(character) {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u{${code}}`;
}

/**
 * For places that can hold no element, such as a tooltip.
 * @param {string} text
 */
export function spelled(text) {
  return text.replace(UNSEEN, escapeOf);
}

/**
 * Makes an element from `tag.class.class`. Children that are false or missing are passed over.
 * @param {string} selector
 * @param {Content[]} children
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  return fill(element, ...children);
}

/**
 * @param {HTMLElement} element
 * @param {Content[]} children
 * @returns {HTMLElement}
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (typeof child === "string") {
      child.split(UNSEEN).forEach((part, at) => {
        if (part) element.append(at % 2 ? el("span.escape", escapeOf(part)) : part);
      });
    } else if (child) {
      element.append(child);
    }
  }
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, string>} attributes
 */
export function having(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, spelled(value));
  }
  return element;
}

/**
 * @param {string} selector
 * @param {Content} label
 * @param {(button: HTMLElement) => void} act
 */
export function button(selector, label, act) {
  const element = el(selector, label);
  element.addEventListener("click", () => act(element));
  return element;
}
