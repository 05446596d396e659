// Overlaid plots, differences and a diff of settings for the runs named in the URL.

import { loadCatalogue, onNewData, rowUrl } from "../data/catalogue.js";
import { byAxis, lacking, loadContenders, tracesOf } from "../data/contenders.js";
import { pageView } from "../data/view.js";
import { checkbox, el, fill, linkButton, menu } from "../dom.js";
import { comparedMedia } from "../media/compare-media.js";
import { loadBokeh } from "../plot/canvas.js";
import { swatch } from "../plot/legend.js";
import { Plots, curveContent, plotAnchor, plotFigure } from "../plot/plot.js";
import { filterCount, metricFilter, passesFilter, plotToolbar } from "../plot/toolbar.js";
import { Board } from "../table/board.js";
import { comparedMetrics } from "../table/compared-metrics.js";
import { compareScores, resultsTable, settingsTable } from "../table/compare-tables.js";
import { Selection } from "../table/selection.js";
import { addTableTools } from "../table/tables.js";

const FOLD_AT = 12; // as in the style sheet

export async function startComparePage(host) {
  loadBokeh();
  host.parentElement.querySelector("h1").append(linkButton("", "this comparison"));
  new Comparison(host, await loadCatalogue(), pageView());
}

class Comparison {
  #latest = 0;
  #arrived = false;
  contenders = [];

  constructor(host, catalogue, view) {
    const selection = new Selection(catalogue, catalogue.studies, view);
    Object.assign(this, { catalogue, view, selection, plots: new Plots(view) });
    this.summary = el("summary");
    for (const part of ["legend", "body", "results", "tables"]) this[part] = el("div");
    this.count = el("span", { class: "sg-count", role: "status" });
    const { box, grouping, status } = selection.filterControls();
    const tools = el("div", { class: "sg-toolbar" }, box, grouping, selection.tickControls(true));
    const board = el("div");
    const open = !selection.ticked.some((row, i) => i > 0 || row.runs);
    const picker = el("details", { class: "sg-picker", open }, this.summary, tools, status, board);
    fill(host, picker, this.legend, this.body);
    new Board(board, selection, { key: "runs" });
    view.on(["run", "group"], () => this.#load());
    view.on(["metric", "metrics"], () => this.#show());
    onNewData(host, () => this.#takeNewData());
    this.#load();
  }

  /** The tables are made anew, and the plots are drawn in place. */
  async #takeNewData() {
    this.catalogue = await loadCatalogue();
    this.selection.take(this.catalogue, this.catalogue.studies);
    const { contenders } = await loadContenders(this.selection.ticked);
    if (contenders.length !== this.contenders.length) return this.#load();
    Object.assign(this, { contenders, scores: await compareScores(contenders) });
    if (contenders.length) this.#showTables();
    this.plots.refresh();
  }

  async #load() {
    const { catalogue, view } = this;
    const request = ++this.#latest;
    const rows = this.selection.ticked;
    fill(
      this.summary,
      rows.length ? `Choose runs (${rows.length} ticked)` : "Tick the runs to compare",
    );
    const { contenders, failures } = await loadContenders(rows);
    const scores = await compareScores(contenders);
    if (request !== this.#latest) return;
    Object.assign(this, { contenders, scores, metrics: comparedMetrics(contenders) });
    const gone = [...view.all("run"), ...view.all("group")].filter(
      (id) => !catalogue.find(id).length,
    );
    const caveats = [
      ...failures,
      ...gone.map((id) => `This site has no ${id}.`),
      ...rows.flatMap((row) => row.notes ?? []),
    ];
    const entry = ({ row, style, name }) =>
      el("a", { href: rowUrl(row), title: row.name }, swatch(style), name);
    fill(
      this.legend,
      el("p", { class: "sg-key sg-legend" }, contenders.map(entry), sharedTask(rows)),
      caveats.length > 0 &&
        el(
          "ul",
          { class: "sg-findings" },
          caveats.map((text) => el("li", { class: "sg-note" }, text)),
        ),
      contenders.length === 1 && rows[0].runs && seedLinks(rows[0]),
    );
    const everySeries = contenders.flatMap(({ loaded }) =>
      loaded.flatMap((run) => [...run.series.values()]),
    );
    const tools = [metricFilter(view), menu("Metrics", () => this.#metricChoices()), this.count];
    fill(this.body, contenders.length > 0 && [plotToolbar(view, everySeries, tools), this.results]);
    this.#show();
  }

  #metricChoices() {
    const chosen = () => this.view.all("metric");
    const toggle = ({ name, names }, on) => {
      const others = chosen().filter((other) => !names.includes(other));
      this.view.set({ metric: on ? [...others, name] : others });
    };
    const isChosen = ({ names }) => names.some((name) => chosen().includes(name));
    return [
      el("p", {}, "Show only:"),
      this.metrics.map((metric) =>
        checkbox(metric.title, isChosen(metric), (on) => toggle(metric, on)),
      ),
    ];
  }

  get #chosenMetrics() {
    const [passes, chosen] = [passesFilter(this.view), this.view.all("metric")];
    const isChosen = (names) => !chosen.length || names.some((name) => chosen.includes(name));
    return this.metrics.filter(({ names }) => passes(names) && isChosen(names));
  }

  #show() {
    this.plots.clear();
    if (!this.contenders.length) return;
    const metrics = this.#chosenMetrics;
    fill(this.count, filterCount(this.view, metrics.length, this.metrics.length));
    const [lead, ...rest] = metrics
      .filter(({ varies }) => varies)
      .flatMap((metric) => this.#figures(metric));
    lead?.classList.add("sg-wide");
    fill(
      this.results,
      lead ?? el("p", { class: "sg-empty" }, "There is no curve to show."),
      this.tables,
      comparedMedia(
        this.contenders.flatMap(({ loaded }) => loaded),
        this.view,
      ),
      rest.length > 0 && [
        el("h2", { id: "curves" }, "Curves"),
        el("div", { class: "sg-grid" }, rest),
      ],
    );
    this.#showTables();
    if (!this.#arrived) document.getElementById(location.hash.slice(1))?.scrollIntoView();
    this.#arrived = true;
  }

  #showTables() {
    const { catalogue, contenders } = this;
    const results = resultsTable(contenders, this.scores, this.#chosenMetrics);
    const settings = contenders.length > 1 && settingsTable(catalogue, contenders);
    fill(
      this.tables,
      el("h2", { id: "results" }, "Results"),
      el("p", { class: "sg-aside" }, results.notes.join(" ")),
      results.table,
      contenders.length > 1 && [
        el("h2", { id: "settings" }, "Settings that differ"),
        settings ?? el("p", { class: "sg-aside" }, "None of the recorded settings."),
      ],
    );
    addTableTools(results.table, { notes: results.notes, foldAt: FOLD_AT });
    if (settings) addTableTools(settings, { foldAt: FOLD_AT });
  }

  #figures({ name, title, seriesOf }) {
    const traces = () => tracesOf(this.contenders, seriesOf);
    const parts = byAxis(traces());
    return [...parts.keys()].map((unit, i) => {
      const by = parts.size > 1 ? `, by ${unit ?? "point"}` : "";
      const figure = plotFigure(plotAnchor(i ? name + by : name), title + by);
      this.plots.add(figure, () =>
        curveContent({
          traces: byAxis(traces()).get(unit) ?? [],
          notes: lacking(this.contenders, traces(), name),
        }),
      );
      return figure;
    });
  }
}

/** A group's page is this one, so it leads on to the seeds. */
function seedLinks({ runs }) {
  const links = runs.map((run) => [" ", el("a", { href: rowUrl(run) }, run.name)]);
  return el("p", { class: "sg-aside sg-seed-links" }, "Its runs:", links.flat());
}

/** Names leave out a task that all the rows have, so it is said once. */
function sharedTask([first, ...others]) {
  const isShared = first?.task != null && others.every(({ task }) => task === first.task);
  return isShared && el("span", {}, `on ${first.task}`);
}
