// A study's learning curves: its leading rows overlaid, or a panel for each task.

import { compareUrl } from "../data/catalogue.js";
import { byAxis, judgedSeries, lacking, loadContenders, tracesOf } from "../data/contenders.js";
import { number } from "../data/format.js";
import { el } from "../dom.js";
import { curveContent, plotFigure } from "../plot/plot.js";
import { emptyScene, stretchNote, styleOf } from "../plot/scene.js";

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

/** Gives the figures that overlay the first rows' headlines, and a line on what they hold. */
export async function overlay({ plots, study: current, rows: passing, anchor }) {
  const leaders = (all) => all.slice(0, all.length > MOST_METHODS ? MOST_OVERLAID : MOST_METHODS);
  const load = async () => {
    const first = leaders(passing());
    const { contenders, failures } = await loadContenders(first, looksIn(current(), first));
    const traces = tracesOf(contenders, judgedSeries);
    const notes = [...failures, ...lacking(contenders, traces, current().metric)];
    return { parts: byAxis(traces), notes, failures };
  };
  const [study, rows, shown] = [current(), passing(), leaders(passing())];
  const { parts, failures } = await load();
  const figures = [...parts.keys()].map((unit, i) => {
    const title = parts.size > 1 ? `${study.metric}, by ${unit ?? "point"}` : study.metric;
    const figure = plotFigure(i ? `${anchor}+${i + 1}` : anchor, title, true);
    plots.add(figure, async () => {
      const { parts: now, notes } = await load();
      return now.has(unit) ? curveContent({ traces: now.get(unit), notes }) : emptyContent(notes);
    });
    return figure;
  });
  const which = `The ${study.goal ? "best" : "first"} ${shown.length} of ${number(rows.length)}`;
  return [
    ...figures,
    el(
      "p",
      { class: "sg-aside" },
      figures.length > 0
        ? rows.length > shown.length && `${which} are drawn. `
        : failures.map((text) => `${text} `),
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
  const byTask = Map.groupBy(rows, (row) => row.task);
  const drawable = [...byTask].filter(([, all]) => choose || all.some((row) => !row.noCurve));
  const panels = drawable.map(([task]) => {
    const figure = plotFigure(
      `${anchor}+on+${encodeURIComponent(task)}`,
      (task ?? "No task").split(/(?<=[_/-])/).flatMap((word) => [word, el("wbr")]),
    );
    plots.add(figure, async () => {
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
        sharedLegend: oneLegend,
        zoomGroup: task,
        stretches: STRETCHES,
        ...options,
      });
    });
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
