// Calls to the server. They wait while its queue is full, and ask for its token if it has one.

const dialog = document.getElementById("sign-in");
const field = document.getElementById("token");
let token = sessionStorage.getItem("token");
let asking = null;

// The server was not reached, so the call may be tried again as it is.
export class Unreachable extends Error {}

// The token comes in the address's fragment, which a browser never sends.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) sessionStorage.setItem("token", (token = given));
  history.replaceState(null, "", location.pathname);
  if (given) dialog.close("address");
}
takeToken();
addEventListener("hashchange", takeToken);

function askForToken() {
  asking ??= new Promise((resolve) => {
    document.getElementById("wrong-token").hidden = !token;
    dialog.returnValue = field.value = "";
    dialog.addEventListener("close", resolve, { once: true });
    dialog.showModal();
  }).then(() => {
    asking = null;
    if (!dialog.returnValue) throw new Unreachable("this server needs its token");
    // People paste the whole address, too.
    if (dialog.returnValue === "go") token = field.value.replace(/^.*#token=/, "").replace(/[^!-~]/g, "");
  });
  return asking;
}

export async function call(path, options = {}) {
  for (;;) {
    const sent = token;
    const headers = { ...options.headers, ...(sent && { Authorization: `Bearer ${sent}` }) };
    const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => null);
    if (!response || [502, 504].includes(response.status)) throw new Unreachable("the server does not answer");
    if (response.status === 401) await (sent === token && askForToken());
    else if (response.status === 503) await new Promise((resolve) => setTimeout(resolve, 1000));
    else if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
    else {
      if (sent) sessionStorage.setItem("token", sent);
      return response;
    }
  }
}

export async function json(path, options) {
  return (await call(path, options)).json().catch(() => {
    throw new Unreachable("the server stopped in the middle of an answer");
  });
}

export const posting = (value) => ({ method: "POST", body: JSON.stringify(value), headers: { "Content-Type": "application/json" } });

export async function read(file, query) {
  // A file that is gone would fail the call just as a stopped server does.
  const content = await file.arrayBuffer().catch(() => {
    throw new Error("the file was moved or changed after it was chosen");
  });
  const body = new FormData();
  body.append("files", new Blob([content]), file.name);
  const [answer] = await json(`explain?${query}`, { method: "POST", body });
  return { ...answer, image: file.name };
}

export async function save(response, download) {
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
