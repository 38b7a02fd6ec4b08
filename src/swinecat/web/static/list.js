// The list of answers, with those that need attention first.

import { show } from "./case.js";
import { ACTIONS, STATUS, action, diagnosis, element, mark } from "./words.js";

const list = element("cases");
const ORDER = Object.keys(ACTIONS);
let selected = null;
export let listed = [];

function rank({ answer, place }, healthy) {
  const well = healthy.reduce((sum, name) => sum + (answer.probabilities?.[name] ?? 0), 0);
  // No two ranks are equal, so the order does not depend on which answer came first.
  return ORDER.indexOf(action(answer)) + (answer.status === "uncertain") / 2 + Math.min(well, 1) / 3 + place * 1e-9;
}

// The open case stays open, unless `open` asks for this one.
export function insert(item, healthy, open) {
  const { answer } = item;
  item.rank = rank(item, healthy);
  item.row = element("row").content.firstElementChild.cloneNode(true);
  const button = item.row.firstElementChild;
  if (item.thumbnail) button.querySelector("img").src = item.thumbnail;
  const slash = answer.image.lastIndexOf("/");
  button.querySelector("strong").textContent = diagnosis(answer);
  button.querySelector(".file").textContent = answer.image.slice(slash + 1);
  button.querySelector(".folder").textContent = answer.image.slice(0, Math.max(slash, 0)).split("/").at(-1);
  const badge = answer.status === "rejected" ? STATUS.rejected : ACTIONS[action(answer)].badge ?? STATUS.ok;
  mark(button.querySelector(".badge"), action(answer), badge);
  Object.assign(button, { title: answer.image, tabIndex: -1 });
  button.addEventListener("click", () => select(item));
  const at = listed.findLastIndex((other) => other.rank < item.rank) + 1;
  list.insertBefore(item.row, listed[at]?.row ?? null);
  listed.splice(at, 0, item);
  if (open || !selected) select(item);
}

export function empty() {
  select(null);
  listed = [];
  list.replaceChildren();
}

function select(item) {
  if (item === selected) return;
  if (selected) Object.assign(selected.row.firstElementChild, { ariaCurrent: "false", tabIndex: -1 });
  if (item) Object.assign(item.row.firstElementChild, { ariaCurrent: "true", tabIndex: 0 });
  show((selected = item));
}

list.addEventListener("keydown", (event) => {
  const row = event.target.closest("li");
  const moves = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling, Home: list.firstChild, End: list.lastChild };
  const button = moves[event.key]?.firstElementChild;
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.click();
});
