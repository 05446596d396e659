// The metric filter of a run's page. It covers the plots, the constants and the tables of values.

import { el } from "../dom.js";
import { headerHeight, pageWithSidebars } from "../material.js";
import { filterCount, passesFilter } from "../plot/toolbar.js";

const FILTERED_SECTIONS = '[id^="section-"], #benchmarks, #constants, #metrics, #results';

/** Keeps the page's metrics in step with the view's filter, and says in `count` how many pass. */
export function filterMetrics(page, run, view, { toolbar, count }) {
  const noMatch = el("p", { class: "sg-empty", hidden: true }, "No metric matches the filter.");
  toolbar.after(noMatch);
  let items; // found on first use, since there may be thousands
  const apply = () => {
    items ??= findItems(page, run);
    const passes = passesFilter(view);
    const filtering = Boolean(view.get("metrics").trim());
    for (const { node, names } of items) node.hidden = !passes(names);
    page.classList.toggle("sg-filtered", filtering);
    for (const fold of page.querySelectorAll(".sg-benchmark-section details:not(.sg-menu)")) {
      fold.hidden = filtering && !fold.querySelector("figure:not([hidden])");
      fold.open = filtering && !fold.hidden;
    }
    for (const heading of page.querySelectorAll(`h2:is(${FILTERED_SECTIONS})`)) {
      const [body] = sectionOf(heading).slice(1);
      body.querySelector("table")?.toggleAttribute("data-filtered", filtering);
      showSection(heading, body.querySelector(":is(figure, li, tbody tr):not([hidden])"));
    }
    // It would stand between the filter and what that has found.
    const checkpoints = page.querySelector("#checkpoints");
    if (checkpoints) showSection(checkpoints, !filtering);
    const names = [...new Set(items.flatMap((item) => item.names))];
    count.textContent = filterCount(view, names.filter((n) => passes([n])).length, names.length);
    const first = items.find(({ node }) => !node.hidden)?.node;
    noMatch.hidden = Boolean(first);
    if (filtering && toolbar.contains(document.activeElement)) reveal(first ?? noMatch, page);
  };
  view.on(["metrics"], apply);
  if (view.get("metrics")) apply();
  // A link may lead to something that the filter hides.
  pageWithSidebars().addEventListener("click", ({ target }) => {
    const anchor = target.closest("a[href*='#']")?.hash.slice(1);
    const goal = anchor && document.getElementById(anchor);
    if (goal && page.contains(goal) && goal.closest("[hidden]")) view.set({ metrics: "" });
  });
}

/** A figure's entry in the run's index: its `metrics`, and all their `names`. */
export function plotOf(figure, run) {
  const plot = run.plots[figure.id];
  if (!plot) throw new Error("The run has changed. Reload the page.");
  return plot;
}

/** All that stands for a metric, in page order, each with the names that it is known by. */
function findItems(page, run) {
  const nodes = page.querySelectorAll(
    "figure[data-plot], .sg-constants li, :is(#metrics, #results) + * tbody tr",
  );
  return [...nodes].map((node) => ({
    node,
    names: node.matches("figure")
      ? plotOf(node, run).names
      : [(node.cells?.[0] ?? node).firstChild?.textContent.trim() ?? ""],
  }));
}

function sectionOf(heading) {
  const nodes = [heading];
  while (nodes.at(-1).nextElementSibling?.matches(":not(h2)"))
    nodes.push(nodes.at(-1).nextElementSibling);
  return nodes;
}

function showSection(heading, shown) {
  for (const node of sectionOf(heading)) node.hidden = !shown;
}

/** Scrolls the toolbar to the top, unless the first hit is already all on screen. */
function reveal(node, page) {
  const { top, bottom } = node.getBoundingClientRect();
  const toolbar = page.querySelector(".sg-toolbar").getBoundingClientRect();
  if (top >= toolbar.bottom && bottom <= innerHeight) return;
  scrollBy(0, page.querySelector(".sg-run").getBoundingClientRect().bottom - headerHeight());
}
