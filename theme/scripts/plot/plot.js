// A figure on the page. It is drawn when it scrolls into view, and gives up its canvas when many
// others have been drawn since.

import { Canvas } from "./canvas.js";
import { button, el, fill, icon, linkButton, menu, say } from "../dom.js";
import { savePicture, savePoints } from "./downloads.js";
import { curveScene } from "./scene.js";
import { addTooltip, swatch } from "./tooltip.js";

const MOST_CANVASES = 36;
const KEY_SYMBOLS = { checkpoint: "▲", best: "○", finding: "◇", "non-finite": "✕", restart: "┊" };

export function plotFigure(id, title, wide) {
  return el(
    "figure",
    { id, class: wide ? "sg-plot sg-wide" : "sg-plot" },
    el("figcaption", {}, title),
  );
}

/** Python's `anchor("plot", name)`. */
export function plotAnchor(name) {
  const encoded = encodeURIComponent(name).replace(
    /[!'()*]/g,
    (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `plot-${encoded.replaceAll("%2F", "/").replaceAll("%20", "+")}`;
}

/** What `Plots.add` takes for curves. See scene.js for `spec`. */
export function curveContent(spec) {
  const everySeries = spec.traces.flatMap((trace) => [...trace.members, ...(trace.leftOut ?? [])]);
  return {
    scene: (view) => curveScene(spec, view),
    saveData: (title) => savePoints(everySeries, title),
    sharedLegend: spec.sharedLegend,
  };
}

/** The plots that share a view. */
export class Plots {
  #plots = new Map();
  #drawn = new Set();
  #queue = Promise.resolve();

  constructor(view) {
    this.view = view;
    this.observer = new IntersectionObserver((changes) => this.#scrolled(changes), {
      rootMargin: "300px",
    });
    view.on(["smooth", "log", "x", "zoom"], () => this.redraw());
    new MutationObserver(() => this.redraw()).observe(document.body, {
      attributeFilter: ["data-md-color-scheme"],
    });
  }

  /** `makeContent` is called when the figure first comes into view. */
  add(figure, makeContent) {
    this.#plots.set(figure, { figure, makeContent, stale: true });
    this.observer.observe(figure);
  }

  clear() {
    this.observer.disconnect();
    for (const state of this.#plots.values()) state.visible = false;
    const drawn = [...this.#drawn];
    this.#drawn.clear();
    this.#plots.clear();
    this.#queue = this.#queue.then(() => drawn.forEach(({ plot }) => plot.release()));
  }

  redraw() {
    for (const state of this.#plots.values()) {
      state.stale = true;
      if (state.visible) this.#schedule(state);
    }
  }

  #scrolled(changes) {
    for (const { target, isIntersecting } of changes) {
      const state = this.#plots.get(target);
      if (!state) continue;
      state.visible = isIntersecting;
      if (isIntersecting && state.stale) this.#schedule(state);
    }
  }

  // One at a time and in page order, so that the first plot does not wait for the others.
  #schedule(state) {
    if (state.waiting) return;
    state.waiting = true;
    this.#queue = this.#queue.then(async () => {
      state.waiting = false;
      if (!state.visible || !state.figure.isConnected) return;
      state.stale = false;
      state.plot ??= new Plot(state.figure, state.makeContent, this.view);
      this.#drawn.add(state);
      if (!(await state.plot.draw())) state.stale = true;
      this.#releaseSome();
    });
  }

  #releaseSome() {
    for (const state of this.#drawn) {
      if (this.#drawn.size <= MOST_CANVASES) return;
      if (state.visible) continue;
      state.plot.release();
      state.stale = true;
      this.#drawn.delete(state);
    }
  }
}

class Plot {
  constructor(figure, makeContent, view) {
    Object.assign(this, { figure, makeContent, view });
    this.title = figure.querySelector("figcaption").textContent;
    this.host = el("div", { class: "sg-canvas" });
    this.key = el("p", { class: "sg-key" });
    this.reset = button("Reset zoom", () => view.set({ zoom: "" }), {
      class: "sg-quiet",
      hidden: true,
    });
    const area = el(
      "div",
      {
        class: "sg-area",
        role: "img",
        "aria-label": `Plot of ${this.title}`,
        dblclick: () => view.set({ zoom: "" }),
      },
      this.host,
    );
    const download = icon("M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10");
    const label = `Download ${this.title}`;
    const tools = [
      this.reset,
      linkButton(figure.id, this.title),
      menu(download, () => this.#downloads(), {
        class: "sg-quiet",
        title: label,
        "aria-label": label,
      }),
    ];
    figure.append(el("div", { class: "sg-tools" }, tools), area, this.key);
    addTooltip(area, () => this);
  }

  async draw() {
    try {
      this.content ??= await this.makeContent();
      const scene = await this.content.scene(this.view);
      if (this.canvas?.kind !== scene.kind) await this.#open(scene.kind);
      this.scene = { ...scene, smoothing: scene.lines.length && this.view.smoothing };
      this.#describe(scene);
      await this.canvas.paint(scene);
      this.figure.dataset.drawn = "";
      return true;
    } catch (error) {
      fill(this.key, `This plot could not be drawn. ${error.message}`);
      console.error(error);
      return false;
    }
  }

  async #open(kind) {
    this.release();
    this.canvas = await Canvas.open(this.host, kind);
    this.figure.bokeh = this.canvas.plot; // for people, and tests, in the console
    this.canvas.onZoom((start, end) => {
      const short = (x) => Number(x.toPrecision(9));
      if (this.scene.axis)
        this.view.set({ zoom: `${short(start)},${short(end)},${this.scene.axis}` });
    });
    if (this.content.fixed) this.canvas.plot.toolbar.active_drag = null;
  }

  release() {
    this.canvas?.close();
    this.canvas = this.figure.bokeh = null;
    delete this.figure.dataset.drawn;
  }

  #describe(scene) {
    const named =
      !this.content.sharedLegend &&
      (scene.lines.length > 1 || scene.lines.some(({ label }) => label !== this.title));
    const kinds = new Set([...scene.marks, ...scene.rules].map(({ kind }) => kind));
    fill(
      this.key,
      named && scene.lines.map((line) => el("span", {}, swatch(line), line.label)),
      [...kinds].map((kind) =>
        el(
          "span",
          {},
          el("i", { class: `sg-key-${kind}`, "aria-hidden": "true" }, KEY_SYMBOLS[kind]),
          kind,
        ),
      ),
      [...new Set(scene.notes)].map((note) => el("span", {}, note)),
    );
    this.reset.hidden = !scene.zoomed;
  }

  #downloads() {
    const item = (label, save) =>
      button(label, () => save().catch((error) => say(error.message)), { class: null });
    return [
      item("SVG", () => savePicture(this.scene, this.title, "svg")),
      item("PNG", () => savePicture(this.scene, this.title, "png")),
      item("CSV of every point", async () => this.content.saveData(this.title)),
    ];
  }
}
