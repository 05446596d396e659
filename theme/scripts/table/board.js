// The leaderboard: a table of runs to sort and tick.

import { SD_NOTE, number } from "../data/format.js";
import { button, checkbox, el, fill, menu } from "../dom.js";
import { COLUMNS, columnFor, usefulColumns } from "./columns.js";
import { copyMenu, tableText } from "./copy.js";
import { nameCell } from "./name-cell.js";
import { RESULTS, contestOf, sortRows } from "./sorting.js";
import { breakable, scrolling } from "./tables.js";

const PAGE_ROWS = 50;
const SETTINGS_OFFERED = 300;

export class Board {
  #printing = false;
  #ticks = new Map();

  /** Shows the studies with these `ids`, or all. `key` names this table in the address. */
  constructor(host, selection, { ids, key, folder = "", pageRows = PAGE_ROWS }) {
    const { view } = selection;
    Object.assign(this, { selection, view, ids, key, folder, pageRows });
    this.table = el("table", { class: "sg-table sg-ranking" });
    this.said = el("p");
    this.more = button("Show more", () => this.#showMore());
    const tools = [
      this.said,
      this.more,
      menu("Columns", () => this.#columnChoices()),
      copyMenu((format) => tableText(this.#wholeTable(), this.#notes(this.rows), format)),
    ];
    fill(host, scrolling(this.table, "Runs"), el("div", { class: "sg-table-tools" }, tools));
    view.on(["sort", "column", "more", "open"], () => this.#update());
    view.on(["run", "group"], () => this.#showTicks());
    selection.follow(() => this.#update());
    for (const moment of ["beforeprint", "afterprint"]) {
      addEventListener(moment, () => {
        this.#printing = moment === "beforeprint";
        if (host.isConnected) this.#render();
      });
    }
  }

  #update() {
    const { catalogue, view } = this.selection;
    const studies = this.selection.named(this.ids);
    if (catalogue !== this.catalogue)
      this.settings = catalogue.settingsOf([...new Set(studies.flatMap((study) => study.runs))]);
    Object.assign(this, { catalogue, studies });
    const sort = view.get("sort") || "score";
    this.sort = { column: sort.replace(/^-/, ""), reversed: sort.startsWith("-") };
    this.rows = this.#sorted(studies.flatMap((study) => this.selection.rowsOf(study)));
    const chosen = view.all("column");
    this.columns = (chosen.length ? chosen : usefulColumns(studies, this.rows))
      .filter((name) => name[0] !== "." || this.settings.stated.includes(name.slice(1)))
      .map((name) => ({ name, ...columnFor(catalogue, name) }))
      .filter(({ cell }) => cell);
    this.#render();
  }

  #sorted(rows) {
    return sortRows(this.catalogue, rows, this.sort.column, this.sort.reversed);
  }

  /** Each press of "Show more" names the table once more in the address. */
  get #limit() {
    const presses = this.view.all("more").filter((key) => key === this.key).length;
    return this.#printing ? Infinity : this.pageRows * 4 ** presses;
  }

  #showMore() {
    this.view.set({ more: [...this.view.all("more"), this.key] });
  }

  #columnChoices() {
    const { stated, differing } = this.settings;
    const keys = [...new Set([...differing, ...stated])].slice(0, SETTINGS_OFFERED);
    const shown = () => this.columns.map(({ name }) => name);
    const toggle = (name, on) => {
      const others = [...this.view.all("column"), ...shown()].filter((other) => other !== name);
      this.view.set({ column: [...new Set(others), ...(on ? [name] : [])] });
    };
    return [...Object.keys(COLUMNS), ...keys.map((key) => `.${key}`)].map((name) =>
      checkbox(columnFor(this.catalogue, name).title, shown().includes(name), (on) =>
        toggle(name, on),
      ),
    );
  }

  #render() {
    const focused =
      this.table.contains(document.activeElement) && document.activeElement.dataset.key;
    const shown = this.rows.slice(0, this.#limit);
    this.#ticks.clear();
    this.tickAll = el("input", {
      type: "checkbox",
      "aria-label": "Tick all rows shown",
      change: () => this.selection.tick(shown, this.tickAll.checked),
    });
    const tickFor = (row) => {
      const tick = el("input", {
        type: "checkbox",
        "aria-label": `Tick ${row.name}`,
        "data-key": `tick ${row.id}`,
        change: () => this.selection.tick([row], tick.checked),
      });
      this.#ticks.set(row, tick);
      return tick;
    };
    fill(this.table, this.#contents(shown, this.tickAll, tickFor));
    this.#showTicks();
    this.more.hidden = shown.length === this.rows.length;
    const cut = `The first ${number(shown.length)} of ${number(this.rows.length)} rows.`;
    const count = this.rows.length ? [] : ["No run passes the filter."];
    fill(this.said, [...(this.more.hidden ? count : [cut]), ...this.#notes(shown)].join(" "));
    if (focused)
      [...this.table.querySelectorAll("[data-key]")]
        .find((node) => node.dataset.key === focused)
        ?.focus({ preventScroll: true });
  }

  #wholeTable() {
    return el("table", {}, this.#contents(this.rows));
  }

  #contents(rows, tickAll, tickFor) {
    const opened = new Set(this.view.all("open"));
    const ranked = RESULTS.includes(this.sort.column);
    const toggle = ({ id }) => {
      if (!opened.delete(id)) opened.add(id);
      this.view.set({ open: [...opened] });
    };
    const line = (row, kind) => {
      const place = { folder: this.folder, isSeed: kind === "sg-seed", open: opened.has(row.id) };
      return el(
        "tr",
        { class: kind },
        el("td", {}, tickFor?.(row)),
        nameCell(row, place, () => toggle(row)),
        this.columns.map(({ cell, numeric }) =>
          el("td", { class: numeric && "sg-number" }, cell(row)),
        ),
      );
    };
    const body = rows.flatMap((row, i) => [
      line(row, ranked && i > 0 && contestOf(row) !== contestOf(rows[i - 1]) && "sg-next-contest"),
      ...(row.runs && opened.has(row.id) ? this.#sorted(row.runs) : []).map((run) =>
        line(run, "sg-seed"),
      ),
    ]);
    const headings = [{ name: "run", title: "Run" }, ...this.columns].map((column) =>
      this.#heading(column),
    );
    return [el("thead", {}, el("tr", {}, el("td", {}, tickAll), headings)), el("tbody", {}, body)];
  }

  #heading({ name, title, numeric, unsorted, setting }) {
    const { column, reversed } = this.sort;
    const sortBy = () => this.view.set({ sort: name === column && !reversed ? `-${name}` : name });
    const words = breakable(title);
    // Results start with the best, which is the largest where higher is better.
    const largestFirst = RESULTS.includes(name) && this.rows[0]?.goal === "max";
    return el(
      "th",
      {
        class: numeric ? "sg-number" : setting && "sg-setting",
        "aria-sort": name === column && (reversed === largestFirst ? "ascending" : "descending"),
      },
      // A browser repeats no button in the heading of a further sheet.
      unsorted || this.#printing
        ? words
        : button(words, sortBy, { class: "sg-sort", "data-key": name }),
    );
  }

  #showTicks() {
    const isTicked = this.selection.tickTest();
    for (const [row, tick] of this.#ticks) tick.checked = isTicked(row);
    this.tickAll.checked =
      this.#ticks.size > 0 && [...this.#ticks.values()].every((tick) => tick.checked);
  }

  #notes(rows) {
    const shown = new Set(this.columns.map(({ name }) => name));
    const [study, ...others] = this.studies;
    const unshown =
      others.length || !study ? 0 : study.settings.filter((key) => !shown.has(`.${key}`)).length;
    return [
      new Set(rows.map(contestOf)).size > 1 &&
        `Runs are ranked only within one ${others.length ? "study and task" : "task"}.`,
      rows.some((row) => row.runs) && SD_NOTE,
      shown.has("verdict") &&
        rows.some((row) => row.runs) &&
        "Between groups, “worse” means that Welch’s 95% interval of the difference excludes 0.",
      unshown > 0 && `${number(unshown)} more ${unshown > 1 ? "settings vary" : "setting varies"}.`,
    ].filter(Boolean);
  }
}
