// Arithmetic on curves. A curve is {x, y}, two arrays of one length.
//
// Python works out the same for static pages, and both pass tests/vectors.json.

const SAME_LENGTH = 0.9;
const BAND_POINTS = 1500;
const ROUNDING = 1e-14;

/** Debiased exponential moving average. Non-finite values stay as they are and add nothing. */
export function smooth(values, weight) {
  if (!weight) return values;
  let sum = 0;
  let mass = 0;
  return values.map((value) => {
    if (!Number.isFinite(value)) return value;
    sum = sum * weight + value;
    mass = mass * weight + 1;
    return sum / mass;
  });
}

/** The part of a curve within a range of x, and one point more at each end. */
export function within({ x, y }, range) {
  if (!range) return { x, y };
  const first = x.findIndex((value) => value >= range[0]);
  const last = x.findLastIndex((value) => value <= range[1]);
  const [from, to] = first < 0 || last < 0 ? [0, 0] : [Math.max(first - 1, 0), last + 2];
  return { x: x.slice(from, to), y: y.slice(from, to) };
}

/** At most a few points a pixel: both ends, and each bucket's extremes and first gap. */
export function decimate({ x, y }, buckets = 1500) {
  if (y.length <= buckets * 3) return { x, y };
  const kept = [0];
  const size = Math.ceil(y.length / buckets);
  for (let start = 0; start < y.length; start += size) {
    let [low, high, gap] = [-1, -1, -1];
    for (let i = start; i < Math.min(start + size, y.length); i++) {
      if (!Number.isFinite(y[i])) gap = gap < 0 ? i : gap;
      else {
        if (low < 0 || y[i] < y[low]) low = i;
        if (high < 0 || y[i] > y[high]) high = i;
      }
    }
    kept.push(...[low, high, gap].filter((i) => i >= 0).sort((a, b) => a - b));
  }
  kept.push(y.length - 1);
  return { x: Float64Array.from(kept, (i) => x[i]), y: Float64Array.from(kept, (i) => y[i]) };
}

/** The smallest and largest finite value in any of the arrays, or null. */
export function extent(arrays) {
  let [low, high] = [Infinity, -Infinity];
  for (const array of arrays) {
    for (const value of array) {
      if (value < low && value > -Infinity) low = value;
      if (value > high && value < Infinity) high = value;
    }
  }
  return low <= high ? [low, high] : null;
}

/** The index of the value that is nearest to x. */
export function nearest(xs, x) {
  let found = -1;
  let distance = Infinity;
  for (let i = 0; i < xs.length; i++) {
    if (Math.abs(xs[i] - x) <= distance) [found, distance] = [i, Math.abs(xs[i] - x)];
  }
  return found;
}

const quantiles = new Map();

/** The 97.5% quantile of Student's t, for 1 or more degrees of freedom, whole or not. */
export function t95(freedom) {
  if (quantiles.has(freedom)) return quantiles.get(freedom);
  // With t = sqrt(df) tan(angle), the density is proportional to cos(angle) ** (df - 1). Newton's
  // method finds the angle that holds 95% of the area; from below, since the area is concave.
  const power = freedom - 1;
  // The whole area follows from that of a higher power, which is smooth where the density is not.
  const smoother = areaOfCosine(power + 4, Math.min(Math.PI / 2, 12 / Math.sqrt(freedom)));
  const target = (0.95 * smoother * (power + 4) * (power + 2)) / ((power + 3) * (power + 1));
  let angle = Math.atan(1.959 / Math.sqrt(freedom));
  for (let i = 0; i < 8; i++)
    angle += (target - areaOfCosine(power, angle)) / Math.cos(angle) ** power;
  return quantiles.set(freedom, Math.sqrt(freedom) * Math.tan(angle)).get(freedom);
}

/** The integral of a power of the cosine from 0 to the angle, by Simpson's rule. */
function areaOfCosine(power, angle, steps = 256) {
  let sum = 1 + Math.cos(angle) ** power;
  for (let i = 1; i < steps; i++) sum += (i % 2 ? 4 : 2) * Math.cos((angle * i) / steps) ** power;
  return (sum * angle) / (3 * steps);
}

/** The mean over seeds, their standard deviation, and half the 95% Student's t interval. */
export function spread(values) {
  const sorted = Float64Array.from(values).sort();
  const n = sorted.length;
  const equal = n > 0 && sorted[0] === sorted[n - 1];
  const mean = equal ? sorted[0] : sorted.reduce((sum, value) => sum + value, 0) / n;
  if (n < 2) return { n, mean, sd: null, interval: null };
  let sd = sorted.reduce((sum, value) => Math.hypot(sum, value - mean), 0) / Math.sqrt(n - 1);
  if (sd < ROUNDING * Math.abs(mean)) sd = 0;
  return { n, mean, sd, interval: (t95(n - 1) * sd) / Math.sqrt(n) };
}

/** Half the width of Welch's 95% interval for the difference of two spreads' means, or null. */
export function welch(one, other) {
  if (one.sd == null || other.sd == null) return null;
  const error = Math.hypot(one.sd / Math.sqrt(one.n), other.sd / Math.sqrt(other.n));
  if (!(error > 0 && error < Infinity)) return error;
  const share = (one.sd / error) ** 2 / one.n;
  return error * t95(1 / (share ** 2 / (one.n - 1) + (1 - share) ** 2 / (other.n - 1)));
}

/**
 * How one side stands to the base. A side is {values, goal, lost, task, quantity}, with a value
 * for each counted seed, taken at `sharedStep` if there is one. Without a word there is a reason.
 */
export function verdict(one, base) {
  const none = { word: null, difference: null, interval: null, reason: "" };
  if ((one.task ?? null) !== (base.task ?? null)) return { ...none, reason: "different tasks" };
  if ((one.quantity ?? null) !== (base.quantity ?? null))
    return { ...none, reason: "different quantities" };
  const [ours, theirs] = [spread(one.values), spread(base.values)];
  const change = ours.mean - theirs.mean;
  if (!Number.isFinite(change)) return { ...none, reason: "no result" };
  const same = Math.abs(change) <= ROUNDING * Math.max(Math.abs(ours.mean), Math.abs(theirs.mean));
  const found = { ...none, difference: same ? 0 : change, interval: welch(ours, theirs) };
  const ahead = change > 0 === (one.goal === "max");
  if (same && !found.interval) return { ...found, word: "same" };
  if (found.interval != null && found.interval >= Math.abs(found.difference))
    return { ...found, word: "within noise" };
  if (!one.goal || one.goal !== base.goal) return { ...found, reason: "direction unknown" };
  if ((ahead ? one : base).lost) return { ...found, reason: "seeds were lost" };
  if (found.interval == null && ours.n + theirs.n > 2)
    return { ...found, reason: "one run against a group" };
  return { ...found, word: ahead ? "better" : "worse" };
}

/**
 * The step at which to compare results that end at these steps, or null if their lengths are alike.
 * With `sampled`, the longer has over 2,000 points, and Python holds its score at round steps only.
 */
export function sharedStep(one, other, sampled = false) {
  if (one == null || other == null) return null;
  const step = Math.min(one, other);
  if (step >= SAME_LENGTH * Math.max(one, other)) return null;
  return sampled ? step - (step % 10 ** Math.max(0, `${step}`.length - 3)) : step;
}

/** A curve's score by a rule, as it stood at the step `until`. Null if no finite point counts. */
export function score({ x, y }, rule, goal, until = Infinity) {
  let rows = Array.from(y.keys()).filter((i) => x[i] <= until);
  const amount = rule.split(":")[1] ?? "1";
  const best = rule === "best" && goal;
  if (amount.endsWith("%")) {
    const [first, last] = extent([rows.map((i) => x[i])]) ?? [];
    const reach = parseFloat(amount) * (last - first) * (1 + ROUNDING);
    rows = rows.filter((i) => 100 * (last - x[i]) <= reach);
  } else if (!best && rule !== "mean") rows = rows.slice(-amount);
  const values = rows.map((i) => y[i]).filter(Number.isFinite);
  if (!values.length) return null;
  const [low, high] = extent([values]);
  if (best) return goal === "min" ? low : high;
  return low === high ? low : values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The mean over curves, each interpolated only between its own first and last finite point. */
export function band(curves) {
  const sorted = curves.map(finiteByX);
  const x = commonGrid(sorted, BAND_POINTS);
  const columns = sorted.map((curve) => interpolate(curve, x));
  const spreads = Array.from(x, (_, i) => spread(columns.map((y) => y[i]).filter(Number.isFinite)));
  return {
    x,
    y: Float64Array.from(spreads, (one) => one.mean),
    interval: spreads.map((one) => one.interval),
    n: spreads.map((one) => one.n),
  };
}

function finiteByX({ x, y }) {
  if (y.every(Number.isFinite) && x.every((value, i) => !i || value >= x[i - 1])) return { x, y };
  const order = Array.from(x.keys()).filter((i) => Number.isFinite(y[i]));
  order.sort((a, b) => x[a] - x[b]);
  return { x: order.map((i) => x[i]), y: order.map((i) => y[i]) };
}

function commonGrid(curves, most) {
  if (curves.every(({ x }) => x.length <= most)) {
    const steps = new Set(curves.flatMap(({ x }) => Array.from(x)));
    if (steps.size <= most) return Float64Array.from(steps).sort();
  }
  const [low, high] = extent(curves.map(({ x }) => x));
  return Float64Array.from({ length: most }, (_, i) =>
    Math.min(low + ((high - low) * i) / (most - 1), high),
  );
}

function interpolate({ x, y }, grid) {
  let i = 0;
  return grid.map((at) => {
    while (i + 1 < x.length && x[i + 1] <= at) i++;
    if (x[i] === at) return y[i];
    if (!(x[i] < at) || i + 1 === x.length) return NaN;
    return y[i] + ((y[i + 1] - y[i]) * (at - x[i])) / (x[i + 1] - x[i]);
  });
}
