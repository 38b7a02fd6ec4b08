// One eye: its photographs, and the grade that is being given to it.

import { call, json } from "../api.js";
import { createViewer } from "../viewer.js";
import { diagnosis, element, heatLegend, make, named, sentence } from "../words.js";

const SEVERITY = ["urgent", "refer", "clear"];

export class Eye {
  edited = false;
  #shot = 0;
  #url = null;

  constructor(visit, proposed, siblings) {
    this.draft = structuredClone(proposed);
    this.form = visit.form;
    this.siblings = siblings;
    this.images = visit.sides[proposed.eye].map((id) => visit.images.find((image) => image.id === id));
    this.panel = element("eye").content.firstElementChild.cloneNode(true);
    this.part("h3").textContent = { left: "Left eye", right: "Right eye" }[proposed.eye] ?? "Side unknown";
    this.viewer = createViewer(this.part(".viewer"), element("zoom"));
    this.part(".shot").hidden = this.images.length < 2;
    this.part(".shot").addEventListener("click", () => this.nextShot());
    this.panel.addEventListener("focusin", () => this.#activate());
    for (const button of this.panel.querySelectorAll("[data-outcome]")) {
      button.addEventListener("click", () => this.setOutcome(button.dataset.outcome));
    }
    this.#buildForm();
    this.#draw();
  }

  part = (selector) => this.panel.querySelector(selector);

  get active() {
    return this.panel.classList.contains("active");
  }

  focus() {
    this.#activate();
    if (!document.activeElement.matches("#search, #grader")) this.part(".viewer").focus({ preventScroll: true });
  }

  close() {
    this.#shot = null;
    URL.revokeObjectURL(this.#url);
  }

  nextShot() {
    return this.showShot((this.#shot + 1) % this.images.length);
  }

  async showShot(number) {
    const { id, answer } = this.images[(this.#shot = number)];
    const grades = Object.entries(answer.grades).map(([name, { grade }]) => `, ${name} ${grade}`);
    const why = answer.caution ?? answer.reason;
    this.part(".said").textContent = `Model: ${diagnosis(answer)}${grades.join("")}. ${why ? sentence(why) : ""}`;
    this.part(".shot").textContent = `Photograph ${number + 1} of ${this.images.length}`;
    const tell = (textContent) => this.#shot === number && Object.assign(this.part(".legend"), { textContent });
    this.viewer.showHeat(null);
    this.viewer.showPicture(null);
    try {
      const blob = await (await call(`screening/photographs/${id}`)).blob();
      if (this.#shot !== number) return;
      URL.revokeObjectURL(this.#url);
      this.viewer.showPicture((this.#url = URL.createObjectURL(blob)));
    } catch (error) {
      this.part(".said").textContent += ` ${sentence(error.message)}`;
      return;
    }
    tell("");
    if (!answer.label) return;
    json(`screening/photographs/${id}/heat`).then(
      (heat) => tell(heatLegend(heat)) && this.viewer.showHeat(heat.heat_map),
      (error) => tell(sentence(error.message)),
    );
  }

  // Clearing an eye also takes away what would have referred it.
  setOutcome(outcome) {
    const { draft, form } = this;
    if (outcome === "clear") {
      draft.findings = [];
      draft.grades = Object.fromEntries(Object.entries(form.grades).map(([name, levels]) => [name, lowest(levels)]));
    }
    draft.outcome = outcome;
    this.#changed();
  }

  setGrade(level, name = Object.keys(this.form.grades)[0]) {
    if (!(level in (this.form.grades[name] ?? {}))) return;
    this.draft.grades[name] = Number(level);
    if (this.form.ties[name]) this.#list(this.form.ties[name], Number(level) > lowest(this.form.grades[name]));
    this.#followFindings();
  }

  setFinding(name, present) {
    this.#list(name, present);
    for (const [grade, finding] of Object.entries(this.form.ties)) {
      if (finding === name) this.draft.grades[grade] = lowest(this.form.grades[grade]) + Number(present);
    }
    this.#followFindings();
  }

  #list(name, present) {
    this.draft.findings = [...this.draft.findings.filter((other) => other !== name), ...(present ? [name] : [])];
  }

  #followFindings() {
    const { draft, form } = this;
    const meant = [...draft.findings.map((name) => form.findings[name]), ...Object.entries(draft.grades).map(([name, level]) => form.grades[name][level])];
    draft.outcome = SEVERITY.find((outcome) => meant.includes(outcome)) ?? "clear";
    this.#changed();
  }

  #changed() {
    this.edited = true;
    this.#draw();
  }

  #activate() {
    for (const eye of this.siblings()) eye.panel.classList.toggle("active", eye === this);
  }

  #buildForm() {
    for (const [name, levels] of Object.entries(this.form.grades)) {
      const row = make("div", { className: "row choices", role: "group", ariaLabel: name });
      row.append(make("span", { className: "soft", textContent: name }));
      for (const level of Object.keys(levels).sort((a, b) => a - b)) {
        const button = row.appendChild(make("button", { textContent: level, onclick: () => this.setGrade(level, name) }));
        Object.assign(button.dataset, { grade: name, level });
      }
      this.part(".scales").append(row);
    }
    for (const name of Object.keys(this.form.findings)) {
      const label = this.part(".findings").appendChild(make("label"));
      label.append(make("input", { type: "checkbox", value: name, onchange: ({ target }) => this.setFinding(name, target.checked) }), named(name));
    }
  }

  #draw() {
    const { draft } = this;
    for (const button of this.panel.querySelectorAll(".choices button")) {
      const { outcome, grade, level } = button.dataset;
      button.ariaPressed = String(outcome ? outcome === draft.outcome : draft.grades[grade] === Number(level));
    }
    for (const box of this.panel.querySelectorAll(".findings input")) box.checked = draft.findings.includes(box.value);
    this.panel.classList.toggle("ungradable", draft.outcome === "retake");
  }
}

const lowest = (levels) => Math.min(...Object.keys(levels).map(Number));
