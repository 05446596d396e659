// Overlaid plots, deltas and a diff of settings for the runs named in the URL.

import { Board, tickedRows } from "../table/board.js";
import { loadBokeh } from "../plot/canvas.js";
import { groupCaveats, loadCatalogue, rowUrl, tracesByUnit } from "../data/catalogue.js";
import { deltaTable, describeDeltas, settingsTable } from "../table/compare-tables.js";
import { checkbox, el, fill, linkButton, menu } from "../dom.js";
import { counted } from "../data/format.js";
import { Plots, curveContent, plotAnchor, plotFigure } from "../plot/plot.js";
import { addTableTools } from "../table/tables.js";
import { metricFilter, passesFilter, plotToolbar } from "../plot/toolbar.js";
import { swatch } from "../plot/tooltip.js";
import { View } from "../data/view.js";

export async function startComparePage(host) {
  loadBokeh();
  host.parentElement.querySelector("h1").append(linkButton("", "this comparison"));
  new Comparison(host, await loadCatalogue(), new View());
}

class Comparison {
  #latest = 0;

  constructor(host, catalogue, view) {
    Object.assign(this, { catalogue, view, plots: new Plots(view) });
    this.summary = el("summary");
    this.legend = el("div");
    this.controls = el("div");
    this.results = el("div");
    const picker = el("div");
    const nothingTicked = !tickedRows(catalogue, view).some((row, i) => i > 0 || row.runs);
    this.body = el("div", {}, this.controls, this.results);
    fill(
      host,
      el("details", { class: "sg-picker", open: nothingTicked }, this.summary, picker),
      this.legend,
      this.body,
    );
    new Board(picker, catalogue, view, { picking: true });
    view.on(["run", "group"], () => this.#load());
    view.on(["metric", "metrics"], () => this.#show());
    this.#load();
  }

  async #load() {
    const { catalogue, view } = this;
    const request = ++this.#latest;
    const rows = tickedRows(catalogue, view);
    fill(
      this.summary,
      rows.length ? `Choose runs (${rows.length} ticked)` : "Tick the runs to compare",
    );
    const contenders = await catalogue.contenders(rows).catch((error) => error);
    if (request !== this.#latest) return;
    const failed = contenders instanceof Error;
    this.contenders = failed ? [] : contenders;
    const gone = [
      ...view.all("run").filter((id) => !catalogue.runs.has(id)),
      ...view.all("group").filter((id) => !catalogue.groups.has(id)),
    ];
    const caveats = [
      ...(failed ? [contenders.message] : []),
      ...gone.map((id) => `This site has no ${id}.`),
      ...groupCaveats(rows),
    ];
    const entry = (one) =>
      el(
        "a",
        { href: rowUrl(one.row) },
        swatch(one),
        one.row.runs ? `${one.row.name} (${counted(one.row.runs.length, "seed")})` : one.row.name,
      );
    fill(
      this.legend,
      el("p", { class: "sg-key sg-legend" }, this.contenders.map(entry)),
      caveats.length > 0 &&
        el(
          "ul",
          { class: "sg-findings" },
          caveats.map((text) => el("li", { class: "sg-note" }, text)),
        ),
    );
    const everySeries = this.contenders.flatMap(({ loaded }) =>
      loaded.flatMap((run) => [...run.series.values()]),
    );
    this.metrics = rankMetrics(this.contenders, everySeries);
    this.body.replaceChildren(
      ...(this.contenders.length
        ? [
            plotToolbar(
              view,
              everySeries,
              metricFilter(view),
              menu("Metrics", () => this.#metricChoices()),
            ),
            this.results,
          ]
        : []),
    );
    this.#show();
  }

  #metricChoices() {
    const chosen = () => this.view.all("metric");
    const toggle = (name, on) =>
      this.view.set({
        metric: on ? [...chosen(), name] : chosen().filter((other) => other !== name),
      });
    return [
      el("p", {}, "Show only:"),
      this.metrics.map(({ name }) =>
        checkbox(name, chosen().includes(name), (on) => toggle(name, on)),
      ),
    ];
  }

  #show() {
    const { catalogue, contenders, view } = this;
    this.plots.clear();
    if (!contenders.length) return;
    const passes = passesFilter(view);
    const chosen = view.all("metric");
    const metrics = this.metrics.filter(
      ({ name }) => passes([name]) && (!chosen.length || chosen.includes(name)),
    );
    const [lead, ...rest] = metrics
      .filter(({ varies }) => varies)
      .flatMap(({ name }) => this.#figures(name));
    lead?.classList.add("sg-wide");
    const measures = metrics.flatMap(({ name, hasBest }) => [
      ...(hasBest ? [[name, "best"]] : []),
      [name, "last"],
    ]);
    const deltas = metrics.length > 0 && deltaTable(contenders, measures, catalogue.t95);
    const settings = settingsTable(catalogue, contenders);
    const scrolling = (table) => el("div", { class: "sg-scroll" }, table);
    fill(
      this.results,
      lead ?? el("p", { class: "sg-empty" }, "There is no curve to show."),
      deltas && [
        el("h2", { id: "results" }, "Results"),
        el("p", { class: "sg-aside" }, describeDeltas(contenders)),
        scrolling(deltas),
      ],
      contenders.length > 1 && [
        el("h2", { id: "settings" }, "Settings that differ"),
        settings
          ? scrolling(settings)
          : el("p", { class: "sg-aside" }, "None of the recorded settings."),
      ],
      rest.length > 0 && [
        el("h2", { id: "curves" }, "Curves"),
        el("div", { class: "sg-grid" }, rest),
      ],
    );
    for (const table of [deltas, contenders.length > 1 && settings])
      if (table) addTableTools(table);
    if (!this.arrived) document.getElementById(location.hash.slice(1))?.scrollIntoView();
    this.arrived = true;
  }

  #figures(metric) {
    const byUnit = tracesByUnit(this.contenders, metric);
    return [...byUnit].map(([unit, traces], i) => {
      const title = byUnit.size > 1 ? `${metric}, by ${unit ?? "point"}` : metric;
      const figure = plotFigure(plotAnchor(i ? title : metric), title);
      this.plots.add(figure, () =>
        curveContent({ traces, sharedLegend: this.contenders.length > 6 }),
      );
      return figure;
    });
  }
}

/** Headlines first, then the metrics that most runs have, then page order. */
function rankMetrics(contenders, everySeries) {
  const metrics = new Map();
  for (const { name, varies, last } of everySeries) {
    const seen = metrics.get(name) ?? { name, runs: 0, leads: 0, varies: false, last };
    metrics.set(name, {
      ...seen,
      runs: seen.runs + 1,
      varies: seen.varies || varies || !Object.is(seen.last, last),
    });
  }
  for (const { row } of contenders) {
    const metric = metrics.get(row.metric);
    if (metric)
      Object.assign(metric, {
        leads: metric.leads + 1,
        hasBest: metric.hasBest || row.best != null,
        varies: true,
      });
  }
  return [...metrics.values()].sort((a, b) => b.leads - a.leads || b.runs - a.runs);
}
