// The order of a table's rows.

import { order, sortable, valueOf } from "./fields.js";

export const RESULTS = ["score", "best", "last"];

/** Tells which rows are ranked against each other: those of one task of one study. */
export function contestOf(row) {
  return `${row.study.id} ${row.task}`;
}

/** Sorts rows that come in the order of their ranks. Missing values come last. */
export function sortRows(catalogue, rows, column, reversed) {
  const byResult = RESULTS.includes(column);
  const contests = new Map([...new Set(rows.map(contestOf))].map((name, i) => [name, i]));
  // Seeds that stand alone have no rank, and then all go by their values.
  const byRank = column === "score" && rows.every((row) => row.position != null && row.goal);
  const keyed = rows.map((row) => ({
    row,
    // A run that diverged is no winner, however good it once was.
    block: byResult ? 2 * contests.get(contestOf(row)) + Number(Boolean(row.diverged)) : 0,
    key: byRank
      ? row.score == null
        ? null
        : row.position
      : sortable(valueOf(catalogue, row, column)),
    sign: (byResult && !byRank && row.goal === "max") === reversed ? 1 : -1,
  }));
  keyed.sort(
    (a, b) =>
      a.block - b.block ||
      (a.key === null) - (b.key === null) ||
      (a.key === null ? 0 : a.sign * order(a.key, b.key)),
  );
  return keyed.map(({ row }) => row);
}
