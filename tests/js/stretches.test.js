import assert from "node:assert/strict";
import { test } from "node:test";
import { stretchMeans } from "../../theme/scripts/plot/stretches.js";

test("a long curve becomes the means of its finite values, within its own ends", () => {
  const curve = { x: [0, 1, 2, 3, 4, 9, 10, 11], y: [1, 2, 3, NaN, 4, 10, 6, 8] };
  const { x, y } = stretchMeans(curve, [0, 30], 3);
  assert.deepEqual(
    [[...x], [...y]],
    [
      [5, 11],
      [4, 7],
    ],
  );
  assert.equal(stretchMeans(curve, [0, 2], 3), curve);
});
