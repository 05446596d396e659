// The site's runs and studies, from sitegen/report/board.py.
//
// A row is a run, or a seed group with the fields of a run, so that one table serves both.

import { parseNumber } from "./format.js";
import { loadScript, remembered, runUrl, siteUrl } from "./load.js";

const GROUP_PREFIX = "seeds~";

export const loadCatalogue = remembered(
  async () => new Catalogue(await loadScript(siteUrl("assets/sitegen/board.js"))),
);

/** Calls the listener when the site's files have changed, for as long as `host` is on the page. */
export function onNewData(host, listener) {
  addEventListener("sitegen:data", () => host.isConnected && listener());
}

export class Catalogue {
  #valuesOfKey = new Map();
  #formerIds = new Map();
  #formerGroups;

  constructor({ runs, pairs, varying, studies, formerGroups = {} }) {
    Object.assign(this, { pairs, varying });
    this.runs = new Map(runs.map((run) => [run.id, withFiniteLast(run)]));
    this.keys = [...new Set([...varying, ...pairs.map(([key]) => key)])];
    this.studies = studies.map((study) => this.study(study));
    this.groups = new Map();
    this.#formerGroups = new Map(Object.entries(formerGroups));
    // A run that is scored on several tasks has a row on each. That of its headline is its own.
    for (const row of this.studies.flatMap(({ rows }) => rows).filter(({ aside }) => !aside)) {
      if (row.runs) this.groups.set(row.id, row);
      for (const run of row.runs ?? [this.runs.get(row.id)]) {
        Object.assign(run, { entry: row, study: row.study, task: row.task, method: row.method });
        for (const alias of run.aliases ?? []) this.#formerIds.set(alias, run);
      }
      for (const alias of row.runs ? row.aliases : []) this.#formerIds.set(alias, row);
    }
  }

  /** Gives a study its `rows`, in the order of their ranks, and its `runs`. */
  study({ entries, ...facts }) {
    const study = { ...facts };
    study.rows = entries.map((entry, position) => {
      const row = entry.members
        ? groupRow(
            entry,
            entry.members.map((id) => seedRow(this.runs.get(id), entry, study)),
          )
        : Object.assign(Object.create(this.runs.get(entry.id)), entry);
      return Object.assign(row, { study, position });
    });
    const ids = new Set(entries.flatMap(({ id, members }) => members ?? id));
    study.runs = [...ids].map((id) => this.runs.get(id));
    return study;
  }

  /** Gives the rows that a link means, though its runs were renamed or regrouped since. */
  find(id) {
    const known = this.runs.get(id) ?? this.groups.get(id) ?? this.#formerIds.get(id);
    if (known) return [known.runs || known.entry.runs ? known : known.entry];
    const named = id.startsWith(GROUP_PREFIX) ? [id.slice(GROUP_PREFIX.length)] : [];
    const members = (this.#formerGroups.get(id) ?? named).flatMap((run) => this.find(run));
    return [...new Set(members.map((member) => member.entry ?? member))];
  }

  /** Gives a setting as text. A group has one only if its seeds agree. */
  setting(row, key) {
    if (row.runs) {
      const values = new Set(row.runs.map((run) => this.setting(run, key)));
      return values.size === 1 ? [...values][0] : "varies";
    }
    if (!this.#valuesOfKey.has(key)) {
      const values = this.pairs.map(([name, value]) => (name === key ? value : undefined));
      const valueOf = (run) => values[run.pairs.find((pair) => values[pair] !== undefined)];
      this.#valuesOfKey.set(key, new Map([...this.runs].map(([id, run]) => [id, valueOf(run)])));
    }
    return this.#valuesOfKey.get(key).get(row.id);
  }

  /** Gives the settings that the runs state, and whether all state the same value of each. */
  settingsOf(runs) {
    const uses = new Uint32Array(this.pairs.length);
    for (const run of runs) for (const pair of run.pairs) uses[pair]++;
    const shared = new Map();
    uses.forEach((count, pair) => count && shared.set(this.pairs[pair][0], count === runs.length));
    const stated = this.keys.filter((key) => shared.has(key));
    return { stated, differing: stated.filter((key) => !shared.get(key)) };
  }
}

/** A last value that is not finite is shown as it was logged, but sorts as a missing one. */
function withFiniteLast(run) {
  const last = parseNumber(run.last ?? 0);
  return Number.isFinite(last) ? run : { ...run, lastAsLogged: last, last: null };
}

/** In a group that is scored on a benchmark, a seed shows that score and not its headline's. */
function seedRow(run, { aside, scores, task, metric, goal, rule }, study) {
  if (!aside) return run;
  const own = { score: scores[run.id], best: null, last: null, lastAsLogged: null, spark: "" };
  return Object.assign(Object.create(run), { aside, task, metric, goal, rule, study }, own);
}

function groupRow(entry, runs) {
  const shared = (field) =>
    runs.every((run) => run[field] === runs[0][field]) ? runs[0][field] : undefined;
  const steps = runs.map((run) => run.steps ?? 0);
  const starts = runs.flatMap((run) => run.started ?? []).sort();
  return {
    ...entry,
    runs,
    score: entry.spreads.score?.mean,
    best: entry.spreads.best?.mean,
    last: entry.spreads.last?.mean,
    leftOut: new Map(Object.entries(entry.leftOut)),
    trainer: shared("trainer"),
    status: shared("status"),
    steps: Math.min(...steps),
    mostSteps: Math.max(...steps),
    unit: shared("unit"),
    started: starts[0],
    findings: runs.flatMap((run) => run.findings ?? []),
  };
}

/** Gives the study's rows that hold kept runs. A group stands for its seeds if all are kept. */
export function keptRows(study, kept, ungrouped) {
  return study.rows.flatMap((row) => {
    if (!row.runs) return kept.has(row.id) ? [row] : [];
    const seeds = row.runs.filter((run) => kept.has(run.id));
    return seeds.length === row.runs.length && !ungrouped ? [row] : seeds;
  });
}

/** Gives the ids by which the compare page knows the rows. Part of a group goes as its runs. */
export function linkedIds(rows) {
  const isWhole = ({ runs }) =>
    runs.length === runs[0].entry.runs?.length && runs.every((run) => run.entry === runs[0].entry);
  const parts = rows.flatMap((row) => (row.runs && !isWhole(row) ? row.runs : [row]));
  return {
    run: parts.filter((row) => !row.runs).map((row) => row.id),
    group: parts.filter((row) => row.runs).map((row) => row.runs[0].entry.id),
  };
}

export function compareUrl(rows) {
  const query = rows.flatMap((row) =>
    Object.entries(linkedIds([row])).flatMap(([kind, ids]) =>
      ids.map((id) => `${kind}=${encodeURIComponent(id).replaceAll("%2F", "/")}`),
    ),
  );
  return `${siteUrl("compare/index.html")}?${query.join("&")}`;
}

export function rowUrl(row) {
  return row.runs ? compareUrl([row]) : runUrl(row.id);
}

/** Gives the name that tells a row from the others on its task. */
export function shortName(row) {
  if (row.position != null) return row.method;
  const seeds = row.entry.runs;
  if (!seeds) return row.method;
  if (row.seed != null && seeds.every((run) => run.id === row.id || run.seed !== row.seed))
    return `${row.method}, seed ${row.seed}`;
  return `${row.method}, ${withoutSharedFolder(seeds.map(({ id }) => id))[seeds.findIndex(({ id }) => id === row.id)]}`;
}

/** Takes off the folders that all the names begin with, for which a legend has no room. */
export function withoutSharedFolder(names) {
  let folder = names.length > 1 ? names[0].replace(/[^/]*\/?$/, "") : "";
  while (!names.every((name) => name.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return names.map((name) => name.slice(folder.length));
}
