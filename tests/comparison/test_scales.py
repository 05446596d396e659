"""Shares in percent and as fractions."""

import pytest
from analysis_helpers import card_of

from sitegen.comparison.compare import compare
from sitegen.comparison.pairs import with_common_tasks
from sitegen.settings import Settings


def studies(metric, **runs):
    cards = [card_of({metric: values}, name) for name, values in runs.items()]
    found = compare(cards, Settings()).studies
    return sorted(sorted(card.id for card in study.cards) for study in found)


@pytest.mark.parametrize(
    ("metric", "percent", "fraction"),
    [("val_acc", [50, 71.5], [0.5, 0.83]), ("eval_wer", [40, 12], [1.3, 0.55])],
)
def test_percent_is_not_ranked_against_a_fraction(metric, percent, fraction):
    assert studies(metric, timm=percent, mine=fraction) == [["mine"], ["timm"]]


def test_a_run_or_a_seed_that_learned_nothing_is_still_in_percent():
    assert studies("val_acc", good=[50, 71.5], bad=[0.1, 0.1]) == [["bad", "good"]]
    assert studies("val_acc", good=[50, 71.5], bad=[1, 1]) == [["bad", "good"]]
    assert studies("val_acc", a_seed1=[50, 71.5], a_seed2=[0.5, 0.5]) == [["a_seed1", "a_seed2"]]


def test_a_measure_with_no_upper_end_has_one_scale():
    assert studies("val_rmse", one=[9, 7], other=[0.9, 0.5]) == [["one", "other"]]


def test_a_collapse_is_set_against_its_baseline_in_percent():
    cards = [card_of({"val_acc": [0.1, last]}, "run") for last in (0.2, 70)]
    (new,), (base,) = with_common_tasks(cards[:1], cards[1:])
    assert new.headline.quantity == base.headline.quantity == "val accuracy in percent"
