// The model's card.

import { element, percent, tableRow } from "./words.js";

function estimate(figures, name) {
  if (figures?.[name] == null) return null;
  const interval = figures.intervals?.[name];
  return percent(figures[name]) + (interval ? ` (95% interval ${interval.map(percent).join(" to ")})` : "");
}

export function fillCard(model) {
  const { scores } = model;
  const facts = {
    Model: `${model.model}: ${(model.parameters / 1e6).toFixed(1)} million parameters, at ${model.image_size} pixels`,
    Classes: model.classes.join(", "),
    Grades: Object.entries(model.grades).map(([name, levels]) => `${name}, ${levels[0]} to ${levels.at(-1)}`).join("; "),
    "Never sure of": model.untrusted.join(", "),
    "Refers for": model.refer_for,
    "Trained on": `${model.training_images.toLocaleString()} photographs`,
    "Set to": [
      model.error_rate && `be wrong in at most ${percent(model.error_rate)} of confident answers`,
      model.sensitivity && `refer ${percent(model.sensitivity)} of diseased eyes`,
    ].filter(Boolean).join(", and "),
    "Scored on": scores ? `${scores.images.toLocaleString()} held-out photographs` : "nothing since it was last calibrated",
    Accuracy: estimate(scores, "accuracy"),
    "Macro F1": estimate(scores, "macro_f1"),
    "Confident answers": estimate(scores?.trust, "coverage"),
    "Accuracy when confident": estimate(scores?.trust, "ok_accuracy"),
    "Sensitivity of referral": estimate(scores?.screening?.images, "sensitivity"),
    "Specificity of referral": estimate(scores?.screening?.images, "specificity"),
  };
  element("origin").hidden = !model.starter;
  element("facts").replaceChildren(...Object.entries(facts).filter(([, value]) => value).map((fact) => tableRow(...fact)));
  element("cautions").replaceChildren(
    ...(scores?.cautions ?? []).map((textContent) => Object.assign(document.createElement("li"), { textContent })),
  );
}

element("open-card").addEventListener("click", () => element("card").showModal());
