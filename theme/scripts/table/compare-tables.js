// The compare page's tables: results with their differences, and the settings that differ.

import { rowUrl } from "../data/catalogue.js";
import { judgedSeries } from "../data/contenders.js";
import { MISSING, SD_NOTE, describeVerdict, meanAndSd, number } from "../data/format.js";
import { score, sharedStep, spread, verdict } from "../data/maths.js";
import { el } from "../dom.js";
import { countedPoints } from "../plot/axis.js";
import { swatch } from "../plot/legend.js";
import { contestOf } from "./sorting.js";
import { breakable } from "./tables.js";

const FULL_HISTORY = 2000; // as in sitegen/analysis/score.py

function contenderTable(corner, contenders, rows) {
  const heads = contenders.map(({ row, name, style }) =>
    el(
      "th",
      { class: "sg-number", "data-text": row.runs ? `${name} (n = ${row.count})` : name },
      swatch(style),
      el("a", { href: rowUrl(row) }, name),
      row.runs && el("small", {}, `n = ${row.count}`),
    ),
  );
  const body = rows.map(([name, cells]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, breakable(name)),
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

function countedRuns({ row, loaded }) {
  return loaded.filter((run) => !row.leftOut?.has(run.id));
}

function headlineCurves(one) {
  return countedRuns(one).flatMap((run) => judgedSeries(run, one.row) ?? []);
}

/** Gives the step that the shortest of the series reached. */
function endOf(everySeries) {
  const ends = everySeries.flatMap(({ end }) => end ?? []);
  return ends.length ? Math.min(...ends) : null;
}

function scoreSide({ row }, values) {
  const scores = row.runs ? Object.values(row.scores) : [row.score ?? []].flat();
  const { goal, lost, task, study } = row;
  return { values: values ?? scores, goal, lost, task, quantity: study.quantity };
}

/** Gives the verdict on each contender's score against the first's, at a shared step if need be. */
export function compareScores(contenders) {
  const [base] = contenders;
  const judge = async (one) => {
    const found = verdict(scoreSide(one), scoreSide(base));
    const curves = [one, base].map(headlineCurves);
    const ends = curves.map(endOf);
    if (found.difference == null || sharedStep(...ends) == null) return found;
    const units = new Set(
      curves
        .flat()
        .map(({ unit }) => unit)
        .filter((unit) => unit !== "step"),
    );
    if (units.size > 1) return { ...found, word: null, reason: "different units of step" };
    const until = Math.min(...ends);
    const isSampled = curves.flat().some(({ count, end }) => count > FULL_HISTORY && end > until);
    const step = sharedStep(...ends, isSampled);
    const [ours, theirs] = await Promise.all([one, base].map((side) => scoresAt(side, step)));
    const isUntrained = step === 0 && !units.has("epoch");
    if (isUntrained || ![...ours, ...theirs].every(Number.isFinite))
      return { ...found, word: null, reason: "no shared step" };
    return { ...verdict(scoreSide(one, ours), scoreSide(base, theirs)), step };
  };
  const unloaded = () => ({ reason: "the curves could not be loaded" });
  return Promise.all(contenders.map((one) => one !== base && judge(one).catch(unloaded)));
}

function scoresAt(one, until) {
  const { rule, goal } = one.row;
  return Promise.all(
    headlineCurves(one).map(async (series) => {
      const { step, value } = await countedPoints(series);
      return score({ x: step, y: value }, rule, goal, until);
    }),
  );
}

/** Gives the table of scores and last values, and its notes. Differences are from the first. */
export function resultsTable(contenders, verdicts, metrics) {
  const rows = contenders.map(({ row }) => row);
  const oneContest = rows.every((row) => contestOf(row) === contestOf(rows[0]));
  const scores = contenders.map((one, i) => [
    describeSide(scoreSide(one), one.row.diverged),
    verdicts[i] && describeChange(verdicts[i]),
    !oneContest && one.row.metric != null && el("small", {}, one.row.metric),
  ]);
  const ends = contenders.map((one) => endOf(headlineCurves(one)));
  const lengthsDiffer = ends.some((end) => sharedStep(end, ends[0]) != null);
  const ranks = rows.map(({ rank, study, task }) =>
    rank ? `${rank} of ${study.rows.filter((other) => other.task === task).length}` : MISSING,
  );
  const measures = metrics.flatMap((metric) =>
    [...(metric.leads && rows.some((row) => row.best != null) ? ["best"] : []), "last"].map(
      (which) => [
        which === "best"
          ? `best ${metric.title}`
          : metric.leads
            ? `last ${metric.title}`
            : metric.title,
        metricCells(contenders, metric, which),
      ],
    ),
  );
  const table = contenderTable("Metric", contenders, [
    [oneContest && rows[0].rule ? `Score (${rows[0].rule})` : "Score", scores],
    ...(rows.some(({ rank }) => rank) ? [["Rank in its study", ranks]] : []),
    ...(lengthsDiffer ? [["Last step", ends.map(number)]] : []),
    ...measures,
  ]);
  table.classList.add("sg-results");
  return { table, notes: notesOn(contenders) };
}

/** The score alone judges the headline, so that its best and last value name no other winner. */
function metricCells(contenders, metric, which) {
  const sides = contenders.map((one) => {
    const present = countedRuns(one).flatMap((run) => metric.seriesOf(run) ?? []);
    const values = present.flatMap((series) => series[which] ?? []);
    const [{ goal, quantity } = {}] = present;
    const { lost, task } = one.row;
    return { values, goal, quantity, lost, task, end: endOf(present) };
  });
  const hasDiverged = contenders.map(
    ({ loaded: [run], row }) =>
      !row.runs &&
      which === "last" &&
      run.diverged &&
      run.last == null &&
      metric.names.includes(run.metric),
  );
  return sides.map((side, i) => {
    const comparable = i > 0 && !hasDiverged[i] && !hasDiverged[0];
    const found = comparable && verdict(side, sides[0]);
    const isUnjudged = metric.leads || sharedStep(side.end, sides[0].end) != null;
    return [
      describeSide(side, hasDiverged[i]),
      found && found.difference != null && describeChange(found, isUnjudged),
    ];
  });
}

function describeSide({ values }, diverged) {
  if (diverged) return el("span", { class: "sg-bad" }, "diverged");
  return values.length ? meanAndSd(spread(values)) : MISSING;
}

function describeChange(found, isUnjudged) {
  if (found.word === "same") return el("small", {}, "same");
  const text = describeVerdict(found);
  if (isUnjudged || found.reason === "direction unknown")
    return el("small", {}, text.replace(/ \(.*\)$/, ""));
  const at = found.step == null ? "" : ` at step ${number(found.step)}`;
  return el("small", { class: { better: "sg-good", worse: "sg-bad" }[found.word] }, text + at);
}

function notesOn(contenders) {
  const groups = contenders.filter(({ row }) => row.runs).length;
  return [
    contenders.length > 1
      ? `Scores and last values, with their differences from ${contenders[0].name}.`
      : "Scores and last values.",
    groups > 0 && SD_NOTE,
    groups > 1 &&
      "[low, high] is Welch’s 95% interval of a difference, which is “within noise” if that includes 0.",
    contenders.length - groups > 1 &&
      "Single runs cannot show whether a difference would survive another seed.",
  ].filter(Boolean);
}

/** Gives the table of the settings in which the contenders differ, or null. */
export function settingsTable(catalogue, contenders) {
  const { differing } = catalogue.settingsOf(contenders.flatMap(({ row }) => row.runs ?? [row]));
  const rows = differing
    .map((key) => [key, contenders.map(({ row }) => catalogue.setting(row, key) ?? MISSING)])
    .filter(([, values]) => values.some((value) => value !== "varies"));
  return rows.length ? contenderTable("Setting", contenders, rows) : null;
}
