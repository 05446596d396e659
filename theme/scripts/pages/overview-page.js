// The home page and a folder's page: fills each study's section with its plots and its ranking.

import { loadCatalogue, onNewData } from "../data/catalogue.js";
import { judgedSeries, withCurves } from "../data/contenders.js";
import { loadScript, runUrl } from "../data/load.js";
import { pageView } from "../data/view.js";
import { el, fill } from "../dom.js";
import { Plots, plotAnchor } from "../plot/plot.js";
import { plotToolbar } from "../plot/toolbar.js";
import { intervalFigures, profileFigure } from "../study/aggregates.js";
import { overlay, taskGrid } from "../study/curves.js";
import { parallelCoordinates } from "../study/parallel.js";
import { settingFigures } from "../study/settings.js";
import { Board } from "../table/board.js";
import { Selection, TYPING_PAUSE } from "../table/selection.js";

const SAMPLED_STUDIES = 4;
const ROWS_AMONG_STUDIES = 15;
// What fills each `data-part`. A maker takes {plots, study(), rows(), anchor, anchorOf}, and its
// plots ask for the study and the rows again whenever they are refreshed.
const MAKERS = {
  overlay,
  grid: taskGrid,
  intervals: intervalFigures,
  profile: profileFigure,
  settings: settingFigures,
};

export async function startOverview(host) {
  const { folder } = host.dataset;
  const selection = new Selection(...(await loadStudies(folder)), pageView());
  onNewData(host, async () => selection.take(...(await loadStudies(folder))));
  const { box, grouping, status } = selection.filterControls();
  const plotControls = el("div", { class: "sg-plot-controls" });
  const tools = [box, grouping, plotControls, selection.tickControls()];
  fill(host, el("div", { class: "sg-toolbar" }, tools), status);
  const sections = [...host.parentElement.querySelectorAll(".sg-study")];
  const anchors = new Map();
  for (const section of sections) {
    const ids = section.dataset.studies.split(" ");
    const pageRows = sections.length > 1 ? ROWS_AMONG_STUDIES : undefined;
    const board = section.querySelector(".sg-board");
    new Board(board, selection, { ids, key: section.id, folder: section.dataset.folder, pageRows });
    selection.follow(() => {
      section.hidden =
        sections.length > 1 && !selection.named(ids).some((one) => selection.rowsOf(one).length);
    });
    // The first study with a metric has that metric's plain anchors.
    const anchorOf = (name) => {
      if (!anchors.has(name)) anchors.set(name, section);
      return plotAnchor(anchors.get(name) === section ? name : `${name} in ${section.id}`);
    };
    if (!section.matches(".sg-rest")) showStudy(section, selection, anchorOf);
  }
  linkedPart(location.hash.slice(1), sections)?.scrollIntoView();
  const series = await sampleSeries(selection.studies.slice(0, SAMPLED_STUDIES));
  if (series.length && host.parentElement.querySelector(".sg-plot"))
    fill(plotControls, plotToolbar(selection.view, series));
}

/** Finds what a link means. A study's id ends in its folder, which moves up as runs are added. */
function linkedPart(id, sections) {
  const above = sections.filter((section) => id.startsWith(`${section.id}-`));
  const nearest = above.sort((one, other) => other.id.length - one.id.length)[0];
  return document.getElementById(id) ?? nearest ?? document.getElementById(id.split("--")[0]);
}

async function loadStudies(folder) {
  const [catalogue, own] = await Promise.all([
    loadCatalogue(),
    folder && loadScript(runUrl(folder, "studies~.js")),
  ]);
  return [catalogue, own ? own.map((study) => catalogue.study(study)) : catalogue.studies];
}

/** The first run of a study tells which x axes to offer. */
async function sampleSeries(studies) {
  const loaded = await Promise.allSettled(studies.map(({ runs }) => withCurves(runs[0])));
  return loaded.flatMap(({ value }, i) => (value && judgedSeries(value, studies[i].rows[0])) ?? []);
}

/** Fills a section's plots, and makes them anew when other rows pass the filter. */
function showStudy(section, selection, anchorOf) {
  let [study] = selection.named([section.id]);
  const rows = () => selection.rowsOf(study);
  selection.follow(() => {
    study = selection.named([section.id])[0] ?? study;
    narrowTables(section, rows());
  });
  section
    .querySelector('[data-part="parallel"]')
    ?.append(parallelCoordinates(selection, () => study));
  const plots = new Plots(selection.view);
  const figures = { plots, study: () => study, rows, anchor: anchorOf(study.metric), anchorOf };
  const hosts = [...section.querySelectorAll("[data-part]")].filter(
    ({ dataset }) => MAKERS[dataset.part],
  );
  let [shown, timer] = [null, null];
  const draw = () => {
    const ids = rows()
      .map(({ id }) => id)
      .sort()
      .join();
    if (ids === shown) return plots.refresh();
    shown = ids;
    plots.clear();
    keepingPlace(() => {
      for (const host of hosts)
        fill(host, ids !== "" && MAKERS[host.dataset.part](figures, selection));
    });
  };
  selection.follow(() => {
    clearTimeout(timer);
    if (shown === null) draw();
    else timer = setTimeout(draw, TYPING_PAUSE);
  });
}

/** Keeps parallel coordinates under the pointer, while the plots above them change. */
function keepingPlace(change) {
  const held = document.querySelector(".sg-parallel:hover");
  const before = held?.getBoundingClientRect().top;
  change();
  if (held) scrollBy(0, held.getBoundingClientRect().top - before);
}

/** Hides the tasks and methods of a benchmark's tables that no kept run has. */
function narrowTables(section, rows) {
  for (const field of ["task", "method"]) {
    const kept = new Set(rows.map((row) => row[field] ?? "(no task)"));
    for (const node of section.querySelectorAll(`[data-${field}]`))
      node.hidden = !kept.has(node.dataset[field]);
  }
}
