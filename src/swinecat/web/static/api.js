// Calls to the server. They wait while its queue is full, and ask for its token if it has one.

const dialog = document.getElementById("sign-in");
// The token comes in the address's fragment, which a browser never sends.
let token = new URLSearchParams(location.hash.slice(1)).get("token") ?? sessionStorage.getItem("token");
let asking = null;
history.replaceState(null, "", location.pathname);

function askForToken() {
  asking ??= new Promise((resolve) => {
    dialog.addEventListener("close", resolve, { once: true });
    dialog.showModal();
  }).then(() => {
    token = document.getElementById("token").value.replace(/[^!-~]/g, "");
    asking = null;
  });
  return asking;
}

export async function call(path, options = {}) {
  for (;;) {
    const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
      throw new Error("the server did not answer, or the file could not be sent");
    });
    if (response.status === 401) await askForToken();
    else if (response.status === 503) await new Promise((resolve) => setTimeout(resolve, 1000));
    else if (!response.ok) throw new Error((await response.json()).detail);
    else {
      if (token) sessionStorage.setItem("token", token);
      return response;
    }
  }
}

export async function read(file, query) {
  const body = new FormData();
  body.append("files", file, file.name);
  const [answer] = await (await call(`explain?${query}`, { method: "POST", body })).json();
  return answer;
}
