// Grading by keyboard. The page's own help lists these keys.

import { element } from "../words.js";
import { eyes } from "./visit.js";

const OUTCOMES = { c: "clear", r: "refer", u: "urgent", x: "retake" };

export function bindKeys({ submit, step }) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;
    const [key, eye] = [event.key.toLowerCase(), eyes.find((own) => own.active)];
    if (event.target.matches("input[type=text], input[type=search], select")) {
      if (key === "enter" && event.target.id === "note") submit();
      else if (key === "enter" || key === "escape") eye?.part(".viewer").focus();
      return;
    }
    if (key === "enter" && event.target.matches("a, summary, button:not(.choices *, .entry)")) return;
    const action = {
      enter: submit,
      j: () => step(1),
      k: () => step(-1),
      e: () => eyes[(eyes.indexOf(eye) + 1) % eyes.length]?.focus(),
      s: () => eye?.nextShot(),
      g: () => element("red-free").click(),
      h: () => element("show-heat").click(),
      n: () => element("note").focus(),
    }[key];
    if (action) action();
    else if (key in OUTCOMES) eye?.setOutcome(OUTCOMES[key]);
    else if (/^\d$/.test(key)) eye?.setGrade(key);
    else return;
    event.preventDefault();
  });
}
