from math import nan

import numpy as np
import pytest
from analysis_helpers import card_of, series
from comparison_helpers import benchmark, card, results_of, seeds, study_of

from sitegen.comparison.verdicts import describe, verdict
from sitegen.settings import Settings


def standings(cards):
    return [(e.method, e.rank, e.standing) for e in study_of(cards).entries]


def test_welchs_interval_has_exact_degrees_of_freedom():
    cards = [*seeds("old", [0.80, 0.81, 0.82]), *seeds("new", [0.826, 0.837, 0.848])]
    first, second = study_of(cards).entries
    assert verdict(first, second).interval == pytest.approx(0.02392, abs=1e-5)
    assert (first.standing, second.standing, second.verdict.word) == ("best", None, "worse")


def test_those_within_noise_are_marked():
    cards = [*seeds("a", [5, 7, 9]), *seeds("b", [4, 6, 8]), *seeds("c", [-9, -8, -7])]
    assert standings(cards) == [("a", 1, "best"), ("b", 2, "tied"), ("c", 3, None)]


def test_equal_scores_share_the_first_place():
    cards = [card("a", 0.3), card("b", 0.1 + 0.2), card("c", 0.1)]
    assert standings(cards) == [("a", 1, "best"), ("b", 1, "best"), ("c", 3, None)]


def test_each_task_has_its_own_ranking():
    study = study_of(benchmark({"A": {"x": [1000], "y": [-6]}, "B": {"x": [1200], "y": [-4]}}))
    assert [f"{e.task} {e.method} {e.rank}" for e in study.entries] == [
        "x B 1",
        "x A 2",
        "y B 1",
        "y A 2",
    ]
    assert verdict(study.entries[0], study.entries[2]).reason == "different tasks"


def test_the_users_goal_picks_the_winner():
    asked = Settings(headline="error_margin", goal="max")
    cards = [card(id, v, metric="error_margin", settings=asked) for id, v in (("a", 1), ("b", 2))]
    assert standings(cards) == [("b", 1, "best"), ("a", 2, None)]


def test_one_run_against_a_group_gets_no_verdict():
    _, alone = study_of([*seeds("group", [0.80, 0.81, 0.82]), card("one", 0.803)]).entries
    assert (alone.verdict.word, alone.verdict.reason) == (None, "one run against a group")


@pytest.mark.parametrize("values", [[9, nan, nan], [9, 9.1, nan]])
def test_a_group_wins_nothing_by_losing_seeds(values):
    whole, lossy = study_of([*seeds("lossy", values), *seeds("whole", [1, 1.1, 1.2])]).entries
    assert (whole.method, whole.standing, lossy.standing) == ("whole", "best", None)
    assert lossy.count == f"{3 - np.isnan(values).sum()} of 3"
    assert verdict(lossy, whole).word is verdict(whole, lossy).word is None


def test_unlike_lengths_are_compared_at_the_shared_step():
    steps = np.arange(100, 8001, 100)
    long = card_of({"val_loss": series(3 - steps / 4000, steps)}, "long")
    short = card_of({"val_loss": series(2.9 - steps[:20] / 4000, steps[:20])}, "short")
    first, second = study_of([long, short]).entries
    assert (first.step, second.step, first.standing) == (8000, 2000, None)
    assert describe(second.verdict) == "-0.1 (better) at step 2,000"


def test_runs_that_share_only_the_step_before_training_get_no_verdict():
    untrained = card_of({"val_loss": series([10.93], [0])}, "untrained")
    trained = card_of({"val_loss": series([10.95, 3], [0, 900])}, "trained")
    found = study_of([untrained, trained]).entries[1].verdict
    assert (found.word, found.reason) == (None, "no shared step")


def test_epochs_and_updates_share_no_step():
    units = enumerate(("epoch", "update"), 1)
    cards = [card_of({"val_loss": series([3, n], unit=unit)}, unit) for n, unit in units]
    assert study_of(cards).entries[1].verdict.reason == "different kinds of step"


def test_an_unknown_direction_has_no_rank():
    results = results_of([card(id, n, metric="zeta") for n, id in enumerate("ab", 1)])
    assert results.table()["rank"].isna().all()
    assert results.run_table()["score"].tolist() == [1, 2]
