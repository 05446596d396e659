// The values under the pointer, for all of a plot's lines at once.

import { el, fill } from "../dom.js";
import { meanAndInterval, number } from "../data/format.js";
import { nearest } from "../data/maths.js";

const MOST_ROWS = 12;
const NEAR_PIXELS = 6;

export function swatch({ color, dash }) {
  const pattern = { dashed: "5 3", dotted: "1.5 3", dashdot: "5 2 1.5 2" }[dash];
  const line = el("line", {
    x2: 16,
    y1: 4,
    y2: 4,
    "stroke-dasharray": pattern,
    style: `stroke: var(${color})`,
  });
  return el("svg", { class: "sg-swatch", viewBox: "0 0 16 8", "aria-hidden": "true" }, line);
}

/** `current` gives the scene and the canvas, or nothing while the plot is not drawn. */
export function addTooltip(area, current) {
  const rule = el("div", { class: "sg-crosshair", hidden: true });
  const box = el("div", { class: "sg-tooltip", hidden: true });
  area.append(rule, box);
  const hide = () => (rule.hidden = box.hidden = true);
  const show = (event) => {
    const { scene, canvas } = current();
    if (!scene || !canvas) return;
    const { left, top, width } = area.getBoundingClientRect();
    const { frame } = canvas;
    const pointer = { x: event.clientX - left, y: event.clientY - top };
    const found =
      frame.bbox.contains(pointer.x, pointer.y) &&
      (scene.lines.length ? alongLines : atDot)(scene, frame, pointer);
    if (!found) return hide();
    const x = frame.xScale.compute(found.x);
    rule.style.cssText = `left:${x}px;top:${frame.bbox.top}px;height:${frame.bbox.height}px`;
    fill(
      box,
      el("b", {}, found.title),
      found.rows.map((row) => el("p", {}, row)),
    );
    rule.hidden = box.hidden = false;
    const beside = x > width / 2 ? x - box.offsetWidth - 10 : x + 10;
    box.style.left = `${Math.max(0, Math.min(beside, width - box.offsetWidth))}px`;
  };
  area.addEventListener("pointermove", show);
  area.addEventListener("pointerdown", show);
  area.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  area.addEventListener("pointercancel", hide);
}

function alongLines(scene, { xScale, yScale }, pointer) {
  const wanted = xScale.invert(pointer.x);
  const hits = scene.lines
    .map((line) => ({ line, i: nearest(line.x, wanted) }))
    .filter(({ i }) => i >= 0);
  if (!hits.length) return null;
  const xOf = ({ line, i }) => line.x[i];
  const x = xOf(hits[nearest(hits.map(xOf), wanted)]);
  const isNear = (other) => Math.abs(xScale.compute(other) - pointer.x) <= NEAR_PIXELS;
  const offPointer = ({ line, i }) => Math.abs(yScale.compute(line.y[i]) - pointer.y) || 0;
  const covering = hits.filter(
    (hit) => xOf(hit) === x || (hit.line.x[0] <= x && x <= hit.line.x.at(-1)),
  );
  const listed =
    covering.length > MOST_ROWS
      ? covering.sort((a, b) => offPointer(a) - offPointer(b)).slice(0, MOST_ROWS)
      : covering;
  const events = [...scene.marks, ...scene.rules].filter((mark) => !mark.quiet && isNear(mark.x));
  return {
    x,
    title: `${scene.xLabel} ${number(x)}`,
    rows: [
      ...listed.map((hit) => describeHit(hit, x)),
      ...events.slice(0, 4).map(({ text }) => el("i", {}, text)),
    ],
  };
}

function describeHit({ line, i }, x) {
  const asides = [
    line.n && !line.label.endsWith(`(n = ${line.n[i]})`) && `n = ${line.n[i]} here`,
    line.raw && `raw ${number(line.raw.y[nearest(line.raw.x, line.x[i])])}`,
    line.x[i] !== x && `at ${number(line.x[i])}`,
  ];
  const value = meanAndInterval({ mean: line.y[i], interval: line.interval?.[i] });
  return [
    swatch(line),
    el("span", {}, line.label),
    el("b", {}, value),
    el("i", {}, asides.filter(Boolean).join(", ")),
  ];
}

function atDot(scene, { xScale, yScale }, pointer) {
  const distances = scene.dots.map(({ x, y }) =>
    Math.hypot(xScale.compute(x) - pointer.x, yScale.compute(y) - pointer.y),
  );
  const dot = scene.dots[nearest(distances, 0)];
  return dot && { x: dot.x, title: dot.label, rows: dot.rows };
}
