// How the programme stands: its visits by outcome, and the model against its graders.

import { json } from "../api.js";
import { element, percent, tableRow } from "../words.js";
import { OUTCOMES } from "./visit.js";

export async function showSummary() {
  const summary = await json("screening/summary");
  element("counts").replaceChildren(...Object.entries(OUTCOMES).map(([outcome, word]) => {
    const row = tableRow(word, summary.visits[outcome].toLocaleString());
    for (const name of ["graded", "waiting"]) row.insertCell().textContent = summary[name][outcome].toLocaleString();
    return row;
  }));
  element("figures").replaceChildren(...["Sensitivity", "Specificity", "Agreement"].map((name) => {
    const { value, interval } = summary[name.toLowerCase()];
    return tableRow(name, interval ? `${percent(value)} (95% interval ${interval.map(percent).join(" to ")})` : "Not known yet");
  }));
  element("summary").showModal();
}
