// Brings a run's page to life.

import { loadBokeh } from "../plot/canvas.js";
import { button, copy, el, linkButton } from "../dom.js";
import { loadRun, siteUrl } from "../data/load.js";
import { Plots, curveContent } from "../plot/plot.js";
import { styleOf } from "../plot/scene.js";
import { addTableTools } from "../table/tables.js";
import { metricFilter, passesFilter, plotToolbar } from "../plot/toolbar.js";
import { View } from "../data/view.js";

export async function startRunPage(head) {
  const page = head.parentElement;
  const figures = [...page.querySelectorAll("figure[data-plot]")];
  addLinks(page, head.dataset.run, figures.length > 0);
  page
    .querySelectorAll("table")
    .forEach((table) => table.closest(".sg-notes") || addTableTools(table));
  if (!figures.length) return;
  const [run] = await Promise.all([loadRun(head.dataset.run), loadBokeh()]);
  const view = new View();
  const plots = new Plots(view);
  const metricsOf = (figure) => run.plots[figure.dataset.plot].metrics;
  for (const figure of figures) {
    plots.add(figure, () => {
      const traces = metricsOf(figure).map((name, i) => ({
        label: name,
        ...styleOf(i),
        members: [run.series.get(name)],
      }));
      return curveContent({ traces, run, headline: figure.matches(".sg-wide") });
    });
  }
  const noMatch = el("p", { class: "sg-empty", hidden: true }, "No plot matches the filter.");
  page
    .querySelector(".sg-controls")
    .replaceWith(plotToolbar(view, [...run.series.values()], metricFilter(view)), noMatch);
  const applyFilter = () => {
    const passes = passesFilter(view);
    for (const figure of figures) figure.hidden = !passes(metricsOf(figure));
    page.classList.toggle("sg-filtered", Boolean(view.get("metrics")));
    for (const grid of page.querySelectorAll(".sg-grid")) {
      grid.hidden = !grid.querySelector("figure:not([hidden])");
      grid.previousElementSibling.hidden = grid.hidden;
    }
    noMatch.hidden = figures.some((figure) => !figure.hidden);
  };
  view.on(["metrics"], applyFilter);
  if (view.get("metrics")) applyFilter();
}

function addLinks(page, id, hasPlots) {
  page.querySelector("h1").append(linkButton("", "this run"));
  const href = `${siteUrl("compare/index.html")}?run=${id}`;
  if (hasPlots) page.querySelector(".sg-facts").append(el("a", { href }, "Compare with…"));
  for (const name of page.querySelectorAll('[id^="checkpoint-"]')) {
    name.after(linkButton(name.id, `checkpoint ${name.textContent}`));
  }
  const citation = page.querySelector(".sg-citation");
  citation?.after(
    el(
      "div",
      { class: "sg-table-tools" },
      button("Copy BibTeX", () => copy(withUrl(citation.textContent), "the BibTeX entry")),
    ),
  );
  if (citation) citation.textContent = withUrl(citation.textContent);
}

/** A site that was built without its address still knows it once it is online. */
function withUrl(entry) {
  if (/^ {2}url = /m.test(entry) || location.protocol !== "https:") return entry;
  const url = new URL(".", location.href).href;
  return entry.replace(/^(?= {2}note = )/m, () => `  url = {${url}},\n`);
}
