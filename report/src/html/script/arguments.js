// A call's arguments by field: recorded against actual, and who changed what.

import { button, el, fill, having } from "./dom.js";
import { writer } from "./finding.js";
import { counted } from "./format.js";
import { contrasted, omission, placeLink, table } from "./widgets.js";

/** @import {Argument, Change, Field, LastWrite} from "./types.js" */
/** @typedef {{argument: Argument, field: Field}} FieldRow */

/** An argument with more fields than this opens with only those that matter. */
const FEW_FIELDS = 8;

/** @param {Change} change */
function changeNote({ by, location, before, after }) {
  const values = el("div.code", before, el("span.quiet", " → "), after);
  return el("div.change", el("b", by), " ", placeLink(location), values);
}

/**
 * @param {FieldRow[]} rows
 * @param {LastWrite[]} writes
 * @param {Field | undefined} target
 */
function fieldTable(rows, writes, target) {
  const setters = (/** @type {FieldRow} */ { field }) =>
    field.changes.length > 0 || !field.differs
      ? field.changes.map(changeNote)
      : writer(writes.find((it) => it.field === field.name));
  const firsts = new Set(rows.filter((row, at) => rows[at - 1]?.argument !== row.argument));
  const title = (/** @type {Argument} */ argument) => {
    const [shown, all] = [rows.filter((row) => row.argument === argument), argument.fields];
    const part = shown.length < all.length && el("span.quiet", ` ${shown.length} of ${all.length}`);
    return [el("span.direction", argument.is_output ? "out" : "in"), argument.name, part];
  };
  const mark = (/** @type {Field} */ { differs, changes }) =>
    differs ? "≠" : changes.length > 0 && "Δ";
  return table(
    rows,
    [
      { name: "Argument", style: "code", cell: (row) => firsts.has(row) && title(row.argument) },
      { name: "", style: "mark", cell: ({ field }) => mark(field) },
      { name: "Field", style: "code", cell: ({ field }) => field.name },
      { name: "Picture", style: "code.quiet.picture", cell: ({ field }) => field.picture },
      rows.some(({ field }) => field.recorded !== null) && {
        name: "Recorded",
        style: "value.before",
        cell: ({ field: { differs, recorded, actual } }) =>
          differs && recorded !== null
            ? contrasted(recorded, actual)
            : el(recorded === actual ? "span.quiet" : "span", recorded),
      },
      {
        name: "Actual",
        style: "value.after",
        cell: ({ field: { differs, recorded, actual } }) =>
          differs && recorded !== null ? contrasted(actual, recorded) : actual,
      },
      rows.some((row) => setters(row).length > 0) && { name: "Set by", cell: setters },
    ],
    (row) =>
      [
        firsts.has(row) && "first",
        row.field.differs ? "diverged" : row.field.changes.length > 0 && "changed",
        row.field === target && "target",
      ]
        .filter(Boolean)
        .join("."),
  );
}

/**
 * @param {Argument[]} all
 * @param {LastWrite[]} writes Those of the step's findings.
 * @param {string | null} wanted The field that a link leads to.
 */
export function argumentTable(all, writes, wanted) {
  const rows = all.flatMap((argument) => argument.fields.map((field) => ({ argument, field })));
  const named = rows.map((row) => row.field).filter((field) => field.name === wanted);
  const target = named.find((field) => field.differs) ?? named[0];
  const matters = (/** @type {Field} */ it) => it.differs || it.changes.length > 0 || it === target;
  const chosen = new Set(
    all.flatMap(({ fields }) =>
      fields.length > FEW_FIELDS && fields.some(matters)
        ? fields.filter(matters)
        : fields.slice(0, FEW_FIELDS),
    ),
  );
  const omissions = all
    .filter((it) => it.fields_left_out > 0)
    .map((it) => omission(`${it.name}: ${counted(it.fields_left_out, "more field")} left out.`));
  const box = el("div.arguments");
  const showAll = () => fill(box, fieldTable(rows, writes, target), omissions);
  const first = rows.filter((row) => chosen.has(row.field));
  if (rows.length === 0) return fill(box, omissions);
  if (first.length === rows.length) return showAll();
  const more = button("button.more", `Show all ${counted(rows.length, "field")}`, () =>
    having(showAll(), { tabindex: "-1" }).focus({ preventScroll: true }),
  );
  return fill(box, fieldTable(first, writes, target), more, omissions);
}
