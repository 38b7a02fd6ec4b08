// How an answer is put to a reader. Text only ever goes into the page as text.

export const STATUS = { ok: "Confident", uncertain: "Uncertain", rejected: "Rejected", error: "Unreadable" };

export const element = (id) => document.getElementById(id);
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;
export const percent = (share) => (share < 0.001 ? "<0.1%" : share > 0.999 ? ">99.9%" : `${(share * 100).toFixed(1)}%`);
export const named = (name) => (name === "Other" ? "Other disease" : name);

export function diagnosis(answer) {
  if (answer.status === "rejected") return "Can't be graded";
  if (answer.status === "error") return "Can't be read";
  return (answer.labels ?? [answer.label]).map(named).join(" + ");
}

// What to do about a photograph. The list, its summary and the open case all say this.
export const ACTIONS = {
  refer: { badge: "Refer", tally: "to refer" },
  uncertain: { badge: "Needs a person", tally: "for a person to check" },
  rejected: { badge: "No usable photograph", tally: "not usable" },
  error: { badge: "Unreadable", tally: "unreadable" },
  clear: { badge: "No referral", tally: "with no referral" },
  ok: { badge: null, tally: "answered" }, // by a model that makes no referrals
};

export function action({ status, refer }) {
  if (status === "rejected" || status === "error") return status;
  if (refer) return "refer";
  return status === "ok" && refer === false ? "clear" : status;
}

export function heatLegend({ finding, heat_map }) {
  if (!finding) return "";
  if (!heat_map) return `No place stands out as evidence for ${named(finding)}.`;
  return `Brighter blue marks where the evidence for ${named(finding)} is strongest. It is no outline of lesions.`;
}

export function mark(badge, kind, text) {
  badge.className = `${badge.classList[0]} ${kind}`;
  badge.textContent = text ?? "";
  badge.hidden = !text;
}

export const complain = (error) => mark(element("problem"), "error", sentence(error.message));

export function tableRow(heading, value) {
  const row = make("tr");
  row.append(make("th", { scope: "row", textContent: heading }));
  row.insertCell().textContent = value;
  return row;
}
