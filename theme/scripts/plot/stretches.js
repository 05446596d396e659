// Long, noisy curves as their means over equal stretches of x, for plots too small to show more.

import { extent } from "../data/maths.js";

/**
 * The mean of a curve's finite values within each of `count` stretches of a range. A mean stands
 * in the middle of its stretch, or at the curve's end if that comes first. A curve with no more
 * than one point a stretch is returned as it is.
 */
export function stretchMeans(curve, [start, end], count) {
  const width = (end - start) / count;
  const [sums, sizes] = [new Float64Array(count), new Uint32Array(count)];
  let points = 0;
  curve.x.forEach((x, i) => {
    if (!(x >= start && x <= end && Number.isFinite(curve.y[i]))) return;
    const stretch = Math.min(Math.floor((x - start) / width), count - 1);
    sums[stretch] += curve.y[i];
    sizes[stretch]++;
    points++;
  });
  if (points <= count || !(width > 0)) return curve;
  const [first, last] = extent([curve.x]);
  const filled = [...sizes.keys()].filter((i) => sizes[i]);
  const middle = (i) => Math.min(Math.max(start + (i + 0.5) * width, first), last);
  return {
    x: Float64Array.from(filled, middle),
    y: Float64Array.from(filled, (i) => sums[i] / sizes[i]),
    averaged: true,
  };
}
