// Rows with their curves loaded, under names that tell them apart, as plots and Compare need them.

import { groupBy } from "./group.js";
import { shortName, withoutSharedFolder } from "./catalogue.js";
import { loadRun } from "./load.js";
import { styleOf } from "../plot/scene.js";

/** Gives the shortest names that tell all the rows apart. */
export function distinctNames(rows) {
  const several = (field) => rows.some((row) => row[field] !== rows[0][field]);
  const full = withoutSharedFolder(rows.map((row) => row.name));
  const withTask = several("task");
  const short = rows.map((row) => shortName(row) + (withTask && row.task ? ` on ${row.task}` : ""));
  const ids = withoutSharedFolder(rows.map((row) => row.runs?.[0].id ?? row.id));
  const ladder = [
    ...(rows.some((row) => row.study.id !== rows[0].study.id) ? [] : [short]),
    full,
    rows.map((row, i) => (row.runs ? `${full[i]} (with ${ids[i]})` : `${full[i]} (${ids[i]})`)),
  ];
  return ladder.reduce((names, longer) => {
    const counts = new Map();
    for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
    return names.map((name, i) => (counts.get(name) > 1 ? longer[i] : name));
  });
}

/**
 * Loads each row's runs. `failures` are sentences on those that did not load; a group that lacks
 * one is left out whole, since its mean would be another. `look` may set a row's key and colour.
 */
export async function loadContenders(rows, look = () => ({})) {
  const names = distinctNames(rows);
  const results = await Promise.allSettled(
    rows.map((row) => Promise.all((row.runs ?? [row]).map(withCurves))),
  );
  const all = rows.map((row, i) => ({
    row,
    name: names[i],
    loaded: results[i].value,
    style: { key: row.id, ...styleOf(i), ...look(row) },
  }));
  return {
    contenders: all.filter(({ loaded }) => loaded),
    failures: all
      .filter(({ loaded }) => !loaded)
      .map(
        ({ name }) => `The curves of ${name} could not be loaded. Reload the page to try again.`,
      ),
  };
}

/** Gives a run of the catalogue with its `series`. */
export async function withCurves(run) {
  const { series, hasMedia } = await loadRun(run.id);
  return Object.assign(Object.create(run), { series, hasMedia });
}

/** Chooses the series by which one of a row's runs is judged, however its trainer spells it. */
export function judgedSeries(run, row) {
  return run.series.get(row.aside ? row.metric : run.metric);
}

/** Gives a trace for each contender that has the series which `choose` takes from a run. */
export function tracesOf(contenders, choose) {
  return contenders.flatMap(({ row, name, loaded, style }) => {
    const present = loaded.map((run) => choose(run, row)).filter(Boolean);
    const members = present.filter((series) => !row.leftOut?.has(series.id));
    const leftOut = present.filter((series) => !members.includes(series));
    const label = row.runs ? `${name} (n = ${members.length})` : name;
    return present.length
      ? [{ ...style, row, label, members, leftOut, isGroup: Boolean(row.runs) }]
      : [];
  });
}

/** Parts traces into those that can share an x axis, and gives each part's unit of step. */
export function byAxis(traces) {
  const seriesOf = (trace) => [...trace.members, ...trace.leftOut];
  const unitOf = (trace) => seriesOf(trace)[0].unit;
  const units = new Set(traces.map(unitOf));
  // A log that does not say what its steps are counts what its neighbours do.
  const named = ["update", "environment step", "iteration"].filter((unit) => units.has(unit));
  const axisOf = (trace) =>
    unitOf(trace) === "step" && named.length === 1 ? named[0] : unitOf(trace);
  const parts = groupBy(traces, axisOf);
  const hasEpochs = (series) => series.unit === "epoch" || series.overview.epoch;
  return parts.size > 1 && traces.flatMap(seriesOf).every(hasEpochs)
    ? new Map([["epoch", traces]])
    : parts;
}

/** Gives a sentence that names the contenders without a trace, if there are any. */
export function lacking(contenders, traces, metric) {
  const drawn = new Set(traces.map(({ row }) => row));
  const names = contenders.filter(({ row }) => !drawn.has(row)).map(({ name }) => name);
  const listed = names.length > 6 ? [...names.slice(0, 5), `${names.length - 5} more`] : names;
  const verb = names.length > 1 ? "have" : "has";
  return names.length
    ? [`${new Intl.ListFormat("en").format(listed)} ${verb} no curve of ${metric}.`]
    : [];
}
