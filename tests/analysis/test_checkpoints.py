from math import nan

import numpy as np
from analysis_helpers import analysis_of, series

from sitegen.analysis.checkpoints import Cell
from sitegen.model import Checkpoint, End

VAL = {"val_loss": series([0.9, 0.4, 0.7], [10, 20, 30])}


def table_of(metrics, checkpoints, **facts):
    return analysis_of(metrics, checkpoints=checkpoints, **facts).checkpoints


def at(*steps):
    return [Checkpoint(f"c{step}", step) for step in steps]


def test_values_come_from_that_step_or_an_earlier_one():
    table = table_of(VAL, at(30, 5, 25), end=End("finished"))
    assert [row.cells for row in table.rows] == [[None], [Cell(0.4, 20)], [Cell(0.7)]]
    assert [row.best for row in table.rows] == [False, True, False]
    assert [row.final for row in table.rows] == [False, False, True]


def test_the_last_save_is_final_only_with_proof():
    assert not table_of(VAL, at(30)).rows[0].final
    assert not table_of(VAL, at(20), end=End("finished")).rows[0].final


def test_the_trainers_verdict_comes_first():
    table = table_of(VAL, [Checkpoint("a", 10, best=True), *at(20)])
    assert [row.best for row in table.rows] == [True, False]


def test_other_units_and_attempts_lend_no_value():
    others = [Checkpoint("epoch", 20, "epoch"), Checkpoint("later", 20, attempt=1)]
    cells = {row.checkpoint.name: row.cells for row in table_of(VAL, at(20) + others).rows}
    assert cells == {"c20": [Cell(0.4)], "epoch": [None], "later": [None]}


def test_a_missing_own_value_stays_missing():
    saved = [Checkpoint("a", 1, values={"reward": 1.6}), Checkpoint("b", 2)]
    table = table_of({"reward": [1.6]}, saved)
    assert [row.cells for row in table.rows] == [[Cell(1.6)], [None]]


def test_a_zero_that_stands_for_nan_is_not_the_best():
    table = table_of({"loss": [3, 2, 0], "grad_norm": [1, 1, nan]}, at(1, 2, 3))
    assert [row.best for row in table.rows] == [False, True, False]
    assert [row.cells[0].hides_nan for row in table.rows] == [False, False, True]


def test_an_earlier_attempts_best_is_not_this_ones():
    loss = series([0.1, 0.9, 0.4], [10, 10, 20], attempt=[0, 1, 1])
    saved = [Checkpoint("old", 10, best=True), *(Checkpoint("new", n, attempt=1) for n in (10, 20))]
    assert [row.best for row in table_of({"val_loss": loss}, saved).rows] == [False, False, True]


def test_saves_with_no_step_sort_by_their_numbers():
    saved = [Checkpoint(name) for name in ("ep10", "ep25", "ep5")]
    assert [row.checkpoint.name for row in table_of(VAL, saved).rows] == ["ep5", "ep10", "ep25"]


def test_a_save_that_a_resume_left_behind_is_not_current():
    steps = [180, 200, 220, 240, 260, 280, 300, 220, 240]
    loss = series([9, 8, 7, 6, 5, 4, 3, 7.5, 6.5], steps, superseded=[0, 0, 1, 1, 1, 1, 1, 0, 0])
    saved = [*at(200, 250), Checkpoint("c300", 300, best=True)]
    analysis = analysis_of({"val_loss": loss}, checkpoints=saved, end=End("incomplete", step=300))
    assert [(row.abandoned, row.best, row.cells[0].value) for row in analysis.checkpoints.rows] == [
        (False, False, 8),
        (False, True, 6.5),
        (True, False, 3),
    ]
    assert analysis.card.progress.step == 250


def test_a_save_from_before_the_resumed_run_passed_it_is_not_current():
    loss = series([5, 4, 3, 4, 3, 2], [1, 2, 3, 2, 3, 4], superseded=[0, 1, 1, 0, 0, 0])
    loss.time = np.array([0, 10, 20, 600, 610, 620.0])
    for time, abandoned in (("00:00:21", True), ("00:10:11", False)):
        saved = [Checkpoint("c3", 3, time=f"2026-01-01T{time}Z")]
        table = table_of({"loss": loss}, saved, started="2026-01-01T00:00:00Z")
        assert table.rows[0].abandoned is abandoned
