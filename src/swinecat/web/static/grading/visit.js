// One visit: its eyes side by side, what the model said, and the grades so far.

import { element, make, mark, sentence } from "../words.js";
import { Eye } from "./eye.js";

export const OUTCOMES = { urgent: "Urgent", refer: "Refer", review: "Review", retake: "Retake", clear: "Clear" };
export const title = ({ id, patient, visit }) => [patient || `No patient (visit ${id})`, visit].filter(Boolean).join(" · ");
const when = (time) => new Date(time).toLocaleString();

export let eyes = [];
export const drafts = () => eyes.map((eye) => eye.draft);
export const isEdited = () => eyes.some((eye) => eye.edited) || element("note").value !== "";

export async function showVisit(visit) {
  for (const eye of eyes) eye.close();
  eyes = [];
  element("note").value = "";
  element("visit").hidden = !visit;
  element("done").hidden = Boolean(visit);
  if (!visit) return;
  element("patient").textContent = title(visit);
  mark(element("outcome"), visit.outcome, `Model: ${OUTCOMES[visit.outcome]}`);
  const stands = visit.grade && (visit.disputed ? "Graders differ" : `Graded: ${OUTCOMES[visit.grade.outcome]}`);
  mark(element("standing"), visit.status === "final" ? visit.grade.outcome : "review", stands ?? "Preliminary");
  element("reason").textContent = sentence(visit.reason);
  element("history").replaceChildren(...visit.grades.map((grade) => make("li", { textContent: account(grade, visit) })));
  const setups = new Set(visit.images.map(({ setup }) => `model ${setup.model}, which refers for ${setup.refer_for}`));
  element("provenance").textContent = `Screened on ${when(visit.time)} by ${[...setups].join(" and ")}.`;
  element("checksums").replaceChildren(...visit.images.map(({ path, sha256 }) => make("li", { textContent: `${path.split(/[/\\]/).at(-1)}: ${sha256}` })));

  // As the examiner faces the patient: the right eye on the left.
  const order = (side) => ({ right: 0, left: 1 })[side] ?? 2;
  eyes = visit.proposal.toSorted((a, b) => order(a.eye) - order(b.eye)).map((proposed) => new Eye(visit, proposed, () => eyes));
  element("eyes").replaceChildren(...eyes.map((eye) => eye.panel));
  element("zoom").value = 1;
  eyes[0]?.focus();
  await Promise.all(eyes.map((eye) => eye.showShot(0)));
}

function account(grade, visit) {
  const seen = grade.eyes.map(({ eye, outcome, findings, grades }) => {
    const details = [...findings, ...Object.entries(grades).map((pair) => pair.join(" "))].join(", ");
    return `${["left", "right"].includes(eye) ? eye : "unnamed"} eye ${outcome}${details && ` (${details})`}`;
  });
  const earlier = grade.result === visit.result ? "" : ", before the latest photographs";
  return `${grade.grader}, ${when(grade.time)}${earlier}: ${seen.join("; ") || grade.outcome}. ${grade.note}`;
}
