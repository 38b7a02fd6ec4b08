// How an answer is put to a reader. Text only ever goes into the page as text.

export const STATUS = { ok: "Confident", uncertain: "Uncertain", rejected: "Rejected", error: "Unreadable" };

export const element = (id) => document.getElementById(id);
export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;
export const percent = (share) => (share < 0.001 ? "<0.1%" : share > 0.999 ? ">99.9%" : `${(share * 100).toFixed(1)}%`);

export function diagnosis(answer) {
  if (answer.status === "rejected") return "Can't be graded";
  if (answer.status === "error") return "Can't be read";
  return (answer.labels ?? [answer.label]).join(" + ");
}

export function mark(badge, kind, text) {
  badge.className = `${badge.classList[0]} ${kind}`;
  badge.textContent = text ?? "";
  badge.hidden = !text;
}

export function tableRow(heading, value) {
  const row = document.createElement("tr");
  row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: heading }));
  row.insertCell().textContent = value;
  return row;
}
