// Legends, whose entries highlight and hide lines.

import { button, el } from "../dom.js";
import { lineSample, markShape, themed } from "./marks.js";

/** A small sample of a line, {color, dash}. */
export function swatch(line) {
  const box = { class: "sg-swatch", viewBox: "0 0 20 12", "aria-hidden": "true" };
  return el("svg", box, lineSample(line, 0, 6, themed));
}

/** What a scene's legend lists: its own entries, hidden ones too, or else its labelled lines. */
export function legendOf(scene) {
  return scene.legend ?? scene.lines.filter(({ label }) => label);
}

/** A mark's symbol and name. */
export function markEntry(kind) {
  const box = { class: "sg-swatch sg-symbol", viewBox: "0 0 12 12", "aria-hidden": "true" };
  return el("span", {}, el("svg", box, markShape(kind, 6, 6, themed, 10)), kind);
}

/**
 * A button for each line, {key, label, color, dash}. Pointing at one calls `highlight` with its
 * key, a click hides or shows the line, and a click with Shift or Alt shows it alone.
 */
export function lineButtons(entries, view, highlight) {
  const keys = entries.map(({ key }) => key);
  const hide = (hidden) =>
    view.set({ hide: [...view.all("hide").filter((key) => !keys.includes(key)), ...hidden] });
  const toggle = (key, alone) => {
    const isHidden = (one) => view.all("hide").includes(one);
    hide(keys.filter((one) => (alone ? one !== key : isHidden(one) !== (one === key))));
  };
  const buttons = entries.map((entry) =>
    entry.key == null
      ? el("span", {}, swatch(entry), entry.label)
      : button(
          [swatch(entry), entry.label],
          (event) => toggle(entry.key, event.shiftKey || event.altKey),
          {
            class: "sg-line",
            title: "Click to hide or show. Shift-click to show alone.",
            "data-key": entry.key,
            pointerenter: (event) => event.pointerType === "touch" || highlight(entry.key),
            pointerleave: () => highlight(null),
            focus: (event) => event.target.matches(":focus-visible") && highlight(entry.key),
            blur: () => highlight(null),
          },
        ),
  );
  const showAll = () => {
    buttons[0].focus(); // this button is about to go
    hide([]);
  };
  const list = el(
    "span",
    { class: "sg-lines" },
    buttons,
    button("Show all", showAll, { class: "sg-quiet sg-show-all" }),
  );
  showHidden(list, view);
  return list;
}

/** Makes the legends within `root` show which lines the view hides. */
export function showHidden(root, view) {
  const hidden = view.all("hide");
  for (const entry of root.querySelectorAll(".sg-line"))
    entry.setAttribute("aria-pressed", !hidden.includes(entry.dataset.key));
}
