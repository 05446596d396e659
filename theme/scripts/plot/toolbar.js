// The controls that all plots of a page share.

import { checkbox, el, searchBox } from "../dom.js";

const WEIGHTS = [0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999];

/** `everySeries` decides which x axes are on offer. */
export function plotToolbar(view, everySeries, ...more) {
  const shown = el("output", {}, view.smoothing || "off");
  const slider = el("input", {
    type: "range",
    min: 0,
    max: WEIGHTS.length - 1,
    "aria-label": "Smoothing",
    value: WEIGHTS.findIndex((weight) => weight >= view.smoothing),
    input: () => {
      view.set({ smooth: WEIGHTS[slider.value] });
      shown.textContent = view.smoothing || "off";
    },
  });
  const axes = ["step", "epoch", "time"].filter(
    (name) =>
      name === "step" ||
      everySeries.some((series) => series.overview[name] && series.unit !== name),
  );
  const axis = el(
    "select",
    {
      class: "sg-input",
      "aria-label": "x axis",
      change: () => view.set({ x: axis.value === "step" ? "" : axis.value, zoom: "" }),
    },
    axes.map((name) =>
      el("option", { value: name, selected: name === view.get("x") }, `by ${name}`),
    ),
  );
  return el(
    "div",
    { class: "sg-toolbar sg-sticky", role: "group", "aria-label": "Plot controls" },
    el(
      "span",
      { class: "sg-check", title: "Debiased exponential moving average" },
      "Smoothing",
      slider,
      shown,
    ),
    checkbox("Log scale", Boolean(view.get("log")), (on) => view.set({ log: on && "1" })),
    axes.length > 1 && axis,
    more,
    el("span", { class: "sg-hint" }, "Drag on a plot to zoom"),
  );
}

export function metricFilter(view) {
  return searchBox("Filter metrics", "Filter metrics", view.get("metrics"), (text) =>
    view.set({ metrics: text }),
  );
}

/** A name passes if it holds any of the filter's words. */
export function passesFilter(view) {
  const words = view
    .get("metrics")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  return (names) =>
    !words.length || names.some((name) => words.some((word) => name.toLowerCase().includes(word)));
}
