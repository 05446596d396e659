// One figure of the page: its canvas, legend, notes and tools.

import { button, el, fill, icon, linkButton, menu, say } from "../dom.js";
import { Canvas } from "./canvas.js";
import { savePicture, saveView } from "./downloads.js";
import { Gestures, KEY_HELP } from "./gestures.js";
import { legendOf, lineButtons, markEntry, showHidden, swatch } from "./legend.js";
import { markKinds, themed } from "./marks.js";
import { drawing } from "./picture.js";

const DOWNLOAD_ICON = "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10";

/** `Plots` makes one for each of its figures, and decides when it is drawn. */
export class Plot {
  #content = null;
  #prepared = null; // the promise of the scene for the present view and data
  #latest = null; // the newest scene that is ready, and the content that gave it
  #canvas = null;
  #parts = null;
  #legendShows = "";
  scene = null; // the one on the canvas

  constructor(figure, makeContent, plots) {
    Object.assign(this, { figure, makeContent, plots, view: plots.view });
  }

  get title() {
    return this.figure.querySelector("figcaption").textContent;
  }

  /** Where the scene's values are in the plot's area, or nothing while it is not drawn. */
  get frame() {
    return this.scene && this.#canvas?.frame(this.scene);
  }

  /** The range of x that the view asks for, which the canvas may not show yet. */
  get range() {
    return this.view.zoomOf(this.scene.zoomKey) ?? this.scene.whole;
  }

  /** Marks the scene as out of date. With `newData`, the content is made again too. */
  outdate(newData) {
    this.#prepared = null;
    if (newData) this.#content = null;
  }

  /** What the plot shows: {scene(view), saveData(name), sharedLegend, source, cost(view)}. */
  content() {
    return (this.#content ??= Promise.resolve().then(this.makeContent));
  }

  /** Loads the data and works out the scene, without drawing it. */
  prepare() {
    const work = async () => {
      const content = await this.content();
      const scene = await content.scene(this.view);
      for (const line of scene.lines) line.points ??= line;
      if (this.#prepared === prepared || !this.#latest) this.#latest = { scene, content };
      return { scene, content };
    };
    const prepared = (this.#prepared ??= work());
    prepared.catch(() => this.outdate(true));
    return prepared;
  }

  /** Draws the scene, or says why it cannot. Resolves to whether it was drawn. */
  async draw() {
    this.#parts ??= this.#build();
    const { host, gestures, reset, notes } = this.#parts;
    this.figure.setAttribute("aria-busy", "true");
    try {
      const { scene, content } = await this.prepare();
      this.#describe(scene, content);
      if (!this.#canvas?.suits(scene)) {
        this.release();
        this.#canvas = await Canvas.open(host, scene);
        this.figure.bokeh = this.#canvas.model; // for people, and tests, in the console
      }
      const changed = this.scene !== scene;
      this.scene = scene;
      await this.#canvas.paint(scene, this.plots.highlighted);
      reset.hidden = !scene.zoomed;
      if (changed) gestures.redrawn();
      this.figure.querySelector(".sg-preview")?.remove();
      this.figure.dataset.drawn = "";
      return true;
    } catch (error) {
      if (!this.figure.isConnected) return false; // it was replaced while it was being drawn
      fill(
        notes,
        el("span", { class: "sg-bad" }, `This plot could not be drawn. ${error.message}`),
      );
      console.error(error);
      return false;
    } finally {
      this.figure.removeAttribute("aria-busy");
    }
  }

  /** Gives up the canvas, which takes much memory. */
  release() {
    this.#canvas?.close();
    this.#canvas = this.scene = this.figure.bokeh = null;
    delete this.figure.dataset.drawn;
  }

  /** Adds a drawing that only print shows. Nothing here may wait, as the browser does not. */
  addPrint() {
    this.removePrint();
    if (!this.#latest) {
      const advice = "Not loaded in time. The Print button on the page waits for every plot.";
      if (!this.figure.querySelector(".sg-preview"))
        this.figure.append(el("p", { class: "sg-printed sg-aside" }, advice));
      return;
    }
    const { scene, content } = this.#latest;
    const [width, height] = this.figure.matches(".sg-wide") ? [720, 260] : [350, 180];
    const entries = this.#namesLines(scene, content) ? legendOf(scene) : [];
    const key = el(
      "p",
      { class: "sg-key" },
      entries.map((line) => !line.hidden && el("span", {}, swatch(line), line.label)),
      remarks(scene, content),
    );
    this.figure.append(
      el("div", { class: "sg-printed" }, drawing(scene, width, height, themed), key),
    );
  }

  removePrint() {
    this.figure.querySelector(".sg-printed")?.remove();
  }

  /** Zooms all plots with this axis. No range, or one that holds the whole curve, resets them. */
  zoomTo(range) {
    const { zoomKey, whole } = this.scene;
    if (!zoomKey) return;
    const span = range && range[1] - range[0];
    if (!range || span >= (whole[1] - whole[0]) * 0.999) return this.view.zoomTo(zoomKey, null);
    const decimals = Math.max(0, 3 - Math.floor(Math.log10(span)));
    const short = (x) => Number(x.toFixed(decimals));
    if (decimals <= 9) this.view.zoomTo(zoomKey, range.map(short));
  }

  #build() {
    const host = el("div", { class: "sg-canvas", inert: true });
    const area = el(
      "div",
      {
        class: "sg-area",
        tabindex: 0,
        role: "application",
        "aria-roledescription": "plot",
        "aria-label": `${this.title}. ${KEY_HELP}`,
        "data-help": KEY_HELP,
      },
      this.figure.querySelector(".sg-preview"),
      host,
    );
    const resetZoom = () => {
      area.focus({ preventScroll: true }); // the button is about to go
      this.zoomTo(null);
    };
    const reset = button("Reset zoom", resetZoom, { class: "sg-quiet", hidden: true });
    const label = `Download ${this.title}`;
    const downloads = menu(icon(DOWNLOAD_ICON), () => this.#downloads(), {
      class: "sg-quiet",
      title: label,
      "aria-label": label,
    });
    const [legend, notes] = [0, 1].map(() => el("span", { class: "sg-part" }));
    this.figure.append(
      el("div", { class: "sg-tools" }, reset, linkButton(this.figure.id, this.title), downloads),
      area,
      el("p", { class: "sg-key" }, legend, notes),
    );
    return { host, reset, legend, notes, gestures: new Gestures(area, this) };
  }

  #namesLines(scene, content) {
    const entries = legendOf(scene);
    const saysMore = ({ label, hidden }) => hidden || label !== this.title;
    return !content.sharedLegend && (entries.length > 1 || entries.some(saysMore));
  }

  #describe(scene, content) {
    const { legend, notes } = this.#parts;
    const entries = this.#namesLines(scene, content) ? legendOf(scene) : [];
    const shows = JSON.stringify(entries, ["key", "label", "color", "dash"]);
    // The same buttons stay, so that the one just pressed keeps the focus.
    if (shows !== this.#legendShows) {
      const highlight = (key) => this.plots.highlight(key);
      fill(legend, entries.length > 0 && lineButtons(entries, this.view, highlight));
    }
    this.#legendShows = shows;
    showHidden(legend, this.view);
    fill(notes, remarks(scene, content));
  }

  #downloads() {
    const { scene, content } = this.#latest ?? {};
    if (!scene) return el("p", {}, "There is nothing to download yet.");
    const { title } = this;
    const source = content.source ?? document.querySelector("h1")?.textContent.trim() ?? "";
    const name = content.source ? `${content.source.slice(-80)}-${title}` : title;
    const item = (label, save) =>
      button(label, () => save().catch((error) => say(error.message)), { class: null });
    return [
      item("SVG", () => savePicture(scene, { title, source }, name, "svg")),
      item("PNG", () => savePicture(scene, { title, source }, name, "png")),
      item("CSV of every point", async () => content.saveData(name)),
      scene.zoomKey &&
        item("CSV of this view", async () => saveView(await content.scene(this.view, true), name)),
    ];
  }
}

/** The marks' names and the notes. A shared legend says once what holds for all its plots. */
function remarks(scene, content) {
  const notes = new Set([...scene.notes, ...(content.sharedLegend ? [] : scene.method)]);
  return [...markKinds(scene).map(markEntry), ...[...notes].map((note) => el("span", {}, note))];
}
