// The controls that all plots of a page share.

import { counted, number } from "../data/format.js";
import { button, checkbox, el, searchBox } from "../dom.js";
import { printPage } from "./print.js";

const WEIGHTS = [0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999];

/** Smoothing, scale, x axis and print. `everySeries` decides which x axes are on offer. */
export function plotToolbar(view, everySeries, ...more) {
  const weight = el("output");
  const slider = el("input", {
    type: "range",
    min: 0,
    max: WEIGHTS.length - 1,
    "aria-label": "Smoothing",
    input: () => view.set({ smooth: WEIGHTS[slider.value] }),
  });
  const log = checkbox("Log scale", false, (on) => view.set({ log: on && "1" }));
  const axes = ["step", "epoch", "time"].filter(
    (name) =>
      ["step", view.get("x")].includes(name) ||
      everySeries.some((series) => series.overview[name] && series.unit !== name),
  );
  const step = everySeries.every(({ unit }) => unit === "epoch") ? "epoch" : "step";
  const axis = el(
    "select",
    {
      class: "sg-input",
      "aria-label": "x axis",
      change: () => view.set({ x: axis.value === "step" ? "" : axis.value, zoom: "" }),
    },
    axes.map((name) => el("option", { value: name }, `by ${name === "step" ? step : name}`)),
  );
  const showView = () => {
    slider.value = WEIGHTS.findIndex((one) => one >= view.smoothing);
    weight.textContent = view.smoothing || "off";
    slider.setAttribute("aria-valuetext", weight.textContent);
    log.control.checked = Boolean(view.get("log"));
    axis.value = axes.includes(view.get("x")) ? view.get("x") : "step";
  };
  view.on(["smooth", "log", "x"], showView);
  showView();
  return el(
    "div",
    { class: "sg-toolbar sg-sticky", role: "group", "aria-label": "Plot controls" },
    el(
      "span",
      { class: "sg-check", title: "Debiased exponential moving average" },
      "Smoothing",
      slider,
      weight,
    ),
    log,
    axes.length > 1 && axis,
    more,
    el("span", { class: "sg-hint" }, "Drag across a plot to zoom"),
    button("Print", printPage, { class: "sg-quiet sg-print" }),
  );
}

/** The search box for metrics. */
export function metricFilter(view) {
  const box = searchBox("Filter metrics", "Filter metrics", view.get("metrics"), (text) =>
    view.set({ metrics: text }),
  );
  box.title = "All words must match. A comma means “or”, and -word leaves out.";
  view.on(["metrics"], () => {
    if (box.value !== view.get("metrics")) box.value = view.get("metrics");
  });
  return box;
}

/** A test of a metric's names: one must hold all words of one of the filter's alternatives. */
export function passesFilter(view) {
  const alternatives = view
    .get("metrics")
    .toLowerCase()
    .split(",")
    .map((part) => part.split(/\s+/).filter((word) => word && word !== "-"))
    .filter((words) => words.length);
  const holds = (name, word) =>
    word.startsWith("-") ? !name.includes(word.slice(1)) : name.includes(word);
  const passes = (name) =>
    alternatives.some((words) => words.every((word) => holds(name.toLowerCase(), word)));
  return (names) => !alternatives.length || names.some(passes);
}

/** Says how many metrics pass the filter, or nothing while there is no filter. */
export function filterCount(view, shown, total) {
  return view.get("metrics").trim() && `${number(shown)} of ${counted(total, "metric")}`;
}
