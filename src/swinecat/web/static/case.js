// The panel for one photograph.

import { read } from "./api.js";
import { view } from "./viewer.js";
import { STATUS, diagnosis, element, mark, percent, sentence, tableRow } from "./words.js";

const EYES = { left: "Left eye", right: "Right eye" };
let showing = null;

export async function show(item) {
  showing = item;
  element("case").hidden = !item;
  if (!item) return;
  const { answer } = item;
  element("name").textContent = answer.image;
  element("details").textContent = [EYES[answer.eye], answer.frame && `Frame ${answer.frame}`].filter(Boolean).join(" · ");
  mark(element("status"), answer.status, STATUS[answer.status]);
  mark(element("refer"), answer.refer ? "refer" : "ok", { true: "Refer", false: "No referral" }[answer.refer]);
  const why = answer.caution ? `A person should look: ${answer.caution}` : answer.reason;
  mark(element("why"), answer.status, why && sentence(why));
  element("diagnosis").textContent = diagnosis(answer);
  element("confidence").textContent = answer.label ? `${percent(answer.confidence)} probability of ${answer.label}` : "";
  element("provenance").textContent = `Read by model ${answer.model} on ${item.time.toLocaleString()}. It must not decide anyone's care.`;

  const ranked = Object.entries(answer.probabilities ?? {}).sort((a, b) => b[1] - a[1]);
  element("probabilities").hidden = !ranked.length;
  element("probabilities").tBodies[0].replaceChildren(...ranked.map(([name, share]) => {
    const row = tableRow(name, percent(share));
    row.style.setProperty("--share", `${share * 100}%`);
    return row;
  }));

  element("picture").hidden = !item.thumbnail;
  element("print").disabled = Boolean(item.thumbnail);
  if (!item.thumbnail) return;
  view(item.thumbnail);
  element("legend").textContent = "Loading the full picture…";
  const full = await read(item.file, `size=1100&heat=${Boolean(answer.label)}`).catch((error) => ({ reason: error.message }));
  if (showing !== item) return;
  if (full.picture) view(full.picture, full.heat_map);
  const legend = full.finding && `Brighter blue marks where the evidence for ${full.finding} is strongest. It is no outline of lesions.`;
  element("legend").textContent = full.picture ? legend ?? "" : sentence(full.reason);
  element("print").disabled = false;
}

element("print").addEventListener("click", () => print());
