from itertools import product
from math import nan

import numpy as np
import pytest
from comparison_helpers import card, study_of

from sitegen.comparison.importance import importance


def effects(trials):
    cards = [card(f"trial{n}", score, config) for n, (config, score) in enumerate(trials)]
    return importance(study_of(cards))


def test_a_grid_has_its_shares_of_variance():
    grid = product((1, 2, 3), (0, 1), ("adam", "sgd"))
    found = effects(({"a": a, "lr": b, "opt": c}, 1 + 4 * (c == "sgd") + 2 * b) for a, b, c in grid)
    assert [(one.setting, one.numeric) for one in found] == [
        ("opt", False),
        ("lr", True),
        ("a", True),
    ]
    assert [one.share for one in found] == pytest.approx([0.78, 0.2, 0])
    assert found[0].best_value == "sgd"


@pytest.mark.parametrize("seed", range(5))
def test_a_random_search_with_a_peak_in_the_middle(seed):
    found = effects(
        ({"batch": b, "dropout": d, "z": 10 ** (-5 * z), "w": w}, 1 - 8 * (z - 0.5) ** 2 + 0.8 * w)
        for b, d, z, w in np.random.default_rng(seed).random((60, 4)).tolist()
    )
    assert [one.setting for one in found[:2]] == ["z", "w"]
    assert found[0].share > 0.6
    assert found[2].share < 0.05


def test_trials_are_named_by_the_settings_that_mattered():
    cards = [card(f"trial{n}", 1 + n // 3, {"batch": n % 3, "warmup": n // 3}) for n in range(6)]
    assert study_of(cards).entries[0].method == "warmup=1, batch=0"


def test_a_setting_that_makes_runs_diverge_mattered():
    grid = product((1, 2, 3), (0.1, 10))
    found = effects(({"a": a, "clip": c}, nan if c > 1 else 5 + a / 10) for a, c in grid)
    assert found[0].setting == "clip"
