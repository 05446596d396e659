// A histogram over steps, as bands between its quantiles.

import { number } from "../data/format.js";
import { loadScript, runUrl } from "../data/load.js";
import { el, fill } from "../dom.js";
import { linearTicks } from "../plot/ticks.js";
import { atStep } from "./albums.js";

const [WIDTH, HEIGHT] = [360, 190];
const MARGIN = { left: 52, right: 14, top: 8, bottom: 22 };
// Columns of a row, after its step: the lowest value, 5%, 25%, the median, 75%, 95%, the highest.
const BANDS = [
  [1, 7],
  [2, 6],
  [3, 5],
];
const MEDIAN = 4;

/** The figure, and a line that gives the quantiles at the step under the pointer. */
export async function bands(album) {
  const rows = (await loadScript(runUrl(album.id, "histograms~.js")))[album.index];
  if (!rows.length) return el("p", { class: "sg-empty" }, "Nothing was logged by then.");
  const x = scale(rows[0][0], rows.at(-1)[0], MARGIN.left, WIDTH - MARGIN.right, true);
  const [low, high] = [1, 7].map((column) => rows.map((row) => row[column]));
  const y = scale(Math.min(...low), Math.max(...high), HEIGHT - MARGIN.bottom, MARGIN.top);
  const line = (column) =>
    rows.flatMap((row) =>
      (rows.length > 1 ? [0] : [-20, 20]).map((aside) => `${x(row[0]) + aside},${y(row[column])}`),
    );
  const rule = el("line", { y1: MARGIN.top, y2: HEIGHT - MARGIN.bottom, class: "sg-rule" });
  const reading = el("small", { class: "sg-reading" });
  const read = (row) => {
    for (const end of ["x1", "x2"]) rule.setAttribute(end, x(row[0]));
    const [half, most, all] = BANDS.toReversed().map(
      ([from, to]) => `${number(row[from])} to ${number(row[to])}`,
    );
    const median = `${atStep(row[0], album.unit)}: median ${number(row[MEDIAN])}`;
    fill(reading, `${median} · 50% ${half} · 90% ${most} · all ${all}`);
  };
  const follow = ({ clientX }) => {
    const box = svg.getBoundingClientRect();
    const distance = (row) => Math.abs(x(row[0]) - ((clientX - box.left) / box.width) * WIDTH);
    read(rows.reduce((best, row) => (distance(row) < distance(best) ? row : best)));
  };
  const svg = el(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      class: "sg-bands",
      role: "img",
      "aria-label": `Quantiles of ${album.name} by ${album.unit}`,
      pointermove: follow,
      pointerdown: follow,
    },
    y.ticks.map(({ value, label }) => [
      el("line", { x1: MARGIN.left, x2: WIDTH - MARGIN.right, y1: y(value), y2: y(value) }),
      el("text", { x: MARGIN.left - 5, y: y(value) + 4, class: "sg-y" }, label),
    ]),
    x.ticks.map(({ value, label }) => el("text", { x: x(value), y: HEIGHT - 6 }, label)),
    BANDS.map(([from, to]) =>
      el("path", { d: `M${[...line(from), ...line(to).reverse()].join("L")}Z` }),
    ),
    el("polyline", { points: line(MEDIAN).join(" ") }),
    rule,
  );
  read(rows.at(-1));
  return [svg, reading];
}

/** Maps a range of values to one of positions. `ticks` are a few round values within it. */
function scale(low, high, from, to, whole = false) {
  const share = (value) => (low === high ? 0.5 : (value - low) / (high - low));
  const ticks =
    low === high ? [{ value: low, label: number(low) }] : linearTicks([low, high], 5, whole);
  return Object.assign((value) => from + share(value) * (to - from), { ticks });
}
