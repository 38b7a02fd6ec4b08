// The page for reading photographs: its buttons, its summary and its banners.

import { call, posting, save } from "./api.js";
import { Batch } from "./batch.js";
import { fillCard } from "./card.js";
import { chosen, dropped, wanted } from "./files.js";
import { empty, insert, listed } from "./list.js";
import { ACTIONS, STATUS, action, complain, element, mark, sentence } from "./words.js";

const batch = new Batch();
let alone = null; // a file that was added by itself, and so is wanted at once

function add(files) {
  element("problem").hidden = true;
  const fresh = files.filter(wanted);
  if (!fresh.length) return complain(new Error("there are no photographs in what you gave"));
  const first = !batch.items.length;
  alone = fresh.length === 1 ? fresh[0] : null;
  batch.add(fresh);
  if (first) element("batch").querySelector(".choose").focus();
}

function tally(answers) {
  const among = (name) => answers.filter((answer) => action(answer) === name).length;
  const referred = answers.filter((answer) => answer.refer);
  const [unsure, unusable] = ["uncertain", "rejected"].map((status) => referred.filter((answer) => answer.status === status).length);
  // Every row that the CSV refers is counted as a referral, an unusable photograph too.
  const counts = { refer: referred.length, rejected: among("rejected") - unusable };
  const parts = [unsure && `${unsure} uncertain`, unusable && `${unusable} unless a new photograph is taken`].filter(Boolean);
  return Object.entries(ACTIONS)
    .filter(([name]) => counts[name] ?? among(name))
    .map(([name, words]) => `${counts[name] ?? among(name)} ${words.tally}${name === "refer" && parts.length ? ` (${parts.join(", ")})` : ""}`)
    .join(" · ");
}

function refresh() {
  const [all, done] = [batch.items.length, batch.answered];
  const busy = done.length < all;
  element("welcome").hidden = all > 0;
  element("work").hidden = !all;
  const total = `${all} photograph${all === 1 ? "" : "s"}`;
  element("count").textContent = busy ? `Read ${done.length} of ${total}` : total;
  element("count").ariaBusy = String(busy && !batch.paused);
  Object.assign(element("progress"), { max: all || 1, value: done.length, hidden: !busy });
  element("tally").textContent = tally(done.map((item) => item.answer));
  element("download").disabled = busy;
  element("paused").hidden = !batch.paused;
  if (batch.paused) element("pause-reason").textContent = `${sentence(batch.paused)}${busy ? ` Still to read: ${all - done.length}.` : ""}`;
}

async function download() {
  await batch.resume();
  if (batch.paused || listed.length < batch.items.length) return;
  await save(await call("csv?excel=true", posting(listed.map((item) => item.answer))), "swinecat.csv");
}

batch.addEventListener("change", refresh);
batch.addEventListener("answer", ({ detail: item }) => insert(item, batch.model.healthy, item.file === alone));
batch.addEventListener("model", ({ detail: stale }) => {
  // A model with no thresholds calls every answer ok, which says nothing of confidence.
  STATUS.ok = batch.model.error_rate ? "Confident" : "Unchecked";
  fillCard(batch.model);
  empty();
  if (stale) mark(element("problem"), "uncertain", `The server now has another model, ${batch.model.model}, so every photograph is read again.`);
});
batch.resume();

for (const [button, id] of [[".choose", "files"], [".choose-folder", "folder"]]) {
  for (const own of document.querySelectorAll(button)) own.addEventListener("click", () => element(id).click());
  element(id).addEventListener("change", ({ target }) => {
    add(chosen(target.files));
    target.value = "";
  });
}
element("example").addEventListener("click", () => {
  fetch("example.jpg").then((response) => response.blob()).then((blob) => add([new File([blob], "example.jpg")]), complain);
});
element("retry").addEventListener("click", () => batch.resume());
element("download").addEventListener("click", () => download().catch(complain));
element("clear").addEventListener("click", () => {
  if (!confirm("Clear these answers? They are kept nowhere else.")) return;
  empty();
  batch.clear();
  document.querySelector(".choose").focus();
});
addEventListener("beforeunload", (event) => batch.items.length && event.preventDefault());
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") dropped(event.dataTransfer).then(add, complain);
  });
}
document.body.inert = false;
