// Which point the reader means, and what a tooltip says about it.
// A spot is {line, i}: a line of the scene, and an index into its `points`.

import { nearest } from "../data/maths.js";

const MOST_ROWS = 12;
const ROWS_IN_A_NARROW_PLOT = 4; // more would cover it
const REACH = 5; // pixels to each side of the pointer
const MARK_PULL = 4; // a marked point counts as no further than this from the pointer

/** The point nearest to the pointer. Of the many in one pixel's column, a marked one wins. */
export function spotNear(scene, frame, pointer) {
  const [from, to] = [pointer.x - REACH, pointer.x + REACH].map(frame.valueAt);
  const marks = scene.marks.filter(({ x, y }) => y != null && x >= from && x <= to);
  let found = null;
  let least = Infinity;
  const consider = (line, i) => {
    const { x, y } = line.points;
    const across = Math.abs(frame.x(x[i]) - pointer.x);
    const up = Math.abs(frame.y(y[i]) - pointer.y);
    let distance = Math.hypot(across, Number.isFinite(up) ? up : pointer.y - frame.top);
    if (marks.some((mark) => mark.x === x[i] && mark.key === line.key))
      distance = Math.min(distance - MARK_PULL, MARK_PULL);
    if (distance < least) [found, least] = [{ line, i }, distance];
  };
  for (const line of scene.lines) {
    const { x } = line.points;
    if (x.length) consider(line, nearest(x, frame.valueAt(pointer.x)));
    for (let i = 0; i < x.length; i++) if (x[i] >= from && x[i] <= to) consider(line, i);
  }
  return found;
}

/** The labelled dot nearest to the pointer, and whether the pointer is on it. */
export function dotNear(scene, frame, pointer) {
  const dots = scene.dots.filter(({ label }) => label);
  const distances = dots.map(({ x, y }) =>
    Math.hypot(frame.x(x) - pointer.x, frame.y(y) - pointer.y),
  );
  const i = nearest(distances, 0);
  return { dot: dots[i], isUnder: distances[i] <= 2 * REACH };
}

/** What a dot, {x, y, label, rows}, says of itself. */
export function dotReading(dot) {
  return dot?.label && { x: dot.x, y: dot.y, title: dot.label, rows: [], remarks: dot.rows };
}

/** The place of a spot, the value of each line there, and what is marked there. */
export function readingAt(scene, frame, spot) {
  const { x: xs, y: ys, step } = spot.line.points;
  const [x, y] = [xs[spot.i], ys[spot.i]];
  const spots = scene.lines
    .filter(({ points }) => points.x[0] <= x && x <= points.x.at(-1))
    .filter((line) => line !== spot.line)
    .map((line) => ({ line, i: nearest(line.points.x, x) }));
  const rows = frame.width < 420 ? ROWS_IN_A_NARROW_PLOT : MOST_ROWS;
  const gap = ({ line, i }) => Math.abs(line.points.y[i] - y) || 0;
  const listed = [spot, ...spots.sort((a, b) => gap(a) - gap(b)).slice(0, rows - 1)];
  const order = ({ line }) => scene.lines.indexOf(line);
  // A checkpoint or a restart may lie between two points, and names its own place.
  const isHere = (mark) =>
    mark.y == null ? Math.abs(frame.x(mark.x) - frame.x(x)) <= REACH : mark.x === x;
  const onSteps = scene.xColumn === "step";
  const place = (at) => (onSteps ? logged(at) : computed(at));
  return {
    x,
    y,
    title:
      `${scene.xLabel} ${place(x)}` +
      (!onSteps && Number.isFinite(step?.[spot.i]) ? `, step ${logged(step[spot.i])}` : ""),
    rows: listed
      .sort((a, b) => order(a) - order(b))
      .map((one) => ({ ...valueAt(one, x, place), chosen: one === spot })),
    remarks: [
      ...(spots.length >= rows ? [`and ${spots.length + 1 - rows} more`] : []),
      ...[...scene.marks, ...scene.rules]
        .filter((mark) => mark.text && isHere(mark))
        .slice(0, 4)
        .map(({ text }) => text),
    ],
  };
}

function valueAt({ line, i }, x, place) {
  const { x: xs, y, raw, interval, n, rounded, averaged } = line.points;
  const asLogged = (value) => (rounded ? `≈ ${digits(value, 4)}` : logged(value));
  const half = interval?.[i];
  const asides = [
    half != null && `95% [${digits(y[i] - half, 4)}, ${digits(y[i] + half, 4)}]`,
    n && !line.label.endsWith(`(n = ${n[i]})`) && `n = ${n[i]} here`,
    averaged && "mean of a stretch",
    raw && !n && !averaged && `smoothed; logged ${asLogged(raw[i])}`,
    xs[i] !== x && `at ${place(xs[i])}`,
  ];
  const value = raw || n || averaged ? computed(y[i]) : asLogged(y[i]);
  return { line, value, aside: asides.filter(Boolean).join(", ") };
}

/** A number as it was logged, up to ten digits. Single precision's false digits are left off. */
export function logged(value) {
  if (Math.fround(value) === value && !Number.isInteger(value) && String(value).length > 13) {
    for (let count = 1; count <= 9; count++) {
      const short = Number(value.toPrecision(count));
      if (Math.fround(short) === value) return written(short);
    }
  }
  return Number.isInteger(value) ? written(value) : digits(value, 10);
}

const digits = (value, count) => written(Number(value.toPrecision(count)));
const computed = (value) => digits(value, Math.abs(value) >= 1e6 ? 10 : 7);

function written(value) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf");
  if (value && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e15)) return value.toExponential();
  return String(value).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}
