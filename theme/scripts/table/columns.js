// The leaderboard's columns: a title, and a cell for a run or a seed group.

import { el } from "../dom.js";
import { MISSING, counted, meanAndSd, number } from "../data/format.js";
import { valueOf } from "./fields.js";

const SETTINGS_SHOWN = 4;

export const COLUMNS = {
  task: { title: "Task", cell: (row) => clipped(row.task ?? MISSING) },
  rank: { title: "Rank", numeric: true, unsorted: true, cell: (row) => row.rank ?? MISSING },
  score: { title: "Score", numeric: true, cell: score },
  verdict: { title: "Against the first", unsorted: true, cell: verdict },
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

/** Gives the title and the cell of a column, which is one of COLUMNS or a dot and a setting. */
export function columnFor(catalogue, name) {
  if (!name.startsWith(".")) return Object.hasOwn(COLUMNS, name) ? COLUMNS[name] : null;
  const key = name.slice(1);
  const cell = (row) => {
    const value = catalogue.setting(row, key) ?? MISSING;
    return clipped(shortSetting(value), value);
  };
  return { title: key, setting: true, cell };
}

/** Gives the columns that say something about these rows, with the settings that mattered. */
export function usefulColumns(studies, rows) {
  const runs = rows.flatMap((row) => row.runs ?? [row]);
  const some = (name) => runs.some((run) => valueOf(null, run, name));
  const mixed = (name) => runs.some((run) => run[name] !== runs[0][name]);
  const [study, ...others] = studies;
  const isUseful = {
    task: mixed("task"),
    score: true,
    rank: rows.length > 1 && rows.some((row) => row.rank),
    // Among single runs of one length, the verdict only repeats the rank.
    verdict: rows.some(({ verdict, runs }) => verdict && (runs || verdict.step != null)),
    metric: others.length > 0 || mixed("metric"),
    best: runs.some((run) => run.best != null),
    last: true,
    status: runs.some((run) => run.status !== "unknown"),
    curve: runs.some((run) => run.spark),
    findings: some("findings"),
    steps: some("steps"),
    trainer: mixed("trainer"),
  };
  const settings = others.length || !study ? [] : study.settings.slice(0, SETTINGS_SHOWN);
  return [
    ...Object.keys(isUseful).filter((name) => isUseful[name]),
    ...settings.map((key) => `.${key}`),
  ];
}

function clipped(text, title = text) {
  return el("span", { class: "sg-clip", title }, text);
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
  return [clipped(metric), arrow];
}

function score(row) {
  const tag = row.standing === "best" ? "strong" : "span";
  return el(tag, { title: row.rule }, result(row, "score"));
}

function result(row, which) {
  if (which !== "best" && row.diverged && row[which] == null)
    return el("span", { class: "sg-bad" }, "diverged");
  if (!row.runs) return number(which === "last" ? (row.last ?? row.lastAsLogged) : row[which]);
  const [mean, sd] = (row.spreads[which] ? meanAndSd(row.spreads[which]) : MISSING).split(" ± ");
  return [mean, sd && el("span", { class: "sg-sd" }, ` ± ${sd}`)];
}

function verdict({ verdict, rank }) {
  if (!verdict) return rank === 1 ? el("span", { class: "sg-good" }, "first") : MISSING;
  const tone = { better: "sg-good", worse: "sg-bad" }[verdict.word] ?? "sg-sd";
  const words = verdict.word ?? "no verdict";
  const at = verdict.word && verdict.step != null ? ` at ${number(verdict.step)}` : "";
  return el("span", { class: tone, title: verdict.text }, words + at);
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
