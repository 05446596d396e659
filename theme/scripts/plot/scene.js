// Turns a plot's traces and the reader's view into a scene: what to draw, in data coordinates.
//
// A trace is {label, color, dash, members: [series], leftOut: [series], t95}. With `t95` it is a
// seed group, drawn as a mean. A colour is the name of a CSS variable.

import { number } from "../data/format.js";
import { loadColumns } from "../data/load.js";
import { band, decimate, extent, nearest, smooth, within } from "../data/maths.js";

const COLORS = 7;
const DASHES = ["solid", "dashed", "dotted", "dashdot"];
const FEW_POINTS = 40;

export function styleOf(position) {
  const dash = DASHES[Math.floor(position / COLORS) % DASHES.length];
  return { color: `--sg-c${position % COLORS}`, dash };
}

export function emptyScene(xLabel) {
  return { xLabel, lines: [], faint: [], bands: [], dots: [], marks: [], rules: [], notes: [] };
}

/** `run`, on a run's own page, brings checkpoints, restarts and findings. */
export async function curveScene({ traces, run, headline, notes = [] }, view) {
  const everySeries = traces.flatMap((trace) => [...trace.members, ...(trace.leftOut ?? [])]);
  const axis = axisFor(everySeries, view.get("x"));
  const zoom = view.zoomOf(axis.key);
  const scene = {
    ...emptyScene(axis.label),
    axis: axis.key,
    zoomed: Boolean(zoom),
    notes: [...notes],
  };
  // An overview has only the extremes: enough to draw, but not to average or to zoom into.
  const load = async (series, averaged) =>
    split(series, await loadColumns(series, averaged || zoom || view.smoothing), axis);
  const loaded = await Promise.all(
    traces.map(async (trace) => ({
      members: await Promise.all(trace.members.map((series) => load(series, trace.t95))),
      leftOut: await Promise.all((trace.leftOut ?? []).map((series) => load(series, false))),
    })),
  );
  traces.forEach((trace, i) => addTrace(scene, trace, loaded[i], view.smoothing, zoom));
  if (run)
    addEvents(
      scene,
      run,
      loaded.map(({ members }) => members[0]),
      headline,
    );
  scene.x =
    zoom ??
    padded(
      extent(
        [...scene.lines, ...scene.faint].map(({ x }) => x).concat([scene.marks.map(({ x }) => x)]),
      ),
      0.022,
      1,
    );
  chooseScale(scene, view.get("log"));
  return scene;
}

function axisFor(everySeries, wanted) {
  const allHave = (column) => everySeries.every((series) => series.overview[column]);
  if (wanted === "time" && allHave("time")) {
    const longest = Math.max(...everySeries.map((series) => series.seconds));
    const [per, label] =
      longest > 7200 ? [3600, "hours"] : longest > 180 ? [60, "minutes"] : [1, "seconds"];
    return { key: label, label, column: "time", per };
  }
  if ((wanted === "epoch" || !allHave("step")) && allHave("epoch")) {
    return { key: "epoch", label: "epoch", column: "epoch", per: 1 };
  }
  if (!allHave("step"))
    return { key: "point", label: "point (no step was logged)", column: "position", per: 1 };
  const { unit } = everySeries[0];
  return { key: unit, label: unit === "update" ? "step" : unit, column: "step", per: 1 };
}

/** The points that count, and the superseded tails and other attempts as further curves. */
function split(series, columns, axis) {
  const { value, state, step } = columns;
  const raw = columns[axis.column] ?? value.map((_, i) => i);
  const x = axis.per === 1 ? raw : raw.map((seconds) => seconds / axis.per);
  if (!state && !x.some(Number.isNaN)) return { series, x, y: value, step, others: [] };
  const main = [];
  const others = [];
  for (let i = 0; i < x.length; i++) {
    if (Number.isNaN(x[i])) continue;
    if (!state || state[i] === series.shown) main.push(i);
    else if (others.length && state[i] === state[i - 1] && x[i] >= x[i - 1]) others.at(-1).push(i);
    else others.push([i]);
  }
  const take = (array, indices) => array && Float64Array.from(indices, (i) => array[i]);
  const curve = (indices) => ({ x: take(x, indices), y: take(value, indices) });
  return { series, ...curve(main), step: take(step, main), others: others.map(curve) };
}

function addTrace(scene, trace, { members, leftOut }, smoothing, zoom) {
  const { label, color, dash, t95 } = trace;
  const visible = (curve) => decimate(within(curve, zoom));
  const smoothed = members.map(({ x, y }) => ({ x, y: smooth(y, smoothing) }));
  const behind = t95
    ? [...smoothed, ...leftOut.map(({ x, y }) => ({ x, y: smooth(y, smoothing) }))]
    : smoothing
      ? members
      : [];
  scene.faint.push(...behind.map((curve) => ({ ...visible(curve), color })));
  for (const member of [...members, ...leftOut]) markNonFinite(scene, visible(member), label);
  if (!members.length) return;
  const line = t95
    ? band(
        smoothed.map((curve) => within(curve, zoom)),
        t95,
      )
    : visible(smoothed[0]);
  const raw = !t95 && smoothing ? within(members[0], zoom) : null;
  scene.lines.push({ ...line, raw, label, color, dash });
  addDots(scene, line, color);
  if (t95) addBand(scene, line, color);
  else addOtherAttempts(scene, members[0].others.map(visible), color);
}

function addOtherAttempts(scene, curves, color) {
  scene.faint.push(...curves.map((curve) => ({ ...curve, color })));
  for (const { x, y } of curves) {
    if (x.length === 1) scene.dots.push({ x: x[0], y: y[0], size: 4, color: "--sg-muted" });
  }
  if (curves.length) scene.notes.push("Faint: superseded points and other attempts.");
}

/** A line draws nothing for a point between two gaps, and little for a handful. */
function addDots(scene, { x, y }, color) {
  y.forEach((value, i) => {
    const alone = !Number.isFinite(y[i - 1]) && !Number.isFinite(y[i + 1]);
    if (Number.isFinite(value) && (alone || y.length <= FEW_POINTS)) {
      scene.dots.push({ x: x[i], y: value, size: y.length === 1 ? 8 : 4.5, color });
    }
  });
}

function addBand(scene, { x, y, interval }, color) {
  let stretch = [];
  for (let i = 0; i <= x.length; i++) {
    if (interval[i] != null) stretch.push(i);
    else if (stretch.length) {
      const back = stretch.toReversed();
      const edge = [
        ...stretch.map((k) => y[k] + interval[k]),
        ...back.map((k) => y[k] - interval[k]),
      ];
      scene.bands.push({ x: [...stretch, ...back].map((k) => x[k]), y: edge, color });
      stretch = [];
    }
  }
  scene.notes.push("Line: mean of seeds. Band: its 95% Student’s t interval. Faint: each seed.");
}

function markNonFinite(scene, { x, y }, label) {
  y.forEach((value, i) => {
    if (!Number.isFinite(value))
      scene.marks.push({
        kind: "non-finite",
        x: x[i],
        text: `${label}: ${number(value)}`,
        quiet: true,
      });
  });
}

function addEvents(scene, run, curves, isHeadline) {
  const [first] = curves;
  const { unit, shown } = first.series;
  const pointAt = (curve, step) => {
    const i = curve.step ? nearest(curve.step, step) : -1;
    return i < 0 ? null : { x: curve.x[i], y: curve.y[i], exact: curve.step[i] === step };
  };
  // On an axis of epochs or time, a step has a place only where a point was logged.
  const place = (event) => {
    if (event.unit !== unit || event.step == null) return null;
    if (scene.axis === unit) return event.step;
    return (
      curves.map((curve) => pointAt(curve, event.step)).find((point) => point?.exact)?.x ?? null
    );
  };
  for (const restart of run.restarts) {
    const x = place(restart);
    if (x != null)
      scene.rules.push({ kind: "restart", x, text: `${restart.kind} at ${number(restart.step)}` });
  }
  for (const saved of isHeadline ? run.checkpoints : []) {
    const x = saved.attempt === shown >> 1 ? place(saved) : null;
    if (x != null) scene.marks.push({ kind: "checkpoint", x, text: `checkpoint ${saved.name}` });
  }
  const best = run.headline?.best && { ...run.headline.best, metric: run.headline.metric };
  const noted = [
    ...(best ? [{ ...best, kind: "best", text: `best: ${number(best.value)}` }] : []),
    ...run.findings
      .filter(({ kind }) => kind !== "restarted")
      .map((one) => ({ ...one, kind: "finding", text: one.kind.replaceAll("_", " ") })),
  ];
  for (const { metric, step, kind, text } of noted) {
    const curve = curves.find(({ series }) => series.name === metric);
    const point = curve && step != null && pointAt(curve, step);
    if (point && Number.isFinite(point.y)) scene.marks.push({ kind, text, x: point.x, y: point.y });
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
    scene.y = padded(exponents, 0.07, 0.5).map((exponent) => 10 ** exponent);
    return;
  }
  if (wantsLog && range?.[0] < 0) scene.notes.push("Linear scale: some values are negative.");
  // Two seeds give a band many times wider than the curves, which it must not flatten.
  const outer = extent([range ?? [], ...scene.bands.map(inView)]);
  const slack = range && (range[1] - range[0]) / 3;
  scene.y = padded(
    range && [Math.max(outer[0], range[0] - slack), Math.min(outer[1], range[1] + slack)],
    0.07,
  );
}

/** A constant gets a range around itself, so that 1e-4 does not look like 0. */
export function padded(range, share, whenFlat) {
  const [low, high] = range ?? [0, 1];
  const flat = high - low <= Math.abs(high) * 1e-10;
  const margin = flat ? (whenFlat ?? (Math.abs(low) / 10 || 1)) : high * share - low * share;
  return [low - margin, high + margin];
}
