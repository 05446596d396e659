// The run filter: words, comparisons such as `lr<1e-3`, negation, and alternatives after `or`.

import { counted } from "../data/format.js";
import { FIELDS, order, sortable, valueOf } from "./fields.js";

const NICKNAMES = {
  lr: ["learning_rate", "logged_lr"],
  learning_rate: ["lr", "logged_lr"],
  bs: ["batch_size"],
  tags: ["tag"],
  step: ["steps"],
  headline: ["metric"],
};
const TESTS = {
  "<": (sign) => sign < 0,
  "<=": (sign) => sign <= 0,
  ">": (sign) => sign > 0,
  ">=": (sign) => sign >= 0,
  "=": (sign) => sign === 0,
};
const SECONDS = { s: 1, m: 60, h: 3600, d: 86400 };
const TIME_SPAN = /(\d*\.?\d+)(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?)/g;
const COMPARISON = /^([^<>!="]+|"[^"]*")([<>!=]=|[<>=])(.*)$/s;

class Unreadable extends Error {}

/**
 * Gives the runs that the text keeps, the `faults` of terms that cannot be read, and `remarks` on
 * runs that a term could not judge. `moreText` gives further lower-case text to find words in.
 */
export function filterRuns(catalogue, runs, text, moreText) {
  const [faults, remarks] = [new Set(), new Set()];
  const alternatives = parse(catalogue, text);
  if (!alternatives.length) return { kept: runs, faults: [], remarks: [] };
  const passing = (terms) =>
    terms.reduce((left, term) => {
      try {
        const holds = term.key
          ? comparison(catalogue, term, left, remarks)
          : mention(catalogue, term.word, moreText);
        return left.filter((run) => holds(run) !== term.negated);
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        faults.add(`Cannot read “${term.text}”: ${error.message}`);
        return term.values?.[0] === "" ? left : []; // one that is still being typed hides nothing
      }
    }, runs);
  const kept = new Set(alternatives.flatMap(passing));
  return { kept: runs.filter((run) => kept.has(run)), faults: [...faults], remarks: [...remarks] };
}

/** Gives the alternatives, each a list of terms that must all hold. */
export function parse(catalogue, text) {
  const tight = text
    .replace(/[“”]/g, '"')
    .replace(
      /(?<=duration\s*[<>!=]+\s*\d*\.?\d+) (?=(s|sec|m|min|h|d|(second|minute|hour|day)s?)\b)/gi,
      "",
    )
    .replace(/(?<=^|[\s=])'([^']*)'(?=$|[\s,])/g, '"$1"')
    .replace(/"[^"]*"?|\s*([<>!=]=|[<>=])\s*/g, (all, operator) => operator ?? all);
  const alternatives = [[]];
  let negateNext = false;
  for (const token of tight.match(/(?:"[^"]*"?|\[[^\]]*\]|[^\s"])+/g) ?? []) {
    if (/^(or|\|\|?)$/i.test(token)) alternatives.push([]);
    else if (/^not$/i.test(token)) negateNext = true;
    else if (!/^(and|&&?)$/i.test(token)) {
      const terms = termsOf(catalogue, token);
      if (negateNext && terms.length) terms[0].negated = !terms[0].negated;
      negateNext = false;
      alternatives.at(-1).push(...terms);
    }
  }
  return alternatives.filter((terms) => terms.length);
}

/** A comma parts two terms, except in `10,000` and between the values of `seed=1,2`. */
function termsOf(catalogue, token) {
  const terms = [];
  for (const text of token.match(/(?:"[^"]*"?|\[[^\]]*\]|(?<=\d),\d{3}(?!\d)|[^,;，"])+/g) ?? []) {
    const negated = /^[-!][^=]/.test(text);
    const bare = negated ? text.slice(1) : text;
    const [, key, operator, value] = bare.match(COMPARISON) ?? [];
    const before = terms.at(-1);
    if (key) {
      terms.push({
        text,
        negated: negated !== (operator === "!="),
        key: unquoted(key),
        operator: { "==": "=", "!=": "=" }[operator] ?? operator,
        values: [unquoted(value)],
      });
    } else if (before?.operator === "=" && isFurtherValue(catalogue, before, unquoted(text))) {
      before.values.push(unquoted(text));
    } else terms.push({ text, negated, word: bare });
  }
  return terms;
}

function unquoted(text) {
  return text.replaceAll('"', "");
}

function isFurtherValue(catalogue, { key, values }, text) {
  const wanted = sortable(text);
  if (typeof wanted === "number") return typeof sortable(values[0]) === "number";
  const columns = columnsNamed(catalogue, key);
  return [...catalogue.runs.values()].some((run) =>
    valuesIn(catalogue, run, columns).some((value) => sortable(value) === wanted),
  );
}

function mention(catalogue, quoted, moreText) {
  if (/[<>]|^!?=|^\(|\)$/.test(quoted.replace(/"[^"]*"?/g, "")))
    throw new Unreadable("write a term as lr<1e-3, without brackets. Put plain text in quotes.");
  const word = unquoted(quoted).toLowerCase();
  const inSettings = catalogue.pairs.map(
    ([, value]) => word.length > 2 && value.toLowerCase().includes(word),
  );
  const inText = onceEach((text) => text.includes(word));
  return (run) =>
    wordsOf(run).includes(word) ||
    run.pairs.some((pair) => inSettings[pair]) ||
    Boolean(moreText?.(run).some(inText));
}

/** Makes a test run once for each text, since many runs share their long lists of names. */
export function onceEach(test) {
  const known = new Map();
  return (text) => known.get(text) ?? known.set(text, test(text)).get(text);
}

function wordsOf(run) {
  const kinds = run.findings?.map(([, kind]) => kind);
  const { id, path, name, trainer, status, metric, task, method, tags } = run;
  run.words ??= [id, path, name, trainer, status, metric, task, method, tags, kinds]
    .join(" ")
    .toLowerCase();
  return run.words;
}

/** Gives the columns that a key may mean, the likeliest first: `lr` finds `optimizer.lr` too. */
export function columnsNamed(catalogue, key) {
  const lower = key.toLowerCase();
  const others = Object.hasOwn(NICKNAMES, lower) ? NICKNAMES[lower] : [];
  const settings = (test) =>
    [lower, ...others].flatMap((name) =>
      catalogue.keys.filter((own) => test(own.toLowerCase(), name)).map((own) => `.${own}`),
    );
  const fields = (names) => names.filter((name) => Object.hasOwn(FIELDS, name));
  return [
    ...fields([lower]),
    ...settings((own, name) => own === name),
    ...settings((own, name) => own.endsWith(`.${name}`) || own.endsWith(`/${name}`)),
    ...fields(others),
  ];
}

/** A run is judged by the first of the columns that it has. */
function valuesIn(catalogue, run, columns) {
  for (const column of columns) {
    const value = valueOf(catalogue, run, column);
    if (value != null) return [value].flat();
  }
  return [];
}

function comparison(catalogue, { key, operator, values }, runs, remarks) {
  const columns = columnsNamed(catalogue, key);
  if (!columns.length) throw new Unreadable(unknownKey(catalogue, key));
  if (values[0] === "") throw new Unreadable("it needs a value.");
  if (/^[<>=]/.test(values[0]) || (operator !== "=" && /[<>=]/.test(values[0])))
    throw new Unreadable("a term has one of <, <=, =, !=, >= and >.");
  const found = new Map(runs.map((run) => [run, valuesIn(catalogue, run, columns)]));
  const stated = [...found.values()].flat().map(sortable);
  const numeric = stated.some((one) => typeof one === "number");
  const onlyNumbers = numeric && !stated.some((one) => typeof one === "string");
  const targets = values.flatMap((text) => {
    const amount = columns[0] === "duration" ? seconds(text) : scaled(text);
    const plain = sortable(text);
    if (onlyNumbers && amount == null && typeof plain === "string" && !/^none$/i.test(text)) {
      const examples = columns[0] === "duration" ? "90s, 10m or 1h30m" : "3e-4 or 10k";
      throw new Unreadable(`${key} takes a number, such as ${examples}.`);
    }
    // `seed=100,200` may be one number or two.
    const parts = operator === "=" && amount != null ? text.split(",").map(sortable) : [];
    return [/^none$/i.test(text) && onlyNumbers ? null : plain, ...parts, amount ?? plain];
  });
  const lacking = [...found.values()].filter((own) => !own.length).length;
  if (lacking && columns.at(-1) !== "tag" && columns[0] !== "tag")
    remarks.add(`${counted(lacking, "run")} ${lacking === 1 ? "has" : "have"} no ${key}.`);
  const holds = (value, target) => {
    if (value === null || typeof value !== typeof target)
      return operator === "=" && value === target;
    // A day stands for all of its moments.
    const cut = columns[0] === "started" ? String(value).slice(0, target.length) : value;
    return TESTS[operator](order(cut, target));
  };
  return (run) => {
    const own = found.get(run);
    return (own.length ? own : [null]).some((value) =>
      targets.some((target) => holds(sortable(value), target)),
    );
  };
}

function unknownKey(catalogue, key) {
  const lower = key.toLowerCase();
  if ([...catalogue.runs.values()].some((run) => run.metric?.toLowerCase() === lower))
    return "for the headline, write score, best or last.";
  const similar = catalogue.keys.filter((own) => own.toLowerCase().includes(lower)).slice(0, 3);
  return `no run has a setting “${key}”.${similar.length ? ` Similar: ${similar.join(", ")}.` : ""}`;
}

/** Reads `10k` and `1.5M`, as the axes write them, and `10,000`, as the table does. */
function scaled(text) {
  const [, digits, suffix] =
    text.toLowerCase().match(/^(-?\d+(?:,\d{3})*(?:\.\d+)?)([kmb]?)$/) ?? [];
  return digits && Number(`${digits.replaceAll(",", "")}e${{ k: 3, m: 6, b: 9 }[suffix] ?? 0}`);
}

/** Reads `90s`, `10min` or `1h30m`. */
function seconds(text) {
  const spans = [...text.toLowerCase().matchAll(TIME_SPAN)];
  if (spans.map(([span]) => span).join("") !== text.toLowerCase()) return null;
  return spans.reduce((sum, [, amount, unit]) => sum + amount * SECONDS[unit[0]], 0);
}

/** Gives the filter's text without its comparisons of one key. */
export function withoutTermsOn(text, key) {
  const isOnKey = (token) => unquoted(token.match(COMPARISON)?.[1] ?? "") === key;
  const tokens = text.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
  return tokens.some(isOnKey) ? tokens.filter((token) => !isOnKey(token)).join(" ") : text.trim();
}
