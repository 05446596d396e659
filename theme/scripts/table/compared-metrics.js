// The metrics of the compare page, with the names of one quantity as one metric.

/**
 * Gives each metric's `name`, all its `names`, a `title`, whether it `varies`, whether it `leads`
 * as a headline, and `seriesOf` a run. Headlines come first, then the metrics that most runs have.
 */
export function comparedMetrics(contenders) {
  const runs = contenders.flatMap(({ loaded }) => loaded);
  const metricOf = new Map();
  for (const names of spellings(runs)) {
    const metric = { name: names[0], names, title: names.join(", "), runs: 0, leads: 0 };
    metric.seriesOf = (run) => names.map((name) => run.series.get(name)).find(Boolean);
    for (const name of names) metricOf.set(name, metric);
  }
  for (const run of runs) {
    for (const { name, varies, last } of run.series.values()) {
      const metric = metricOf.get(name);
      const leads = name === run.metric;
      if (!metric.runs++) metric.last = last;
      metric.leads += leads;
      metric.varies ||= leads || varies || !Object.is(metric.last, last);
    }
  }
  return [...new Set(metricOf.values())].sort((a, b) => b.leads - a.leads || b.runs - a.runs);
}

/** Names are one metric if they are one quantity and no run has two of them. */
function spellings(runs) {
  const seen = new Map();
  for (const run of runs) {
    for (const { name, quantity } of run.series.values()) {
      if (!seen.has(name)) seen.set(name, { name, quantity, runs: new Set() });
      seen.get(name).runs.add(run);
    }
  }
  const byQuantity = new Map();
  return [...seen.values()].flatMap(({ name, quantity, runs: having }) => {
    if (!byQuantity.has(quantity)) byQuantity.set(quantity, []);
    const isApart = (names) =>
      names.every((other) => ![...having].some((run) => seen.get(other).runs.has(run)));
    const joined = quantity && byQuantity.get(quantity).find(isApart);
    if (joined) joined.push(name);
    else byQuantity.get(quantity).push([name]);
    return joined ? [] : [byQuantity.get(quantity).at(-1)];
  });
}
