// What a run's own plots mark: restarts, checkpoints, the best point and findings.

import { number } from "../data/format.js";

/** Adds the run's events to a scene. Checkpoints are marked on the headline's plot only. */
export function addEvents(scene, run, traces, isHeadline) {
  const curves = traces.map(({ key, members }) => ({ ...members[0], key }));
  const { unit } = curves[0].series;
  // On an axis of epochs or time, a step has a place only where a point was logged.
  const place = (event) => {
    if (event.unit !== unit || event.step == null) return null;
    if (scene.xColumn === "step") return event.step;
    return curves.map((curve) => pointAt(curve, event.step)).find(Boolean)?.x ?? null;
  };
  for (const restart of run.restarts) {
    const x = place(restart);
    const text = `${restart.kind} at ${number(restart.step)}`;
    if (x != null) scene.rules.push({ kind: "restart", x, text });
  }
  for (const saved of isHeadline ? run.checkpoints : []) {
    const x = place(saved);
    const text = `saved at ${number(saved.step)}: ${saved.name}`;
    if (x != null) scene.marks.push({ kind: "checkpoint", x, text });
  }
  for (const { metric, step, value, kind, text } of run.marks) {
    const curve = curves.find(({ series }) => series.name === metric);
    const point = curve && pointAt(curve, step, value);
    if (Number.isFinite(point?.y)) {
      const said = curves.length > 1 ? `${metric}: ${text}` : text;
      scene.marks.push({ kind, text: said, key: curve.key, ...point });
    }
  }
}

/** The point logged at a step. Where there are several, it is the one with `value`, or the last. */
function pointAt(curve, step, value) {
  const steps = curve.step ?? [];
  const exact = steps.findIndex((one, i) => one === step && curve.y[i] === value);
  const i = exact < 0 ? steps.lastIndexOf(step) : exact;
  return i < 0 ? null : { x: curve.x[i], y: curve.y[i] };
}
