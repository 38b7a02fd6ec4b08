// The graders' page: who is grading, the open visit, and moving on to the next.

import { call, json, posting, save } from "../api.js";
import { complain, element, mark } from "../words.js";
import { bindKeys } from "./keys.js";
import { showSummary } from "./summary.js";
import { drafts, isEdited, showVisit, title } from "./visit.js";
import { loadWorklist, markOpen } from "./worklist.js";

let visit = null;
let entries = [];
let busy = false;

const grader = () => element("grader").value.trim();

// One thing at a time, so that a key held down can't grade a visit that nobody has seen.
async function act(work) {
  if (busy) return;
  busy = true;
  element("problem").hidden = true;
  await work().catch(complain);
  busy = false;
}

async function refresh() {
  entries = await loadWorklist(grader(), (id) => act(() => leaveFor(id)));
  markOpen(visit?.id);
}

async function open(id) {
  visit = id ? await json(`screening/visits/${id}?${new URLSearchParams({ grader: grader() })}`) : null;
  markOpen(id);
  await showVisit(visit);
}

async function leaveFor(id) {
  if (id && (!isEdited() || confirm("Leave this visit without saving your changes?"))) await open(id);
}

async function openNext() {
  await refresh();
  const next = entries.find((entry) => !entry.open_by) ?? entries[0];
  await open(element("search").value ? visit?.id : next?.id);
}

async function submit() {
  if (!visit) return;
  if (!grader()) {
    element("grader").focus();
    throw new Error("give your name first, since each grade is signed");
  }
  const grade = { grader: grader(), result: visit.result, grades_seen: visit.grades.length, eyes: drafts(), note: element("note").value };
  const saved = await json(`screening/visits/${visit.id}/grades`, posting(grade)).catch((error) => {
    throw new Error(`the grade is not saved: ${error.message}`);
  });
  const own = saved.grades.findLast((given) => given.result === saved.result);
  const words = saved.disputed ? "Another grader saw it differently, so it stays on the list." : "";
  mark(element("saved"), saved.disputed ? "review" : "clear", `Saved: ${title(saved)}, ${own.outcome}. ${words}`);
  await (saved.disputed ? refresh().then(() => open(saved.id)) : openNext());
}

function step(by) {
  return leaveFor(entries[entries.findIndex((entry) => entry.id === visit?.id) + by]?.id);
}

element("grader").value = localStorage.getItem("grader") ?? "";
element("grader").addEventListener("input", () => localStorage.setItem("grader", grader()));
for (const id of ["search", "only"]) element(id).addEventListener("input", () => refresh().catch(complain));
element("submit").addEventListener("click", () => act(submit));
element("print").addEventListener("click", () => print());
element("open-summary").addEventListener("click", () => showSummary().catch(complain));
for (const button of document.querySelectorAll("[data-export]")) {
  const name = button.dataset.export;
  button.addEventListener("click", () => call(`screening/exports/${name}`).then((reply) => save(reply, name)).catch(complain));
}
bindKeys({ submit: () => act(submit), step: (by) => act(() => step(by)) });
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
act(openNext);
document.body.inert = false;
