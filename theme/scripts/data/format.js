// Numbers as people read them. `number` follows sitegen/analysis/formatting.py.

export const MISSING = "–";

const withCommas = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Our JSON spells non-finite numbers as strings. */
export function parseNumber(value) {
  return { nan: NaN, inf: Infinity, "-inf": -Infinity }[value] ?? value;
}

export function number(value) {
  if (value == null) return MISSING;
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "inf" : "-inf";
  const rounded = Number(value.toPrecision(4));
  if (value && !(Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e12)) {
    return value.toExponential(rounded === value ? undefined : 3).replace(/(e[+-])(\d)$/, "$10$2");
  }
  if (Math.abs(rounded) >= 1000 || Number.isInteger(value)) return withCommas.format(value + 0);
  const looksPerfect = (shown) => value < shown && (shown === 1 || shown === 100);
  let digits = 4;
  while (digits < 9 && looksPerfect(Number(value.toPrecision(digits)))) digits++;
  return rounded === value ? String(value) : value.toPrecision(digits);
}

export function meanAndInterval({ mean, interval }) {
  return interval == null ? number(mean) : `${number(mean)} ± ${number(interval)}`;
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** An axis label: short, yet with all the digits that tell it from its neighbours. */
export function tick(value, ticks) {
  const tidy = (x) => Number(x.toPrecision(12));
  const largest = Math.max(...ticks.map(Math.abs));
  const size = Math.abs(value);
  if (size === 0 || (size < largest * 1e-12 && Math.min(...ticks) < 0)) return "0";
  const evenlySpaced =
    Math.abs((ticks[1] - ticks[0]) / (ticks.at(-1) - ticks.at(-2)) - 1) < 1e-3 && ticks.length > 2;
  if ((evenlySpaced ? largest : size) < 1e-3 || size >= 1e12)
    return tidy(value).toExponential().replace("+", "");
  const [scale, suffix] = size >= 1e9 ? [1e9, "B"] : size >= 1e6 ? [1e6, "M"] : [1e3, "k"];
  const short =
    largest >= 1e4 && size >= 1e3 && ticks.every((x) => `${tidy(x / scale)}`.length < 7);
  if (short) return tidy(value / scale) + suffix;
  if (size >= 1e4 && Number.isInteger(value)) return number(value);
  const decimals = (x) => `${tidy(x)}`.match(/\.(\d+)$/)?.[1].length ?? 0;
  return value.toFixed(Math.max(decimals(value), ...(evenlySpaced ? ticks.map(decimals) : [])));
}
