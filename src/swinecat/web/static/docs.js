// "Try it" on the API's page. A plain form could not send the token.

import { call } from "./api.js";

for (const form of document.querySelectorAll("main form")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const options = form.method === "post" ? { method: "POST", body: new FormData(form) } : {};
    const reply = form.closest("section").querySelector(".reply");
    const shortened = (_, value) => (String(value).startsWith("data:") ? `${value.slice(0, 40)}…` : value);
    reply.textContent = await call(form.getAttribute("action").replace("api/", ""), options)
      .then(async (response) => JSON.stringify(await response.json(), shortened, 2))
      .catch((error) => error.message);
    reply.hidden = false;
  });
}
document.body.inert = false;
