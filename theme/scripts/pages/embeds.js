// A plot in a write-up, as sitegen/report/block_contents.py describes it.

import { loadCatalogue, onNewData } from "../data/catalogue.js";
import { judgedSeries, lacking, loadContenders, tracesOf } from "../data/contenders.js";
import { View } from "../data/view.js";
import { el } from "../dom.js";
import { Plots, curveContent } from "../plot/plot.js";
import { styleOf } from "../plot/scene.js";
import { intervalFigures, profileFigure } from "../study/aggregates.js";
import { emptyContent, taskGrid } from "../study/curves.js";

// By block, so that a block keeps its zoom when its page is started again.
const views = new Map();

/** Draws a block's plots. They follow `data-embed`, whose studies a preview may change. */
export async function startEmbed(host) {
  const embed = JSON.parse(host.dataset.embed);
  const key = JSON.stringify([location.pathname, host.id, embed.view]);
  if (!views.has(key)) views.set(key, new View(embed.view));
  const plots = new Plots(views.get(key));
  const loadStudies = async () => {
    const catalogue = await loadCatalogue();
    return JSON.parse(host.dataset.embed).studies.map((study) => catalogue.study(study));
  };
  if (embed.kind === "curves")
    return plots.add(host, async () => curves(await loadStudies(), embed));
  let study = joined(await loadStudies());
  onNewData(host, async () => {
    study = joined(await loadStudies());
    plots.refresh();
  });
  const figures = { plots, study: () => study, rows: () => study.rows, anchor: host.id };
  const makers = {
    grid: () =>
      embed.metrics.map((metric, i) => [
        embed.metrics.length > 1 && el("p", { class: "sg-caption" }, metric),
        taskGrid({
          ...figures,
          anchor: `${host.id}+${i + 1}`,
          metric,
          choose: chooser(metric, embed),
          options: embed.options,
        }),
      ]),
    intervals: () => el("div", { class: "sg-grid" }, intervalFigures(figures)),
    profile: () => profileFigure(figures),
  };
  host.querySelector(".sg-caption").after(el("div", {}, [makers[embed.kind]()].flat()));
}

/** A grid may hold the runs of several studies. */
function joined(studies) {
  const all = (field) => [...new Set(studies.flatMap((study) => study[field]))];
  return { ...studies[0], rows: all("rows"), tasks: all("tasks"), methods: all("methods") };
}

function chooser(metric, { isHeadline }) {
  return isHeadline ? judgedSeries : (run) => run.series.get(metric);
}

async function curves(studies, embed) {
  const { metrics, options } = embed;
  const rows = studies
    .flatMap((study) => study.rows)
    .filter((row) => embed.isHeadline || !row.aside);
  const { contenders, failures } = await loadContenders(rows);
  const notes = [...failures, ...rows.flatMap((row) => row.notes ?? [])];
  const found = metrics.flatMap((metric) => {
    const traces = tracesOf(contenders, chooser(metric, embed));
    notes.push(...lacking(contenders, traces, metric));
    return traces.map((trace) => ({ ...trace, metric }));
  });
  if (!found.length) return emptyContent(notes);
  const apart = (trace, i) => {
    const label = rows.length > 1 ? `${trace.label}: ${trace.metric}` : trace.metric;
    return { ...trace, ...styleOf(i), key: label, label };
  };
  return curveContent({ traces: metrics.length > 1 ? found.map(apart) : found, notes, ...options });
}
