// A plot as a picture or as its points.

import { loadColumns } from "../data/load.js";
import { el, saveFile, say } from "../dom.js";
import { picture } from "./picture.js";

const PNG_SCALE = 2.5;

/** Saves a scene as "svg" or "png", in light colours whatever the page's theme. */
export async function savePicture(scene, caption, name, type) {
  const paper = document.body.appendChild(el("div", { class: "sg-paper" }));
  const style = getComputedStyle(paper);
  const svg = picture(scene, caption, (color) => style.getPropertyValue(color).trim());
  paper.remove();
  const source = new XMLSerializer().serializeToString(svg);
  const blob = type === "svg" ? new Blob([source], { type: "image/svg+xml" }) : await asPng(source);
  saveFile(blob, `${name}.${type}`);
}

async function asPng(source) {
  const image = el("img", { src: `data:image/svg+xml,${encodeURIComponent(source)}` });
  await image.decode();
  const [width, height] = [image.width, image.height].map((side) => Math.round(side * PNG_SCALE));
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** Saves every point of the series as it was logged. Attempts count from 1, as on the page. */
export async function savePoints(everySeries, name) {
  const lines = [];
  let rounded = false;
  for (const series of everySeries) {
    const columns = await loadColumns(series, "exact");
    rounded ||= columns.rounded;
    const { step, epoch, time, value, attempt, superseded } = columns;
    const names = `${csvText(series.id)},${csvText(series.name)}`;
    value.forEach((y, i) => {
      const place = [step, epoch, time].map((column) => given(column?.[i]));
      const history = [(attempt?.[i] ?? 0) + 1, Boolean(superseded?.[i])];
      lines.push(`${names},${place},${csvNumber(y)},${history}\n`);
    });
  }
  const header = `run,metric,step,epoch,time,${valueHeading(rounded)},attempt,superseded\n`;
  saveCsv([header, ...lines], name);
}

/** Names the column of values, and tells the reader if they are not the logged ones. */
function valueHeading(rounded) {
  if (!rounded) return "value";
  say("Opened from disk, this long run has rounded values. metrics.parquet has the exact ones.");
  return "value_rounded";
}

/** Saves the lines of a scene, as far as they are in view, with their smoothing and their bands. */
export function saveView(scene, name) {
  const has = (column) => scene.lines.some(({ points }) => points[column]);
  const withStep = has("step") && scene.xColumn !== "step";
  const header = [
    "line",
    scene.xColumn === "step" ? "step" : scene.axis,
    ...(withStep ? ["step"] : []),
    has("averaged") ? "stretch_mean" : valueHeading(has("rounded")),
    ...(scene.smoothing ? [`smoothed_${scene.smoothing}`] : []),
    ...(has("n") ? ["low_95", "high_95", "seeds"] : []),
  ];
  const lines = [`${header}\n`];
  for (const { label, points } of scene.lines) {
    const { x, y, raw, step, interval, n } = points;
    x.forEach((at, i) => {
      if (at < scene.x[0] || at > scene.x[1]) return;
      const half = interval?.[i] ?? NaN;
      const cells = [
        csvText(label),
        at,
        ...(withStep ? [given(step?.[i])] : []),
        csvNumber((raw ?? y)[i]),
        ...(scene.smoothing ? [csvNumber(y[i])] : []),
        ...(has("n") ? [given(y[i] - half), given(y[i] + half), n?.[i] ?? 1] : []),
      ];
      lines.push(`${cells}\n`);
    });
  }
  saveCsv(lines, `${name}-view`);
}

export function saveCsv(lines, name) {
  saveFile(new Blob([lines.join("")], { type: "text/csv" }), `${name}.csv`);
}

/** Quotes a cell, and disarms one that a spreadsheet would run as a formula. */
export function csvText(text) {
  const inert = /^[=+\-@\t\r]/.test(text) && !Number.isFinite(Number(text)) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

const csvNumber = (value) => String(value).replace("Infinity", "inf");
const given = (value) => (Number.isFinite(value) ? value : "");
