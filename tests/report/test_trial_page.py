"""The page of one trial of a search."""

import pytest
from evaluation_helpers import analyses
from readers_helpers import FIXTURES

from sitegen.report.run_page import make_report
from sitegen.settings import Settings


@pytest.fixture(scope="module")
def pages():
    found = analyses(FIXTURES.with_name("databases") / "optuna" / "sweep.db")
    return {
        run.rpartition("-")[2]: make_report(one, "0" * 64, Settings()).markdown
        for run, one in found.items()
        if "/tune/" in run
    }


def test_the_one_value_of_a_trial_is_a_tile_and_no_plot(pages):
    assert "higher is better · the score" in pages["0"]
    assert pages["0"].count("<figure") == 1 and "<figcaption>intermediate value" in pages["0"]


def test_a_pruned_trial_has_no_score(pages):
    assert "pruned" in pages["4"] and "the score" not in pages["4"] and "<figure" not in pages["4"]
