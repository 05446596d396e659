// Draws a scene with BokehJS, in a copy of a figure from sitegen/report/figures.py.
// No other script touches BokehJS.

import { loadSharedScript } from "../data/load.js";
import { DASH_PATTERNS, MARKS } from "./marks.js";
import { frameOf, sceneTicks } from "./ticks.js";

// What is used here beyond BokehJS's models and `embed_item`, and may change in any release.
const INTERNALS = {
  "Bokeh.documents": () => Array.isArray(window.Bokeh.documents),
  "view.frame.bbox": (view) => typeof view.frame.bbox.left === "number",
  "view.ready": (view) => view.ready instanceof Promise,
  "document.clear": (view) => typeof view.model.document.clear === "function",
};

/** Loads BokehJS, and resolves to the kinds of figure. */
export async function loadBokeh() {
  return (await Promise.all(["figures.js", "bokeh.min.js"].map(loadSharedScript)))[0];
}

/** One Bokeh figure in an element of the page. */
export class Canvas {
  #view;

  static async open(host, scene) {
    const kinds = await loadBokeh();
    const kind = kindOf(scene);
    const views = await window.Bokeh.embed.embed_item(structuredClone(kinds[kind]), host);
    const view = views.roots.find(({ model }) => model.name === "plot");
    checkInternals(view);
    return new Canvas(host, kind, view);
  }

  constructor(host, kind, view) {
    Object.assign(this, { host, kind, model: view.model });
    this.#view = view;
  }

  /** Whether this figure has the scales that the scene needs. */
  suits(scene) {
    return this.kind === kindOf(scene);
  }

  /** Draws the scene. With `highlighted`, the key of a line, the other lines fade. */
  async paint(scene, highlighted) {
    const style = getComputedStyle(this.host);
    const color = (name) => style.getPropertyValue(name).trim();
    this.#drawAxes(scene, color, style.fontFamily);
    for (const [name, data] of Object.entries(layers(scene, color, highlighted)))
      this.#part(name).data = data;
    this.model.x_range.setv({ start: scene.x[0], end: scene.x[1] });
    this.model.y_range.setv({ start: scene.y[0], end: scene.y[1] });
    // Bokeh may cancel a timer that `ready` waits for, and then it never settles again.
    await Promise.race([this.#view.ready, frames(4)]);
  }

  /** Where the scene's values are, in pixels from the host's corner. */
  frame(scene) {
    const { left, top, width, height } = this.#view.frame.bbox;
    return frameOf(scene, { left, top, width, height });
  }

  close() {
    const { document: bokehDocument } = this.model;
    bokehDocument.clear();
    const { documents } = window.Bokeh;
    documents.splice(documents.indexOf(bokehDocument), 1);
    this.host.replaceChildren();
  }

  #part(name) {
    return this.model.document.get_model_by_name(name);
  }

  #drawAxes(scene, color, font) {
    const [text, line] = [color("--sg-muted"), color("--sg-line")];
    const ticks = sceneTicks(scene, this.host.clientWidth, this.host.clientHeight);
    for (const name of ["x", "y"]) {
      const axis = this.#part(name);
      axis.ticker.ticks = ticks[name].map(({ value }) => value);
      axis.setv({
        major_label_overrides: new Map(ticks[name].map((one) => [one.value, literal(one.label)])),
        major_label_text_color: text,
        major_label_text_font: font,
        axis_label: literal(scene[`${name}Label`] ?? ""),
        axis_label_text_color: text,
        axis_label_text_font: font,
      });
    }
    this.#part("x").setv({ axis_line_color: line, major_tick_line_color: line });
    this.#part("grid").grid_line_color = line;
  }
}

function kindOf(scene) {
  return scene.kind === "category" ? "linear" : scene.kind;
}

function checkInternals(view) {
  for (const [name, isThere] of Object.entries(INTERNALS)) {
    try {
      if (isThere(view)) continue;
    } catch {
      // A part that is missing further up is reported under the same name.
    }
    throw new Error(`BokehJS ${window.Bokeh.version} has no ${name}, which sitegen needs.`);
  }
}

/** Bokeh takes text between TeX delimiters for maths, and fetches MathJax from another host. */
function literal(text) {
  return text.replace(/\$(?=\$)|\\(?=[[(])/g, "$&\u200b");
}

async function frames(count) {
  for (let i = 0; i < count; i++) await new Promise(requestAnimationFrame);
}

/** The columns of each of the figure's data sources. */
function layers(scene, color, highlighted) {
  const log = scene.kind === "log";
  const drawable = (y) => (Number.isFinite(y) && !(log && y <= 0) ? y : NaN);
  const [low, high] = scene.y;
  const atHeight = (share) => (log ? low * (high / low) ** share : low + (high - low) * share);
  const fades =
    highlighted != null && [...scene.lines, ...scene.dots].some(({ key }) => key === highlighted);
  const looks = (items, alpha) => ({
    color: items.map((item) => color(item.color)),
    alpha: items.map(({ key }) =>
      fades && key != null && key !== highlighted ? alpha / 7 : alpha,
    ),
  });
  const curves = (items, alpha, place = drawable) => ({
    xs: items.map(({ x }) => Float64Array.from(x)),
    ys: items.map(({ y }) => Float64Array.from(y, place)),
    ...looks(items, alpha),
  });
  const points = (items) => ({
    x: items.map(({ x }) => x),
    y: items.map(({ y, height }) => (height ? atHeight(height) : drawable(y))),
    size: items.map(({ size }) => size),
    ...looks(items, 1),
  });
  const marks = scene.marks.map((mark) => ({ ...mark, ...MARKS[mark.kind] }));
  return {
    bands: curves(scene.bands, 0.16, (y) => Math.min(Math.max(y, low), high)),
    rules: { x: scene.rules.map(({ x }) => x), color: scene.rules.map(() => color("--sg-muted")) },
    faint: curves(scene.faint, 0.28),
    lines: {
      ...curves(scene.lines, 1),
      dash: scene.lines.map(({ dash }) => DASH_PATTERNS[dash] ?? []),
      width: scene.lines.map(({ key }) => (fades && key === highlighted ? 2.75 : 1.75)),
      label: scene.lines.map(({ label }) => label ?? ""),
    },
    dots: points(scene.dots),
    marks: {
      ...points(marks),
      marker: marks.map(({ marker }) => marker),
      fill: marks.map((mark) => (mark.filled ? color(mark.color) : "#00000000")),
    },
  };
}
