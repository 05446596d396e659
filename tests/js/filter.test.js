import assert from "node:assert/strict";
import { test } from "node:test";
import { filterRuns, withoutTermsOn } from "../../theme/scripts/table/filter.js";
import { catalogueOf } from "./example-catalogue.js";

const catalogue = catalogueOf({
  one: {
    tags: ["x", "paper draft"],
    status: "finished",
    duration: 90,
    steps: 10000,
    seed: "100",
    started: "2024-01-02T10:00:00Z",
    metric: "val_loss",
    config: { "optim.lr": 0.0003, opt: "adam", betas: "[0.9, 0.999]", clip: "null" },
  },
  two: {
    tags: ["x"],
    status: "incomplete",
    duration: 5400,
    steps: 2e6,
    seed: "200",
    started: "2024-01-03T10:00:00Z",
    config: { learning_rate: 0.01, opt: "sgd", clip: 1 },
  },
  three: { tags: ["xy"], status: "failed", duration: 700, seed: "3", lr: 0.5 },
  four: { seed: "4" },
});
const filter = (text) => filterRuns(catalogue, [...catalogue.runs.values()], text);
const kept = (text) => filter(text).kept.map(({ id }) => id);

const READABLE = {
  "": "one two three four",
  "tag=x": "one two",
  'tag="paper draft"': "one",
  "tag='paper draft'": "one",
  "tag!=x": "three four",
  "-tag=x": "three four",
  "-status=incomplete": "one three four",
  "not status=incomplete": "one three four",
  "!two": "one three four",
  "status=failed,finished": "one three",
  "status=failed,one": "",
  "duration<10m": "one",
  "duration < 10 min": "one",
  "duration>=1h30m": "two",
  "duration>100": "two three",
  "steps>1.5M": "two",
  "steps=10,000": "one",
  "seed=100,200": "one two",
  "seed=3,4": "three four",
  "lr<1": "one two three",
  "LR = 3e-4": "one",
  "learning_rate>0.1": "three",
  "lr<1, seed>100": "two",
  "lr<1,seed>100": "two",
  "lr<1 and seed>100": "two",
  "lr<1 && sgd": "two",
  "opt=adam or seed=4": "one four",
  "betas=[0.9, 0.999]": "one",
  "clip=none": "one three four",
  "started=2024-01-02": "one",
  "started>2024-01-02": "two",
  "started<=2024-01-03": "one two",
  '"or"': "",
};
for (const [text, expected] of Object.entries(READABLE)) {
  test(`“${text}” keeps ${expected || "nothing"}`, () => {
    assert.deepEqual(filter(text).faults, []);
    assert.equal(kept(text).join(" "), expected);
  });
}

const UNREADABLE = {
  "optim=adam": /no run has a setting “optim”. Similar: optim.lr/,
  "-nothing=1": /no run has a setting “nothing”/,
  "lr<abc": /lr takes a number/,
  "duration<10x": /such as 90s, 10m/,
  "lr<<1": /a term has one of/,
  "lr=>1": /a term has one of/,
  "0.1<lr<1": /no run has a setting “0.1”/,
  "<1": /write a term as/,
  "(one or two)": /without brackets/,
  "val_loss<1": /write score, best or last/,
};
for (const [text, message] of Object.entries(UNREADABLE)) {
  test(`“${text}” says that it cannot be read`, () => {
    assert.match(filter(text).faults[0], message);
    assert.deepEqual(kept(text), []);
  });
}

test("a term that is still being typed says so and hides nothing", () => {
  assert.match(filter("lr<").faults[0], /needs a value/);
  assert.equal(kept("lr<").length, 4);
});

test("runs that a term cannot judge are counted", () => {
  assert.deepEqual(filter("lr<1").remarks, ["1 run has no lr."]);
});

test("the terms on one key can be taken out", () => {
  assert.equal(withoutTermsOn('lr>=1 "a b" lr<2 blr=3', "lr"), '"a b" blr=3');
});
