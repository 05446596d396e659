"""A run under its own id, after an ordinary life or a better reading."""

import numpy as np
import pytest
from analysis_helpers import series
from store_helpers import run_of

from sitegen.errors import SitegenError
from sitegen.model import Checkpoint, Run, SourceFile
from sitegen.privacy.redact import redact
from sitegen.settings import Settings
from sitegen.store import record
from sitegen.store.merge import changed_setting

LOSS = [2.91, 2.43, 2.17, 1.96, 1.88, 1.71]
LOG = [SourceFile("log.csv", "table")]


def rows(points):
    columns = (points.step, points.value, points.superseded)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def test_a_resume_that_overwrote_its_history_keeps_the_old_points(add, stored):
    add(Run("a", series={"loss": series([3, 2, 1.5]), "acc": series([0.7], [3])}))
    resumed = run_of([3, 2, 1.4, 1.1])
    assert add(resumed).actions == {"a": "updated"}
    assert rows(stored().series["loss"]) == [
        *[(1, 3, False), (2, 2, False), (3, 1.5, True)],
        *[(3, 1.4, False), (4, 1.1, False)],
    ]
    assert rows(stored().series["acc"]) == [(3, 0.7, True)]
    assert add(resumed).actions == {"a": "unchanged"}
    assert add(run_of([3, 2, 1.5])).actions == {"a": "unchanged"}


def test_one_shared_point_is_enough_only_at_a_checkpoint(add):
    add(run_of([3, 2, 1]))
    with pytest.raises(SitegenError, match="points of loss are different"):
        add(run_of([3, 2.5, 1.5]))
    assert add(run_of([3, 2.5, 1.5], checkpoints=[Checkpoint("c", 1)])).actions == {"a": "updated"}


def test_a_shared_schedule_does_not_make_two_seeds_one_run(add):
    schedules = {name: series([0.1, 0.2, 0.3]) for name in ("lr", "train/epoch", "num_tokens")}
    add(Run("a", series=schedules | {"loss": series(LOSS[:3])}))
    with pytest.raises(SitegenError, match="points of loss"):
        add(Run("a", series=schedules | {"loss": series(LOSS[3:])}))


@pytest.mark.parametrize(("first", "superseded"), [(7, 0), (5, 2)])
def test_a_log_that_was_rotated_or_begun_anew_by_a_resume_goes_on(add, stored, first, superseded):
    add(run_of(LOSS, sources=LOG, config={"lr": 1}))
    later = {"loss": series([1.62, 1.55, 1.47], range(first, first + 3))}
    with pytest.raises(SitegenError, match="--replace"):
        add(Run("a", series=later, sources=LOG, config={"lr": 2}))
    add(Run("a", series=later, sources=LOG))
    loss = stored().series["loss"]
    assert loss.value.tolist() == [*LOSS, 1.62, 1.55, 1.47]
    assert loss.superseded.tolist() == [False] * (6 - superseded) + [True] * superseded + [0] * 3
    assert add(Run("a", series=later, sources=LOG)).actions == {"a": "unchanged"}


def test_an_older_copy_changes_nothing_even_with_replace(add, stored):
    add(run_of(LOSS, sources=LOG))
    outcome = add(run_of(LOSS[:3], sources=LOG), overwrite=True)
    assert outcome.actions == {"a": "unchanged"}
    assert outcome.warnings == ["a stops before its record, which stays."]


def test_an_attempt_whose_files_are_gone_keeps_its_turn(add, stored):
    both = series(LOSS, [1, 2, 3, 1, 2, 3], attempt=[0, 0, 0, 1, 1, 1])
    add(Run("a", series={"loss": both}, sources=[*LOG, SourceFile("first.csv", "table")]))
    second = run_of([*LOSS[3:], 1.5], sources=LOG, checkpoints=[Checkpoint("c", 4)])
    add(second)
    assert stored().series["loss"].attempt.tolist() == [0, 0, 0, 1, 1, 1, 1]
    assert not stored().series["loss"].superseded.any()
    assert stored().checkpoints[0].attempt == 1
    assert add(second).actions == {"a": "unchanged"}


@pytest.mark.parametrize(
    "reading",
    [
        {"series": {"train/objective": series(LOSS)}},
        {"series": {"loss": series(LOSS, range(100, 700, 100))}},
        {"series": {"objective": series(LOSS, step=None, epoch=range(6))}},
        {"series": {"loss": series(np.array(LOSS) + 1.234e-4)}},
        {"series": {"train/loss": series(LOSS[::2]), "val/loss": series(LOSS[1::2])}},
        {"series": {"loss": series(LOSS[:3]), "val/loss": series(LOSS[3:])}},
        {"series": {"loss": series(np.array(LOSS) + 1.234e-4, range(6))}},
        {"series": {"loss": series(LOSS, [1, 2, 3, 1, 2, 3], attempt=[0, 0, 0, 1, 1, 1])}},
    ],
)
def test_a_better_reading_of_the_same_points_takes_their_place(add, stored, reading):
    add(run_of(LOSS, sources=LOG))
    better = Run("a", sources=LOG, **reading)
    assert add(better).actions == {"a": "updated"}
    assert record.digest(stored()) == record.digest(better)
    assert [old.digest for old in stored().earlier] == [record.digest(run_of(LOSS))]


def test_a_column_that_became_the_axis_or_a_result_is_not_kept_twice(add, stored):
    steps = range(5, 35, 5)
    add(Run("a", series={"loss": series(LOSS), "it": series(steps), "f1": series([0.875])}))
    add(Run("a", series={"loss": series(LOSS, steps)}, summary={"test/f1": 0.875}))
    assert list(stored().series) == ["loss"]


def test_a_metric_that_is_no_longer_read_is_superseded_unless_its_file_is_gone(add, stored):
    metrics = {"loss": series(LOSS), "gpu": series([61, 64])}
    add(Run("a", series=metrics, sources=LOG))
    add(run_of(LOSS, sources=LOG))
    assert stored().series["gpu"].superseded.all()
    add(Run("b", series=metrics, sources=[*LOG, SourceFile("gpu.csv", "table")]), run_of(LOSS))
    add(run_of([*LOSS, 1.5], id="b", sources=LOG))
    assert not stored("b").series["gpu"].superseded.any()


def test_replace_touches_only_the_runs_in_conflict_and_names_them(add, stored):
    add(run_of(), run_of(LOSS, id="b", notes="Keep me.", config={"lr": 1}))
    bare = run_of(LOSS, id="b", lacks={"notes", "labels"})
    outcome = add(run_of([9, 8, 7]), bare, overwrite=True)
    assert outcome.actions == {"a": "replaced", "b": "unchanged"}
    assert "a is replaced, since points of loss are different." in outcome.warnings
    assert (stored("b").notes, stored("b").config) == ("Keep me.", {"lr": 1})


@pytest.mark.parametrize(
    ("released", "raw", "same"),
    [
        ("~", "/home/jdoe", True),
        ("go --cache=~ --lr 1", "go --cache=/home/jdoe --lr 1", True),
        ("go --cache ~ --lr 1", "go --cache /home/jdoe --lr 2", False),
        ("~/c4", "/home/jdoe/pile", False),
    ],
)
def test_a_path_that_is_now_masked_otherwise_is_no_changed_setting(released, raw, same):
    stored, new = (redact(run_of(config={"x": one}), Settings())[0] for one in (released, raw))
    assert (changed_setting(stored, new) is None) is same
