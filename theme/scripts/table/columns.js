// The leaderboard's columns: a title, and a cell for a run or a seed group.

import { el } from "../dom.js";
import { MISSING, counted, number } from "../data/format.js";

export const COLUMNS = {
  status: { title: "Status", cell: status },
  metric: { title: "Headline", cell: headline },
  best: { title: "Best", numeric: true, cell: (row) => result(row, "best") },
  last: { title: "Last", numeric: true, cell: (row) => result(row, "last") },
  curve: { title: "Curve", unsorted: true, cell: sparkline },
  findings: { title: "Findings", numeric: true, cell: findings },
  steps: { title: "Steps", numeric: true, cell: steps },
  trainer: { title: "Trainer", cell: (row) => row.trainer || MISSING },
  duration: { title: "Duration", numeric: true, cell: (row) => row.took ?? MISSING },
  started: {
    title: "Started",
    cell: (row) => row.started?.slice(0, 16).replace("T", " ") ?? MISSING,
  },
  seed: { title: "Seed", numeric: true, cell: (row) => row.seed ?? MISSING },
};

export function columnFor(catalogue, name) {
  if (!name.startsWith(".")) return Object.hasOwn(COLUMNS, name) ? COLUMNS[name] : null;
  const key = name.slice(1);
  const cell = (row) => {
    const value = catalogue.setting(row, key) ?? MISSING;
    return el("span", { class: "sg-clip", title: value }, shortSetting(value));
  };
  return { title: key, setting: true, cell };
}

/** A sampled learning rate has 17 digits, of which a table needs four. */
export function shortSetting(value) {
  return /^-?\d+\.\d{7,}(e[+-]?\d+)?$/.test(value) ? number(Number(value)) : value;
}

function status(row) {
  const badge = (name, label) => el("b", { class: `sg-status sg-${name}` }, label);
  if (row.status) return badge(row.status, row.status);
  const counts = new Map();
  for (const run of row.runs) counts.set(run.status, (counts.get(run.status) ?? 0) + 1);
  return [...counts].map(([name, count]) => badge(name, `${count} ${name} `));
}

function headline({ metric, goal }) {
  if (metric == null) return MISSING;
  const better = goal === "max" ? "higher is better" : "lower is better";
  const arrow =
    goal &&
    el(
      "span",
      { class: "sg-goal", title: better, "aria-hidden": "true" },
      goal === "max" ? "↑" : "↓",
    );
  return [el("span", { class: "sg-clip", title: metric }, metric), arrow];
}

function result(row, which) {
  if (which === "last" && row.diverged) return el("span", { class: "sg-bad" }, "diverged");
  const spread = row.spreads?.[which];
  if (spread?.interval == null)
    return number(which === "last" ? (row.last ?? row.lastAsLogged) : row.best);
  const title = `Mean of ${spread.n} seeds, with its 95% Student’s t interval. SD ${number(spread.sd)}.`;
  return [
    number(spread.mean),
    el("span", { class: "sg-interval", title }, ` ± ${number(spread.interval)}`),
  ];
}

function sparkline(row) {
  const lines = (row.runs?.slice(0, 8) ?? [row])
    .filter((run) => run.spark)
    .map((run) => el("polyline", { points: run.spark }));
  return lines.length
    ? el(
        "svg",
        {
          class: row.runs ? "sg-spark sg-seeds" : "sg-spark",
          viewBox: "0 0 80 20",
          "aria-hidden": "true",
        },
        lines,
      )
    : "";
}

function findings(row) {
  if (!row.findings?.length) return MISSING;
  const warns = row.findings.some(([level]) => level === "warning");
  const title = [...new Set(row.findings.map(([, kind]) => kind.replaceAll("_", " ")))].join(", ");
  return el("b", { class: warns ? "sg-badge sg-warns" : "sg-badge", title }, row.findings.length);
}

function steps(row) {
  const most = row.mostSteps ?? row.steps;
  if (most == null || (row.runs && !most)) return MISSING;
  const from = row.steps < most ? `${number(row.steps)}–` : "";
  const named = ["epoch", "iteration", "episode"].includes(row.unit);
  return from + (named ? counted(most, row.unit) : number(most));
}
