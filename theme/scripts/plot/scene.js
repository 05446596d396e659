// Turns a plot's traces and the reader's view into a scene: what to draw, in data coordinates.
//
// A trace is {key, label, color, dash, members: [series], leftOut: [series], isGroup}. A seed
// group is drawn as a mean. A colour is the name of a CSS variable. Legends highlight and
// hide by `key`. A line of a scene is thinned for drawing, and has all that was loaded in `points`.

import { loadColumns } from "../data/load.js";
import { band, decimate, extent, smooth, within } from "../data/maths.js";
import { axisFor, curvesAlong, seriesOf } from "./axis.js";
import { addEvents } from "./events.js";
import { stretchMeans } from "./stretches.js";

const COLORS = 12;
const COLOR_BLIND_SAFE = 7;
const DASHES = ["solid", "dashed", "dotted", "dashdot"];
const FEW_POINTS = 40;
const LARGEST_END = Number.MAX_VALUE / 2; // so that the width of a range is still a number
const MOST_EXACT_RUNS = 3; // the exact values of a very long run are a large download

const MEAN_NOTE = "Line: mean of seeds. Band: its 95% Student’s t interval.";
export const BAND_NOTE = `${MEAN_NOTE} Faint: each seed.`;

/** What a shared legend says of plots with `stretches`, in place of `BAND_NOTE`. */
export function stretchNote(count, withSeeds = true) {
  return `${withSeeds ? `${MEAN_NOTE} ` : ""}Long curves are averaged within ${count} stretches.`;
}

/** The colour and dash of the line at this position. The first 48 all differ. */
export function styleOf(position) {
  const color = position % COLORS;
  const round = Math.floor(position / COLORS) + (color >= COLOR_BLIND_SAFE);
  return { color: `--sg-c${color}`, dash: DASHES[round % DASHES.length] };
}

/**
 * A scene with nothing in it. It also needs `kind` and the ranges `x` and `y`, and may have
 * `yLabel`, `categories` and `yCategories`, and `hover: "dots"` to read dots in place of lines.
 * `notes` are about this plot; `method` says how it is drawn.
 */
export function emptyScene(xLabel) {
  const layers = { lines: [], faint: [], bands: [], dots: [], marks: [], rules: [] };
  return { xLabel, ...layers, notes: [], method: [] };
}

/** How many points beyond the overviews a scene of these traces needs. */
export function pointsToLoad({ traces, stretches }, view) {
  return traces
    .filter((trace) => trace.isGroup || stretches || view.smoothing || view.get("zoom"))
    .flatMap((trace) => trace.members)
    .reduce((sum, series) => sum + (series.full ? series.count : 0), 0);
}

/**
 * The scene of a plot of curves. Beside `traces`, `spec` may have `notes`, `xLabel`, `yLabel`,
 * `xLimits` and `yLimits`; `zoomGroup`, a name that the plots which zoom together share; `stretches`,
 * to draw only means over that many stretches of x; and, on a
 * run's own page, `run` and `headline`, which bring findings and checkpoints.
 */
export async function curveScene(spec, view, everyPoint = false) {
  const { traces, run, headline, stretches, notes = [] } = spec;
  const axis = axisFor(traces, view.get("x"));
  const zoomKey = spec.zoomGroup ? `${axis.key}:${spec.zoomGroup}` : axis.key;
  const zoomed = view.zoomOf(zoomKey);
  const zoom = zoomed ?? (spec.xLimits?.every(Number.isFinite) ? spec.xLimits : null);
  const { smoothing } = view;
  const legend = traces.map((trace) => {
    const key = trace.key ?? trace.row?.id ?? trace.label;
    return { ...trace, key, hidden: view.all("hide").includes(key) };
  });
  const scene = {
    ...emptyScene(spec.xLabel ?? axis.label),
    yLabel: spec.yLabel,
    zoomKey,
    axis: axis.key,
    xColumn: axis.column,
    zoomed: Boolean(zoomed),
    smoothing,
    legend: legend.filter(({ members }) => members.length),
    notes: [...notes, ...axis.notes],
  };
  const runs = new Set(seriesOf(traces).map(({ id }) => id));
  const exact = everyPoint || (zoom && runs.size <= MOST_EXACT_RUNS);
  // An overview has only the extremes: enough to draw, but not to average or to zoom into.
  const load = async (series, averaged) => {
    const detail = exact
      ? "exact"
      : zoom || averaged || stretches || smoothing
        ? "full"
        : "overview";
    return curvesAlong(axis, series, await loadColumns(series, detail));
  };
  const shown = await Promise.all(
    legend
      .filter(({ hidden }) => !hidden)
      .map(async (trace) => ({
        ...trace,
        members: await Promise.all(trace.members.map((series) => load(series, trace.isGroup))),
        leftOut: await Promise.all((trace.leftOut ?? []).map((series) => load(series, false))),
      })),
  );
  const curves = seriesOf(shown).flatMap((curve) => [curve, ...(stretches ? [] : curve.others)]);
  const span = extent(curves.map(({ x }) => x));
  for (const trace of shown) {
    if (stretches) addStretches(scene, trace, zoom, zoom ?? span, stretches);
    else (trace.isGroup ? addGroup : addRun)(scene, trace, zoom);
  }
  if (stretches) scene.method.push(stretchNote(stretches, scene.bands.length > 0));
  else if (shown.some(({ isGroup }) => isGroup)) scene.method.push(BAND_NOTE);
  if (run && shown.length) addEvents(scene, run, shown, headline);
  if (smoothing && scene.lines.length)
    scene.notes.push(`Smoothed: moving average with weight ${smoothing}.`);
  if (!shown.length && legend.length) scene.notes.push("Every line is hidden.");
  const places = [span ?? [], scene.marks.map(({ x }) => x)];
  scene.whole = limited(padded(extent(places), 0.022, 0.9), spec.xLimits);
  scene.x = zoom ?? scene.whole;
  if (zoom && shown.length && !(zoom[0] < scene.whole[1] && zoom[1] > scene.whole[0]))
    scene.notes.push("No point lies in the zoomed range.");
  chooseScale(scene, view.get("log"));
  scene.y = limited(scene.y, spec.yLimits, scene.kind === "log" ? 0 : -Infinity);
  return scene;
}

/** A range with the ends that `limits` gives, unless that leaves it empty or at `floor`. */
function limited(range, limits, floor = -Infinity) {
  const [low, high] = range.map((end, i) => (limits?.[i] > floor ? (limits[i] ?? end) : end));
  return low < high ? [low, high] : range;
}

const smoothed = ({ x, y }, weight) => ({ x, y: smooth(y, weight) });

function addFaint(scene, { key, color }, curves, zoom) {
  scene.faint.push(...curves.map((curve) => ({ ...decimate(within(curve, zoom)), key, color })));
}

function addRun(scene, trace, zoom) {
  const [curve] = trace.members;
  if (!curve) return;
  const cut = (column) => column && within({ x: curve.x, y: column }, zoom).y;
  if (scene.smoothing) addFaint(scene, trace, [curve], zoom);
  addLine(scene, trace, {
    ...within(smoothed(curve, scene.smoothing), zoom),
    raw: scene.smoothing ? cut(curve.y) : null,
    step: cut(curve.step),
    rounded: curve.rounded,
  });
  if (curve.series.errors && !scene.smoothing) addErrors(scene, trace, curve);
  markNonFinite(scene, trace, [curve], zoom);
  addFaint(scene, trace, curve.others, zoom);
  for (const { x, y } of curve.others) {
    if (x.length === 1) scene.dots.push({ x: x[0], y: y[0], size: 4, color: "--sg-muted" });
  }
  if (curve.others.length) scene.notes.push("Faint: superseded points and other attempts.");
}

/** Adds the band of a benchmark, whose series has `errors` by step. */
function addErrors(scene, trace, { series, x, y, step }) {
  addBand(scene, trace, { x, y, interval: Array.from(step, (at) => series.errors[at]) });
  scene.wholeBands = true; // that a curve moves less than its error is what there is to see
  scene.method.push("Band: one standard error of the evaluation.");
}

function addGroup(scene, trace, zoom) {
  const { members, leftOut } = trace;
  const seeds = [...members, ...leftOut].map((curve) => smoothed(curve, scene.smoothing));
  addFaint(scene, trace, seeds, zoom);
  markNonFinite(scene, trace, [...members, ...leftOut], zoom);
  if (!members.length) return;
  const meanOf = (curves) => band(curves.map((curve) => within(curve, zoom)));
  const mean = meanOf(seeds.slice(0, members.length));
  addLine(scene, trace, {
    ...mean,
    rounded: members.some(({ rounded }) => rounded),
    raw: scene.smoothing ? meanOf(members).y : null,
  });
  addBand(scene, trace, mean);
}

function addStretches(scene, trace, zoom, range, count) {
  const { members, leftOut, isGroup } = trace;
  markNonFinite(scene, trace, [...members, ...leftOut], zoom);
  if (!members.length || !range) return;
  const meanOf = (weight) => {
    const curves = members.map((one) =>
      stretchMeans(within(smoothed(one, weight), zoom), range, count),
    );
    const averaged = curves.some((one) => one.averaged);
    return { ...(isGroup ? band(curves) : curves[0]), averaged };
  };
  const mean = meanOf(scene.smoothing);
  const rounded = members.some((one) => one.rounded);
  addLine(scene, trace, { ...mean, rounded, raw: scene.smoothing ? meanOf(0).y : null });
  if (isGroup) addBand(scene, trace, mean);
}

function addLine(scene, { key, label, color, dash }, points) {
  const { x, y } = decimate(points);
  scene.lines.push({ x, y, points, key, label, color, dash });
  // A line draws nothing for a point between two gaps, and little for a handful.
  y.forEach((value, i) => {
    const alone = !Number.isFinite(y[i - 1]) && !Number.isFinite(y[i + 1]);
    if (Number.isFinite(value) && (alone || (y.length <= FEW_POINTS && !points.averaged)))
      scene.dots.push({ x: x[i], y: value, size: y.length === 1 ? 8 : 4.5, key, color });
  });
}

function addBand(scene, { key, color }, { x, y, interval }) {
  let stretch = [];
  for (let i = 0; i <= x.length; i++) {
    if (interval[i] != null) stretch.push(i);
    else if (stretch.length) {
      const back = stretch.toReversed();
      const edge = [
        ...stretch.map((k) => y[k] + interval[k]),
        ...back.map((k) => y[k] - interval[k]),
      ];
      scene.bands.push({ x: [...stretch, ...back].map((k) => x[k]), y: edge, key, color });
      stretch = [];
    }
  }
}

function markNonFinite(scene, { key }, curves, zoom) {
  for (const { x, y } of curves.map((curve) => decimate(within(curve, zoom)))) {
    y.forEach((value, i) => {
      if (!Number.isFinite(value)) scene.marks.push({ kind: "non-finite", key, x: x[i] });
    });
  }
}

function chooseScale(scene, wantsLog) {
  const inView = ({ x, y }) => y.filter((_, i) => x[i] >= scene.x[0] && x[i] <= scene.x[1]);
  const curves = [...scene.lines, ...scene.faint];
  const seen = curves.map(inView);
  const values = extent(seen) ? seen : curves.map(({ y }) => y);
  const range = extent(values);
  scene.kind = wantsLog && range && range[0] >= 0 && range[1] > 0 ? "log" : "linear";
  if (scene.kind === "log") {
    if (range[0] === 0) scene.notes.push("Zeros have no place on a log scale and are left out.");
    const exponents = extent(values.map((y) => y.map(Math.log10)));
    scene.y = padded(exponents, 0.07, 0.5).map((exponent) => representable(10 ** exponent, 1e-307));
    return;
  }
  if (wantsLog && range?.[0] < 0) scene.notes.push("Linear scale: some values are negative.");
  // Two seeds give a band many times wider than the curves, which it must not flatten.
  const outer = extent([range ?? [], ...scene.bands.map(inView)]);
  const slack = scene.wholeBands ? Infinity : range && (range[1] - range[0]) / 3;
  scene.y = padded(
    range && [Math.max(outer[0], range[0] - slack), Math.min(outer[1], range[1] + slack)],
    0.07,
  );
}

/** A range with a margin. A constant gets one around itself, so that 1e-4 does not look like 0. */
export function padded(range, share, whenFlat) {
  const [low, high] = range ?? [0, 1];
  const flat = high - low <= Math.abs(high) * 1e-10;
  const margin = flat ? (whenFlat ?? (Math.abs(low) / 10 || 1)) : high * share - low * share;
  return [representable(low - margin), representable(high + margin)];
}

function representable(value, least = -LARGEST_END) {
  return Math.min(Math.max(value, least), LARGEST_END);
}
