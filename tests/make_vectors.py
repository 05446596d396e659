"""Writes vectors.json, which Python and the browser must both pass: python tests/make_vectors.py

Statistics come from SciPy, and smoothing from its linear filter. None comes from sitegen.
"""

import json
import math
from pathlib import Path

import numpy as np
from scipy import interpolate, signal, stats

NUMBERS = [
    (25 / 32, "0.7812"), (27 / 32, "0.8438"), (-25 / 32, "-0.7812"), (0.1 + 0.2, "0.3000"),
    (0.9, "0.9"), (-9.37001, "-9.370"), (0.0, "0"), (-0.0, "0"), (1234.5, "1,234"),
    (1235.5, "1,236"), (999.96, "1,000"), (1157200, "1,157,200"), (100.25, "100.2"),
    (1e-4, "1e-04"), (2**-11, "4.883e-04"), (1.0625e12, "1.062e+12"), (0.00099996, "0.001000"),
    (0.99997, "0.99997"), (99.999, "99.999"), (1.5e300, "1.5e+300"),
    ("nan", "NaN"), ("-inf", "-inf"),
]  # fmt: skip
SEEDS = [
    ([1, 2, 3], "2 ± 1"),
    ([0.2] * 5, "0.2000 ± 0"),
    ([0.2, 0.6 / 3, 0.1 + 0.1, 0.7 - 0.5], "0.2000 ± 0"),
    ([0.80, 0.81, 0.82], "0.8100 ± 0.010"),
    ([0.25, 0.75], "0.5000 ± 0.35"),
    ([1e4, 2e4], "15,000 ± 7,071"),
    ([0.803], "0.803"),
]
LOW, HIGH = [0.80, 0.81, 0.82], [0.826, 0.837, 0.848]
# One side's values, the base's, what else is known of each, and the word or the reason for none.
PAIRS = [
    (HIGH, LOW, {}, {}, "better"),
    (HIGH, LOW, {"goal": "min"}, {"goal": "min"}, "worse"),
    ([1, 5], [2, 2.1, 2.2, 2.3], {}, {}, "within noise"),
    ([1, 1, 1], [2, 2.1], {}, {}, "worse"),
    ([2], [1], {}, {}, "better"),
    ([0.3], [0.1 + 0.2], {}, {}, "same"),
    ([0.803], LOW, {}, {}, "one run against a group"),
    (HIGH, LOW, {"lost": 1}, {}, "seeds were lost"),
    (LOW, HIGH, {}, {"lost": 1}, "seeds were lost"),
    (LOW, HIGH, {"lost": 1}, {}, "worse"),
    (HIGH, LOW, {"goal": None}, {"goal": None}, "direction unknown"),
    (HIGH, LOW, {"task": "a"}, {"task": "b"}, "different tasks"),
    (HIGH, LOW, {"quantity": "a"}, {"quantity": "b"}, "different quantities"),
    ([], LOW, {}, {}, "no result"),
]
VERDICT_TEXTS = [
    ("better", 0.027, 0.02392, "", "+0.027 [0.003080, 0.05092] (better)"),
    ("same", 0, None, "", "none"),
    (None, -1, None, "seeds were lost", "-1 (no verdict: seeds were lost)"),
    (None, None, None, "different tasks", "not compared: different tasks"),
]
CURVES = [
    [([0, 10, 20], [0, 10, 20]), ([5, 15], [7, 17])],
    [([1, 2, 3, 4], [1, "nan", 2, 5]), ([3, 1, 2], [4, 2, 2.5]), ([2, 4], [0, 1])],
]
STEPS, VALUES = [0, 10, 50, 89, 90, 95, 100], [1, 9, 2, 4, 3, "nan", 6]
SCORES = [
    ("last:10%", "max", None, 4.5), ("last:10%", "max", 90, 3.5), ("best", "max", None, 9),
    ("best", "min", None, 1), ("last", "max", 60, 2), ("last:3", "max", 90, 3),
    ("mean", "max", 50, 4), ("best", None, None, 6), ("last", "max", -1, None),
]  # fmt: skip
SHARED_STEPS = [(2000, 8000, False, 2000), (90, 100, False, None), (89, 100, False, 89)]
SHARED_STEPS += [(12345, 80000, True, 12300)]


def spread(values):
    values = np.array(values, dtype=float)
    values = values[np.isfinite(values)]
    n = len(values)
    found = {"n": n, "mean": values.mean(), "sd": None, "interval": None}
    if n > 1:
        found |= {
            "sd": stats.tstd(values),
            "interval": stats.t.ppf(0.975, n - 1) * stats.sem(values),
        }
    return found


def verdict(ours, theirs, one, base, outcome):
    word = outcome if outcome in ("better", "worse", "within noise", "same") else None
    found = {"word": word, "difference": None, "interval": None, "reason": "" if word else outcome}
    if not outcome.startswith(("different", "no result")):
        found["difference"] = np.mean(ours) - np.mean(theirs)
        if min(len(ours), len(theirs)) > 1:
            low, high = stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval()
            found["interval"] = (high - low) / 2
    return [{"values": ours, "goal": "max"} | one, {"values": theirs, "goal": "max"} | base, found]


def smoothed(values, weight):
    found = np.array(values, dtype=float)
    finite = np.isfinite(found)
    sums, masses = signal.lfilter([1], [1, -weight], [found[finite], np.ones(finite.sum())])
    found[finite] = sums / masses
    return [values, weight, [one if math.isfinite(one) else "nan" for one in found]]


def band(curves):
    grid = sorted({step for steps, _ in curves for step in steps})
    columns = []
    for curve in curves:
        steps, values = np.array(curve, dtype=float)
        finite = np.isfinite(values)
        columns.append(
            interpolate.interp1d(steps[finite], values[finite], bounds_error=False)(grid)
        )
    spreads = [spread(row) for row in zip(*columns, strict=True)]
    return [
        curves,
        {"x": grid} | {k: [one[k] for one in spreads] for k in ("mean", "interval", "n")},
    ]


def main():
    freedoms = [1, 1.0001, 1.3, 2, 2.5, 3.964, 9, 30.7, 1000, 1e5]
    vectors = {
        "number": NUMBERS,
        "t95": [[freedom, stats.t.ppf(0.975, freedom)] for freedom in freedoms],
        "spread": [[values, spread(values), text] for values, text in SEEDS],
        "verdict": [verdict(*pair) for pair in PAIRS],
        "verdict_text": VERDICT_TEXTS,
        "smooth": [smoothed([10, 0, "nan", 0, 3], weight) for weight in (0.5, 0.9, 0.999)],
        "band": [band(curves) for curves in CURVES],
        "score": [[[STEPS, VALUES], *case] for case in SCORES],
        "shared_step": SHARED_STEPS,
    }
    sections = (
        f' "{name}": [\n  ' + ",\n  ".join(json.dumps(case) for case in cases) + "\n ]"
        for name, cases in vectors.items()
    )
    Path(__file__).with_name("vectors.json").write_text("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    main()
