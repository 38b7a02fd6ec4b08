// The panel for one photograph.

import { read } from "./api.js";
import { createViewer } from "./viewer.js";
import { ACTIONS, STATUS, action, diagnosis, element, heatLegend, mark, named, percent, sentence, tableRow } from "./words.js";

const EYES = { left: "Left eye", right: "Right eye" };
const viewer = createViewer(element("viewer"), element("zoom"));
let showing = null;

export async function show(item) {
  showing = item;
  element("case").hidden = !item;
  if (!item) return;
  describe(item);
  element("picture").hidden = !item.thumbnail;
  element("print").disabled = Boolean(item.thumbnail);
  if (!item.thumbnail) return;
  viewer.reset();
  draw({ picture: item.thumbnail }, "Loading the full picture…");
  const full = await read(item.file, `size=1100&heat=${Boolean(item.answer.label)}`).catch((error) => ({ reason: error.message }));
  if (showing !== item) return;
  if (!full.picture) element("legend").textContent = sentence(full.reason);
  else if (full.model !== item.answer.model) draw({ picture: full.picture }, "The server now has another model, so there is no heat map.");
  else draw(full, heatLegend(full));
  element("print").disabled = false;
}

function draw({ picture, heat_map }, legend) {
  viewer.showPicture(picture);
  viewer.showHeat(heat_map);
  element("strength").parentElement.hidden = !heat_map;
  element("legend").textContent = legend;
}

function describe({ answer, time }) {
  const quality = answer.quality > 0 && `${percent(answer.quality)} chance that it can be graded`;
  element("name").textContent = answer.image;
  element("details").textContent = [EYES[answer.eye], answer.frame && `Frame ${answer.frame}`, quality].filter(Boolean).join(" · ");
  mark(element("status"), answer.status, STATUS[answer.status]);
  mark(element("refer"), action(answer), answer.label && ACTIONS[action(answer)].badge);
  const ifAnEye = answer.status === "rejected" && answer.refer ? " If it shows an eye, and a new photograph is no better, refer the patient." : "";
  const why = answer.caution ? `A person should look: ${answer.caution}` : answer.reason;
  mark(element("why"), answer.status, why && sentence(why) + ifAnEye);
  element("diagnosis").textContent = diagnosis(answer);
  element("confidence").textContent = answer.label ? `${percent(answer.confidence)} probability of ${named(answer.label)}` : "";
  element("grades").textContent = Object.entries(answer.grades ?? {}).map(([name, { grade }]) => `${name}: ${grade}`).join("\n");
  element("provenance").textContent = `Read by model ${answer.model} on ${time.toLocaleString()}. It must not decide anyone's care.`;

  const ranked = Object.entries(answer.probabilities ?? {}).sort((a, b) => b[1] - a[1]);
  element("probabilities").hidden = !ranked.length;
  element("probabilities").tBodies[0].replaceChildren(...ranked.map(([name, share]) => {
    const row = tableRow(named(name), percent(share));
    row.style.setProperty("--share", `${share * 100}%`);
    return row;
  }));
  element("glossary").textContent = [
    answer.labels && "An eye can have several findings, so these need not add up to 100%.",
    answer.probabilities?.Other !== undefined && "Other disease means one that is none of those listed.",
  ].filter(Boolean).join(" ");
}

const fade = () => (element("heat").style.opacity = element("strength").value / 100);
fade();
element("strength").addEventListener("input", fade);
element("print").addEventListener("click", () => print());
