"""What is concluded from a run's evaluations."""

import math

import pytest
from evaluation_helpers import RESULTS, analyses, harness, trained
from readers_helpers import write

from sitegen.analysis.benchmark_table import sheets, standings


def analysed(root, scores, losses=(0.9, 0.7, 0.5), error=0.01, **options):
    """A run with checkpoints 10, 20 and 30, and for each a dict of scores by task."""
    trained(root / "out", losses)
    for step, own in zip((10, 20, 30), scores, strict=True):
        if own:
            write(root, {f"e/{step}/{RESULTS}": harness(f"out/checkpoint-{step}", error, **own)})
    return analyses(root, **options)["out"]


def on_arc(*scores):
    return [score and {"arc": score} for score in scores]


def test_the_top_score_and_those_within_its_error(tmp_path):
    (column,) = analysed(tmp_path, on_arc(0.48, 0.5, 0.495)).benchmarks.columns
    assert list(standings(column).values()) == [None, "top", "near"]


@pytest.mark.parametrize(
    ("last", "expected"),
    [(0.2, ["warning"]), (0.86, ["note"]), (0.875, []), (0.9, [])],
)
def test_a_best_in_training_that_is_not_the_benchmarks_best(tmp_path, last, expected):
    card = analysed(tmp_path, on_arc(0.875, 0.1, last)).card
    assert card.headline.metric == "eval_loss"
    assert [(one.kind, one.level) for one in card.findings] == [
        ("benchmarks_disagree", level) for level in expected
    ]
    assert all("checkpoint-30, is not" in one.text for one in card.findings)


def test_a_benchmark_as_the_headline_chooses_the_best_checkpoint(tmp_path):
    found = analysed(tmp_path, on_arc(0.8, None, 0.2), headline="arc/acc")
    headline, table = found.card.headline, found.checkpoints
    assert (headline.score.value, headline.error, headline.best.step) == (0.2, 0.01, 10)
    assert [(row.best, row.cells[0] and row.cells[0].value) for row in table.rows] == [
        (True, 0.8),
        (False, None),
        (False, 0.2),
    ]


def test_the_mean_is_only_of_checkpoints_that_have_all_its_benchmarks(tmp_path):
    scores = [{"a": 0.2, "b": 0.4}, {"a": 0.9}, {"a": 0.4, "b": 0.8}]
    mean = analysed(tmp_path, scores).benchmarks.overall
    assert {place.step: one.score for place, one in mean.values.items()} == pytest.approx(
        {10: 0.3, 30: 0.6}
    )
    assert mean.values[mean.last()].error == pytest.approx(0.01 / math.sqrt(2))


def test_until_leaves_out_later_evaluations(tmp_path):
    found = analysed(tmp_path, on_arc(0.1, 0.2, 0.3), headline="arc/acc", until=20)
    assert found.card.headline.score.value == 0.2


def test_many_tasks_fold_into_suites(tmp_path):
    tasks = {f"exam-{n}": 0.1 * (n % 2) for n in range(10)} | {f"bias_{n}": 0.5 for n in range(3)}
    found = analysed(tmp_path, [tasks | {"bias": 0.5, "arc": 0.3}] * 3)
    first, *others = sheets(found.benchmarks)
    names = [column.name for column in first.columns]
    assert names == ["mean of benchmarks", "arc/acc", "bias/acc", "exam/mean acc"]
    assert found.card.last["exam/mean acc"] == pytest.approx(0.05)
    assert [(one.title, len(one.columns)) for one in others] == [
        ("Tasks of bias", 3),
        ("Tasks of exam", 10),
    ]


def test_a_repeated_evaluation_is_no_restart_and_a_partial_one_is_named(tmp_path):
    files = {f"{n}/{RESULTS}": harness("out/checkpoint-30", used=5, arc=n / 10) for n in (1, 2)}
    found = analysed(write(tmp_path, files), [None] * 3)
    assert [one.kind for one in found.card.findings] == ["partial_evaluation"]
    assert found.card.last["arc/acc"] == 0.2
