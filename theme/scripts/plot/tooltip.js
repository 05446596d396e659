// The box of values beside the pointer or the keyboard's cursor.

import { el, fill } from "../dom.js";
import { swatch } from "./legend.js";

/** Shows readings, {x, y, title, rows, remarks}, over a plot's area. */
export class Tooltip {
  #rule = el("div", { class: "sg-crosshair", hidden: true });
  #ring = el("div", { class: "sg-ring", hidden: true });
  #box = el("div", { class: "sg-tooltip", hidden: true });
  #spoken = el("div", { class: "sg-spoken", "aria-live": "polite" });

  constructor(area) {
    this.area = area;
    area.append(this.#rule, this.#ring, this.#box, this.#spoken);
  }

  show({ x, y, title, rows, remarks }, frame) {
    const [across, down] = [frame.x(x), frame.y(y)];
    const box = this.#box;
    this.#rule.style.cssText = `left:${across}px;top:${frame.top}px;height:${frame.height}px`;
    this.#ring.style.cssText = `left:${across}px;top:${down}px`;
    this.#ring.hidden = !(down >= frame.top && down <= frame.top + frame.height);
    fill(
      box,
      el("b", {}, title),
      rows.map(({ line, value, aside, chosen }) =>
        el(
          "p",
          { class: chosen && rows.length > 1 ? "sg-chosen" : null },
          swatch(line),
          el("span", {}, line.label),
          el("b", {}, value),
          aside && el("i", {}, aside),
        ),
      ),
      remarks.map((remark) => el("p", {}, el("i", {}, remark))),
    );
    this.#rule.hidden = box.hidden = false;
    const width = this.area.clientWidth;
    const beside = across > width / 2 ? across - box.offsetWidth - 10 : across + 10;
    box.style.left = `${Math.max(0, Math.min(beside, width - box.offsetWidth))}px`;
  }

  /** Has a screen reader say the chosen line of a reading. */
  speak({ title, rows, remarks }) {
    const said = rows.filter(({ chosen }) => chosen).map((row) => `${row.line.label} ${row.value}`);
    fill(this.#spoken, [title, ...said, ...remarks].join(", "));
  }

  hide() {
    this.#rule.hidden = this.#ring.hidden = this.#box.hidden = true;
  }
}
