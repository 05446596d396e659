// Where an axis has its ticks, how they are labelled, and how values map to pixels.

const SUFFIXES = [
  [1e9, "B"],
  [1e6, "M"],
  [1e3, "k"],
];
const LOG_MULTIPLES = [[1, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]];
const LETTER_PIXELS = 6.5;

const tidy = (value) => Number(value.toPrecision(15));
const decimalsOf = (value) => {
  const [digits, exponent] = tidy(value).toExponential().split("e");
  return Math.max(0, (digits.split(".")[1]?.length ?? 0) - Number(exponent));
};
const fixed = (value, decimals) =>
  value.toLocaleString("en-US", {
    minimumFractionDigits: Math.min(decimals, 20),
    maximumFractionDigits: Math.min(decimals, 20),
  });
const scientific = (value) => tidy(value).toExponential().replace("+", "");

/** The ticks of both axes of a scene that is drawn at this size, each as {value, label}. */
export function sceneTicks(scene, width, height) {
  const room = Math.min(Math.max(Math.floor(height / 34), 4), 8);
  return {
    x: named(scene.categories) ?? xTicks(scene, width - 64),
    y: named(scene.yCategories) ?? (scene.kind === "log" ? logTicks : linearTicks)(scene.y, room),
  };
}

const named = (categories) => categories?.map((label, value) => ({ value, label }));

function xTicks(scene, width) {
  const whole = ["step", "position"].includes(scene.xColumn) && scene.x[1] - scene.x[0] >= 1;
  for (let most = 9; ; most--) {
    const ticks =
      scene.kind === "logX" ? logTicks(scene.x, most) : linearTicks(scene.x, most, whole);
    const letters = Math.max(...ticks.map(({ label }) => label.length));
    if (most === 2 || most * (letters * LETTER_PIXELS + 18) <= width) return ticks;
  }
}

/** Round values within a range, at most `most` intervals apart, all labelled in one style. */
export function linearTicks([low, high], most, whole = false) {
  const least = Math.max(high / most - low / most, whole ? 1 : 0);
  const power = Number(`1e${Math.floor(Math.log10(least))}`);
  const gap = power * [1, 2, 5, 10].find((multiple) => multiple * power >= least);
  const first = Math.ceil(low / gap);
  const values = Array.from({ length: most + 1 }, (_, i) => tidy((first + i) * gap) + 0).filter(
    (value) => value <= high,
  );
  const largest = Math.max(...values.map(Math.abs));
  const [scale, suffix] = SUFFIXES.find(([size]) => largest >= size) ?? [];
  const label = (value) => {
    if (value === 0) return "0";
    if (largest < 1e-3 || largest >= 1e12) return scientific(value);
    if (largest >= 1e4 && decimalsOf(gap / scale) <= 1)
      return fixed(value / scale, decimalsOf(gap / scale)) + suffix;
    return fixed(value, decimalsOf(gap));
  };
  return values.map((value) => ({ value, label: label(value) }));
}

/** Powers of ten, and their round multiples where there is room. */
export function logTicks([low, high], most) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const exponents = Array.from({ length: last - first + 1 }, (_, i) => first + i);
  const inRange = (multiples, stride = 1) =>
    exponents
      .filter((exponent) => exponent % stride === 0)
      .flatMap((exponent) => multiples.map((multiple) => Number(`${multiple}e${exponent}`)))
      .filter((value) => value >= low && value <= high);
  const choices = LOG_MULTIPLES.map((multiples) => inRange(multiples));
  if (choices[0].length < 4) return linearTicks([low, high], most);
  const values =
    choices.find((choice) => choice.length <= most + 1) ??
    inRange([1], Math.ceil(choices.at(-1).length / most));
  return values.map((value) => ({ value, label: logLabel(value) }));
}

function logLabel(value) {
  if (value < 1e-3 || value >= 1e12) return scientific(value);
  const [scale, suffix] = SUFFIXES.find(([size]) => value >= size) ?? [1, ""];
  return tidy(value / scale) + suffix;
}

/** Maps a scene's values to the pixels of a box, {left, top, width, height}, and x back. */
export function frameOf(scene, box) {
  const share = (range, log) => {
    const scaled = log ? Math.log : Number;
    const [low, high] = range.map((end) => scaled(end));
    return (value) => (scaled(value) - low) / (high - low);
  };
  const across = share(scene.x, scene.kind === "logX");
  const up = share(scene.y, scene.kind === "log");
  return {
    ...box,
    x: (value) => box.left + box.width * across(value),
    y: (value) => box.top + box.height * (1 - up(value)),
    valueAt: (pixel) => scene.x[0] + ((pixel - box.left) / box.width) * (scene.x[1] - scene.x[0]),
  };
}
