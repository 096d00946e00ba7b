// Which tests the list and the iteration tables show.

import { tests } from "./data.js";

/** @import {Test} from "./types.js" */

export const filter = { q: "", verdict: "" };

/** @type {string[] | undefined} */
let searched;

/**
 * Those in whose name, suite, reason or failing line every word of the filter is found.
 * @param {Test[]} some
 */
export function withWords(some) {
  const words = filter.q.toLowerCase().match(/\S+/g);
  if (!words) return some;
  searched ??= tests.map(({ name, suite, reason }) =>
    `${name}\n${suite}\n${reason?.text ?? ""}\n${reason?.place?.join(":") ?? ""}`.toLowerCase(),
  );
  const texts = searched;
  return some.filter((test) => words.every((word) => texts[test.number - 1].includes(word)));
}

/** @param {Test[]} some */
export function withVerdict(some) {
  return filter.verdict ? some.filter((test) => test.verdict === filter.verdict) : some;
}
