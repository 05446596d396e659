// How each kind of mark looks, on the canvas, in a picture and in a legend.

import { el } from "../dom.js";

/** A mark with `height` has no value: it sits at that share of the plot's height. */
export const MARKS = {
  "non-finite": { marker: "x", size: 9, color: "--sg-bad", height: 0.97 },
  checkpoint: { marker: "triangle", size: 8, color: "--sg-muted", filled: true, height: 0.025 },
  best: { marker: "circle", size: 12, color: "--sg-good" },
  finding: { marker: "diamond", size: 17, color: "--sg-warn" },
  restart: { marker: "rule", size: 12, color: "--sg-muted" },
};

export const DASH_PATTERNS = { solid: [], dashed: [6, 3], dotted: [2, 3], dashdot: [7, 3, 2, 3] };

const OUTLINES = {
  x: (r) => `m${-r * 0.7},${-r * 0.7}l${r * 1.4},${r * 1.4}m0,${-r * 1.4}l${-r * 1.4},${r * 1.4}`,
  triangle: (r) => `m0,${-r}l${r},${r * 1.7}h${-2 * r}z`,
  circle: (r) => `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
  diamond: (r) => `m0,${-r}l${r / 1.5},${r}l${-r / 1.5},${r}l${-r / 1.5},${-r}z`,
  rule: (r) => `m0,${-r}v${r * 0.7}m0,${r * 0.6}v${r * 0.7}`,
};

/** The kinds of mark that a scene shows, for its legend. */
export function markKinds(scene) {
  return [...new Set([...scene.marks, ...scene.rules].map(({ kind }) => kind))];
}

/** An SVG path of a mark around a point. `paint` turns a colour's name into a colour. */
export function markShape(kind, x, y, paint, largest = Infinity) {
  const { marker, size, color, filled } = MARKS[kind];
  return el("path", {
    d: `M${x},${y}${OUTLINES[marker](Math.min(size, largest) / 2)}`,
    fill: filled ? paint(color) : "none",
    stroke: paint(color),
    "stroke-width": 1.5,
  });
}

/** An SVG sample of a line, 20 pixels long, that starts at a point. */
export function lineSample({ color, dash }, x, y, paint) {
  return el("path", {
    d: `M${x},${y}h20`,
    stroke: paint(color),
    "stroke-width": 2.5,
    "stroke-dasharray": DASH_PATTERNS[dash]?.join(" ") || null,
  });
}

/** Leaves a colour to the style sheet, so that it follows the page's theme. */
export const themed = (name) => `var(${name})`;
