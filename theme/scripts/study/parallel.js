// Parallel coordinates: a line for each run through its settings to its score. Dragging along an
// axis writes terms into the run filter, so the table, the plots and the address all follow.

import { groupBy } from "../data/group.js";
import { number, rough } from "../data/format.js";
import { el, fill } from "../dom.js";
import { withoutTermsOn } from "../table/filter.js";
import { TYPING_PAUSE } from "../table/selection.js";
import { settingLabel, settingScale } from "./setting-scale.js";

const MOST_AXES = 7;
const MOST_LABELS = 8;
const MANY_LINES = 300;
const SHADES = 6;
const [HEIGHT, TOP, BOTTOM, SIDE, LEAST_GAP] = [270, 38, 256, 64, 104]; // pixels

/** Gives the figure. `current` gives the study as it now is. */
export function parallelCoordinates(selection, current) {
  const { view } = selection;
  let study, runs, axes;
  const picture = el("svg", { height: HEIGHT, role: "img", "aria-label": "Parallel coordinates" });
  const box = el("div", { class: "sg-parallel", tabindex: 0 }, picture);
  const brush = (key, terms) => {
    const before = box.getBoundingClientRect().top;
    view.set({ filter: [withoutTermsOn(view.get("filter"), key), ...terms].join(" ").trim() });
    scrollBy(0, box.getBoundingClientRect().top - before); // the tables above may have shrunk
  };
  const draw = () => {
    if (study !== current()) {
      study = current();
      runs = study.runs.filter((run) => run.score != null);
      axes = axesOf(selection.catalogue, study, runs);
    }
    const width = Math.max(box.clientWidth, 2 * SIDE + LEAST_GAP * (axes.length - 1));
    const xOf = (i) => SIDE + ((width - 2 * SIDE) * i) / Math.max(axes.length - 1, 1);
    const { ids, text } = selection.filtered;
    const kept = runs.filter(({ id }) => ids.has(id));
    const isBrushed = ({ key }) => withoutTermsOn(text, key) !== text.trim();
    picture.setAttribute("width", width);
    picture.setAttribute("viewBox", `0 0 ${width} ${HEIGHT}`);
    fill(
      picture,
      lines(
        runs.filter(({ id }) => !ids.has(id)),
        axes,
        xOf,
        { class: "sg-passed-over" },
      ),
      shades(runs, study.goal).map((some, shade) =>
        lines(
          some.filter(({ id }) => ids.has(id)),
          axes,
          xOf,
          {
            style: `--sg-shade:${(100 * shade) / (SHADES - 1)}%`,
            class: kept.length > MANY_LINES ? "sg-many" : null,
          },
        ),
      ),
      axes.map((one, i) => drawAxis(one, xOf(i), isBrushed(one) ? kept : [], brush)),
    );
  };
  let timer;
  const drawSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(draw, current().runs.length > MANY_LINES ? TYPING_PAUSE : 0);
  };
  new ResizeObserver(drawSoon).observe(box);
  selection.follow(drawSoon);
  const [high, low] = current().goal ? ["best", "worst"] : ["highest", "lowest"];
  const note = `A line for each run; the ${high} scores are orange, the ${low} blue. Drag along an axis to filter, and click it to clear.`;
  return el(
    "figure",
    { class: "sg-parallel-figure" },
    box,
    el("p", { class: "sg-table-notes" }, note),
  );
}

function axesOf(catalogue, study, runs) {
  const settings = study.settings.slice(0, MOST_AXES);
  return [
    ...settings.map((key) => axis(key, runs, (run) => catalogue.setting(run, key))),
    axis("score", runs, (run) => String(run.score)),
  ].filter(({ values }) => values.length);
}

function axis(key, runs, textOf) {
  const texts = runs.map(textOf).filter((text) => text !== undefined);
  const scale = settingScale(texts);
  const warp = scale.kind === "logX" ? Math.log : (place) => place;
  const [low, high] = scale.range.map(warp);
  const yOf = (text) =>
    BOTTOM - (BOTTOM - TOP) * (high > low ? (warp(scale.place(text)) - low) / (high - low) : 0.5);
  const values = [...new Set(texts)].sort((a, b) => yOf(b) - yOf(a));
  return { key, scale, values, yOf, textOf };
}

/** Parts the runs into shades of equal size, from the worst to the best. */
function shades(runs, goal) {
  const sorted = runs.toSorted((a, b) => (goal === "min" ? b.score - a.score : a.score - b.score));
  const shadeOf = (_, i) => Math.round(((SHADES - 1) * i) / Math.max(sorted.length - 1, 1));
  const parts = groupBy(sorted, shadeOf);
  return Array.from({ length: SHADES }, (_, shade) => parts.get(shade) ?? []);
}

/** One path holds all the lines, so that thousands stay quick. A missing value breaks a line. */
function lines(runs, axes, xOf, attributes) {
  const strokes = runs.flatMap((run) => {
    const texts = axes.map(({ textOf }) => textOf(run));
    return texts.map((text, i) =>
      text === undefined
        ? ""
        : `${texts[i - 1] === undefined ? "M" : "L"}${xOf(i).toFixed()} ${axes[i].yOf(text).toFixed(1)}`,
    );
  });
  return el("path", { d: strokes.join(""), ...attributes });
}

function drawAxis(one, x, brushed, brush) {
  const { key, yOf, textOf } = one;
  const span = el("rect", { class: "sg-brush", x: x - 7, width: 14, height: 0 });
  const showSpan = (ys) => {
    const [top, bottom] = [Math.min(...ys) - 4, Math.max(...ys) + 4];
    span.setAttribute("y", top);
    span.setAttribute("height", bottom - top);
  };
  const texts = [...new Set(brushed.map(textOf))].filter((text) => text !== undefined);
  if (texts.length) showSpan(texts.map(yOf));
  const handle = el("rect", {
    class: "sg-handle",
    x: x - 16,
    width: 32,
    y: TOP - 12,
    height: BOTTOM - TOP + 24,
    "data-axis": key,
  });
  handle.addEventListener("pointerdown", (down) => {
    const yAt = (event) => event.clientY - handle.ownerSVGElement.getBoundingClientRect().top;
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (move) => showSpan([yAt(down), yAt(move)]);
    handle.onpointerup = (up) => brush(key, termsBetween(one, yAt(down), yAt(up)));
  });
  return el(
    "g",
    {},
    el("line", { x1: x, x2: x, y1: TOP, y2: BOTTOM }),
    span,
    el("text", { class: "sg-axis-name", x, y: 16 }, el("title", {}, key), settingLabel(key, 18)),
    labelled(one).map((text) => el("text", { x: x + 9, y: yOf(text) + 4 }, tickLabel(one, text))),
    handle,
  );
}

/** Gives the values that get a label: both ends, and those between that have room. */
function labelled({ values, yOf, scale }) {
  const room = (BOTTOM - TOP) / (scale.values ? 2 * MOST_LABELS : MOST_LABELS / 2 + 1);
  const last = values.at(-1);
  const chosen = [];
  for (const text of values.slice(0, -1)) {
    const isClear = !chosen.length || yOf(chosen.at(-1)) - yOf(text) >= room;
    if (isClear && yOf(text) - yOf(last) >= room / 2) chosen.push(text);
  }
  return [...chosen, last];
}

function tickLabel({ scale }, text) {
  return scale.values ? settingLabel(text, 12) : number(rough(Number(text), 3));
}

/** Gives the filter's terms for the values between two heights. A click gives none. */
function termsBetween({ key, scale, values, yOf }, from, to) {
  const inside = values.filter((text) => (yOf(text) - from) * (yOf(text) - to) <= 0);
  if (Math.abs(from - to) < 4 || !inside.length) return [];
  const quoted = (text) => (/^[\w./+-]+$/.test(text) ? text : `"${text.replaceAll('"', "")}"`);
  if (!scale.numeric || inside.length === 1)
    return [`${quoted(key)}=${inside.map(quoted).join(",")}`];
  const [first, last] = [values.indexOf(inside[0]), values.indexOf(inside.at(-1))];
  return [
    first > 0 && `${quoted(key)}>=${between(values[first], values[first - 1])}`,
    last < values.length - 1 && `${quoted(key)}<=${between(values[last], values[last + 1])}`,
  ].filter(Boolean);
}

/** Gives a short number that keeps the value `inner` and leaves out its neighbour `outer`. */
function between(inner, outer) {
  if (inner.length <= 6) return inner;
  const middle = (Number(inner) + Number(outer)) / 2;
  for (let digits = 1; digits < 17; digits++) {
    const short = Number(middle.toPrecision(digits));
    if ((short - inner) * (short - outer) < 0) return short;
  }
  return inner;
}
