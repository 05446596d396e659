// A folder's runs at a glance: their curves overlaid and, for a sweep, results against settings.

import { compareUrl, groupCaveats, tracesByUnit } from "../data/catalogue.js";
import { shortSetting } from "../table/columns.js";
import { el, fill } from "../dom.js";
import { csvText, saveCsv } from "../plot/downloads.js";
import { counted, number } from "../data/format.js";
import { extent } from "../data/maths.js";
import { Plots, curveContent, plotAnchor, plotFigure } from "../plot/plot.js";
import { headlineOf, sortRows } from "../table/query.js";
import { emptyScene, padded } from "../plot/scene.js";
import { plotToolbar } from "../plot/toolbar.js";

const MOST_OVERLAID = 7; // a colour each
const MOST_HEADLINES = 4;
const MOST_SWEEP_PLOTS = 12;
const MOST_CATEGORIES = 8;

export async function showFolder(host, catalogue, view) {
  const runs = catalogue.below(host.dataset.folder);
  const plots = new Plots(view);
  const show = async () => {
    const ranked = sortRows(
      catalogue,
      view.get("ungrouped") ? runs : catalogue.grouped(runs),
      "best",
      false,
    );
    const headlines = [...new Set(ranked.map(headlineOf))].filter(Boolean).slice(0, MOST_HEADLINES);
    const blocks = headlines.map((headline) =>
      ranked.filter((row) => headlineOf(row) === headline),
    );
    const overlaid = await Promise.all(
      blocks.map((rows) => catalogue.contenders(rows.slice(0, MOST_OVERLAID))),
    );
    const everySeries = overlaid
      .flat()
      .flatMap(({ row, loaded }) => loaded.map((run) => run.series.get(row.metric)))
      .filter(Boolean);
    plots.clear();
    const parts = blocks.map((rows, i) => [
      ...overlay(plots, rows, overlaid[i]),
      sweep(plots, catalogue, rows),
    ]);
    fill(host, everySeries.length > 0 && plotToolbar(view, everySeries), parts);
  };
  view.on(["ungrouped"], show);
  await show();
}

function overlay(plots, rows, contenders) {
  const { metric, goal } = rows[0];
  const shown = contenders.map(({ row }) => row);
  const figures = [...tracesByUnit(contenders, metric).values()].map((traces, i) => {
    const figure = plotFigure(plotAnchor(i ? `${metric} ${i + 1}` : metric), metric, true);
    plots.add(figure, () => curveContent({ traces }));
    return figure;
  });
  const which =
    rows.length > shown.length &&
    `The ${goal ? "best" : "first"} ${shown.length} of ${number(rows.length)} are drawn. `;
  const link = el("a", { href: compareUrl(shown) }, "Compare all their metrics");
  return [
    ...figures,
    el(
      "p",
      { class: "sg-aside" },
      which,
      groupCaveats(shown).map((text) => `${text} `),
      link,
    ),
  ];
}

function sweep(plots, catalogue, rows) {
  const { metric, goal } = rows[0];
  const which = goal ? "best" : "last";
  const runs = rows.flatMap((row) => row.runs ?? [row]).filter((run) => run[which] != null);
  if (runs.length < 3) return null;
  const figures = catalogue
    .differing(runs, catalogue.varying, true)
    .slice(0, MOST_SWEEP_PLOTS)
    .map((key) => {
      const title = `${which} ${metric} against ${key}`;
      const points = runs
        .map((run) => ({ run, setting: catalogue.setting(run, key), y: run[which] }))
        .filter(({ setting }) => setting !== undefined);
      const figure = plotFigure(plotAnchor(title), title);
      const header = `run,${csvText(key)},${csvText(`${which} ${metric}`)}\n`;
      const saveData = () =>
        saveCsv(
          [
            header,
            ...points.map(({ run, setting, y }) => `${csvText(run.id)},${csvText(setting)},${y}\n`),
          ],
          title,
        );
      plots.add(figure, () => ({
        scene: () => sweepScene(points, key, metric),
        saveData,
        fixed: true,
      }));
      return figure;
    });
  return figures.length > 0 && el("div", { class: "sg-grid" }, figures);
}

function sweepScene(points, key, metric) {
  const scene = { ...emptyScene(key), y: padded(extent([points.map(({ y }) => y)]), 0.1) };
  const values = [...new Set(points.map(({ setting }) => setting))];
  const numeric = values.every((value) => value.trim() && Number.isFinite(Number(value)));
  let place = Number;
  if (numeric && values.length > MOST_CATEGORIES / 2) {
    const range = extent([values.map(Number)]);
    scene.kind = range[0] > 0 && range[1] / range[0] >= 20 ? "logX" : "linear";
    scene.x =
      scene.kind === "logX"
        ? padded(range.map(Math.log10), 0.06).map((exponent) => 10 ** exponent)
        : padded(range, 0.06);
  } else {
    values.sort(numeric ? (a, b) => a - b : undefined);
    const room = Math.max(4, Math.floor(48 / values.length));
    const label = (text) => (text.length > room ? `…${text.slice(1 - room)}` : text);
    Object.assign(scene, {
      kind: "category",
      categories: values.map(shortSetting).map(label),
      x: [-0.5, values.length - 0.5],
    });
    place = (setting) => values.indexOf(setting);
  }
  scene.dots = points.map(({ run, setting, y }) => ({
    x: place(setting),
    y,
    size: 8,
    color: "--sg-dot",
    label: run.name,
    rows: [`${key}: ${setting}`, `${metric}: ${number(y)}`],
  }));
  scene.notes.push(`${counted(points.length, "run")}, a dot each.`);
  return scene;
}
