// Numbers as people read them. Python prints the same digits: both pass tests/vectors.json.

export const MISSING = "–";
export const SD_NOTE = "± is the standard deviation over n seeds.";

const withCommas = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Our JSON spells non-finite numbers as strings. */
export function parseNumber(value) {
  return { nan: NaN, inf: Infinity, "-inf": -Infinity }[value] ?? value;
}

/** Rounded to so many significant digits. An exact half goes to the even one, as in Python. */
export function rough(value, digits) {
  if (!Number.isFinite(value)) return value;
  const [, kept, rest, exponent] = value
    .toExponential(100)
    .match(`^(-?\\d\\.\\d{${digits - 1}})(\\d+)(e.+)`);
  const down = /^50*$/.test(rest) && /[02468]\.?$/.test(kept);
  return Number(down ? kept + exponent : value.toPrecision(digits));
}

/** Four significant digits, or fewer where those are exact: 0.9, -9.370, 1e-04, 1,157,200. */
export function number(value) {
  if (value == null) return MISSING;
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "inf" : "-inf";
  const rounded = rough(value, 4);
  if (value && !(Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e12)) {
    const shown = Number.isFinite(rounded) ? rounded : value;
    return shown.toExponential(rounded === value ? undefined : 3).replace(/(e[+-])(\d)$/, "$10$2");
  }
  if (Math.abs(rounded) >= 1000 || Number.isInteger(value)) {
    const half = Math.abs(value % 1) === 0.5;
    return withCommas.format((half ? 2 * Math.round(value / 2) : value) + 0);
  }
  const looksPerfect = (shown) => value < shown && (shown === 1 || shown === 100);
  let digits = 4;
  while (digits < 9 && looksPerfect(rough(value, digits))) digits++;
  return rounded === value ? String(value) : rough(value, digits).toPrecision(digits);
}

/** Such as "0.8100 ± 0.010", or "2 ± 1". `SD_NOTE` says what it means, and must travel with it. */
export function meanAndSd({ mean, sd }) {
  if (sd == null) return number(mean);
  const shown = rough(sd, sd >= 1000 ? 4 : sd >= 100 ? 3 : 2);
  if (mean % 1 === 0 && shown % 1 === 0) return `${number(mean)} ± ${number(shown)}`;
  return `${withZeros(mean, 4)} ± ${withZeros(shown, 2)}`;
}

function withZeros(value, digits) {
  const size = Math.abs(value);
  const short = size >= 1e-3 && size < 10 ** (digits - 1) && rough(value, digits) === value;
  return short ? value.toPrecision(digits) : number(value);
}

/** An interval as "[low, high]". */
export function interval(low, high) {
  return `[${number(low)}, ${number(high)}]`;
}

/** A verdict as text, such as "+0.027 [0.003080, 0.05092] (better)". */
export function describeVerdict({ word, difference, interval: half, reason }) {
  if (word === "same") return "none";
  if (difference == null) return `not compared: ${reason}`;
  const change = (difference > 0 ? "+" : "") + number(rough(difference, 4));
  const ends = half ? ` ${interval(difference - half, difference + half)}` : "";
  return `${change}${ends} (${word ?? `no verdict: ${reason}`})`;
}

/** Such as "3 runs". */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}
