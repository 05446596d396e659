// Draws a scene with BokehJS, in a copy of a figure from sitegen/report/figures.py.

import { loadScript, siteUrl } from "../data/load.js";

const MARKERS = {
  "non-finite": { marker: "x", size: 9, color: "--sg-bad", height: 0.97 },
  checkpoint: { marker: "triangle", size: 8, color: "--sg-muted", filled: true, height: 0.025 },
  best: { marker: "circle", size: 12, color: "--sg-good" },
  finding: { marker: "diamond", size: 17, color: "--sg-warn" },
};

export async function loadBokeh() {
  const scripts = ["figures.js", "bokeh.min.js"].map((name) =>
    loadScript(siteUrl(`assets/sitegen/${name}`)),
  );
  return (await Promise.all(scripts))[0];
}

/** Bokeh takes text between TeX delimiters for maths, and fetches MathJax from another host. */
function literal(text) {
  return text.replace(/\$(?=\$)|\\(?=[[(])/g, "$&\u200b");
}

async function frames(count) {
  for (let i = 0; i < count; i++) await new Promise(requestAnimationFrame);
}

export class Canvas {
  #painting = false;

  static async open(host, kind) {
    const kinds = await loadBokeh();
    const views = await window.Bokeh.embed.embed_item(structuredClone(kinds[kind]), host);
    return new Canvas(
      host,
      kind,
      views.roots.find((view) => view.model.name === "plot"),
    );
  }

  constructor(host, kind, view) {
    this.host = host;
    this.kind = kind;
    this.view = view;
    this.plot = view.model;
    // On a touch screen, a drag must scroll the page.
    if (matchMedia("(pointer: coarse)").matches) this.plot.toolbar.active_drag = null;
  }

  part(name) {
    return this.plot.document.get_model_by_name(name);
  }

  onZoom(listener) {
    const range = this.plot.x_range;
    range.change.connect(
      () => this.#painting || queueMicrotask(() => listener(range.start, range.end)),
    );
  }

  async paint(scene) {
    const style = getComputedStyle(this.host);
    const color = (name) => style.getPropertyValue(name).trim();
    this.#painting = true;
    this.#dress(scene, color, style.fontFamily);
    for (const [name, data] of Object.entries(layers(scene, color))) this.part(name).data = data;
    this.plot.x_range.setv({ start: scene.x[0], end: scene.x[1] });
    this.plot.y_range.setv({ start: scene.y[0], end: scene.y[1] });
    this.#painting = false;
    // Bokeh may cancel a timer that `ready` waits for, and then it never settles again.
    await Promise.race([this.view.ready, frames(4)]);
  }

  #dress(scene, color, font) {
    const text = color("--sg-muted");
    const line = color("--sg-line");
    const labels = {
      major_label_text_color: text,
      axis_label_text_color: text,
      major_label_text_font: font,
      axis_label_text_font: font,
    };
    const x = this.part("x");
    x.setv({
      ...labels,
      axis_line_color: line,
      major_tick_line_color: line,
      axis_label: literal(scene.xLabel),
    });
    this.part("y").setv({ ...labels, axis_line_color: null, major_tick_line_color: null });
    this.part("grid").grid_line_color = line;
    if (scene.categories) {
      x.ticker.ticks = scene.categories.map((_, i) => i);
      x.major_label_overrides = new Map(scene.categories.map((name, i) => [i, literal(name)]));
    } else if (scene.kind !== "logX") {
      x.ticker.min_interval =
        /step|update|iteration|episode|point|epoch/.test(scene.axis) &&
        scene.x[1] - scene.x[0] > 1.5
          ? 1
          : 0;
    }
  }

  /** Adds what the page shows around a plot, for a picture that stands alone. */
  caption(title, notes) {
    this.part("notes").setv({ text: literal(notes.join("\n")), visible: notes.length > 0 });
    this.part("title").setv({ text: literal(title), visible: true });
    this.part("legend").visible = true;
    this.plot.setv({
      background_fill_color: "white",
      border_fill_color: "white",
      min_border_top: 12,
    });
  }

  /** Where the plotting area is, in pixels from the host's corner, and its scales. */
  get frame() {
    const { bbox, x_scale: xScale, y_scale: yScale } = this.view.frame;
    return { bbox, xScale, yScale };
  }

  close() {
    const { document: bokehDocument } = this.plot;
    bokehDocument.clear();
    const { documents } = window.Bokeh;
    documents.splice(documents.indexOf(bokehDocument), 1);
    this.host.replaceChildren();
  }
}

function layers(scene, color) {
  const log = scene.kind === "log";
  const drawable = (y) => (Number.isFinite(y) && !(log && y <= 0) ? y : NaN);
  const [low, high] = scene.y;
  const atHeight = (share) => (log ? low * (high / low) ** share : low + (high - low) * share);
  const colors = (items) => items.map((item) => color(item.color));
  const curves = (items, place = drawable) => ({
    xs: items.map(({ x }) => Float64Array.from(x)),
    ys: items.map(({ y }) => Float64Array.from(y, place)),
    color: colors(items),
  });
  const points = (items) => ({
    x: items.map(({ x }) => x),
    y: items.map(({ y, height }) => (height ? atHeight(height) : drawable(y))),
    size: items.map(({ size }) => size),
    color: colors(items),
  });
  const marks = scene.marks.map((mark) => ({ ...mark, ...MARKERS[mark.kind] }));
  return {
    bands: curves(scene.bands, (y) => Math.min(Math.max(y, low), high)),
    rules: { x: scene.rules.map(({ x }) => x), color: scene.rules.map(() => color("--sg-muted")) },
    faint: curves(scene.faint),
    lines: {
      ...curves(scene.lines),
      dash: scene.lines.map(({ dash }) => dash),
      label: scene.lines.map(({ label }) => literal(label)),
    },
    dots: points(scene.dots),
    marks: {
      ...points(marks),
      marker: marks.map(({ marker }) => marker),
      fill: marks.map((mark) => (mark.filled ? color(mark.color) : "#00000000")),
    },
  };
}
