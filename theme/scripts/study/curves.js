// A study's learning curves: its leading rows overlaid, or a panel for each task.

import { groupBy } from "../data/group.js";
import { compareUrl } from "../data/catalogue.js";
import { byAxis, judgedSeries, lacking, loadContenders, tracesOf } from "../data/contenders.js";
import { number } from "../data/format.js";
import { remembered } from "../data/load.js";
import { el } from "../dom.js";
import { curveContent, plotFigure } from "../plot/plot.js";
import { emptyScene, stretchNote, styleOf } from "../plot/scene.js";
import { breakable } from "../table/tables.js";

export const MOST_METHODS = 12; // a colour each
const MOST_OVERLAID = 8;
const STRETCHES = 40; // a small panel has no room for every episode

/** Gives the key and the colour that a method has in every plot of its study. */
export function methodLook(study, method) {
  return { key: method, label: method, ...styleOf(study.methods.indexOf(method)) };
}

/** Rows take their method's colour where there are colours enough. */
function looksIn(study, rows) {
  const fits = study.methods.length <= MOST_METHODS;
  const isAlone = (row) => rows.every((other) => other === row || other.method !== row.method);
  return (row) =>
    fits && (study.tasks.length > 1 || isAlone(row)) ? methodLook(study, row.method) : {};
}

/**
 * Gives a plot's content that loads nothing until it is drawn. Its `cost` keeps the browser from
 * fetching every run of a large study on the chance that the page is printed.
 */
function lazyContent(rows, load, sharedLegend) {
  const runs = rows.flatMap((row) => row.runs ?? [row]);
  const content = remembered(load);
  return {
    cost: () => runs.reduce((sum, run) => sum + run.size, 0),
    scene: async (...how) => (await content()).scene(...how),
    saveData: async (name) => (await content()).saveData(name),
    source: runs.length === 1 ? runs[0].id : undefined,
    sharedLegend,
  };
}

/** Gives the figure that overlays the first rows' headlines, and a line on what it holds. */
export function overlay({ plots, study: current, rows: passing, anchor }) {
  const leaders = (all) => all.slice(0, all.length > MOST_METHODS ? MOST_OVERLAID : MOST_METHODS);
  const [study, rows, shown] = [current(), passing(), leaders(passing())];
  const figures = [];
  // Curves that count other steps get a further figure, once they are loaded and this is known.
  const load = async (position) => {
    const first = leaders(passing());
    const { contenders, failures } = await loadContenders(first, looksIn(current(), first));
    const traces = tracesOf(contenders, judgedSeries);
    const notes = [...failures, ...lacking(contenders, traces, study.metric)];
    const parts = [...byAxis(traces)];
    for (const [unit] of figures[0].isConnected ? parts.slice(figures.length) : [])
      figures.at(-1).after(addFigure(`${study.metric}, by ${unit ?? "point"}`));
    return parts[position]
      ? curveContent({ traces: parts[position][1], notes })
      : emptyContent(notes);
  };
  const addFigure = (title) => {
    const position = figures.length;
    figures.push(plotFigure(position ? `${anchor}+${position + 1}` : anchor, title, true));
    plots.add(figures[position], () => lazyContent(shown, () => load(position)));
    return figures[position];
  };
  // Lone values, such as a sweep's final results, make no curves.
  const hasCurves = shown.some((row) => row.aside || (row.runs ?? [row]).some((run) => run.spark));
  const which = `${study.goal ? "The best" : "Only"} ${shown.length} of ${number(rows.length)}`;
  return [
    hasCurves && addFigure(study.metric),
    el(
      "p",
      { class: "sg-aside" },
      hasCurves && rows.length > shown.length && `${which} are drawn. `,
      rows.length > 1 && el("a", { href: compareUrl(shown) }, "Compare all their metrics"),
    ),
  ];
}

/**
 * Gives a panel for each task, below one legend. A panel loads its runs when it comes into view.
 * `choose` takes the series from a run, and `options` go to each plot.
 */
export function taskGrid({
  plots,
  study: current,
  rows: passing,
  anchor,
  metric,
  choose,
  options,
}) {
  const [study, rows] = [current(), passing()];
  const oneLegend = study.methods.length <= MOST_METHODS;
  const byTask = groupBy(rows, (row) => row.task);
  const drawable = [...byTask].filter(([, all]) => choose || all.some((row) => !row.noCurve));
  const panels = drawable.map(([task]) => {
    const figure = plotFigure(
      `${anchor}+on+${encodeURIComponent(task)}`,
      breakable(task ?? "No task"),
    );
    const load = async () => {
      const all = passing().filter((row) => row.task === task);
      const shown = oneLegend ? all : all.slice(0, MOST_OVERLAID);
      const { contenders, failures } = await loadContenders(shown, looksIn(study, shown));
      const found = tracesOf(contenders, choose ?? judgedSeries);
      const [traces = [], ...apart] = [...byAxis(found).values()].sort(
        (a, b) => b.length - a.length,
      );
      const notes = [
        ...failures,
        ...lacking(contenders, found, metric ?? study.metric),
        ...apart.flat().map(({ label }) => `${label} counts other steps, and is not drawn.`),
        ...(shown.length < all.length ? [`The first ${shown.length} of ${all.length}.`] : []),
      ];
      if (!traces.length) return emptyContent(notes);
      return curveContent({
        traces,
        notes,
        zoomGroup: task,
        stretches: STRETCHES,
        ...options,
      });
    };
    plots.add(figure, () => lazyContent(byTask.get(task), load, oneLegend));
    return figure;
  });
  const present = new Set(rows.map((row) => row.method));
  const looks = study.methods
    .filter((one) => present.has(one))
    .map((one) => methodLook(study, one));
  return el(
    "div",
    { id: anchor, class: "sg-task-grid" },
    oneLegend &&
      plots.legend(
        looks,
        stretchNote(
          STRETCHES,
          rows.some((row) => row.runs),
        ),
      ),
    el("div", { class: "sg-grid sg-panels" }, panels),
  );
}

/** Gives the content of a plot that has only notes on why it has no curve. */
export function emptyContent(notes) {
  const scene = () => ({ ...emptyScene(""), kind: "linear", x: [0, 1], y: [0, 1], notes });
  return { scene, saveData: () => {} };
}
