// The batch: taking files, reading them a few at a time, and listing the answers.

import { call, read } from "./api.js";
import { fillCard } from "./card.js";
import { show } from "./case.js";
import { dropped, wanted } from "./files.js";
import { STATUS, diagnosis, element, mark, sentence } from "./words.js";

const AT_ONCE = 4;
const list = element("cases");
let items = [];
let latest = []; // the files that were added last
let waiting = [];
let readers = 0;
let selected = null;
let chosenByUser = false;

const model = call("model").then((response) => response.json());
model.then((described) => {
  // A model with no thresholds calls every answer ok, which says nothing of confidence.
  if (!described.error_rate) STATUS.ok = BADGES.ok = "Unchecked";
  fillCard(described);
}, complain);

function complain(error) {
  mark(element("problem"), "error", sentence(error.message));
}

// Sure disease first, then what needs a person or a new photograph, then the cleared.
function kind(answer) {
  return answer.status === "ok" && answer.refer ? "refer" : answer.status;
}
const ORDER = ["refer", "uncertain", "rejected", "error", "ok"];
const BADGES = { ...STATUS, refer: "Refer" };

function urgency(answer, healthy) {
  const well = healthy.reduce((sum, name) => sum + (answer.probabilities?.[name] ?? 0), 0);
  return ORDER.indexOf(kind(answer)) + Math.min(well, 1) / 2;
}

function add(files) {
  element("problem").hidden = true;
  const fresh = files.filter(wanted).map((file) => ({ file }));
  if (!fresh.length) return complain(new Error("there are no photographs in what you gave"));
  latest = fresh;
  items.push(...fresh);
  waiting.push(...fresh);
  chosenByUser = false;
  const first = element("work").hidden;
  refresh();
  if (first) element("batch").querySelector(".choose").focus();
  while (readers < AT_ONCE && waiting.length) readWaiting();
}

async function readWaiting() {
  readers += 1;
  for (let item; (item = waiting.shift()); ) {
    const failed = (error) => ({ image: item.file.name, status: "error", reason: error.message });
    const { picture, ...answer } = await read(item.file, "size=160&heat=false").catch(failed);
    const { healthy } = await model.catch(() => ({ healthy: [] }));
    if (!items.includes(item)) continue; // cleared meanwhile
    // No two ranks are equal, so the order does not depend on which answer came first.
    const rank = urgency(answer, healthy) + items.indexOf(item) * 1e-9;
    Object.assign(item, { answer, thumbnail: picture, time: new Date(), rank });
    place(item);
    refresh();
    if (!chosenByUser && items.every((other) => other.answer)) select(sorted().find((other) => latest.includes(other)));
    else if (!selected) select(item);
  }
  readers -= 1;
}

const sorted = () => items.filter((item) => item.row).sort((a, b) => a.rank - b.rank);

function place(item) {
  const next = sorted().find((other) => other.rank > item.rank);
  item.row = element("row").content.firstElementChild.cloneNode(true);
  const button = item.row.firstElementChild;
  if (item.thumbnail) button.querySelector("img").src = item.thumbnail;
  button.querySelector("strong").textContent = diagnosis(item.answer);
  button.querySelector(".soft").textContent = button.title = item.answer.image;
  const cleared = item.answer.refer === false && item.answer.status === "ok";
  mark(button.querySelector(".badge"), kind(item.answer), cleared ? "No referral" : BADGES[kind(item.answer)]);
  button.tabIndex = -1;
  button.addEventListener("click", () => {
    chosenByUser = true;
    select(item);
  });
  list.insertBefore(item.row, next?.row ?? null);
}

function select(item) {
  if (item === selected) return;
  if (selected) Object.assign(selected.row.firstElementChild, { ariaCurrent: "false", tabIndex: -1 });
  if (item) Object.assign(item.row.firstElementChild, { ariaCurrent: "true", tabIndex: 0 });
  show((selected = item));
}

function refresh() {
  const done = items.filter((item) => item.answer);
  const busy = done.length < items.length;
  element("welcome").hidden = items.length > 0;
  element("work").hidden = !items.length;
  const total = `${items.length} photograph${items.length === 1 ? "" : "s"}`;
  element("count").textContent = busy ? `Read ${done.length} of ${total}` : total;
  element("count").ariaBusy = String(busy);
  Object.assign(element("progress"), { max: items.length || 1, value: done.length, hidden: !busy });
  const names = { refer: "to refer", uncertain: "uncertain", rejected: "rejected", error: "unreadable", ok: "other" };
  element("tally").textContent = ORDER.map((name) => [done.filter((item) => kind(item.answer) === name).length, name])
    .filter(([number]) => number)
    .map(([number, name]) => `${number} ${name === "ok" && done.some((item) => item.answer.refer === false) ? "with no referral" : names[name]}`)
    .join(" · ");
  element("download").disabled = busy;
}

async function download() {
  const body = JSON.stringify(sorted().map((item) => item.answer));
  const response = await call("csv", { method: "POST", body, headers: { "Content-Type": "application/json" } });
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: "swinecat.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

for (const button of document.querySelectorAll(".choose")) button.addEventListener("click", () => element("files").click());
element("files").addEventListener("change", ({ target }) => {
  add([...target.files]);
  target.value = "";
});
element("example").addEventListener("click", () => {
  fetch("example.jpg").then((response) => response.blob()).then((blob) => add([new File([blob], "example.jpg")]), complain);
});
element("download").addEventListener("click", () => download().catch(complain));
element("clear").addEventListener("click", () => {
  select(null);
  [items, waiting] = [[], []];
  list.replaceChildren();
  refresh();
  document.querySelector(".choose").focus();
});
list.addEventListener("keydown", (event) => {
  const row = event.target.closest("li");
  const moves = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling, Home: list.firstChild, End: list.lastChild };
  const button = moves[event.key]?.firstElementChild;
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.click();
});
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") dropped(event.dataTransfer).then(add, complain);
  });
}
