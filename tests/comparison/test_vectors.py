"""What the browser redoes must pass the same vectors: see tests/js/vectors.test.js."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from analysis_helpers import card_of, run_of, series

from sitegen.analysis.analyse import analyse
from sitegen.analysis.formatting import mean_and_sd, number
from sitegen.analysis.results import shared_step
from sitegen.analysis.score import score
from sitegen.comparison.results import Verdict
from sitegen.comparison.spread import band, spread, t95
from sitegen.comparison.verdicts import Side, alike_in_length, describe, judge
from sitegen.exports.figures.panels import smooth
from sitegen.settings import Settings

VECTORS = json.loads((Path(__file__).parents[1] / "vectors.json").read_text())


def close(expected):
    if isinstance(expected, dict):
        return {key: close(value) for key, value in expected.items()}
    if expected is None or isinstance(expected, str):
        return expected
    return pytest.approx(expected, rel=1e-6, abs=1e-12, nan_ok=True)


def floats(values):
    return np.array(values, dtype=float)


@pytest.mark.parametrize(("value", "text"), VECTORS["number"])
def test_number(value, text):
    assert number(float(value)) == text


@pytest.mark.parametrize(("freedom", "quantile"), VECTORS["t95"])
def test_students_t(freedom, quantile):
    assert t95(freedom) == close(quantile)


@pytest.mark.parametrize(("values", "expected", "text"), VECTORS["spread"])
def test_spread(values, expected, text):
    found = spread(values)
    assert (asdict(found), mean_and_sd(found.mean, found.sd)) == (close(expected), text)


@pytest.mark.parametrize(("one", "base", "expected"), VECTORS["verdict"])
def test_verdict(one, base, expected):
    assert asdict(judge(Side(**one), Side(**base))) == close(expected | {"step": None})


@pytest.mark.parametrize(("word", "change", "half", "reason", "text"), VECTORS["verdict_text"])
def test_verdict_as_text(word, change, half, reason, text):
    assert describe(Verdict(word, change, half, reason=reason)) == text


@pytest.mark.parametrize(("values", "weight", "expected"), VECTORS["smooth"])
def test_smooth(values, weight, expected):
    assert smooth(floats(values), weight) == close(floats(expected))


@pytest.mark.parametrize(("curves", "expected"), VECTORS["band"])
def test_band(curves, expected):
    found = band([tuple(floats(curve)) for curve in curves])
    columns = {
        "x": found.step,
        "mean": found.mean,
        "interval": found.high - found.mean,
        "n": found.n,
    }
    assert columns == {name: close(floats(column)) for name, column in expected.items()}


@pytest.mark.parametrize(("points", "rule", "goal", "until", "expected"), VECTORS["score"])
def test_score(points, rule, goal, until, expected):
    curve = analyse(run_of({"reward": series(points[1], points[0])}), Settings()).curves["reward"]
    assert score(replace(curve, goal=goal), rule, until).value == close(expected)


@pytest.mark.parametrize(("short", "long", "sampled", "expected"), VECTORS["shared_step"])
def test_shared_step(short, long, sampled, expected):
    steps = (np.linspace(1, end, 3000 if sampled else 20).round() for end in (short, long))
    cards = [card_of({"reward": series(step, step)}) for step in steps]
    assert (None if alike_in_length(short, long) else shared_step(cards)) == expected
