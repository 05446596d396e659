// A plot as a picture or as its points.

import { Canvas } from "./canvas.js";
import { el, saveFile } from "../dom.js";
import { loadColumns } from "../data/load.js";

/** Drawn afresh, out of sight: light whatever the page's theme, and with title and legend. */
export async function savePicture(scene, title, type) {
  const height = 400 + 22 * scene.lines.length;
  const host = el("div", { class: "sg-paper", style: `width:760px;height:${height}px` });
  document.body.append(host);
  const canvas = await Canvas.open(host, scene.kind);
  try {
    const smoothed = scene.smoothing
      ? [`Smoothed by a moving average with weight ${scene.smoothing}.`]
      : [];
    canvas.caption(title, [...new Set(scene.notes), ...smoothed]);
    await canvas.paint(scene);
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    saveFile(await canvas.view.export(type).to_blob(), `${title}.${type}`);
  } finally {
    canvas.close();
    host.remove();
  }
}

export async function savePoints(everySeries, title) {
  const lines = ["run,metric,step,epoch,time,value,attempt,superseded\n"];
  for (const series of everySeries) {
    const { step, epoch, time, value, state } = await loadColumns(series, true);
    const names = `${csvText(series.id)},${csvText(series.name)}`;
    const given = (column, i) => (column && !Number.isNaN(column[i]) ? column[i] : "");
    value.forEach((y, i) => {
      const exact = Number.isFinite(y) ? y : String(y).replace("Infinity", "inf");
      const flags = state?.[i] ?? 0;
      lines.push(
        `${names},${given(step, i)},${given(epoch, i)},${given(time, i)},${exact},${flags >> 1},${flags % 2 === 1}\n`,
      );
    });
  }
  saveCsv(lines, title);
}

export function saveCsv(lines, title) {
  saveFile(new Blob([lines.join("")], { type: "text/csv" }), `${title}.csv`);
}

/** A spreadsheet would run a cell that starts like a formula. */
export function csvText(text) {
  const inert = /^[=+\-@\t\r]/.test(text) && !Number.isFinite(Number(text)) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
