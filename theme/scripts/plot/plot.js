// What pages use to show plots. A plot is drawn when it scrolls into view, and gives up its canvas
// when many others have been drawn since.

import { el } from "../dom.js";
import { onColorScheme, pageContent } from "../material.js";
import { seriesOf } from "./axis.js";
import { savePoints } from "./downloads.js";
import { lineButtons, showHidden } from "./legend.js";
import { Plot } from "./one-plot.js";
import { PrintQueue } from "./print.js";
import { curveScene, pointsToLoad } from "./scene.js";

const MOST_CANVASES = 36;

/** An empty figure, for `Plots.add`. */
export function plotFigure(id, title, wide) {
  return el(
    "figure",
    { id, class: wide ? "sg-plot sg-wide" : "sg-plot" },
    el("figcaption", {}, title),
  );
}

/** The id of a metric's figure, as Python's `anchor("plot", name)` makes it. */
export function plotAnchor(name) {
  const encoded = encodeURIComponent(name).replace(
    /[!'()*]/g,
    (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `plot-${encoded.replaceAll("%2F", "/").replaceAll("%20", "+")}`;
}

/** The content of a plot of curves, for `Plots.add`. See scene.js for `spec`. */
export function curveContent(spec) {
  const everySeries = seriesOf(spec.traces);
  const runs = new Set(everySeries.map(({ id }) => id));
  return {
    scene: (view, everyPoint) => curveScene(spec, view, everyPoint),
    cost: (view) => pointsToLoad(spec, view),
    saveData: (name) => savePoints(everySeries, name),
    sharedLegend: spec.sharedLegend,
    source: spec.source ?? (runs.size === 1 ? [...runs][0] : undefined),
  };
}

const everyPlots = new Set();

/** Draws every plot of the page again in place, and lets go of those of former pages. */
function refreshPlots() {
  for (const plots of everyPlots) plots[plots.page.isConnected ? "refresh" : "close"]();
}

/** The plots that share a view. */
export class Plots {
  #plots = new Map(); // by figure
  #visible = new Set();
  #current = new Set(); // those whose canvas shows the present view
  #waiting = new Set();
  #drawn = new Set();
  #legends = [];
  #lifetime = new AbortController();
  #queue = Promise.resolve();
  #observer = new IntersectionObserver((changes) => this.#scrolled(changes), {
    rootMargin: "300px",
  });
  #print = new PrintQueue(
    () => [...this.#plots.values()],
    () => this.#queue,
  );
  highlighted = null;
  page = pageContent();

  constructor(view) {
    this.view = view;
    const { signal } = this.#lifetime;
    everyPlots.add(this);
    view.on(["smooth", "log", "x", "zoom", "hide"], () => this.#outdate(false), signal);
    view.on(["hide"], () => this.#legends.forEach((legend) => showHidden(legend, view)), signal);
    view.on(["metrics"], () => this.#print.restart(), signal);
    onColorScheme(() => this.#repaint(), signal);
    let width = innerWidth;
    const resized = () => {
      if (width !== innerWidth) this.#repaint(); // for other ticks
      width = innerWidth;
    };
    addEventListener("resize", resized, { signal });
  }

  /** Shows content in a figure. `makeContent` may be async, and runs when it is first needed. */
  add(figure, makeContent) {
    this.#plots.set(figure, new Plot(figure, makeContent, this));
    this.#observer.observe(figure);
    this.#print.restart(0);
  }

  /** One legend for several plots, from entries {key, label, color, dash}, with any notes. */
  legend(entries, ...notes) {
    const buttons = lineButtons(entries, this.view, (key) => this.highlight(key));
    this.#legends.push(buttons);
    return el(
      "p",
      { class: "sg-key sg-legend" },
      buttons,
      notes.map((note) => el("span", {}, note)),
    );
  }

  /** Fades all lines but those with this key, or none. */
  highlight(key) {
    if (key === this.highlighted) return;
    this.highlighted = key;
    this.#repaint();
  }

  /** Makes each plot's content again and draws it in place, keeping zoom, scroll and focus. */
  refresh() {
    this.#outdate(true);
  }

  /** Forgets all figures and legends. */
  clear() {
    this.#observer.disconnect();
    const drawn = [...this.#drawn];
    for (const known of [this.#plots, this.#visible, this.#current, this.#drawn]) known.clear();
    this.#legends = [];
    this.highlighted = null;
    this.#queue = this.#queue.then(() => drawn.forEach((plot) => plot.release()));
  }

  /** Clears, and stops listening for good. */
  close() {
    this.clear();
    everyPlots.delete(this);
    this.#print.close();
    this.#lifetime.abort();
  }

  #outdate(newData) {
    for (const plot of this.#plots.values()) plot.outdate(newData);
    this.#repaint();
    this.#print.restart();
  }

  #repaint() {
    this.#current.clear();
    for (const plot of this.#visible) this.#schedule(plot);
  }

  #scrolled(changes) {
    for (const { target, isIntersecting } of changes) {
      const plot = this.#plots.get(target);
      if (!plot) continue;
      this.#visible[isIntersecting ? "add" : "delete"](plot);
      if (isIntersecting && !this.#current.has(plot)) this.#schedule(plot);
    }
  }

  // One at a time and in page order, so that the first plot does not wait for the others.
  #schedule(plot) {
    if (this.#waiting.has(plot)) return;
    this.#waiting.add(plot);
    this.#queue = this.#queue.then(async () => {
      this.#waiting.delete(plot);
      if (!this.#visible.has(plot) || !plot.figure.isConnected) return;
      this.#current.add(plot);
      this.#drawn.add(plot);
      if (!(await plot.draw())) this.#current.delete(plot);
      this.#releaseSome();
    });
  }

  #releaseSome() {
    for (const plot of this.#drawn) {
      if (this.#drawn.size <= MOST_CANVASES) return;
      if (this.#visible.has(plot)) continue;
      plot.release();
      this.#current.delete(plot);
      this.#drawn.delete(plot);
    }
  }
}

// For whoever knows that the site's files have changed, such as the script of `sitegen serve`.
addEventListener("sitegen:data", refreshPlots);
