"""Runs with no stated seed are averaged only where the layout shows that they are repeats."""

import pytest
from analysis_helpers import card_of
from comparison_helpers import card, results_of, study_of

from sitegen.exports.tables import study_tables

SETTINGS = {"lr": 1, "batch": 2, "epochs": 3}
GYM = ("Hopper-v4", "Ant-v4")


def runs(path, families, count=3, config=None):
    return [
        card(path.format(f=family, n=n), 1 + n, config) for family in families for n in range(count)
    ]


@pytest.mark.parametrize(
    ("cards", "sizes"),
    [
        (runs("logs/{f}/PPO_{f}_log_{n}.csv", GYM), [3, 3]),
        (runs("{f}/run{n}", ("base", "ours")), [3, 3]),
        (runs("{f}_{n}", ("base", "ours"), config=SETTINGS), [3, 3]),
        (runs("ours_rep{n}", [""], 2), [2]),
        (runs("{f}_{n}", ("ppo", "dqn")), []),
        (runs("ours/run{n}", [""], 5, SETTINGS), []),
        (runs("{f}/run{n}", ("base", "ours"), 2), []),
        (runs("base/run{n}", [""], 3) + runs("ours/run{n}", [""], 4), []),
        (runs("{f}/lightning_logs/version_{n}", ("cnn", "mlp"), config=SETTINGS), []),
        ([card(f"{f}/run{n}", n, {"lr": n}) for f in "ab" for n in range(3)], []),
        ([card(f"{f}/run{n}", 1) for f in "ab" for n in range(3)], []),
        ([card_of({"reward": [n] * (2 + n)}, f"ours_rep{n}") for n in range(3)], []),
    ],
)
def test_what_is_averaged(cards, sizes):
    assert [len(group.counted) for group in results_of(cards).groups] == sizes


def test_repeats_have_one_name_and_say_what_they_are():
    cards = runs("{f}/PPO_{f}_log_{n}.csv", GYM) + runs("{f}/PPO_{f}_log_{n}.csv", ["Pong-v4"], 1)
    study = study_of(cards)
    assert study.methods == ["PPO"]
    assert [(entry.count, entry.score.mean) for entry in study.entries] == [("3", 2)] * 2 + [
        ("1", 1)
    ]
    (table,) = study_tables(study)
    assert sum("taken for repeats" in note for note in table.notes) == 1
