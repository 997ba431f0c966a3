// Sends a figure when its field is left or Enter is pressed, and only once for both.

import { offerCopying, watchTables } from "./page.js";

document.addEventListener("focusout", ({ target }) => {
  if (target.matches(".input input") && target.value !== target.defaultValue) target.form.requestSubmit();
});

document.addEventListener("submit", ({ target }) => {
  const field = target.matches(".input") && target.elements.value;
  if (field) field.defaultValue = field.value;
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail }) => {
    const lost = { document: "Saved, but not redrawn", rounds: "Not loaded" }[detail.target.id] ?? "Not saved";
    detail.target.textContent = `${lost}: the server did not answer. Try again, or reload the page.`;
  });
}

// Leaving a field by pressing "Ask the team" must not ask before the figure is saved.
let saving = 0;
let heldBack;
document.addEventListener("htmx:beforeRequest", () => saving++);
document.addEventListener("htmx:afterRequest", () => {
  saving--;
  setTimeout(() => {
    if (saving || !heldBack) return;
    const form = document.querySelector(`form[action="${heldBack}"]`);
    heldBack = null;
    if (!document.querySelector("#outcome .errorlist:not(:empty)")) form?.requestSubmit();
  });
});
addEventListener("submit", (event) => {
  if (!saving || !event.target.matches(".ask [data-once]")) return;
  event.preventDefault();
  heldBack = event.target.getAttribute("action");
}, { capture: true });

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.matches(".errorlist") && !target.textContent.trim()) target.replaceChildren();
  if (target.parentElement?.id === "timeline") offerCopying(target);
  watchTables(document);
});
