// A plot's x axis, and a series' points along it.

import { loadColumns } from "../data/load.js";

const MOST_NAMED = 3;

/** All the series of some traces, with those that their means leave out. */
export function seriesOf(traces) {
  return traces.flatMap((trace) => [...trace.members, ...(trace.leftOut ?? [])]);
}

/** The axis that the reader wants, if every series has it. Otherwise another, with a note. */
export function axisFor(traces, wanted) {
  const lacking = (column) =>
    traces.filter((trace) =>
      seriesOf([trace]).some((series) => !series.overview[columnOf(series, column)]),
    );
  const everySeries = seriesOf(traces);
  const isChoice = ["epoch", "time"].includes(wanted);
  // "step" says nothing of what is counted, so it goes with any one unit. Two units need epochs.
  const units = new Set(everySeries.map(({ unit }) => unit).filter((unit) => unit !== "step"));
  const fallbacks = units.size > 1 ? ["epoch", "step"] : ["step", "epoch"];
  const column = [...(isChoice ? [wanted] : []), ...fallbacks].find(
    (name) => !lacking(name).length,
  );
  const axis = { column, per: 1, notes: [], ...describe(column, everySeries, units) };
  if (isChoice && column !== wanted) {
    const names = lacking(wanted).map(({ label }) => label);
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
    const whose =
      names.length < traces.length ? ` for ${names.slice(0, MOST_NAMED).join(", ")}${more}` : "";
    axis.notes.push(`Not by ${wanted}: no ${wanted} was logged${whose}.`);
  }
  return axis;
}

/** The series' own column for an axis: one that counts its steps in epochs may have no other. */
function columnOf(series, column) {
  return column === "epoch" && series.unit === "epoch" && !series.overview.epoch ? "step" : column;
}

function describe(column, everySeries, units) {
  if (column === "time") {
    const longest = Math.max(...everySeries.map((series) => series.seconds));
    const [per, label] =
      longest > 7200 ? [3600, "hours"] : longest > 180 ? [60, "minutes"] : [1, "seconds"];
    return { key: label, label, per };
  }
  if (column === "epoch") return { key: "epoch", label: "epoch" };
  if (!column) return { key: "point", label: "point (no step was logged)", column: "position" };
  const unit = units.size === 1 ? [...units][0] : "step";
  return { key: unit, label: unit === "update" ? "step" : unit };
}

/** The points that count as {x, y, step}, with superseded tails and other attempts as `others`. */
export function curvesAlong(axis, series, columns) {
  const { value, step, counted, attempt, superseded, rounded } = columns;
  const places = columns[columnOf(series, axis.column)] ?? value.map((_, i) => i);
  const x = axis.per === 1 ? places : places.map((seconds) => seconds / axis.per);
  if (!counted && !x.some(Number.isNaN)) return { series, rounded, x, y: value, step, others: [] };
  const continues = (i) =>
    !counted[i - 1] &&
    attempt[i] === attempt[i - 1] &&
    superseded[i] === superseded[i - 1] &&
    x[i] >= x[i - 1];
  const main = [];
  const others = [];
  for (let i = 0; i < x.length; i++) {
    if (Number.isNaN(x[i])) continue;
    if (!counted || counted[i]) main.push(i);
    else if (others.length && continues(i)) others.at(-1).push(i);
    else others.push([i]);
  }
  const take = (array, indices) => array && Float64Array.from(indices, (i) => array[i]);
  const curve = (indices) => ({ x: take(x, indices), y: take(value, indices) });
  return { series, rounded, ...curve(main), step: take(step, main), others: others.map(curve) };
}

/** Resolves to all of a series' points that count, as {step, value}, exactly where that is possible. */
export async function countedPoints(series) {
  const { x, y } = curvesAlong(
    { column: "step", per: 1 },
    series,
    await loadColumns(series, "exact"),
  );
  return { step: x, value: y };
}
