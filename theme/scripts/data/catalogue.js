// The runs and seed groups of the site, from sitegen/report/board.py.

import { parseNumber } from "./format.js";
import { loadRun, loadScript, remembered, runUrl, siteUrl } from "./load.js";
import { sortable } from "../table/query.js";
import { styleOf } from "../plot/scene.js";

export const loadCatalogue = remembered(async () => {
  const data = await loadScript(siteUrl("assets/sitegen/board.js"));
  const runs = new Map(data.runs.map((run) => [run.id, run]));
  for (const run of data.runs) {
    run.place = sortable(`/${run.path ?? run.id}`);
    if (!Number.isFinite(parseNumber(run.last ?? 0)))
      Object.assign(run, { lastAsLogged: parseNumber(run.last), last: null });
  }
  const groups = data.groups.map((group) =>
    asRow(
      group,
      group.members.map((id) => runs.get(id)),
    ),
  );
  for (const group of groups) for (const run of group.runs) run.group = group;
  return new Catalogue(data, runs, groups);
});

/** A group with the fields of a run, so that one table and one sort serve both. */
function asRow(group, runs) {
  const shared = (field) =>
    runs.every((run) => run[field] === runs[0][field]) ? runs[0][field] : undefined;
  const steps = runs.map((run) => run.steps ?? 0);
  const earliest = runs
    .map((run) => run.started)
    .filter(Boolean)
    .sort()[0];
  return {
    id: group.id,
    place: runs[0].place,
    name: group.name,
    metric: group.metric,
    goal: group.goal,
    runs,
    best: group.best?.mean,
    last: group.last?.mean,
    spreads: { best: group.best, last: group.last },
    leftOut: new Map(Object.entries(group.left_out)),
    caveats: group.caveats,
    trainer: shared("trainer"),
    status: shared("status"),
    steps: Math.min(...steps),
    mostSteps: Math.max(...steps),
    unit: shared("unit"),
    started: earliest,
    findings: runs.flatMap((run) => run.findings ?? []),
    spark: runs.find((run) => !Object.hasOwn(group.left_out, run.id))?.spark,
  };
}

class Catalogue {
  #valuesOfKey = new Map();

  constructor({ pairs, varying, t95 }, runs, groups) {
    Object.assign(this, {
      pairs,
      varying,
      t95,
      runs,
      groups: new Map(groups.map((group) => [group.id, group])),
    });
    this.keys = [...new Set([...varying, ...pairs.map(([key]) => key)])];
  }

  below(folder) {
    return [...this.runs.values()].filter((run) => !folder || run.id.startsWith(`${folder}/`));
  }

  /** A setting as text. A group has one only if its seeds agree. */
  setting(row, key) {
    if (row.runs) {
      const values = new Set(row.runs.map((run) => this.setting(run, key)));
      return values.size === 1 ? [...values][0] : "varies";
    }
    if (!this.#valuesOfKey.has(key)) {
      const values = this.pairs.map(([name, value]) => (name === key ? value : undefined));
      const valueOf = (run) => values[run.pairs.find((pair) => values[pair] !== undefined)];
      this.#valuesOfKey.set(
        key,
        new Map([...this.runs.values()].map((run) => [run, valueOf(run)])),
      );
    }
    return this.#valuesOfKey.get(key).get(row);
  }

  /** Those of `keys` in which the runs differ. With `strictly`, having no value is no difference. */
  differing(runs, keys, strictly) {
    const uses = new Uint32Array(this.pairs.length);
    for (const run of runs) for (const pair of run.pairs) uses[pair]++;
    const seen = new Map();
    uses.forEach((count, pair) => {
      if (!count) return;
      const tally = seen.get(this.pairs[pair][0]) ?? { values: 0, runs: 0 };
      seen.set(this.pairs[pair][0], { values: tally.values + 1, runs: tally.runs + count });
    });
    return keys.filter(
      (key) => seen.get(key)?.values > 1 || (!strictly && seen.get(key)?.runs < runs.length),
    );
  }

  /** The runs, with each group that is there in full in the place of its seeds. */
  grouped(runs) {
    const present = new Map();
    for (const run of runs)
      if (run.group) present.set(run.group, (present.get(run.group) ?? 0) + 1);
    return [
      ...new Set(
        runs.map((run) =>
          run.group && present.get(run.group) === run.group.runs.length ? run.group : run,
        ),
      ),
    ];
  }

  /** Each row's curves, with the colour that it keeps in every plot. */
  contenders(rows) {
    const shared = sharedFolder(rows.map((row) => row.name));
    return Promise.all(
      rows.map(async (row, position) => {
        const loaded = await Promise.all((row.runs ?? [row]).map((run) => loadRun(run.id)));
        const name = row.name.slice(shared.length);
        return { row, name, loaded, ...styleOf(position), t95: row.runs && this.t95 };
      }),
    );
  }
}

/** What all the names begin with, up to a slash. Legends have no room for it. */
function sharedFolder(names) {
  let folder = names.length > 1 ? names[0].replace(/[^/]*\/?$/, "") : "";
  while (!names.every((name) => name.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}

/** The traces of one metric. Series with different units of step never share an axis. */
export function tracesByUnit(contenders, metric) {
  const byUnit = new Map();
  for (const { row, name, loaded, ...style } of contenders) {
    const present = loaded.map((run) => run.series.get(metric)).filter(Boolean);
    for (const unit of new Set(present.map((series) => series.unit))) {
      const matching = present.filter((series) => series.unit === unit);
      const members = matching.filter((series) => !row.leftOut?.has(series.id));
      const label = row.runs ? `${name} (n = ${members.length})` : name;
      if (!byUnit.has(unit)) byUnit.set(unit, []);
      byUnit.get(unit).push({
        ...style,
        row,
        label,
        members,
        leftOut: matching.filter((series) => !members.includes(series)),
      });
    }
  }
  return byUnit;
}

export function compareUrl(rows) {
  const query = rows.map(
    (row) => `${row.runs ? "group" : "run"}=${encodeURIComponent(row.id).replaceAll("%2F", "/")}`,
  );
  return `${siteUrl("compare/index.html")}?${query.join("&")}`;
}

export function rowUrl(row) {
  return row.runs ? compareUrl([row]) : runUrl(row.id);
}

/** Sentences that name the seeds that a mean lacks, and the ways in which seeds differ. */
export function groupCaveats(rows) {
  return rows.flatMap((row) => [
    ...(row.runs ?? [])
      .filter((run) => row.leftOut.has(run.id))
      .map((run) => `The mean of ${row.name} leaves out ${run.name}: ${row.leftOut.get(run.id)}.`),
    ...(row.caveats ?? []).map((caveat) => `The seeds of ${row.name} ${caveat}.`),
  ]);
}
