// The values of a run or a seed group by which tables are filtered and sorted.

/** Each field's value in a row. Only `tag` is a list. */
export const FIELDS = {
  run: (row) => row.name,
  name: (row) => row.name,
  id: (row) => row.id,
  status: (row) => row.status,
  trainer: (row) => row.trainer,
  task: (row) => row.task,
  method: (row) => row.method,
  metric: (row) => row.metric,
  score: (row) => row.score,
  best: (row) => row.best,
  last: (row) => row.last,
  steps: (row) => row.steps,
  seed: (row) => row.seed,
  started: (row) => row.started,
  duration: (row) => row.duration,
  findings: (row) => row.findings?.length ?? 0,
  tag: (row) => row.tags,
  logged_lr: (row) => row.lr,
};

/** Gives a row's value in a column, which is one of FIELDS or a setting's key after a dot. */
export function valueOf(catalogue, row, column) {
  if (column.startsWith(".")) return catalogue.setting(row, column.slice(1));
  return Object.hasOwn(FIELDS, column) ? FIELDS[column](row) : undefined;
}

/** Gives a number where the value is one, or else text that sorts `v2` before `v10`. */
export function sortable(value) {
  if (value == null || value === "null" || value === "varies") return null;
  if (typeof value === "number") return Number.isNaN(value) ? null : value;
  const text = String(value);
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  return text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0"));
}

/** Compares two sortable values. Numbers come before text. */
export function order(a, b) {
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return a < b ? -1 : a > b ? 1 : 0;
}
