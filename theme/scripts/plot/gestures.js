// Reading and zooming a plot with a mouse, fingers or the keyboard.

import { nearest } from "../data/maths.js";
import { el } from "../dom.js";
import { dotNear, dotReading, readingAt, spotNear } from "./reading.js";
import { Tooltip } from "./tooltip.js";

const LEAST_DRAG = 8; // pixels

export const KEY_HELP = "Arrow keys read points, plus and minus zoom, 0 resets.";

/** Listens on a plot's area. The plot gives `scene` and `frame`, and takes `zoomTo(range)`. */
export class Gestures {
  #selection = el("div", { class: "sg-selection", hidden: true });
  #pressed = new Map(); // for each pointer that is down: where it began, and where it is
  #pinchedFrame = null;
  #cursor = null; // the keyboard's place: a line's key, and a point's x and index

  constructor(area, plot) {
    Object.assign(this, { area, plot, tooltip: new Tooltip(area) });
    area.append(this.#selection);
    const on = (type, listener) => area.addEventListener(type, (e) => plot.frame && listener(e));
    on("pointerdown", (event) => this.#press(event));
    on("pointermove", (event) => this.#move(event));
    on("pointerup", (event) => this.#lift(event));
    on("pointercancel", () => this.#cancel());
    on("pointerleave", (event) => event.pointerType === "touch" || this.tooltip.hide());
    on("click", (event) => this.#follow(event));
    on("dblclick", () => plot.zoomTo(null));
    on("keydown", (event) => this.#key(event));
    on("blur", () => this.#cancel());
  }

  /** Keeps the keyboard's reading on its point after a new drawing, and drops any other. */
  redrawn() {
    if (this.#cursor) this.#showCursor();
    else this.tooltip.hide();
  }

  #place(event) {
    const { left, top } = this.area.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  #press(event) {
    if (event.button) return;
    const pointer = this.#place(event);
    this.#read(pointer);
    if (!this.plot.scene.zoomKey) return;
    this.area.setPointerCapture(event.pointerId);
    this.#pressed.set(event.pointerId, { from: pointer.x, to: pointer.x });
    if (this.#pressed.size === 2) this.#pinchedFrame = this.plot.frame;
  }

  #move(event) {
    const pointer = this.#place(event);
    const drag = this.#pressed.get(event.pointerId);
    if (drag) drag.to = pointer.x;
    if (this.#pinchedFrame) return this.#pinch();
    const selected = drag && this.#selected(drag);
    this.#selection.hidden = !selected;
    if (!selected) return this.#read(pointer);
    const { top, height } = this.plot.frame;
    const [left, right] = selected;
    this.#selection.style.cssText = `left:${left}px;width:${right - left}px;top:${top}px;height:${height}px`;
    this.tooltip.hide();
  }

  #lift(event) {
    const drag = this.#pressed.get(event.pointerId);
    const selected = drag && !this.#pinchedFrame && this.#selected(drag);
    this.#pressed.delete(event.pointerId);
    if (!this.#pressed.size) this.#pinchedFrame = null;
    this.#selection.hidden = true;
    if (selected) this.plot.zoomTo(selected.map(this.plot.frame.valueAt));
  }

  #cancel() {
    this.#pressed.clear();
    this.#pinchedFrame = this.#cursor = null;
    this.#selection.hidden = true;
    this.tooltip.hide();
  }

  /** The pixels that a drag spans within the frame, if it is long enough to be meant. */
  #selected({ from, to }) {
    const { left, width } = this.plot.frame;
    const ends = [from, to].map((x) => Math.min(Math.max(x, left), left + width));
    return Math.abs(ends[0] - ends[1]) >= LEAST_DRAG && ends.sort((a, b) => a - b);
  }

  /** Zooms so that the values that were under the two fingers stay under them. */
  #pinch() {
    const [a, b] = this.#pressed.values();
    const frame = this.#pinchedFrame;
    this.#selection.hidden = true;
    if (!b || Math.abs(b.to - a.to) < LEAST_DRAG) return;
    const ratio = (b.from - a.from) / (b.to - a.to);
    const edges = [frame.left, frame.left + frame.width];
    if (ratio > 0) this.plot.zoomTo(edges.map((x) => frame.valueAt(a.from + (x - a.to) * ratio)));
  }

  #read(pointer) {
    const { scene, frame } = this.plot;
    const spot = readsLines(scene) && spotNear(scene, frame, pointer);
    const { dot, isUnder } = spot ? {} : dotNear(scene, frame, pointer);
    const reading = spot ? readingAt(scene, frame, spot) : dotReading(dot);
    this.area.style.cursor = isUnder && dot.href ? "pointer" : "";
    this.#cursor = null;
    if (reading && inView(scene, reading.x)) this.tooltip.show(reading, frame);
    else this.tooltip.hide();
  }

  #follow(event) {
    const { dot, isUnder } = dotNear(this.plot.scene, this.plot.frame, this.#place(event));
    // A finger cannot hover, so its tap only reads.
    if (isUnder && dot.href && event.pointerType !== "touch") location.assign(dot.href);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const action = {
      ArrowLeft: () => this.#step(-stride),
      ArrowRight: () => this.#step(stride),
      Home: () => this.#step(-Infinity),
      End: () => this.#step(Infinity),
      ArrowUp: this.#cursor && (() => this.#changeLine(-1)),
      ArrowDown: this.#cursor && (() => this.#changeLine(1)),
      "+": () => this.#zoomBy(0.5),
      "=": () => this.#zoomBy(0.5),
      "-": () => this.#zoomBy(2),
      0: () => this.plot.zoomTo(null),
      Enter: () => {
        const href = !this.#cursorSpot() && this.plot.scene.dots[this.#cursor?.i]?.href;
        if (href) location.assign(href);
      },
      Escape: () => this.#cancel(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #cursorSpot() {
    if (!readsLines(this.plot.scene)) return null;
    const lines = this.plot.scene.lines.filter(({ points }) => points.x.length);
    const line = lines.find(({ key }) => key === this.#cursor?.key) ?? lines[0];
    if (!line) return null;
    // A step may be logged twice, so the index tells such points apart for as long as it holds.
    const { x, i } = this.#cursor ?? {};
    return { line, i: line.points.x[i] === x ? i : nearest(line.points.x, x) };
  }

  #step(count) {
    const { scene } = this.plot;
    const { line, i } = this.#cursorSpot() ?? { i: this.#cursor?.i };
    const xs = line?.points.x ?? scene.dots.map(({ x }) => x);
    const shown = (x) => inView(scene, x);
    const wanted =
      this.#cursor && Number.isFinite(count)
        ? i + count
        : count === Infinity || count === -1
          ? xs.findLastIndex(shown)
          : xs.findIndex(shown);
    const next = Math.min(Math.max(wanted, 0), xs.length - 1);
    this.#cursor = { key: line?.key, x: xs[next], i: next };
    if (shown(xs[next])) this.#showCursor();
    else this.#zoomBy(1);
  }

  #changeLine(count) {
    const { lines } = this.plot.scene;
    const position = lines.indexOf(this.#cursorSpot()?.line);
    this.#cursor.key = lines.at((position + count) % lines.length)?.key;
    this.#showCursor();
  }

  #showCursor() {
    const { scene, frame } = this.plot;
    const spot = this.#cursorSpot();
    const reading = spot ? readingAt(scene, frame, spot) : dotReading(scene.dots[this.#cursor.i]);
    if (!reading) return this.tooltip.hide();
    this.tooltip.show(reading, frame);
    this.tooltip.speak(reading);
  }

  /** Changes the width of the range by a factor, with the cursor in its middle. */
  #zoomBy(factor) {
    if (!this.plot.scene.zoomKey) return;
    const [start, end] = this.plot.range;
    const middle = this.#cursor?.x ?? (start + end) / 2;
    const half = ((end - start) * factor) / 2;
    this.plot.zoomTo([middle - half, middle + half]);
  }
}

const inView = (scene, x) => x >= scene.x[0] && x <= scene.x[1];
const readsLines = (scene) => scene.lines.length > 0 && scene.hover !== "dots";
