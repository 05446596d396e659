// The site's search for runs. It reads a query as the run filter does, and looks through all of
// a run's notes and names for the very letters, so that no language needs cutting into words.

import { columnsNamed, filterRuns, onceEach, parse } from "./filter.js";
import { valueOf } from "./fields.js";

const AROUND = 60; // characters of a note on each side of a word that was found

export class RunSearch {
  /** `texts` is what sitegen/report/search.py writes. */
  constructor(catalogue, texts) {
    const lists = texts.lists.map((names) => ({ names, text: names.join("\n").toLowerCase() }));
    this.catalogue = catalogue;
    this.runs = [...catalogue.runs.values()];
    this.details = new Map(
      this.runs.map((run) => {
        const [prose, ...places] = texts.runs[run.id];
        const own = places.map((place) => lists[place]);
        return [run, { prose, own, lower: [prose.toLowerCase(), ...own.map(({ text }) => text)] }];
      }),
    );
  }

  /** Gives the runs that match, the closest name first, each with the text that matched. */
  find(query) {
    const more = (run) => this.details.get(run).lower;
    const keep = (text) => filterRuns(this.catalogue, this.runs, text, more).kept;
    const literally = query.replaceAll('"', " ").replace(/\S+/g, '"$&"');
    // `a=b` may be a setting, or part of a name or a note.
    const [asTerms, asText] = [keep(query), /[^\w\s-]/.test(query) ? keep(literally) : []];
    const terms = parse(this.catalogue, asTerms.length ? query : literally).flat();
    if (!terms.length) return [];
    const wanted = terms.filter(({ negated }) => !negated);
    const words = wanted.flatMap(({ word }) => word?.replaceAll('"', "").toLowerCase() ?? []);
    const keys = wanted.flatMap(({ key }) =>
      key ? [[key, columnsNamed(this.catalogue, key)]] : [],
    );
    const tests = words.map((word) => onceEach((text) => spaced(text).includes(spaced(word))));
    const wholeWords = (run) => tests.filter((test) => more(run).some(test)).length;
    const isSetting = keys.length > 0 && asTerms.length > 0;
    return [...new Set([...asTerms, ...(isSetting ? [] : asText)])]
      .map((run) => ({
        run,
        closeness: closeness(run, query.trim().toLowerCase(), words) + wholeWords(run) / 2,
      }))
      .sort((a, b) => b.closeness - a.closeness || a.run.name.length - b.run.name.length)
      .map(({ run }) => ({ run, words, excerpt: () => this.#excerpt(run, words, keys) }));
  }

  #excerpt(run, words, keys) {
    const { prose, own } = this.details.get(run);
    const matches = (text) => words.some((word) => text.toLowerCase().includes(word));
    const compared = keys.map(([key, columns]) => {
      const values = columns.map((column) => valueOf(this.catalogue, run, column));
      return `${key} = ${values.find((value) => value != null)}`;
    });
    const settings = run.pairs.map((pair) => this.catalogue.pairs[pair].join(" = "));
    const found = [...(run.tags ?? []), ...settings, ...own[0].names].filter(matches).slice(0, 4);
    const parts = [run.path ?? run.id, run.trainer, ...compared, ...found, around(prose, words)];
    return parts.filter((part) => part && part !== run.name).join(" · ");
  }
}

const spaced = (text) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;

/** A whole name beats its last part, which beats whole words of it, which beat any part of it. */
function closeness(run, query, words) {
  const names = [run.name, run.path ?? run.id, run.id].map((name) => name.toLowerCase());
  if (names.includes(query)) return Infinity;
  const inName = (word) => {
    if (names.some((name) => name.endsWith(`/${word}`))) return 8;
    if (!names.some((name) => name.includes(word)))
      return run.tags?.some((tag) => tag.toLowerCase() === word) ? 3 : 0;
    return names.some((name) => spaced(name).includes(spaced(word))) ? 4 : 2;
  };
  return words.reduce((sum, word) => sum + inName(word), 0);
}

/** Gives the part of a text around the first of the words that it holds, or else its start. */
export function around(text, words) {
  const lower = text.toLowerCase();
  const at = words.map((word) => lower.indexOf(word)).find((place) => place >= 0) ?? 0;
  const [from, to] = [Math.max(at - AROUND, 0), at + 2 * AROUND];
  return (from ? "…" : "") + text.slice(from, to) + (to < text.length ? "…" : "");
}

/** Gives the text as HTML, with the words marked. */
export function marked(text, words) {
  const escape = (part) => part.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const patterns = words.filter(Boolean).map((word) => word.replace(/[^\w\s\P{ASCII}]/gu, "\\$&"));
  if (!patterns.length) return escape(text);
  return text
    .split(new RegExp(`(${patterns.join("|")})`, "i"))
    .map((part, i) => (i % 2 ? `<mark>${escape(part)}</mark>` : escape(part)))
    .join("");
}
