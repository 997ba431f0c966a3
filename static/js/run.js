// Keeps the page of a run under way up to date, and brings in its outcome when it ends.

import { announce, follow, read } from "./live.js";
import { watchTables } from "./page.js";

const $ = (selector) => document.querySelector(selector);
const watch = () =>
  follow($("#timeline"), { offline: $("#offline"), isScrolled: () => scrollY > 0, onUpdate, onEnded });
let live = watch();

// Stop and Delete end the run, and their own answer is the next page.
addEventListener("submit", (event) => event.defaultPrevented || live.stop());

function onUpdate({ step, status, label, title, spent, cost }) {
  if (status) {
    $("[data-run-status]").textContent = "Running";
    announce(`${$(`[data-step="${step}"] .who`).textContent}: ${label}`);
  }
  if (title) {
    $("#run-title").textContent = $("#new-title").defaultValue = title;
    document.title = `${title} · Command Center`;
  }
  if (spent) {
    $("#spent").textContent = spent;
    $("#cost-meter").value = cost;
  }
}

async function onEnded() {
  const page = await read(location.pathname);
  const bringIn = (...ids) => ids.forEach((id) => $(id).replaceWith(page.querySelector(id)));
  const toOutcome = page.querySelector("#to-outcome");
  if (!toOutcome) {
    bringIn(".run-head", "#run-bar", "#timeline");
    live = watch();
    return;
  }

  const topOfRounds = () => $("#timeline > ol").getBoundingClientRect().top;
  const [reading, top] = [live.isBeingRead(), topOfRounds()];
  const [shown, fresh] = [document, page].map((each) => each.querySelector("#timeline"));
  const { open } = reading ? shown : fresh;
  if (fresh.dataset.steps !== shown.dataset.steps) bringIn(".run-head", "#timeline");
  bringIn("#run-bar", "#outcome");
  watchTables(document);
  htmx.process($("main"));
  $("#timeline").open = open;
  if (reading && scrollY > 0) scrollBy(0, topOfRounds() - top);
  toOutcome.hidden = scrollY === 0;
  toOutcome.addEventListener("click", () => (toOutcome.hidden = true));
  announce(`Run: ${$("[data-run-status]").textContent}`);
}
