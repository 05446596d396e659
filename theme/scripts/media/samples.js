// A run's text samples: those of one step, or one prompt's over all steps. They are only ever text.

import { counted, number, parseNumber } from "../data/format.js";
import { loadScript, runUrl } from "../data/load.js";
import { button, checkbox, el, fill, searchBox } from "../dom.js";
import { atStep, showingFailure, stepsOf } from "./albums.js";

const A_PAGE = 10;
const PROMPT = /^(prompts?|inputs?|quer(y|ies)|questions?|instructions?|messages)$/i;
const SHORT = 24; // a column of such texts is shown beside the numbers
const FOLDED = 700; // so much is shown of a much longer text, which opens on a click

/** The samples of these steps. Each has its step and its cells by column. */
async function loadSamples(album, steps) {
  const items = album.items.filter((item) => steps.includes(item.step));
  const tables = items.map(async ({ file, step }) => {
    const table = await loadScript(runUrl(album.id, `samples~${file.split(".")[0]}.js`));
    table.samples ??= table.rows.map((row) => new Map(table.columns.map((c, i) => [c, row[i]])));
    return table.samples.map((cells) => ({ step, cells }));
  });
  return (await Promise.all(tables)).flat();
}

const textOf = (cell) =>
  Array.isArray(cell) ? cell.map((message) => message.content).join("\n") : String(cell ?? "");

/** The list with its search, order and pages. `show(step)` moves it to a step. */
export class Samples {
  #request = 0;
  #query = "";
  #order = "";
  #prompt = null;
  #everyStep = false;
  #page = 0;

  constructor(album) {
    this.album = album;
    this.list = el("div", { class: "sg-samples" });
    this.pager = el("div", { class: "sg-steps" });
    this.following = el("div", { class: "sg-steps" });
    this.orders = el("select", {
      class: "sg-input",
      "aria-label": "Order of the samples",
      change: () => this.#change(() => (this.#order = this.orders.value)),
    });
    const search = searchBox("Search the samples", "Search", "", (text) =>
      this.#change(() => (this.#query = text)),
    );
    const everyStep = checkbox("All steps", false, (on) =>
      this.#change(() => (this.#everyStep = on)),
    );
    this.hasSteps = stepsOf(album).length > 1;
    this.tools = el("div", { class: "sg-steps" }, search, this.orders, this.hasSteps && everyStep);
    this.node = el("div", {}, this.tools, this.following, this.list, this.pager);
  }

  show(step) {
    this.step = step;
    this.#change(() => (this.#prompt = null));
  }

  #change(apply) {
    apply();
    this.#page = 0;
    showingFailure(this.list, () => this.#load());
  }

  async #load() {
    const request = ++this.#request;
    const prompt = this.#prompt;
    const steps = prompt != null || this.#everyStep ? stepsOf(this.album) : [this.step];
    const all = await loadSamples(this.album, steps);
    if (request !== this.#request) return;
    this.columns = describeColumns(all);
    const words = this.#query.toLowerCase().split(/\s+/).filter(Boolean);
    this.found = all.filter(({ cells }) => {
      if (prompt != null && textOf(cells.get(this.columns.prompt)) !== prompt) return false;
      const text = words.length ? [...cells.values()].map(textOf).join("\n").toLowerCase() : "";
      return words.every((word) => text.includes(word));
    });
    this.#sort();
    this.tools.hidden = all.length < 2 && !this.hasSteps;
    const back = () => this.#change(() => (this.#prompt = null));
    const stepCount = new Set(this.found.map(({ step }) => step)).size;
    fill(
      this.following,
      prompt != null && [
        `One prompt, at ${counted(stepCount, this.album.unit)}`,
        button("Back to all prompts", back),
      ],
    );
    this.#draw();
  }

  #sort() {
    const choices = this.columns.sortable.flatMap((name) => [
      [`-${name}`, `Highest ${name} first`],
      [`+${name}`, `Lowest ${name} first`],
    ]);
    fill(
      this.orders,
      [["", "In logged order"], ...choices].map(([value, label]) =>
        el("option", { value, selected: value === this.#order }, label),
      ),
    );
    this.orders.hidden = !choices.length;
    if (!this.orders.value) return;
    const [sign, name] = [this.#order[0] === "-" ? -1 : 1, this.#order.slice(1)];
    const key = ({ cells }) => {
      const value = Number(parseNumber(cells.get(name)) ?? NaN);
      return Number.isNaN(value) ? Infinity : sign * value; // what has no value comes last
    };
    this.found.sort((a, b) => key(a) - key(b) || 0);
  }

  #draw() {
    const { found } = this;
    const start = this.#page * A_PAGE;
    const shown = found.slice(start, start + A_PAGE);
    fill(
      this.list,
      shown.map((sample) => this.#card(sample)),
      !found.length && el("p", { class: "sg-empty" }, "No sample matches."),
    );
    const turn = (by) => () => {
      this.#page += by;
      this.#draw();
      this.tools.scrollIntoView({ block: "nearest" });
    };
    const range = `${number(start + 1)}–${number(start + shown.length)} of `;
    fill(
      this.pager,
      found.length > A_PAGE && [
        button("Previous", turn(-1), { disabled: !start }),
        button("Next", turn(1), { disabled: start + A_PAGE >= found.length }),
      ],
      found.length > 1 &&
        el("output", {}, found.length > A_PAGE && range, counted(found.length, "sample")),
    );
  }

  #card({ step, cells }) {
    const { prompt, texts, facts } = this.columns;
    const follow = () => this.#change(() => (this.#prompt = textOf(cells.get(prompt))));
    const canFollow = prompt && this.hasSteps && this.#prompt == null;
    const present = (name) => cells.get(name) != null;
    return el(
      "article",
      {},
      el(
        "header",
        {},
        (this.#prompt != null || this.#everyStep) && el("b", {}, atStep(step, this.album.unit)),
        facts.filter(present).map((name) => fact(name, cells.get(name))),
        canFollow && button("This prompt over time", follow, { class: "sg-quiet" }),
      ),
      el(
        "div",
        {},
        texts.filter(present).map((name) => passage(name, cells.get(name))),
      ),
    );
  }
}

const isNumber = (cell) => typeof cell === "boolean" || typeof parseNumber(cell) === "number";

/** Tells the long texts from the rewards and other short facts, and finds the prompt. */
function describeColumns(samples) {
  const filled = new Map();
  for (const { cells } of samples.slice(0, 2000)) {
    for (const [name, cell] of cells) {
      if (!filled.has(name)) filled.set(name, []);
      if (cell != null) filled.get(name).push(cell);
    }
  }
  const repeatsStep = samples.every(({ step, cells }) => String(cells.get("step")) === `${step}`);
  const names = [...filled.keys()].filter((name) => name !== "step" || !repeatsStep);
  const sortable = names.filter((name) => filled.get(name).every(isNumber));
  const worded = names.filter((name) => !sortable.includes(name));
  const isLong = (cell) => Array.isArray(cell) || String(cell).length > SHORT;
  const texts = worded.filter((name, i) => i < 2 || filled.get(name).some(isLong));
  const prompt = worded.find((name) => PROMPT.test(name)) ?? (texts.length > 1 ? texts[0] : null);
  return { prompt, texts, sortable, facts: names.filter((name) => !texts.includes(name)) };
}

function fact(name, cell) {
  const value = parseNumber(cell);
  const shown = typeof value === "number" ? number(value) : textOf(cell);
  return el("span", {}, `${name} `, el("b", {}, shown));
}

function passage(name, cell) {
  const messages = Array.isArray(cell) ? cell : [{ content: textOf(cell) }];
  return el(
    "section",
    {},
    el("small", {}, name),
    messages.map(({ role, content }) =>
      el(
        "div",
        { class: role && "sg-message", "data-role": role },
        role && el("b", {}, role),
        foldable(content),
      ),
    ),
  );
}

function foldable(text) {
  if (text.length <= 1.5 * FOLDED) return el("p", {}, text);
  // The end holds the question of a few-shot prompt, and the answer of a completion.
  const node = el("p", {}, text.slice(0, FOLDED / 2));
  const hidden = `… ${counted(text.length - FOLDED, "more character")} …`;
  node.append(
    button(hidden, () => fill(node, text)),
    text.slice(-FOLDED / 2),
  );
  return node;
}
