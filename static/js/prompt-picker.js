// The dialog that finds a prompt, asks for its variables and puts it into a text box.

document.body.append(document.querySelector("#prompt-dialog").content.cloneNode(true));
const dialog = document.querySelector(".prompt-picker");
const [search, choices, blanks, trouble] = ["[type=search]", ".prompt-choices", ".prompt-blanks", "[role=alert]"].map(
  (part) => dialog.querySelector(part),
);
const styles = dialog.previousElementSibling;
await new Promise((resolve) => (styles.onload = styles.onerror = resolve));

let library, box, request, listed;

export function pick(libraryUrl, textBox, promptId) {
  [library, box] = [libraryUrl, textBox];
  search.value = "";
  dialog.showModal();
  if (promptId) choose(promptId);
  else showList();
}

// Only the newest request counts, so a slow answer never replaces a later one.
async function load(url, options) {
  request?.abort();
  const { signal } = (request = new AbortController());
  try {
    const response = await fetch(url, { ...options, signal });
    if (response.redirected) return location.reload(); // to sign in again
    if (response.status === 404) return complain("This prompt is no longer in the library.");
    if (!response.ok) throw new Error(response.statusText);
    const isJson = response.headers.get("Content-Type").includes("json");
    const answer = isJson ? await response.json() : { html: await response.text() };
    complain("");
    return answer;
  } catch {
    if (!signal.aborted) complain("The library could not be reached. Try again.");
  }
}

function complain(message) {
  trouble.textContent = message;
  trouble.hidden = !message;
}

function show(part) {
  search.hidden = choices.hidden = part !== choices;
  blanks.hidden = part !== blanks;
}

function showList() {
  show(choices);
  search.focus();
  listed = load(`${dialog.dataset.search}?${new URLSearchParams({ q: search.value })}`).then((answer) => {
    if (answer) replaceChoices(answer.html);
    return answer;
  });
}

// The person may have moved into the old list while the new one was on its way.
function replaceChoices(html) {
  const { prompt } = document.activeElement.dataset;
  Object.assign(choices, { innerHTML: html, scrollTop: 0 });
  if (prompt) (choices.querySelector(`[data-prompt="${CSS.escape(prompt)}"]`) ?? search).focus();
}

async function choose(promptId) {
  advance(await load(`${library}${promptId}/fill/`));
}

function advance(answer) {
  if (!answer) return;
  if (!answer.html) return insert(answer.text);
  blanks.innerHTML = answer.html;
  show(blanks);
  (blanks.querySelector("textarea:invalid, [aria-invalid]") ?? blanks.querySelector("textarea")).focus();
}

function insert(text) {
  dialog.close();
  box.focus();
  const joins = /\S/.test(box.value.charAt(box.selectionStart - 1));
  box.setRangeText(joins ? `\n\n${text}` : text, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function move(by) {
  const stops = [search, ...choices.querySelectorAll("button")];
  stops.at((stops.indexOf(document.activeElement) + by) % stops.length).focus();
}

async function confirm(field) {
  if (field === search) return (await listed) && choices.querySelector("button")?.click();
  const unfilled = blanks.querySelector("textarea:invalid");
  if (unfilled && unfilled !== field) unfilled.focus();
  else field.form.requestSubmit();
}

search.addEventListener("input", showList);
dialog.addEventListener("close", () => dialog.open || request?.abort());

dialog.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]")) dialog.close();
  if (target.closest("[data-back]")) showList();
  const choice = target.closest("[data-prompt]");
  if (choice) choose(choice.dataset.prompt);
});

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  advance(await load(event.target.action, { method: "POST", body: new FormData(event.target) }));
});

dialog.addEventListener("keydown", (event) => {
  const { key, target, shiftKey, isComposing } = event;
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (isComposing) return;
  if (by && !choices.hidden) move(by);
  else if (key === "Enter" && !shiftKey && target.matches("input, textarea")) confirm(target);
  else if (key === "Escape") dialog.close(); // a search box would only empty itself
  else return;
  event.preventDefault();
});
