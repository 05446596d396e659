"""Optuna's two kinds of storage, against what Optuna itself reads back."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from readers_helpers import FIXTURES, curve, read_runs

from sitegen.analysis.analyse import analyse
from sitegen.comparison.compare import compare
from sitegen.comparison.importance import importance
from sitegen.settings import Settings

WRITTEN = FIXTURES.with_name("databases") / "optuna"
READ_BACK = json.loads((WRITTEN.parent / "expected.json").read_text())["optuna"]
STATUSES = {"COMPLETE": "finished", "FAIL": "failed"}


def changed(tmp_path, *statements):
    path = shutil.copy(WRITTEN / "sweep.db", tmp_path)
    with closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.execute(statement)
    return tmp_path


def largest_study(root):
    cards = [analyse(run, Settings()).card for run in read_runs(root).values()]
    return compare(cards, Settings()).studies[0]


@pytest.mark.parametrize(
    ("storage", "name"), [("sweep.db", "a.db"), ("sweep.db", "optuna"), ("journal.log", "a.log")]
)
def test_every_trial_is_as_optuna_has_it(tmp_path, storage, name):
    shutil.copy(WRITTEN / storage, tmp_path / name)
    runs = read_runs(tmp_path)
    for study, goals in (("tune", {"value": "max"}), ("trade", {"error": "min", "speed": "max"})):
        for number, (state, params, values, reports) in enumerate(READ_BACK[study]):
            if state == "WAITING":
                continue
            run = runs.pop(f"{name}/{study}/trial-{number}")
            assert json.dumps(run.config, sort_keys=True) == json.dumps(params, sort_keys=True)
            assert run.end.status == STATUSES.get(state, "incomplete")
            own = [(run.series[one].value[0], run.series[one].goal) for one in goals if values]
            assert own == list(zip(values or (), goals.values(), strict=bool(values)))
            if reports:
                assert curve(run, "intermediate value") == {int(k): v for k, v in reports.items()}
    assert not runs


def test_the_sweep_is_won_by_optunas_best_trial_and_not_by_a_pruned_one():
    study = largest_study(WRITTEN / "sweep.db")
    assert (study.kind, study.goal) == ("sweep", "max")
    entries = study.rankings[0].entries
    assert entries[0].id == f"sweep.db/tune/trial-{READ_BACK['best']}"
    ranked = sum(entry.rank is not None for entry in entries)
    assert ranked == sum(trial[0] == "COMPLETE" for trial in READ_BACK["tune"])
    assert importance(study)[0].setting == "lr"


def test_the_declared_direction_ranks(tmp_path):
    study = largest_study(changed(tmp_path, "UPDATE study_directions SET direction = 'MINIMIZE'"))
    lowest = min(values[0] for state, _, values, _ in READ_BACK["tune"] if state == "COMPLETE")
    assert study.rankings[0].entries[0].score.mean == lowest


def test_a_trial_that_broke_a_constraint_does_not_win(tmp_path):
    best = READ_BACK["best"]
    insert = (
        f"INSERT INTO trial_system_attributes VALUES (NULL, {best + 1}, 'constraints', '[0.5]')"
    )
    entries = largest_study(changed(tmp_path, insert)).rankings[0].entries
    assert [entry.rank for entry in entries if entry.id.endswith(f"-{best}")] == [None]


def test_two_studies_are_never_ranked_together(tmp_path):
    for name in ("a.db", "b.db"):
        shutil.copy(WRITTEN / "sweep.db", tmp_path / name)
    assert {card.id.rpartition("/")[0] for card in largest_study(tmp_path).cards} == {"a.db/tune"}


def test_a_storage_from_before_the_types_of_values(tmp_path):
    root = changed(tmp_path, "ALTER TABLE trial_values DROP COLUMN value_type")
    run = read_runs(root)["sweep.db/tune/trial-0"]
    assert run.series["value"].value.tolist() == READ_BACK["tune"][0][2]
