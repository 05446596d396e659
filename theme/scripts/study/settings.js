// A sweep's scores against the settings that mattered most.

import { shortName } from "../data/catalogue.js";
import { number } from "../data/format.js";
import { runUrl } from "../data/load.js";
import { extent } from "../data/maths.js";
import { plotFigure } from "../plot/plot.js";
import { emptyScene, padded } from "../plot/scene.js";
import { save } from "./aggregates.js";
import { settingLabel, settingScale } from "./setting-scale.js";

const MOST_PLOTS = 6;

/** Gives a figure for each leading setting, with a dot for each of the runs. */
export function settingFigures({ plots, study: current, rows, anchorOf }, selection) {
  const study = current();
  return study.settings.slice(0, MOST_PLOTS).flatMap((key) => {
    const points = () =>
      rows()
        .flatMap((row) => row.runs ?? [row])
        .map((run) => ({ run, setting: selection.catalogue.setting(run, key) }))
        .filter(({ run, setting }) => run.score != null && setting !== undefined);
    if (!points().length) return [];
    const title = `Score against ${key}`;
    // The anchor is the one that published links have.
    const anchor = anchorOf(`${study.goal ? "best" : "last"} ${study.metric} against ${key}`);
    const figure = plotFigure(anchor, title);
    const lines = () => points().map(({ run, setting }) => [run.id, setting, run.score]);
    plots.add(figure, () => ({
      scene: () => dotScene(points(), key, study.metric),
      saveData: () => save(["run", key, "score"], lines(), title),
    }));
    return figure;
  });
}

function dotScene(points, key, metric) {
  const { kind, range, values, place } = settingScale(points.map(({ setting }) => setting));
  const room = values && Math.max(4, Math.floor(48 / values.length));
  const x = {
    category: () => [range[0] - 0.5, range[1] + 0.5],
    linear: () => padded(range, 0.06),
    logX: () => padded(range.map(Math.log10), 0.06).map((exponent) => 10 ** exponent),
  }[kind]();
  return {
    ...emptyScene(key),
    kind,
    x,
    y: padded(extent([points.map(({ run }) => run.score)]), 0.1),
    categories: values?.map((text) => settingLabel(text, room)),
    dots: points.map(({ run, setting }, i) => ({
      x: place(setting) + (values && points.length > 20 ? scatter(i) : 0),
      y: run.score,
      size: points.length > 300 ? 4 : 8,
      color: "--sg-dot",
      label: shortName(run),
      href: runUrl(run.id),
      rows: [`${key}: ${setting}`, `${metric}: ${number(run.score)}`],
    })),
  };
}

/** Spreads the dots of one value evenly sideways, so that they do not hide each other. */
function scatter(position) {
  return 0.36 * (((position * 0.618034) % 1) - 0.5);
}
