// The compare page's tables: last values with their differences, and the settings that differ.

import { rowUrl } from "../data/catalogue.js";
import { el } from "../dom.js";
import { MISSING, meanAndInterval } from "../data/format.js";
import { difference, spread } from "../data/maths.js";
import { swatch } from "../plot/tooltip.js";

function contenderTable(corner, contenders, rows) {
  const heads = contenders.map((one) =>
    el("th", { class: "sg-number" }, swatch(one), el("a", { href: rowUrl(one.row) }, one.name)),
  );
  const body = rows.map(([name, cells]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      cells.map((cell) => el("td", { class: "sg-number" }, cell)),
    ),
  );
  return el(
    "table",
    { class: "sg-table sg-versus" },
    el("thead", {}, el("tr", {}, el("th", {}, corner), heads)),
    el("tbody", {}, body),
  );
}

/** `metrics` holds [name, "last" or "best"] pairs. Differences are from the first contender. */
export function deltaTable(contenders, metrics, t95) {
  const rows = metrics.map(([metric, which]) => {
    const results = contenders.map((one) => resultOf(one, metric, which, t95));
    const cells = results.map((result, i) =>
      result ? [describeResult(result), i > 0 && delta(result, results[0], t95)] : MISSING,
    );
    return [which === "best" ? `best ${metric}` : metric, cells];
  });
  const table = contenderTable("Metric", contenders, rows);
  table.classList.add("sg-results");
  return table;
}

function resultOf({ row, loaded }, metric, which, t95) {
  const present = loaded
    .filter((run) => !row.leftOut?.has(run.id))
    .map((run) => run.series.get(metric));
  const values = present.map((series) => series?.[which]).filter((value) => value != null);
  if (!values.length) return null;
  const diverged = which === "last" && row.diverged && row.metric === metric;
  return { ...spread(values, t95), diverged, goal: present.find(Boolean).goal };
}

function describeResult(result) {
  return result.diverged ? el("span", { class: "sg-bad" }, "diverged") : meanAndInterval(result);
}

function delta(result, base, t95) {
  if (!base || base.diverged || result.diverged) return null;
  const change = difference(result, base, t95);
  if (!Number.isFinite(change.mean)) return null;
  if (change.mean === 0) return el("small", {}, "same");
  const text = `${change.mean > 0 ? "+" : ""}${meanAndInterval({ ...change, mean: Number(change.mean.toPrecision(4)) })}`;
  if (change.interval >= Math.abs(change.mean)) return el("small", {}, `${text}, within noise`);
  if (!result.goal || result.goal !== base.goal) return el("small", {}, text);
  const better = change.mean > 0 === (result.goal === "max");
  return el(
    "small",
    { class: better ? "sg-good" : "sg-bad" },
    `${text}, ${better ? "better" : "worse"}`,
  );
}

export function settingsTable(catalogue, contenders) {
  const runs = contenders.flatMap(({ row }) => row.runs ?? [row]);
  const rows = catalogue
    .differing(runs, catalogue.keys)
    .map((key) => [key, contenders.map(({ row }) => catalogue.setting(row, key) ?? MISSING)])
    .filter(([, values]) => values.some((value) => value !== "varies"));
  return rows.length ? contenderTable("Setting", contenders, rows) : null;
}

export function describeDeltas(contenders) {
  const groups = contenders.filter(({ row }) => row.runs).length;
  return [
    contenders.length > 1
      ? `Last values, and their differences from ${contenders[0].name}.`
      : "Last values.",
    groups > 0 && "± is the 95% Student’s t interval of the mean over seeds.",
    groups > 1 &&
      "A difference of two groups has Welch’s 95% interval, and is “within noise” if that includes 0.",
    contenders.length - groups > 1 &&
      "Single runs cannot show whether a difference would survive another seed.",
  ]
    .filter(Boolean)
    .join(" ");
}
