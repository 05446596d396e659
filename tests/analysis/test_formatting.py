import math

import pytest

from sitegen.analysis import formatting


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.340811, "0.3408"),
        (-9.36996, "-9.370"),
        (9.06912e-05, "9.069e-05"),
        (26.8333, "26.83"),
        (1e-4, "1e-04"),
        (0.95, "0.95"),
        (1157200.0, "1,157,200"),
        (12345.678, "12,346"),
        (999.96, "1,000"),
        (-0.0, "0"),
        (0.99997, "0.99997"),
        (99.9961, "99.996"),
        (1.00004, "1.000"),
        (1.6e24, "1.6e+24"),
        (1.7976931348623157e308, "1.798e+308"),
        (math.nan, "NaN"),
        (-math.inf, "-inf"),
        (None, formatting.MISSING),
    ],
)
def test_number(value, text):
    assert formatting.number(value) == text


def test_durations_sizes_and_phrases():
    assert [formatting.duration(s) for s in (0.25, 42.4, 90, 96364.83, 400_000)] == [
        *("0.25 s", "42 s", "1.5 min", "26.8 h", "4.6 days")
    ]
    assert [formatting.size(n) for n in (12, 256_640, 999_900)] == ["12 B", "257 kB", "1 MB"]
    assert formatting.step_phrase(4_710_000, "environment step") == "step 4,710,000"
    assert formatting.count_phrase(1, "epoch") == "1 epoch"
    assert formatting.listing(["a", "b", "c", "d"]) == "a, b and 2 more"
    assert [formatting.percent(s) for s in (0.867, 0.9953, 1)] == ["87%", "99.5%", "100%"]


def test_an_abbreviation_finds_its_setting():
    hint = formatting.nearest("lr", ["clr", "r", "l2", "optim.learning_rate"])
    assert hint.startswith("Nearest: optim.learning_rate, ")
