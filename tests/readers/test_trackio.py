"""Trackio's database and inbox, alone and joined to a trainer's folder."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from readers_helpers import FIXTURES, curve, only_run, read_runs, write

from sitegen.discovery.discover import discover
from sitegen.pipeline import collect
from sitegen.settings import Settings

WRITTEN = FIXTURES.with_name("databases")
READ_BACK = json.loads((WRITTEN / "expected.json").read_text())["trackio"]


@pytest.fixture
def root(tmp_path):
    for name in ("trackio", "outputs"):
        shutil.copytree(WRITTEN / name, tmp_path / name)
    return tmp_path


def site(*runs, **options):
    found = collect(Settings(runs=tuple(map(str, runs)), **options), in_memory=True)
    return {run.id: run.load() for run in found.runs}, found.warnings()


def titled(runs, title):
    (run,) = (run for run in runs.values() if run.labels.title == title)
    return run


def counted(run, metric):
    series = run.series[metric]
    return dict(zip(series.step[~series.superseded], series.value[~series.superseded], strict=True))


def change(path, *statements):
    with closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.execute(*statement if isinstance(statement, tuple) else [statement])


def test_namesakes_stay_apart_with_the_values_that_trackio_reads_back():
    runs = read_runs(WRITTEN / "trackio/script.db")
    assert set(runs) == {f"script.db/{key}" for key in READ_BACK["script"]}
    for key, rows in READ_BACK["script"].items():
        run = runs[f"script.db/{key}"]
        assert (run.labels.title, set(run.series)) == ("twin", {"loss", "time"})
        np.testing.assert_equal(curve(run, "loss"), {r["step"]: float(r["loss"]) for r in rows})
        assert run.config == {"optimizer.lr": rows[0]["loss"]}


def test_a_trainers_launches_are_one_run_on_the_global_step():
    first, stopped, resumed, predicted = READ_BACK["huggingface"]
    runs = read_runs(WRITTEN / "trackio/huggingface.db")
    assert set(runs) == {f"huggingface.db/{first}", f"huggingface.db/{stopped}"}
    run = runs[f"huggingface.db/{stopped}"]
    rows = READ_BACK["huggingface"][stopped] + READ_BACK["huggingface"][resumed]
    losses = {row["train/global_step"]: row["train/loss"] for row in rows if "train/loss" in row}
    assert counted(run, "train/loss") == losses
    assert run.series["train/loss"].superseded.sum() == 1
    assert run.summary["test/loss"] == READ_BACK["huggingface"][predicted][1]["test/loss"]
    assert run.summary["eval/loss (after training)"] == counted(run, "eval/loss")[12]
    assert (run.end.status, run.end.step, run.plan.steps) == ("finished", 12, 12)


@pytest.mark.parametrize(("name", "seed"), [("act", 1), ("cluster", 2)], ids=["database", "inbox"])
@pytest.mark.parametrize("apart", [False, True])
def test_a_lerobot_folder_gains_its_curves(root, name, seed, apart):
    runs, warnings = site(root / "outputs", f"t={root}/trackio") if apart else site(root)
    run = runs[f"{'' if apart else 'outputs/'}train/{name}"]
    assert counted(run, "train/loss") == {step: seed * 100 / step for step in range(100, 1100, 100)}
    assert run.series["train/loss"].superseded.sum() == 2
    assert set(run.series) == {"train/loss", "train/lr", "eval/pc_success"}
    assert [save.step for save in run.checkpoints] == [500, 1000]
    assert (len(runs), warnings, run.problems) == (6, [], [])
    assert not any(root.name in source.path or ".." in source.path for source in run.sources)
    alone, _ = site(f"{'t' if apart else 'trackio'}={root}/trackio")
    assert run.labels.aliases == [titled(alone, f"{name}-0a1b2c3d").id]


@pytest.mark.parametrize("folder", ["bert", "renamed"])
def test_a_trainers_folder_joins_the_training_whose_losses_it_holds(root, folder):
    (root / "outputs/bert").rename(root / folder)
    first, stopped, *_ = READ_BACK["huggingface"]
    runs, _ = site(root / folder, root / "trackio/huggingface.db")
    assert set(runs) == {folder, f"huggingface.db/{first}"}
    run = runs[folder]
    assert run.labels.aliases == [f"huggingface.db/{stopped}"]
    assert run.config["learning_rate"] == 0.01
    assert set(run.series) == set(only_run(root / folder).series)
    assert counted(run, "loss") == curve(only_run(root / folder), "loss")


def test_the_missing_folder_is_named(root):
    runs, (warning,) = site(root / "outputs/train")
    assert warning.startswith("act, cluster: ") and ".cache/huggingface/trackio" in warning
    assert "huggingface/trackio" in runs["act"].problems[0].message
    runs, (warning,) = site(root / "trackio", strict=True)
    assert "outputs/train/act" in warning
    assert "outputs/train/act" in titled(runs, "act-0a1b2c3d").problems[0].message


def test_an_excluded_folder_keeps_its_trackio_run_out(root):
    runs, _ = site(root / "outputs", root / "trackio", exclude=("train/act",))
    assert [run.id for run in runs.values() if run.trainer == "LeRobot"] == ["train/cluster"]


def test_a_project_that_alone_is_included_keeps_its_runs(root):
    runs, _ = site(root / "outputs", root / "trackio", include=("lerobot.db",))
    assert sorted(run.labels.title for run in runs.values()) == ["act-0a1b2c3d", "cluster-0a1b2c3d"]


def test_a_database_is_no_log_of_the_run_beside_it(tmp_path):
    write(tmp_path, {"exp/train.csv": "step,loss\n1,3\n2,2\n"})
    write(tmp_path, {"exp/logs/metrics.db": (WRITTEN / "trackio/script.db").read_bytes()})
    tracked = {key for key, run in read_runs(tmp_path).items() if "trackio" in run.formats}
    assert tracked == {f"exp/logs/metrics.db/{key}" for key in READ_BACK["script"]}


def test_ids_and_points_stay_while_the_inbox_moves_into_the_database(root):
    def state():
        return {k: curve(run, "train/loss") for k, run in read_runs(home).items() if "robot" in k}

    home = root / "trackio"
    before = state()
    for fragment in home.glob("inbox/*/*.jsonl"):
        for row in map(json.loads, fragment.read_text().splitlines()):
            names = [row["run_id"], row["run"]]
            facts = [row["timestamp"], row["step"], json.dumps(row["metrics"]), row["log_id"]]
            columns = "run_id, run_name, timestamp, step, metrics, log_id"
            inserts = [(f"INSERT INTO metrics({columns}) VALUES (?,?,?,?,?,?)", names + facts)]
            if row["config"]:
                settings = [*names, json.dumps(row["config"])]
                inserts += [("INSERT INTO configs VALUES (NULL,?,?,?,'')", settings)]
            change(home / "lerobot.db", *inserts)
    assert state() == before
    assert len(titled(read_runs(home), "cluster-0a1b2c3d").series["train/loss"].value) == 12
    shutil.rmtree(home / "inbox")
    assert state() == before


def test_an_inbox_needs_no_database(root):
    ids = set(read_runs(root / "trackio"))
    for database in root.glob("trackio/*.db"):
        database.unlink()
    assert only_run(root / "trackio").id == only_run(root / "trackio/inbox").id
    assert only_run(root / "trackio").id in ids


def test_a_live_database_is_read_without_a_trace(root):
    key = next(iter(READ_BACK["script"]))
    with closing(sqlite3.connect(root / "trackio/script.db")) as writer:
        columns = "run_id, run_name, timestamp, step, metrics"
        row = [key, "twin", "2030-01-01T00:00:00+00:00", 3, '{"loss": 0.25}']
        writer.execute(f"INSERT INTO metrics({columns}) VALUES (?,?,?,?,?)", row)
        writer.commit()
        before = {path: path.read_bytes() for path in root.glob("trackio/script*")}
        assert curve(read_runs(root / "trackio")[f"script.db/{key}"], "loss")[3] == 0.25
        assert {path: path.read_bytes() for path in root.glob("trackio/script*")} == before


def test_a_row_in_the_journal_of_a_lone_database_refreshes_the_cache(root):
    def fingerprint():
        return discover(Settings(runs=(str(root / "trackio/script.db"),))).sources[0].fingerprint()

    with closing(sqlite3.connect(root / "trackio/script.db")) as writer:
        before = fingerprint()
        writer.execute("UPDATE metrics SET step = step + 1")
        writer.commit()
        assert fingerprint() != before


def test_a_database_from_before_run_ids(tmp_path):
    change(
        tmp_path / "old.db",
        "CREATE TABLE metrics (id INTEGER PRIMARY KEY, timestamp TEXT, run_name TEXT, step INTEGER,"
        " metrics TEXT NOT NULL)",
        """INSERT INTO metrics VALUES (1, '2025-07-01T10:00:00', 'calm-1', 0, '{"loss": 2}'),
        (2, '', 'calm-1', 1, '{"lo'), (3, '2025-07-01T10:00:09', 'calm-1', 2, '{"loss": NaN}')""",
    )
    run = only_run(tmp_path)
    np.testing.assert_equal(curve(run, "loss"), {0: 2, 2: np.nan})
    assert (run.id, run.duration) == ("old.db/calm-1", 9)
    assert "not valid JSON" in run.problems[0].message


def test_captured_output_shows_a_crash_and_is_no_run(root):
    change(root / "trackio/lerobot.db", "DELETE FROM metrics WHERE step > 800")
    last = max(root.glob("trackio/media/lerobot/act-*/console-*"))
    last.write_text(last.read_text() + "Traceback (most recent call last):\nValueError: secret\n")
    runs = read_runs(root / "trackio")
    end = titled(runs, "act-0a1b2c3d").end
    assert (len(runs), end.status, end.step) == (6, "failed", 800)


def test_media_are_published_only_when_asked_for(root):
    runs = root / "outputs", root / "trackio"
    run = site(*runs)[0]["train/act"]
    assert [album.kind for album in run.albums] == ["histogram"]
    assert run.media_withheld == {"picture": 2, "samples": 2}
    albums = {one.name: one for one in site(*runs, media=True)[0]["train/act"].albums}
    assert [(item.step, item.caption) for item in albums["eval/frame"].items] == [
        (500, "rollout"),
        (1000, "rollout"),
    ]
    assert [item.rows for item in albums["eval/tasks"].items] == [1, 1]


def test_an_anonymous_site_does_not_name_the_project(tmp_path):
    shutil.copy(WRITTEN / "trackio/script.db", tmp_path / "zebrafinch.db")
    assert all("zebrafinch" in name for name in site(tmp_path)[0])
    hidden, _ = site(tmp_path, anonymous=True)
    assert hidden
    assert not any("zebrafinch" in name for name in hidden)
