// What every table can do: scroll with a cue, fit a printed page, start folded, and be copied.

import { number } from "../data/format.js";
import { pageView } from "../data/view.js";
import { button, el } from "../dom.js";
import { TABLE_BOX } from "../material.js";
import { copyMenu, tableText } from "./copy.js";

const PAPER_PIXELS = 600; // the width of A4 or Letter within the usual margins

const sizes = new ResizeObserver((changes) =>
  changes.forEach(({ target }) => showCue(target.closest(".sg-scroll"))),
);

/** Gives a name that wraps between its words. */
export function breakable(name) {
  return name.split(/(?<=[_./-])/).flatMap((word) => [word, el("wbr")]);
}

/** Gives a box that holds the table and scrolls sideways, by keyboard too. */
export function scrolling(table, label) {
  const box = el("div", { role: "group", "aria-label": label }, table);
  return makeScroll(box, table);
}

function makeScroll(box, table) {
  box.classList.add("sg-scroll");
  box.tabIndex = 0;
  box.addEventListener("scroll", () => showCue(box), { passive: true });
  sizes.observe(box);
  sizes.observe(table);
  return box;
}

function showCue(box) {
  box?.toggleAttribute("data-more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  box?.toggleAttribute("data-more-left", box.scrollLeft > 0);
}

/** Shrinks each table that is wider than paper, for the printer only. */
export function fitTablesToPaper() {
  const tables = [...document.querySelectorAll(".sg-scroll table")];
  for (const table of tables) table.classList.add("sg-measured");
  const widths = tables.map((table) => table.offsetWidth);
  tables.forEach((table, i) => {
    table.classList.remove("sg-measured");
    table.style.setProperty("--sg-fit", Math.min(1, PAPER_PIXELS / widths[i]));
  });
}

/** Adds scrolling, Copy and, to a long table, a button that unfolds it. */
export function addTableTools(table, { notes = [], foldAt = 20 } = {}) {
  const wrapper = table.closest(`${TABLE_BOX}, .sg-scroll`);
  const box = makeScroll(wrapper ?? wrap(table), table);
  const textAs = (format) => table.dataset[format] ?? tableText(table, notes, format);
  const folds = table.tBodies[0].rows.length > foldAt && !("all" in table.dataset);
  box.after(
    el("div", { class: "sg-table-tools" }, folds && unfolder(table, box), copyMenu(textAs)),
  );
}

function wrap(table) {
  const box = el("div");
  table.replaceWith(box);
  box.append(table);
  return box;
}

/** The style sheet does the folding. The address names an unfolded table by its heading. */
function unfolder(table, box) {
  const view = pageView();
  let heading = box;
  while (heading && !heading.matches("h2, h3"))
    heading = heading.previousElementSibling ?? heading.parentElement;
  const key = heading?.id || "table";
  const unfold = button(`Show all ${number(table.tBodies[0].rows.length)} rows`, () => {
    view.set({ more: [...view.all("more"), key] });
    box.focus({ preventScroll: true });
  });
  const update = () => {
    unfold.hidden = table.toggleAttribute("data-all", view.all("more").includes(key));
  };
  view.on(["more"], update);
  update();
  return unfold;
}
