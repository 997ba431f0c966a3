// Draws the updates of apps/web/updates.py. It never moves what a reader is looking at.

import { offerCopying } from "./page.js";

export function stepsOf(timeline, isScrolled = () => false) {
  const steps = new Map();
  for (const step of timeline.querySelectorAll("[data-step]")) {
    steps.set(step.dataset.step, step);
    step.classList.toggle("streamed", step.dataset.status === "running");
    step.querySelector("summary").addEventListener("click", () => {
      if (step.dataset.status !== "running") step.classList.remove("streamed");
    });
  }

  let touched = false;
  for (const type of ["pointerdown", "focusin", "wheel"]) {
    timeline.addEventListener(type, () => (touched = true), { passive: true });
  }

  /** Whether the person has started to read, rather than watch the run go by. */
  const isBeingRead = () => touched || isScrolled();

  function update(change) {
    const step = steps.get(change.step);
    if (!step) return; // the chat leaves backstage steps out
    if (change.status === "running" && step.dataset.status !== "running") begin(step);
    if (change.status) showState(step, change);
    if (change.rows) showActivity(step, change);
    const pane = step.querySelector(".pane");
    const wasAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 8;
    write(pane, change);
    if (wasAtEnd) pane.scrollTop = pane.scrollHeight;
  }

  function begin(step) {
    if (!isBeingRead()) {
      for (const done of timeline.querySelectorAll('[data-status="completed"]')) done.open = false;
    }
    step.classList.add("streamed");
    step.open = true;
  }

  return { update, isBeingRead };
}

function write(pane, { clear, html, text }) {
  const tail = pane.lastElementChild;
  if (clear) pane.replaceChildren(tail);
  if (clear || html !== undefined) Object.assign(tail, { textContent: "", className: "tail" });
  if (html) insertBefore(tail, html);
  // Markdown's marks are only noise until their block comes back as HTML.
  if (text) tail.append(text.replaceAll("**", ""));
  if (tail.textContent.startsWith("- ")) {
    Object.assign(tail, { textContent: tail.textContent.slice(2), className: "tail bullet" });
  }
}

function insertBefore(tail, html) {
  const last = tail.previousElementSibling;
  tail.insertAdjacentHTML("beforebegin", html); // sanitised by the server's Markdown renderer
  offerCopying(tail.parentElement);
  // A list arrives a few bullets at a time.
  const next = last?.nextElementSibling;
  if (last?.tagName === "UL" && next.tagName === "UL") {
    last.append(...next.children);
    next.remove();
  }
}

function showActivity(step, { rows, tally, failed }) {
  const list = step.querySelector(".activity");
  for (const [id, html] of Object.entries(rows)) {
    const old = [...list.children].find((row) => row.dataset.row === id);
    list.insertAdjacentHTML("beforeend", html); // escaped by the server's template
    if (!old) continue;
    const row = list.lastElementChild;
    const hadFocus = old.contains(document.activeElement);
    row.firstElementChild.open = old.firstElementChild.open;
    old.replaceWith(row);
    if (hadFocus) row.querySelector("summary").focus();
  }
  step.querySelector(".tally").textContent = tally;
  step.querySelector(".tally").classList.toggle("bad", failed > 0);
}

function showState(step, { status, label, model, notes }) {
  step.dataset.status = status;
  step.querySelector(".state").textContent = label;
  step.querySelector(".model").textContent = model;
  const items = notes.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  step.querySelector(".notes").replaceChildren(...items);
}
