// Filtering and sorting the leaderboard's rows.

const FIELDS = {
  run: (row) => row.name,
  name: (row) => row.name,
  status: (row) => row.status,
  trainer: (row) => row.trainer,
  metric: (row) => row.metric,
  best: (row) => row.best,
  last: (row) => row.last,
  steps: (row) => row.steps,
  seed: (row) => row.seed,
  started: (row) => row.started,
  duration: (row) => row.duration,
  findings: (row) => row.findings?.length ?? 0,
  tag: (row) => row.tags?.join(" "),
};
const NICKNAMES = { lr: "learning_rate", learning_rate: "lr", bs: "batch_size" };
const TESTS = {
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
  "=": (order) => order === 0,
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
};

/** A column is one of FIELDS, or a setting's key after a dot. */
export function valueOf(catalogue, row, column) {
  return column.startsWith(".") ? catalogue.setting(row, column.slice(1)) : FIELDS[column]?.(row);
}

/** A number where the value is one, or else text that sorts `v2` before `v10`. */
export function sortable(value) {
  if (value == null || value === "null" || value === "varies") return null;
  if (typeof value === "number" || (value.trim() && Number.isFinite(Number(value))))
    return Number(value);
  return value.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0"));
}

function order(a, b) {
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return a < b ? -1 : a > b ? 1 : 0;
}

/** All terms must hold: words, `-word`, and comparisons such as `lr<1e-3`. */
export function filterRuns(catalogue, runs, text) {
  const terms = text.replace(/\s*([<>!=]=|[<>=])\s*/g, "$1").match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
  const unknown = [];
  let kept = runs;
  for (const term of terms.map((quoted) => quoted.replaceAll('"', ""))) {
    const [, key, operator, wanted] = term.match(/^([^<>!=]+)([<>!=]=|[<>=])(.*)$/) ?? [];
    const columns = key ? columnsNamed(catalogue, key) : [];
    if (columns.length) {
      if (wanted) kept = kept.filter(comparison(catalogue, columns, operator, wanted));
      continue;
    }
    const negated = /^-./.test(term);
    const word = term.slice(negated ? 1 : 0).toLowerCase();
    const inSettings = catalogue.pairs.map(
      ([, value]) => word.length > 2 && value.toLowerCase().includes(word),
    );
    kept = kept.filter(
      (run) =>
        negated !== (wordsOf(run).includes(word) || run.pairs.some((pair) => inSettings[pair])),
    );
    if (key && !kept.length) unknown.push(key);
  }
  return { kept, unknown };
}

function wordsOf(run) {
  const kinds = run.findings?.map(([, kind]) => kind);
  return (run.words ??= [
    run.id,
    run.path,
    run.name,
    run.trainer,
    run.status,
    run.metric,
    run.tags,
    kinds,
  ]
    .join(" ")
    .toLowerCase());
}

/** `lr` finds `optimizer.lr` too; a run is judged by the first of these that it has. */
function columnsNamed(catalogue, key) {
  const lower = key.toLowerCase();
  const names = [lower, ...(Object.hasOwn(NICKNAMES, lower) ? [NICKNAMES[lower]] : [])];
  const matching = (test) =>
    names.flatMap((name) => catalogue.keys.filter((other) => test(other.toLowerCase(), name)));
  const settings = [
    ...matching((other, name) => other === name),
    ...matching(
      (other, name) => /[./]$/.test(other.slice(0, -name.length)) && other.endsWith(name),
    ),
  ];
  return [...(Object.hasOwn(FIELDS, lower) ? [lower] : []), ...settings.map((name) => `.${name}`)];
}

/** `10k` and `1.5M`, as the axes write them, and `10,000`, as the table does. */
function withScale(text) {
  const [, digits, suffix] = text.toLowerCase().match(/^(\d+(?:,\d{3})*(?:\.\d+)?)([kmb]?)$/) ?? [];
  return digits && Number(`${digits.replaceAll(",", "")}e${{ k: 3, m: 6, b: 9 }[suffix] ?? 0}`);
}

function comparison(catalogue, columns, operator, wanted) {
  const [plain, scaled] = [sortable(wanted), withScale(wanted)];
  return (run) => {
    const value = sortable(
      columns.map((column) => valueOf(catalogue, run, column)).find((found) => found != null),
    );
    const target = typeof value === "number" ? (scaled ?? plain) : plain;
    if (value === null || typeof value !== typeof target)
      return (
        operator.endsWith("=") &&
        !"<>".includes(operator[0]) &&
        (value === target) === (operator !== "!=")
      );
    return TESTS[operator](order(value, target));
  };
}

/** Missing values come last. Results are ranked only among rows with the same headline. */
export function sortRows(catalogue, rows, column, reversed) {
  const ranked = column === "best" || column === "last";
  const blocks = ranked ? blockOrder(rows) : null;
  const keyed = rows.map((row) => ({
    row,
    // A run that diverged is no winner, however good it once was.
    block: ranked ? 2 * blocks.get(headlineOf(row)) + Number(Boolean(row.diverged)) : 0,
    key: sortable(valueOf(catalogue, row, column)),
    sign: (ranked && row.goal === "max") === reversed ? 1 : -1,
  }));
  keyed.sort(
    (a, b) =>
      a.block - b.block ||
      (a.key === null) - (b.key === null) ||
      (a.key === null ? 0 : a.sign * order(a.key, b.key)) ||
      order(a.row.place, b.row.place),
  );
  return keyed.map(({ row }) => row);
}

export function headlineOf(row) {
  return row.metric == null ? "" : `${row.goal ?? "any"} ${row.metric}`;
}

/** The most common headline first; then those with no direction, and the runs with none. */
function blockOrder(rows) {
  const counts = new Map();
  for (const row of rows)
    counts.set(headlineOf(row), (counts.get(headlineOf(row)) ?? 0) + (row.runs?.length ?? 1));
  const sorted = [...counts].sort(
    ([a, m], [b, n]) => !a - !b || !/^m/.test(a) - !/^m/.test(b) || n - m,
  );
  return new Map(sorted.map(([headline], position) => [headline, position]));
}
