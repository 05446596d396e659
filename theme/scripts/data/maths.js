// Arithmetic on curves. A curve is {x, y}, two arrays of one length.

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

export function nearest(xs, x) {
  let found = -1;
  let distance = Infinity;
  for (let i = 0; i < xs.length; i++) {
    if (Math.abs(xs[i] - x) <= distance) [found, distance] = [i, Math.abs(xs[i] - x)];
  }
  return found;
}

/** Mean and 95% Student's t interval. `t95` holds the quantiles from one degree of freedom up. */
export function spread(values, t95) {
  const n = values.length;
  const mean = values.reduce((sum, value) => sum + value, 0) / n;
  if (n < 2) return { n, mean, sd: null, interval: null };
  const sd = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (n - 1));
  return { n, mean, sd, interval: (t95[n - 2] * sd) / Math.sqrt(n) };
}

/** The difference of two means, with Welch's 95% interval where both have a spread. */
export function difference(a, b, t95) {
  const mean = a.mean - b.mean;
  if (a.sd == null || b.sd == null) return { mean, interval: null };
  const [va, vb] = [a.sd ** 2 / a.n, b.sd ** 2 / b.n];
  if (va + vb === 0) return { mean, interval: 0 };
  const freedom = (va + vb) ** 2 / (va ** 2 / (a.n - 1) + vb ** 2 / (b.n - 1));
  return { mean, interval: t95[Math.floor(freedom + 1e-9) - 1] * Math.sqrt(va + vb) };
}

/** The mean over curves, each interpolated only between its own first and last point. */
export function band(curves, t95, most = 1500) {
  const sorted = curves.map(byX);
  const x = commonGrid(sorted, most);
  const columns = sorted.map((curve) => interpolate(curve, x));
  const spreads = Array.from(x, (_, i) =>
    spread(columns.map((y) => y[i]).filter(Number.isFinite), t95),
  );
  return {
    x,
    y: Float64Array.from(spreads, (one) => one.mean),
    interval: spreads.map((one) => one.interval),
    n: spreads.map((one) => one.n),
  };
}

function byX({ x, y }) {
  if (x.every((value, i) => !i || value >= x[i - 1])) return { x, y };
  const order = Array.from(x.keys()).sort((a, b) => x[a] - x[b]);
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
