// What any page can ask for in its markup: confirmation, copying and menus.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  // A second press of a button that spends money would spend it twice.
  if (!event.defaultPrevented && "once" in event.target.dataset) {
    if (event.target.ariaBusy) event.preventDefault();
    event.target.ariaBusy = "true";
  }
});

// A request that was sent on to the sign-in page must not draw that page inside this one.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const [asked, answered] = [detail.requestConfig.path, detail.xhr.responseURL].map((url) => new URL(url, location));
  if (asked.pathname === answered.pathname) return;
  detail.shouldSwap = false;
  location.reload();
});

addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("[data-once]")) form.ariaBusy = null;
});

document.addEventListener("click", ({ target }) => {
  closeMenus((menu) => !menu.contains(target));
  const button = target.closest("[data-copy]");
  if (button) copy(button, document.querySelector(button.dataset.copy));
});

document.addEventListener("focusin", ({ target }) => closeMenus((menu) => !menu.contains(target)));

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector(".menu[open] > summary")?.focus();
  closeMenus(() => true);
});

function closeMenus(shouldClose) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (shouldClose(menu)) menu.open = false;
  }
}

async function copy(button, source) {
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent.trim());
    flash(button, "Copied");
  } catch {
    // Browsers give no clipboard to a page served over plain HTTP.
    const shown = source.hidden ? document.querySelector(button.dataset.shown) : source;
    if (shown.select) shown.select();
    else getSelection().selectAllChildren(shown);
    flash(button, "Selected: now copy it");
  }
}

function flash(button, text) {
  if (button.ariaLive) return;
  const label = [...button.childNodes];
  button.ariaLive = "polite";
  button.replaceChildren(text);
  setTimeout(() => {
    button.ariaLive = null;
    button.replaceChildren(...label);
  }, 2000);
}

// Without this, a keyboard cannot scroll a wide table in every browser.
const tables = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
  }
});

export function watchTables(within) {
  for (const table of within.querySelectorAll(".table-wrap")) tables.observe(table);
}

/** Puts a button on each block of code in a reply. */
export function offerCopying(within) {
  for (const code of within.querySelectorAll(".prose pre > code:only-child")) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "button copy-code" });
    button.append("Copy code");
    button.addEventListener("click", () => copy(button, code));
    code.after(button);
  }
}

for (const field of document.querySelectorAll("[data-own-zone]")) {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

watchTables(document);
offerCopying(document);
