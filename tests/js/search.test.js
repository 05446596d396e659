import assert from "node:assert/strict";
import { test } from "node:test";
import { RunSearch, marked } from "../../theme/scripts/table/search.js";
import { catalogueOf } from "./example-catalogue.js";

const runs = {
  "sweep/trial-0330": { config: { learning_rate: 0.003 } },
  mentions: { config: { learning_rate: 3, decay: 0.0004 } },
  "sweep/trial-033": { config: { learning_rate: 0.0003 } },
  "lr=0.1": {},
};
const notes = { mentions: `Like trial-033. ${"word ".repeat(2000)}这次实验使用了学习率预热策略。` };
const search = new RunSearch(catalogueOf(runs), {
  lists: [["layers.37.mlp.down"], []],
  runs: Object.fromEntries(Object.keys(runs).map((id, i) => [id, [notes[id] ?? "", +(i > 0), 1]])),
});
const found = (query) => search.find(query).map(({ run }) => run.id);

test("an exact name comes before longer names and mentions", () => {
  assert.deepEqual(found("trial-033"), ["sweep/trial-033", "sweep/trial-0330", "mentions"]);
});

test("a setting is found by its value, however that is spelled", () => {
  assert.deepEqual(found("learning_rate=3e-4"), ["sweep/trial-033"]);
  assert.deepEqual(found("lr = 0.0003"), ["sweep/trial-033"]);
});

test("a name that looks like a setting is found", () => {
  assert.deepEqual(found("lr=0.1"), ["lr=0.1"]);
});

test("words are found at the end of long notes, in Chinese, and in metrics' names", () => {
  assert.deepEqual(found("学习率"), ["mentions"]);
  assert.match(search.find("预热")[0].excerpt(), /^….*学习率预热/);
  assert.deepEqual(found("layers.37 down"), ["sweep/trial-0330"]);
  assert.deepEqual(found(" "), []);
});

test("text stays text", () => {
  assert.equal(marked("<b>a+(</b>", ["a+("]), "&#60;b&#62;<mark>a+(</mark>&#60;/b&#62;");
});
