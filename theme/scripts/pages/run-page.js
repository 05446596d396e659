// Brings a run's page to life.

import { loadRun, siteUrl } from "../data/load.js";
import { pageView } from "../data/view.js";
import { button, copy, el, linkButton } from "../dom.js";
import { startMedia } from "../media/run-media.js";
import { loadBokeh } from "../plot/canvas.js";
import { Plots, curveContent } from "../plot/plot.js";
import { styleOf } from "../plot/scene.js";
import { metricFilter, plotToolbar } from "../plot/toolbar.js";
import { addTableTools } from "../table/tables.js";
import { filterMetrics, plotOf } from "./run-filter.js";

/** Adds the plots and the tools to the page whose head this is. */
export async function startRunPage(head) {
  const page = head.parentElement;
  const id = head.dataset.run;
  const figures = [...page.querySelectorAll("figure[data-plot]")];
  if (figures.length) {
    loadBokeh().catch(() => {}); // each plot tries again, and says so if that fails too
    const plots = new Plots(pageView());
    for (const figure of figures) plots.add(figure, () => contentOf(figure, id));
  }
  addLinks(page, id, figures.length > 0);
  startMedia(page, id);
  for (const table of page.querySelectorAll("table"))
    if (!table.closest(".sg-notes")) addTableTools(table);
  if (figures.length) addControls(page, await loadRun(id));
}

async function contentOf(figure, id) {
  const run = await loadRun(id);
  const traces = plotOf(figure, run).metrics.map((name, i) => {
    const series = run.everySeries.get(name);
    const trace = { key: name, label: name, ...styleOf(i), members: [series] };
    if (!series.otherAttempt) return trace;
    const label = `${name} (attempt ${series.otherAttempt} only)`;
    return { ...trace, label, color: "--sg-muted", dash: i % 2 ? "dotted" : "dashed" };
  });
  return curveContent({ traces, run, headline: figure.matches(".sg-wide") });
}

function addControls(page, run) {
  const view = pageView();
  const count = el("span", { class: "sg-count", role: "status" });
  const toolbar = plotToolbar(view, [...run.everySeries.values()], metricFilter(view), count);
  page.querySelector(".sg-controls").replaceWith(toolbar);
  filterMetrics(page, run, view, { toolbar, count });
}

function addLinks(page, id, hasPlots) {
  page.querySelector("h1").append(linkButton("", "this run"));
  const href = `${siteUrl("compare/index.html")}?run=${id}`;
  if (hasPlots) page.querySelector(".sg-facts").append(el("a", { href }, "Compare with…"));
  for (const name of page.querySelectorAll('[id^="checkpoint-"]')) {
    name.after(linkButton(name.id, `checkpoint ${name.textContent}`));
  }
  const citation = page.querySelector(".sg-citation");
  if (!citation) return;
  citation.firstChild.data = withUrl(citation.textContent);
  const copyEntry = () => copy(citation.textContent, "the BibTeX entry");
  citation.after(el("div", { class: "sg-table-tools" }, button("Copy BibTeX", copyEntry)));
}

/** A site that was built without its address still knows it once it is online. */
function withUrl(entry) {
  if (/^ {2}url = /m.test(entry) || location.protocol !== "https:") return entry;
  const url = new URL(".", location.href).href;
  return entry.replace(/^(?= {2}note = )/m, () => `  url = {${url}},\n`);
}
