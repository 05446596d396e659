// A scene as SVG, for print and downloads. Unlike a canvas it is drawn at once, and scales.

import { decimate } from "../data/maths.js";
import { el } from "../dom.js";
import { legendOf } from "./legend.js";
import { DASH_PATTERNS, MARKS, lineSample, markKinds, markShape } from "./marks.js";
import { frameOf, sceneTicks } from "./ticks.js";

const FONT = "Helvetica, Arial, sans-serif";
const MARGIN = 14;
let ruler;

/** The axes and the data. `paint` turns a colour's name into a colour. */
export function drawing(scene, width, height, paint) {
  const ticks = sceneTicks(scene, width, height);
  const left =
    Math.max(30, ...ticks.y.map(({ label }) => widthOf(label, 11))) + (scene.yLabel ? 28 : 10);
  const frame = frameOf(scene, { left, top: 8, width: width - left - 18, height: height - 44 });
  const bottom = frame.top + frame.height;
  const rule = (d) => el("path", { d, stroke: paint("--sg-line") });
  const label = (words, x, y, anchor) =>
    text(words, x, y, 11, { fill: paint("--sg-muted"), "text-anchor": anchor });
  return el(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, width, height, "font-family": FONT },
    ticks.y.map((tick) => [
      rule(`M${left},${round(frame.y(tick.value))}h${frame.width}`),
      label(tick.label, left - 6, frame.y(tick.value) + 4, "end"),
    ]),
    rule(`M${left},${bottom}h${frame.width}`),
    ticks.x.map((tick) => [
      rule(`M${round(frame.x(tick.value))},${bottom}v4`),
      label(tick.label, frame.x(tick.value), bottom + 17, "middle"),
    ]),
    label(scene.xLabel, left + frame.width / 2, bottom + 32, "middle"),
    scene.yLabel &&
      el(
        "g",
        { transform: "rotate(-90)" },
        label(scene.yLabel, -frame.top - frame.height / 2, 14, "middle"),
      ),
    data(scene, frame, paint),
  );
}

/** A drawing with all that the page shows around a plot, so that it stands alone. */
export function picture(scene, { title, source }, paint) {
  const [width, plotHeight] = [760, 360];
  const parts = [];
  let y = 6;
  const write = (words, size, attributes) => {
    for (const line of wrapped(words, size, width - 2 * MARGIN))
      parts.push(text(line, MARGIN, (y += size * 1.4), size, attributes));
  };
  const muted = { fill: paint("--sg-muted") };
  write(title, 14, { "font-weight": "bold" });
  write(source, 11, muted);
  parts.push(
    el("g", { transform: `translate(0,${y + 4})` }, drawing(scene, width, plotHeight, paint)),
  );
  y += plotHeight + 4;
  const entries = [
    ...legendOf(scene)
      .filter(({ hidden }) => !hidden)
      .map((line) => [line.label, (x) => lineSample(line, x, y - 4, paint)]),
    ...markKinds(scene).map((kind) => [kind, (x) => markShape(kind, x + 12, y - 4, paint, 12)]),
  ];
  let x = Infinity;
  for (const [name, sample] of entries) {
    if (x + 25 + widthOf(name, 12) > width - MARGIN) [x, y] = [MARGIN, y + 18];
    parts.push(sample(x));
    wrapped(name, 12, width - 2 * MARGIN - 25).forEach((line, i) =>
      parts.push(text(line, x + 25, (y += i ? 15 : 0), 12)),
    );
    x += 25 + widthOf(name, 12) + 16;
  }
  y += 4;
  for (const note of new Set([...scene.notes, ...scene.method])) write(note, 11, muted);
  const height = Math.ceil(y + MARGIN);
  return el(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, width, height, "font-family": FONT },
    el("rect", { width, height, fill: "white" }),
    parts,
  );
}

/** A nested `svg` clips what lies outside the frame. */
function data(scene, frame, paint) {
  const { left, top, width, height } = frame;
  const stroke = (curve, attributes) =>
    el("path", {
      d: outline(decimate(curve, Math.ceil(width)), frame),
      fill: "none",
      stroke: paint(curve.color),
      "stroke-linejoin": "round",
      ...attributes,
    });
  const inside = (y) => Math.min(Math.max(y, scene.y[0]), scene.y[1]);
  const heightOf = ({ kind, y }) =>
    MARKS[kind].height ? top + height * (1 - MARKS[kind].height) : frame.y(y);
  return el(
    "svg",
    { x: left, y: top, width, height, viewBox: `${left} ${top} ${width} ${height}` },
    scene.bands.map(({ x, y, color }) =>
      el("path", {
        d: `${outline({ x, y: y.map(inside) }, frame)}z`,
        fill: paint(color),
        opacity: 0.16,
      }),
    ),
    scene.rules.map(({ x }) =>
      el("path", {
        d: `M${round(frame.x(x))},${top}v${height}`,
        stroke: paint("--sg-muted"),
        "stroke-dasharray": 6,
      }),
    ),
    scene.faint.map((curve) => stroke(curve, { opacity: 0.28 })),
    scene.lines.map((line) =>
      stroke(line, {
        "stroke-width": 1.5,
        "stroke-dasharray": DASH_PATTERNS[line.dash]?.join(" ") || null,
      }),
    ),
    scene.dots
      .filter(({ y }) => Number.isFinite(frame.y(y)))
      .map(({ x, y, size, color }) =>
        el("circle", {
          cx: round(frame.x(x)),
          cy: round(frame.y(y)),
          r: size / 2,
          fill: paint(color),
        }),
      ),
    scene.marks
      .filter((mark) => Number.isFinite(heightOf(mark)))
      .map((mark) => markShape(mark.kind, round(frame.x(mark.x)), round(heightOf(mark)), paint)),
  );
}

/** A path through a curve's points, broken where a value has no place. */
function outline({ x, y }, frame) {
  let path = "";
  let move = "M";
  for (let i = 0; i < x.length; i++) {
    const height = frame.y(y[i]);
    if (Number.isFinite(height)) path += `${move}${round(frame.x(x[i]))},${round(height)}`;
    move = Number.isFinite(height) ? "L" : "M";
  }
  return path;
}

const round = (pixels) => Math.round(pixels * 10) / 10;

function text(words, x, y, size, attributes) {
  const printable = words.replace(/\p{Cc}/gu, " "); // XML forbids most control characters
  return el("text", { x: round(x), y: round(y), "font-size": size, ...attributes }, printable);
}

function widthOf(words, size) {
  ruler ??= document.createElement("canvas").getContext("2d");
  ruler.font = `${size}px ${FONT}`;
  return Math.ceil(ruler.measureText(words).width);
}

/** Breaks text into lines, after a space or a slash where there is one. */
function wrapped(words, size, width) {
  const lines = [];
  for (const piece of words.match(/[^ /]{1,40}[ /]?|[ /]/gu) ?? []) {
    if (lines.length && widthOf(lines.at(-1) + piece, size) <= width * 0.93)
      lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines;
}
