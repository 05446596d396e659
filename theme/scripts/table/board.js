// The leaderboard: a table of runs to sort, filter and tick.

import { compareUrl, groupCaveats, rowUrl } from "../data/catalogue.js";
import { COLUMNS, columnFor } from "./columns.js";
import { button, checkbox, el, fill, menu, searchBox } from "../dom.js";
import { counted, number } from "../data/format.js";
import { runUrl } from "../data/load.js";
import { filterRuns, headlineOf, sortRows, valueOf } from "./query.js";
import { copyMenu } from "./tables.js";

const PAGE_ROWS = 50;
const SETTINGS_SHOWN = 4;
const SETTINGS_OFFERED = 300;

export function tickedRows(catalogue, view) {
  const groups = view.all("group").map((id) => catalogue.groups.get(id));
  return [...new Set([...groups, ...view.all("run").map((id) => catalogue.runs.get(id))])].filter(
    Boolean,
  );
}

export class Board {
  #limit = PAGE_ROWS;
  #opened = new Set();

  /** `picking`: the ticks choose what the page shows, so there is nowhere to go with them. */
  constructor(host, catalogue, view, { folder = "", picking = false } = {}) {
    Object.assign(this, { catalogue, view, folder, runs: catalogue.below(folder) });
    this.table = el("table", { class: "sg-table" });
    this.foot = el("div", { class: "sg-table-tools" });
    this.compare = el("a", { class: "sg-button sg-primary", hidden: picking });
    const hasGroups = this.runs.some((run) => run.group);
    const toolbar = [
      searchBox(
        "Filter runs",
        "Filter by text, or terms such as lr<1e-3",
        view.get("filter"),
        (text) => view.set({ filter: text }),
      ),
      hasGroups &&
        checkbox("Group seeds", !view.get("ungrouped"), (on) =>
          view.set({ ungrouped: !on && "1" }),
        ),
      menu("Columns", () => this.#columnChoices()),
      copyMenu(() => this.table),
      this.compare,
    ];
    const scroller = el(
      "div",
      { class: "sg-scroll", tabindex: 0, role: "region", "aria-label": "Runs" },
      this.table,
    );
    fill(host, el("div", { class: "sg-toolbar" }, toolbar), scroller, this.foot);
    view.on(["filter", "ungrouped", "sort", "column"], () => this.#update());
    view.on(["run", "group"], () => this.#showTicks());
    this.#update();
  }

  #update() {
    const { catalogue, view } = this;
    const { kept, unknown } = filterRuns(catalogue, this.runs, view.get("filter"));
    Object.assign(this, { kept, unknown });
    const sort = view.get("sort") || "best";
    this.sort = { column: sort.replace(/^-/, ""), reversed: sort.startsWith("-") };
    this.rows = this.#sorted(view.get("ungrouped") ? kept : catalogue.grouped(kept));
    const chosen = view.all("column");
    this.columns = (chosen.length ? chosen : this.#usefulColumns()).filter((name) =>
      columnFor(catalogue, name),
    );
    this.#render();
  }

  #sorted(rows) {
    return sortRows(this.catalogue, rows, this.sort.column, this.sort.reversed);
  }

  #usefulColumns() {
    const { catalogue, kept } = this;
    const mixed = kept.some((run) => run.trainer !== kept[0].trainer);
    const some = (name) => kept.some((run) => valueOf(catalogue, run, name));
    // A setting that most rows lack, as among different trainers, would be a column of dashes.
    const shown = this.rows.slice(0, PAGE_ROWS);
    const isTelling = (key) =>
      shown.filter((row) => ![undefined, "varies"].includes(catalogue.setting(row, key))).length *
        2 >
      shown.length;
    const settings = catalogue
      .differing(kept, catalogue.varying, true)
      .slice(0, 3 * SETTINGS_SHOWN)
      .filter(isTelling);
    return [
      // A phone shows two columns without scrolling.
      ...(matchMedia("(width < 45em)").matches
        ? ["best", "metric", "last", "status"]
        : ["status", "metric", "best", "last"]),
      ...["curve", "findings"],
      ...["steps", ...(mixed ? ["trainer"] : [])].filter(some),
      ...settings.slice(0, SETTINGS_SHOWN).map((key) => `.${key}`),
    ];
  }

  #columnChoices() {
    const { catalogue, view } = this;
    const keys = [
      ...new Set([...catalogue.differing(this.runs, catalogue.keys), ...catalogue.keys]),
    ];
    const names = [
      ...Object.keys(COLUMNS),
      ...keys.slice(0, SETTINGS_OFFERED).map((key) => `.${key}`),
    ];
    const toggle = (name, on) =>
      view.set({
        column: on ? [...this.columns, name] : this.columns.filter((other) => other !== name),
      });
    return names.map((name) =>
      checkbox(columnFor(catalogue, name).title, this.columns.includes(name), (on) =>
        toggle(name, on),
      ),
    );
  }

  #render() {
    const focused =
      this.table.contains(document.activeElement) && document.activeElement.dataset.key;
    const columns = this.columns.map((name) => ({ name, ...columnFor(this.catalogue, name) }));
    const shown = this.rows.slice(0, this.#limit);
    const ranked = ["best", "last"].includes(this.sort.column);
    this.ticks = new Map();
    const body = shown.flatMap((row, i) => [
      this.#row(
        row,
        columns,
        ranked && i > 0 && headlineOf(row) !== headlineOf(shown[i - 1]) ? "sg-block" : null,
      ),
      ...(this.#opened.has(row)
        ? this.#sorted(row.runs).map((run) => this.#row(run, columns, "sg-seed"))
        : []),
    ]);
    this.tickAll = el("input", {
      type: "checkbox",
      "aria-label": "Tick all rows shown",
      change: () => this.#tick(shown, this.tickAll.checked),
    });
    const head = [
      el("td", {}, this.tickAll),
      ...[{ name: "run", title: "Run" }, ...columns].map((column) => this.#heading(column)),
    ];
    fill(this.table, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body));
    this.#showTicks();
    this.#showFoot(shown, ranked);
    if (focused)
      [...this.table.querySelectorAll("button")]
        .find((node) => node.dataset.key === focused)
        ?.focus();
  }

  #heading({ name, title, numeric, unsorted, setting }) {
    const { column, reversed } = this.sort;
    const sorted = name === column && (reversed ? "descending" : "ascending");
    const sortBy = () => this.view.set({ sort: name === column && !reversed ? `-${name}` : name });
    const words = title.split(/(?<=[_./])/).flatMap((word) => [word, el("wbr")]);
    const label = unsorted ? title : button(words, sortBy, { class: "sg-sort", "data-key": name });
    const byMerit = sorted && ["best", "last"].includes(name);
    return el(
      "th",
      {
        class: numeric ? "sg-number" : setting && "sg-setting",
        "aria-sort": byMerit ? "other" : sorted,
        "data-sorted": sorted,
      },
      label,
    );
  }

  #row(row, columns, kind) {
    const tick = el("input", {
      type: "checkbox",
      "aria-label": `Tick ${row.name}`,
      change: () => this.#tick([row], tick.checked),
    });
    this.ticks.set(row, tick);
    const cells = columns.map(({ cell, numeric }) =>
      el("td", { class: numeric && "sg-number" }, cell(row)),
    );
    return el(
      "tr",
      { class: kind },
      el("td", {}, tick),
      el(
        "th",
        {
          scope: "row",
          "data-text": row.runs
            ? `${row.name} (n = ${row.runs.length - row.leftOut.size})`
            : row.name,
        },
        this.#name(row),
      ),
      cells,
    );
  }

  #name(row) {
    // A name that is a path shows its last part; the folder above leads to that folder's page.
    const { id, path = id } = row.runs?.[0] ?? row;
    const parts = (row.runs ? row.name : path).split("/").slice(0, -1);
    const folder = `${parts.join("/")}/`;
    const isBelow = path.startsWith(folder);
    const name = isBelow && row.name.startsWith(folder) ? row.name.slice(folder.length) : row.name;
    const unsaid = parts.slice(this.folder ? this.folder.split("/").length : 0);
    const above =
      isBelow &&
      unsaid.length > 0 &&
      !this.#opened.has(row.group) &&
      el(
        "a",
        { class: "sg-above", href: runUrl(id.split("/", parts.length).join("/")), title: folder },
        el("bdi", {}, `${unsaid.join("/")}/`),
      );
    const link = [
      above,
      el("a", { class: "sg-name", href: rowUrl(row), "aria-label": row.name }, name),
    ];
    const tags = row.tags
      ?.slice(0, 3)
      .map((tag) => el("span", { class: "sg-tag", "aria-hidden": "true" }, tag));
    if (!row.runs) return [...link, ...(tags ?? [])];
    const toggle = () => {
      if (!this.#opened.delete(row)) this.#opened.add(row);
      this.#render();
    };
    const seeds = button(counted(row.runs.length, "seed"), toggle, {
      class: "sg-open",
      "aria-expanded": String(this.#opened.has(row)),
      "data-key": row.id,
    });
    const names = row.runs
      .filter((run) => row.leftOut.has(run.id))
      .map((run) => run.name.split("/").at(-1));
    const title = groupCaveats([row]).join("\n");
    return [
      ...link,
      seeds,
      names.length > 0 && el("small", { class: "sg-bad", title }, `without ${names.join(", ")}`),
    ];
  }

  #tick(rows, on) {
    const ticked = new Set(tickedRows(this.catalogue, this.view));
    for (const row of rows) ticked[on ? "add" : "delete"](row);
    const ids = (isGroup) =>
      [...ticked].filter((row) => Boolean(row.runs) === isGroup).map((row) => row.id);
    this.view.set({ run: ids(false), group: ids(true) });
  }

  #showTicks() {
    const ticked = tickedRows(this.catalogue, this.view);
    for (const [row, tick] of this.ticks) tick.checked = ticked.includes(row);
    this.tickAll.checked =
      this.ticks.size > 0 && [...this.ticks.values()].every((tick) => tick.checked);
    this.compare.href = compareUrl(ticked);
    this.compare.textContent = ticked.length ? `Compare ${ticked.length}` : "Compare";
  }

  #showFoot(shown, ranked) {
    const more = () => {
      this.#limit *= 4;
      this.#render();
    };
    const sentences = [
      this.kept.length < this.runs.length &&
        `${number(this.kept.length)} of ${counted(this.runs.length, "run")} pass the filter.`,
      ...this.unknown.map((key) => `No run has a setting “${key}”.`),
      shown.length < this.rows.length &&
        `The first ${number(shown.length)} of ${number(this.rows.length)} rows.`,
      ranked &&
        new Set(shown.map(headlineOf)).size > 1 &&
        "Runs are ranked only against those with the same headline.",
      shown.some((row) => row.runs) && "± is the 95% Student’s t interval of the mean over seeds.",
    ];
    fill(
      this.foot,
      el("p", { role: "status" }, sentences.filter(Boolean).join(" ")),
      shown.length < this.rows.length && button("Show more", more),
    );
  }
}
