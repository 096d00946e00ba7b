// Numbers as words.

/** @import {Reached} from "./types.js" */

const NUMBERS = new Intl.NumberFormat("en");

/** @param {number} number */
export function figure(number) {
  return NUMBERS.format(number);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 1) return `${seconds.toFixed(2)} s`;
  return `${(seconds * 1000).toFixed(seconds < 0.001 ? 2 : 1)} ms`;
}

/**
 * Rounded down, so that 100% means all.
 * @param {Reached} it
 */
export function percent({ reached, of }) {
  return of === 0 ? "–" : `${(Math.floor((1000 * reached) / of) / 10).toFixed(1)}%`;
}
