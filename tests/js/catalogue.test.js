import assert from "node:assert/strict";
import { test } from "node:test";
import { catalogueOf } from "./example-catalogue.js";

const catalogue = catalogueOf(
  { a1: {}, a2: { aliases: ["old/a2"] }, lone: {} },
  { "seeds~a1": ["a1", "a2"] },
  { "seeds~split": ["old/a2", "lone", "gone"] },
);

const LINKS = {
  a2: "a2",
  "old/a2": "a2",
  "seeds~a1": "seeds~a1",
  "seeds~a2": "seeds~a1",
  "seeds~old/a2": "seeds~a1",
  "seeds~a1-of-old": "seeds~a1",
  "seeds~lone": "lone",
  "seeds~gone": undefined,
};
for (const [link, id] of Object.entries(LINKS))
  test(`a link to ${link} opens ${id}`, () => assert.equal(catalogue.find(link)[0]?.id, id));

test("a published group that has since split opens as what its runs are now in", () => {
  const ids = catalogue.find("seeds~split").map(({ id }) => id);
  assert.deepEqual(ids, ["seeds~a1", "lone"]);
});

test("the seeds of a group that is scored on a benchmark show that score", () => {
  const entry = { id: "seeds~a1", members: ["a1", "a2"], spreads: {}, leftOut: {} };
  const scored = { ...entry, aside: true, task: "arc", scores: { a1: 0.25, a2: 0.5 } };
  const [{ runs }] = catalogue.study({ id: "benchmarks", entries: [scored] }).rows;
  assert.deepEqual(
    runs.map(({ task, score }) => `${task} ${score}`),
    ["arc 0.25", "arc 0.5"],
  );
  assert.equal(catalogue.runs.get("a1").score, undefined);
});
