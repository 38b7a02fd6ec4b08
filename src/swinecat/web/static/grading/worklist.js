// The list of visits that wait, or of one patient's.

import { json } from "../api.js";
import { element, mark } from "../words.js";
import { OUTCOMES, title } from "./visit.js";

let latest = 0;

export async function loadWorklist(grader, onOpen) {
  const [patient, outcome, own] = [element("search").value.trim(), element("only").value, ++latest];
  const query = new URLSearchParams({ grader, patient, ...(outcome && { outcome }) });
  const [entries, { waiting }] = await Promise.all([json(`screening/worklist?${query}`), json("screening/summary")]);
  if (own !== latest) return entries;
  const total = Object.values(waiting).reduce((sum, number) => sum + number);
  element("count").textContent = patient ? `${entries.length} found` : `${total.toLocaleString()} to grade`;
  element("visits").replaceChildren(...entries.map((entry) => {
    const row = element("entry").content.firstElementChild.cloneNode(true);
    const graded = entry.graded_outcome && `graded ${entry.graded_outcome}`;
    const state = entry.disputed ? "graders differ" : entry.open_by ? `open by ${entry.open_by}` : graded;
    row.querySelector("strong").textContent = title({ ...entry, visit: "" });
    row.querySelector(".soft").textContent = [entry.visit, state].filter(Boolean).join(" · ");
    mark(row.querySelector(".badge"), entry.outcome, OUTCOMES[entry.outcome]);
    row.firstElementChild.dataset.id = entry.id;
    row.firstElementChild.addEventListener("click", () => onOpen(entry.id));
    return row;
  }));
  return entries;
}

export function markOpen(id) {
  for (const button of element("visits").querySelectorAll("button")) button.ariaCurrent = String(Number(button.dataset.id) === id);
}
