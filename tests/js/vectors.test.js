// What the browser redoes must pass the same vectors: see tests/comparison/test_vectors.py.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as format from "../../theme/scripts/data/format.js";
import * as maths from "../../theme/scripts/data/maths.js";

const vectors = JSON.parse(
  readFileSync(new URL("../vectors.json", import.meta.url), "utf8"),
  (_, value) => (value === "nan" ? NaN : value),
);

function assertClose(found, expected) {
  if (Array.isArray(expected)) assert.equal(found.length, expected.length);
  if (expected && typeof expected === "object")
    for (const key of Object.keys(expected)) assertClose(found[key], expected[key]);
  else if (Number.isFinite(expected) && found !== null)
    assert.ok(
      Math.abs(found - expected) <= 1e-12 + 1e-6 * Math.abs(expected),
      `${found} is not ${expected}`,
    );
  else assert.equal(found, expected);
}

const checks = {
  number: (value, text) => assert.equal(format.number(format.parseNumber(value)), text),
  t95: (freedom, quantile) => assertClose(maths.t95(freedom), quantile),
  spread(values, expected, text) {
    assertClose(maths.spread(values), expected);
    assert.equal(format.meanAndSd(maths.spread(values)), text);
  },
  verdict: (one, base, expected) => assertClose(maths.verdict(one, base), expected),
  verdict_text: (word, difference, interval, reason, text) =>
    assert.equal(format.describeVerdict({ word, difference, interval, reason }), text),
  smooth: (values, weight, expected) => assertClose(maths.smooth(values, weight), expected),
  band(curves, expected) {
    const found = maths.band(curves.map(([x, y]) => ({ x, y })));
    assertClose({ ...found, mean: found.y }, expected);
  },
  score: ([x, y], rule, goal, until, expected) =>
    assertClose(maths.score({ x, y }, rule, goal, until ?? undefined), expected),
  shared_step: (short, long, sampled, expected) =>
    assert.equal(maths.sharedStep(short, long, sampled), expected),
};

for (const [name, cases] of Object.entries(vectors))
  cases.forEach((one, place) => test(`${name} ${place + 1}`, () => checks[name](...one)));
