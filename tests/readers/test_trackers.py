"""Weights & Biases, MLflow, Sacred and DVCLive."""

import math
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from readers_helpers import FIXTURES, curve, only_run, read_runs, wandb_file, wandb_row, write

from sitegen.readers.wandb.schema import Record

LAUNCH = "wandb/run-20240101_120000-abc"


def test_wandb_launches_with_one_id_are_one_run():
    run = only_run(FIXTURES / "wandb")
    assert (run.id, run.labels.title, run.problems) == ("wandb/abc123", "first try", [])
    assert (run.config, run.summary) == ({"optimizer.lr": 0.1}, {"test/acc": 0.625})
    assert sorted(run.series) == ["loss", "val/acc"]
    assert curve(run, "loss") == {step: 1 / (step + 1) for step in range(8)}
    assert curve(run, "val/acc") == {0: 0.5, 1: 0.75}
    assert (run.series["val/acc"].unit, run.series["val/acc"].goal) == ("epoch", "max")
    assert (run.end.status, run.private_words) == ("finished", {"box"})


@pytest.mark.parametrize(
    ("code", "status"), [(0, "finished"), (1, "failed"), (255, "incomplete"), (None, "incomplete")]
)
def test_wandb_prefers_a_logged_step_and_reads_the_exit(tmp_path, code, status):
    records = [wandb_row(n, {"loss": n, "trainer/global_step": 50 * n}) for n in (1, 2)]
    records += [wandb_row(3, {"other": 9}), Record(exit=None if code is None else {"code": code})]
    run = only_run(write(tmp_path, {f"{LAUNCH}/run-abc.wandb": wandb_file(*records)}))
    assert (curve(run, "loss"), curve(run, "other")) == ({50: 1, 100: 2}, {3: 9})
    assert run.end.status == status


def test_wandb_text_files_alone(tmp_path):
    metadata = {"host": "gpu3", "username": "ann", "codePath": "t.py", "args": ["--name", "a b"]}
    files = {
        "config.yaml": "wandb_version: 1\nlr: {desc: null, value: 0.1}\n_wandb: {value: {t: 1}}",
        "wandb-summary.json": {"acc": 0.5, "_step": 9, "plot": {"_type": "image", "size": 3}},
        "wandb-metadata.json": metadata | {"startedAt": "2024-01-01T12:00:00.5"},
        "output.log": "Traceback (most recent call last):\n  File 't.py'\nKeyError: 'x'\n",
    }
    write(tmp_path / LAUNCH / "files", files)
    run = only_run(tmp_path)
    assert (run.config, run.summary, run.series) == ({"lr": 0.1}, {"acc": 0.5}, {})
    assert (run.provenance["command"], run.private_words) == ("t.py --name 'a b'", {"gpu3", "ann"})
    assert (run.started, run.end.status) == ("2024-01-01T12:00:00Z", "failed")


def test_wandb_reads_a_trainer_in_its_console_output(tmp_path):
    table = "---------\n| time/  |  |\n|    fps | 70 |\n|    total_timesteps | 64 |\n---------\n"
    run = only_run(write(tmp_path, {f"{LAUNCH}/files/output.log": table}))
    assert (run.id, curve(run, "time/fps")) == ("wandb/abc", {64: 70})


def test_a_projects_wandb_runs_never_join_a_log_beside_them(tmp_path):
    files = {f"{LAUNCH}{n}/run.wandb": wandb_file(wandb_row(0, {"loss": n})) for n in (1, 2)}
    runs = read_runs(write(tmp_path / "p", files | {"log.csv": "step,loss\n1,2\n"}))
    assert list(runs) == ["p", "wandb/abc1", "wandb/abc2"]


def test_mlflow_file_store_without_deleted_runs_or_copies(tmp_path):
    shutil.copytree(FIXTURES / "mlflow", tmp_path, dirs_exist_ok=True)
    folder = next(tmp_path.glob("mlruns/0/*/params/amp")).parents[1]
    more = {
        "metrics/x": "1000 1 0 set d1\n2000 2 0\n3000 4",
        "artifacts/log.csv": "step,loss\n1,2\n",
    }
    run = only_run(write(folder, more).parents[2])
    assert (run.labels.title, run.labels.tags) == ("kept", ["stage=demo"])
    assert run.config == {"optimizer/lr": 0.1, "amp": True}
    assert curve(run, "val/loss") == pytest.approx({0: 0.9, 1: math.nan, 2: 0.7}, nan_ok=True)
    assert (run.series["x"].value.tolist(), run.series["x"].step) == ([1, 2], None)
    assert (run.end.status, run.private_words) == ("finished", {"alice"})


SCHEMA = f"""
    CREATE TABLE experiments (experiment_id, lifecycle_stage);
    CREATE TABLE runs (run_uuid, name, status, start_time, end_time, user_id, lifecycle_stage,
        experiment_id);
    CREATE TABLE metrics (key, value, timestamp, run_uuid, step, is_nan);
    CREATE TABLE params (key, value, run_uuid);
    CREATE TABLE tags (key, value, run_uuid);
    INSERT INTO experiments VALUES (1, 'active'), (2, 'deleted');
    INSERT INTO runs VALUES ('a', 'kept', 'KILLED', 1e12, NULL, 'ann', 'active', 1),
        ('b', '', 'FINISHED', 1, 2, '', 'deleted', 1), ('c', '', 'FINISHED', 1, 2, '', 'active', 2);
    INSERT INTO params VALUES ('lr', '1e-3', 'a');
    INSERT INTO metrics VALUES ('loss', 0.5, 1e12, 'a', 0, 0), ('loss', 0, 1e12, 'a', 1, 1),
        ('loss', -{sys.float_info.max!r}, 1e12, 'a', 2, 0);
"""


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_mlflow_database_is_read_without_a_trace(tmp_path, journal):
    folder = write(
        tmp_path / "a #b é", {f"mlruns/1/{'a' * 32}/artifacts/log.csv": "step,loss\n1,2\n"}
    )
    with closing(sqlite3.connect(folder / "mlflow.db")) as writer:  # still open, as in a live run
        writer.executescript(f"PRAGMA journal_mode={journal};{SCHEMA}")
        before = {path: path.stat().st_mtime_ns for path in (folder, *folder.iterdir())}
        run = only_run(folder)
        assert {path: path.stat().st_mtime_ns for path in (folder, *folder.iterdir())} == before
    assert (run.id, run.config, run.end.status) == ("mlflow.db/a", {"lr": 1e-3}, "incomplete")
    assert curve(run, "loss") == pytest.approx({0: 0.5, 1: math.nan, 2: -math.inf}, nan_ok=True)


def test_an_mlflow_database_with_no_runs_is_no_run(tmp_path):
    with closing(sqlite3.connect(tmp_path / "mlflow.db")) as writer:
        writer.executescript(SCHEMA + "DELETE FROM runs;")
    assert read_runs(tmp_path) == {}


def test_sacred_as_its_observer_writes_it():
    run = only_run(FIXTURES / "sacred")
    assert curve(run, "loss") == {0: 1, 10: 1 / 2, 20: 1 / 3}
    assert (run.config, run.summary) == ({"lr": 0.1, "seed": 3}, {"result": 0.75})
    assert (run.end.status, run.private_words, run.problems) == ("finished", {"box"}, [])


def test_sacred_with_curves_in_info_and_a_lost_checkpoint(tmp_path):
    boxed = {"py/object": "numpy.float64", "dtype": "float64", "value": 2.5}
    files = {
        "run.json": {"artifacts": ["model.pt"], "command": "main", "status": "INTERRUPTED"},
        "config.json": {"shape": {"py/tuple": [1, 2]}},
        "metrics.json": {},
        "info.json": {"return_mean": [1, boxed], "return_mean_T": [10, 20]},
    }
    run = only_run(write(tmp_path, files))
    assert (curve(run, "return_mean"), run.config) == ({10: 1, 20: 2.5}, {"shape": [1, 2]})
    assert [(save.name, save.size) for save in run.checkpoints] == [("model.pt", None)]
    assert run.end.status == "incomplete"


def test_dvclive_as_it_writes():
    run = only_run(FIXTURES / "dvclive")
    assert (list(run.series), run.config) == (["train/loss"], {"lr": 0.1})
    assert (curve(run, "train/loss"), run.summary) == (
        {0: 1, 1: 1 / 2, 2: 1 / 3},
        {"test/acc": 0.75},
    )
