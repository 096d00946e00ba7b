// A test's programs and calls, nested, each of which opens to its arguments and its screen.

import { argumentTable } from "./arguments.js";
import { el, having } from "./dom.js";
import { FINDING_KINDS } from "./finding.js";
import { counted } from "./format.js";
import { amendRoute, route } from "./route.js";
import { drawScreen } from "./screen.js";
import { omission, paged, placeLink } from "./widgets.js";

/** @import {Finding, Step, Timeline} from "./types.js" */

const STEP_NOTES = { call: "", executed: "", played: "played", missing: "not made", clause: "" };
const DEEPEST_INDENT = 12;

/**
 * @param {Step} step
 * @param {number} number
 * @param {Finding[]} findings
 */
function stepSummary(step, number, findings) {
  const isChanged = step.arguments.some((it) => it.fields.some((it) => it.changes.length > 0));
  const kinds = [...new Set(findings.map((it) => FINDING_KINDS[it.kind]))];
  const what = el(
    "span.what",
    step.family && el("span.family", step.family),
    el("span.title", step.title),
    STEP_NOTES[step.kind] && el("span.tag", STEP_NOTES[step.kind]),
    step.response && el("span.tag.response", step.response),
    step.screen && el("span.tag", "screen"),
    isChanged && el("span.tag.changed", "Δ changed"),
    kinds.map(([word, colour]) => el(`span.tag.${colour}`, word)),
  );
  what.style.setProperty("--depth", String(Math.min(step.depth, DEEPEST_INDENT)));
  return el(
    "summary",
    el("span.line-number", String(number)),
    what,
    having(el("span.answer", step.answered_by), { title: step.answered_by }),
    placeLink(step.location) ?? el("span"),
  );
}

/**
 * @param {Step} step
 * @param {Finding[]} findings
 * @param {string | null} field
 */
function stepBody({ location, screen, why_no_screen, arguments: all }, findings, field) {
  const writes = findings.flatMap((finding) => finding.last_writes);
  const paragraph = location?.paragraph && `in ${location.paragraph}`;
  const parts = [
    location &&
      el(
        "p.statement",
        el("code", location.text.trim()),
        el("span.quiet", paragraph),
        placeLink(location),
      ),
    screen && drawScreen(screen),
    why_no_screen && omission(`The screen is not drawn: ${why_no_screen}`),
    all.length > 0 && argumentTable(all, writes, field),
  ];
  return el("div.step-body", parts.some(Boolean) ? parts : el("p.quiet", "It has no arguments."));
}

/**
 * Opens the step that the fragment names, or else the first that has a finding.
 * @param {Timeline} timeline
 * @param {Finding[]} allFindings
 */
export function timelineSteps({ steps, steps_left_out }, allFindings) {
  const [wanted, field] = [Number(route().get("step")), route().get("field")];
  const opened = wanted || steps.findIndex((step) => step.findings.length > 0) + 1;
  const render = (/** @type {Step} */ step, /** @type {number} */ at) => {
    const number = at + 1;
    const findings = step.findings.flatMap((place) => allFindings[place] ?? []);
    const summary = stepSummary(step, number, findings);
    const element = el(`details.step.${step.kind}`, summary);
    const addBody = () => {
      if (element.childElementCount > 1) return;
      element.append(stepBody(step, findings, number === wanted ? field : null));
    };
    element.addEventListener("toggle", addBody);
    summary.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLAnchorElement) return;
      amendRoute({ step: element.hasAttribute("open") ? "" : number, field: "" });
    });
    if (number === opened) {
      element.toggleAttribute("open");
      addBody();
      summary.classList.toggle("target", wanted > 0 && !element.querySelector(".target"));
    }
    if (step.left_out_before === 0) return element;
    return el("div", omission(`${counted(step.left_out_before, "step")} left out here.`), element);
  };
  const list = el("div");
  const heads = [
    el("span"),
    el("span", "Step"),
    el("span.answer", "Answered by"),
    el("span", "Line"),
  ];
  return [
    el("div.timeline", el("header", heads), list, paged(list, steps, render, opened)),
    steps_left_out > 0 && omission(`${counted(steps_left_out, "step")} left out in all.`),
  ];
}
