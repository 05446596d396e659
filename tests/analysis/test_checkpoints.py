from math import nan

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
