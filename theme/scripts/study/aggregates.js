// A benchmark across its tasks: the aggregates with their intervals, and the performance profile.

import { interval, number } from "../data/format.js";
import { extent } from "../data/maths.js";
import { csvText, saveCsv } from "../plot/downloads.js";
import { plotFigure } from "../plot/plot.js";
import { emptyScene, padded } from "../plot/scene.js";
import { methodLook } from "./curves.js";

const STATISTICS = { iqm: "Interquartile mean", mean: "Mean", median: "Median" };
const ROW_REM = 1.25;

/** Gives a figure for each statistic, with a row for each method that the rows have. */
export function intervalFigures({ plots, study, rows, anchor }) {
  return Object.entries(STATISTICS).map(([statistic, title]) => {
    const estimates = () =>
      ofMethodsIn(rows(), study().aggregates.estimates).filter(
        (one) => one.statistic === statistic,
      );
    const figure = plotFigure(`${anchor}+${statistic}`, title);
    figure.style.minHeight = `${5.5 + ROW_REM * estimates().length}rem`;
    const header = ["method", "statistic", "value", "low", "high"];
    const lines = () => estimates().map((one) => header.map((column) => one[column]));
    plots.add(figure, () => ({
      scene: (view) =>
        asAsked(intervalScene(study(), unhidden(estimates(), view).toReversed()), study()),
      saveData: () => save(header, lines(), title),
      sharedLegend: true,
    }));
    return figure;
  });
}

/** Gives a scene the labels and limits that a write-up's block asks for. */
function asAsked(scene, { aggregates: { xLabel, yLabel, xLimits, yLimits } }) {
  const limited = (range, limits) => range.map((end, i) => limits?.[i] ?? end);
  return {
    ...scene,
    xLabel: xLabel ?? scene.xLabel,
    yLabel: yLabel ?? scene.yLabel,
    x: limited(scene.x, xLimits),
    y: scene.yCategories ? scene.y : limited(scene.y, yLimits),
  };
}

function ofMethodsIn(rows, items) {
  const methods = new Set(rows.map((row) => row.method));
  return items.filter(({ method }) => methods.has(method));
}

function unhidden(items, view) {
  return items.filter(({ method }) => !view.all("hide").includes(method));
}

function intervalScene(study, estimates) {
  const look = ({ method }) => ({ ...methodLook(study, method), dash: "solid" });
  const bounded = estimates.filter(({ low }) => low != null);
  const rowOf = (one) => estimates.indexOf(one);
  return {
    ...emptyScene(study.aggregates.scale),
    kind: "linear",
    hover: "dots",
    x: padded(
      extent(estimates.map(({ value, low, high }) => [value, low ?? value, high ?? value])),
      0.08,
    ),
    y: [-0.6, estimates.length - 0.4],
    yCategories: estimates.map(({ method }) => method),
    lines: bounded.map((one) => ({
      ...look(one),
      label: null,
      x: [one.low, one.high],
      y: [rowOf(one), rowOf(one)],
    })),
    dots: estimates.map((one, y) => ({
      ...look(one),
      x: one.value,
      y,
      size: 8,
      rows: [`${number(one.value)} ${one.low == null ? "" : interval(one.low, one.high)}`],
    })),
  };
}

/** Gives the figure of the share of each method's runs that score above a threshold. */
export function profileFigure({ plots, study, rows, anchor }) {
  const title = "Performance profile: the share of runs that beat each score";
  const figure = plotFigure(`${anchor}+profile`, title, true);
  plots.add(figure, () => profileContent(study(), rows()));
  return figure;
}

function profileContent(study, rows) {
  const { profile, scale } = study.aggregates;
  const x = profile.thresholds;
  const curves = ofMethodsIn(rows, profile.curves);
  const scene = (view) => ({
    ...emptyScene(scale),
    yLabel: "share of runs",
    legend: curves.map(({ method }) => ({
      ...methodLook(study, method),
      hidden: view.all("hide").includes(method),
    })),
    kind: "linear",
    x: padded(extent([x]), 0.02),
    y: [-0.03, 1.03],
    lines: unhidden(curves, view).map(({ method, share }) => ({
      ...methodLook(study, method),
      x,
      y: share,
    })),
    bands: unhidden(curves, view)
      .filter(({ low }) => low)
      .map(({ method, low, high }) => ({
        ...methodLook(study, method),
        x: [...x, ...x.toReversed()],
        y: [...high, ...low.toReversed()],
      })),
    notes: curves.some(({ low }) => low) ? ["Band: 95% bootstrap interval."] : [],
  });
  const lines = () =>
    curves.flatMap(({ method, share, low, high }) =>
      x.map((threshold, i) => [method, threshold, share[i], low?.[i], high?.[i]]),
    );
  const header = ["method", "threshold", "share", "low", "high"];
  return {
    scene: (view) => asAsked(scene(view), study),
    saveData: () => save(header, lines(), "profile"),
  };
}

/** Downloads rows of text and numbers as a CSV file. */
export function save(header, rows, title) {
  const line = (cells) => `${cells.map((cell) => csvText(String(cell ?? ""))).join(",")}\n`;
  saveCsv([header, ...rows].map(line), title);
}
