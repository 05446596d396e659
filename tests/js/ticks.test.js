import assert from "node:assert/strict";
import { test } from "node:test";
import { logged } from "../../theme/scripts/plot/reading.js";
import { linearTicks, logTicks } from "../../theme/scripts/plot/ticks.js";

const labels = (ticks) => ticks.map(({ label }) => label).join(" ");

test("linear ticks are round, and labelled in one style", () => {
  const cases = [
    [[61228, 61246], "61,230 61,235 61,240 61,245"],
    [[-2000, 102000], "0 50k 100k"],
    [[1.1e6, 2.6e6], "1.5M 2.0M 2.5M"],
    [[-0.25, 0.25], "-0.2 -0.1 0 0.1 0.2"],
    [[0.89e-4, 1.11e-4], "9e-5 9.5e-5 1e-4 1.05e-4 1.1e-4"],
    [[0.999915, 1.000005], "0.99992 0.99994 0.99996 0.99998 1.00000"],
    [[-1.7e308, 1.7e308], "-1e308 0 1e308"],
  ];
  for (const [range, expected] of cases) assert.equal(labels(linearTicks(range, 5)), expected);
  assert.equal(labels(linearTicks([0.9, 3.1], 8, true)), "1 2 3");
});

test("log ticks cover the whole range, however narrow or wide", () => {
  assert.equal(labels(logTicks([0.09, 3], 6)), "0.1 0.2 0.5 1 2");
  assert.equal(labels(logTicks([2.1, 2.9], 5)), "2.2 2.4 2.6 2.8");
  assert.equal(labels(logTicks([1e-9, 2e4], 5)), "1e-9 1e-6 0.001 1 1k");
});

test("a logged number keeps its digits, but not those that single precision adds", () => {
  const values = [7.654321, 12345.678, Math.fround(0.3), 123456789012, 3e-7, -Infinity, NaN];
  assert.equal(
    values.map(logged).join(" "),
    "7.654321 12,345.678 0.3 123,456,789,012 3e-7 -inf NaN",
  );
});
