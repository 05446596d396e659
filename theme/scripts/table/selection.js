// Which of a page's runs the reader has filtered and ticked, and the controls for both.

import { compareUrl, keptRows, linkedIds } from "../data/catalogue.js";
import { counted, number } from "../data/format.js";
import { button, checkbox, el, fill, searchBox } from "../dom.js";
import { filterRuns } from "./filter.js";

export const TYPING_PAUSE = 200; // milliseconds, after which plots follow the filter

export class Selection {
  #filtered;
  #followers = [];

  constructor(catalogue, studies, view) {
    this.view = view;
    this.take(catalogue, studies);
  }

  /** Takes new data, as when `sitegen serve` has seen a log grow. */
  take(catalogue, studies) {
    const runs = [...new Set(studies.flatMap((study) => study.runs))];
    Object.assign(this, { catalogue, studies, runs });
    this.#filtered = null;
    for (const listener of this.#followers) listener();
  }

  /** Gives the studies with these ids, or all. */
  named(ids) {
    const wanted = new Set(ids);
    return this.studies.filter(({ id }) => !ids || wanted.has(id));
  }

  /** The filter's result, with the `ids` of the runs that it keeps. */
  get filtered() {
    const text = this.view.get("filter");
    if (this.#filtered?.text !== text) {
      const result = filterRuns(this.catalogue, this.runs, text);
      this.#filtered = { ...result, text, ids: new Set(result.kept.map(({ id }) => id)) };
    }
    return this.#filtered;
  }

  rowsOf(study) {
    return keptRows(study, this.filtered.ids, this.view.get("ungrouped"));
  }

  /** Calls the listener now, and whenever other rows pass or the data is new. */
  follow(listener) {
    this.#followers.push(listener);
    this.view.on(["filter", "ungrouped"], listener);
    listener();
  }

  /** The ticked rows, hidden or not. */
  get ticked() {
    const ids = [...this.view.all("group"), ...this.view.all("run")];
    return [...new Set(ids.flatMap((id) => this.catalogue.find(id)))];
  }

  /** Gives a test of whether a row is ticked. */
  tickTest() {
    const ids = new Set(this.ticked.map(({ id }) => id));
    return (row) =>
      Object.values(linkedIds([row]))
        .flat()
        .every((id) => ids.has(id));
  }

  tick(rows, on) {
    const [before, changed] = [linkedIds(this.ticked), linkedIds(rows)];
    const after = (kind) => {
      const ids = new Set(before[kind]);
      for (const id of changed[kind]) ids[on ? "add" : "delete"](id);
      return [...ids];
    };
    this.view.set({ run: after("run"), group: after("group") });
  }

  /** Gives the filter box, the choice to group seeds, and a line that says what passes. */
  filterControls() {
    const { view } = this;
    const box = searchBox(
      "Filter runs",
      "Filter runs: text, or terms such as lr<1e-3",
      "",
      (text) => view.set({ filter: text }),
    );
    const grouping = checkbox("Group seeds", true, (on) => view.set({ ungrouped: !on && "1" }));
    grouping.hidden = !this.runs.some((run) => run.entry.runs);
    const status = el("p", { class: "sg-filter-status", role: "status" });
    this.follow(() => {
      const { kept, faults, remarks, text } = this.filtered;
      if (box.value !== text) box.value = text;
      box.setAttribute("aria-invalid", faults.length > 0);
      grouping.firstChild.checked = !view.get("ungrouped");
      const count = `${number(kept.length)} of ${counted(this.runs.length, "run")} pass the filter. `;
      fill(
        status,
        faults.map((fault) => el("span", { class: "sg-bad" }, `${fault} `)),
        text.trim() ? count + remarks.join(" ") : null,
      );
    });
    return { box, grouping, status };
  }

  /** Gives the buttons that clear the ticks and, unless `picking`, compare the rows in sight. */
  tickControls(picking) {
    const clear = button("Clear ticks", () => this.view.set({ run: "", group: "" }));
    const compare = el("a", { class: "sg-button sg-primary", hidden: picking });
    const aside = el("span", { class: "sg-hidden-ticks" });
    const controls = el("span", { class: "sg-ticks" }, aside, clear, compare);
    const update = () => {
      const { ticked } = this;
      const passes = (row) => (row.runs ?? [row]).some(({ id }) => this.filtered.ids.has(id));
      const inSight = picking ? ticked : ticked.filter(passes);
      const unseen = ticked.length - inSight.length;
      controls.toggleAttribute("data-any", ticked.length > 0);
      clear.hidden = !ticked.length;
      aside.hidden = !unseen;
      aside.textContent = `${counted(unseen, "tick")} hidden by the filter`;
      compare.href = compareUrl(inSight);
      compare.textContent = inSight.length ? `Compare ${inSight.length}` : "Compare";
    };
    this.view.on(["run", "group"], update);
    this.follow(update);
    return controls;
  }
}
