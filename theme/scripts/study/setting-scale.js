// Where a setting's values lie on an axis: on a linear or logarithmic scale, or side by side.

import { extent } from "../data/maths.js";
import { shortSetting } from "../table/columns.js";
import { order, sortable } from "../table/fields.js";

const FEW_VALUES = 6;

/** `texts` are a setting's values. `place` maps one to the axis, and `range` holds all places. */
export function settingScale(texts) {
  const values = [...new Set(texts)];
  const numeric = values.every((text) => typeof sortable(text) === "number");
  if (numeric && values.length > FEW_VALUES) {
    const range = extent([values.map(Number)]);
    // Values that were drawn on a log scale crowd at the low end of a linear one.
    const [low, high] = range;
    const median = Float64Array.from(values, Number).sort()[values.length >> 1];
    const isCrowded = median < (Math.sqrt(low * high) + (low + high) / 2) / 2;
    const kind = low > 0 && high / low >= 20 && isCrowded ? "logX" : "linear";
    return { kind, numeric, range, place: Number };
  }
  values.sort((a, b) => order(sortable(a) ?? "", sortable(b) ?? ""));
  const places = new Map(values.map((text, i) => [text, i]));
  return {
    kind: "category",
    numeric,
    values,
    range: [0, values.length - 1],
    place: (text) => places.get(text),
  };
}

/** Gives a value as a label of at most so many characters. */
export function settingLabel(text, room) {
  const short = shortSetting(text);
  return short.length > room ? `…${short.slice(1 - room)}` : short;
}
