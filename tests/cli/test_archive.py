import json
import shutil
from pathlib import Path

import pytest
from readers_helpers import write
from site_helpers import catalogue, contents, trainer_run
from store_helpers import sitegen, write_trainer

from sitegen.store import record

# Written by the first release, and never to be regenerated.
VERSION_1 = Path(__file__).parents[1] / "fixtures" / "archive-v1"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = write_trainer(tmp_path / "runs/a", [3, 2, 1], checkpoints=[10, 20])
    (folder / "notes.md").write_text("A *good* run, from /home/jdoe/x.")
    return folder


def test_the_archive_gives_the_same_site_as_the_raw_runs(run, tmp_path):
    sitegen("build", "runs", "-o", "from-raw")
    assert "1 added" in sitegen("archive", "runs", "-o", "archive")
    shutil.rmtree(run)
    sitegen("build", "archive", "-o", "from-archive")
    assert contents(tmp_path / "from-archive") == contents(tmp_path / "from-raw")


def test_deleting_weights_changes_no_file(run, tmp_path):
    sitegen("archive", "runs", "-o", "archive")
    before = contents(tmp_path / "archive")
    shutil.rmtree(run / "checkpoint-10")
    (run / "checkpoint-20/model.safetensors").unlink()
    assert "1 unchanged" in sitegen("archive", "runs", "-o", "archive")
    assert contents(tmp_path / "archive") == before


def test_a_resume_from_an_earlier_checkpoint_needs_no_replace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trainer_run(tmp_path / "a", {"loss": [3, 2, 1.5]}, every=100, checkpoints=[200, 300])
    sitegen("archive", "a", "-o", "archive")
    trainer_run(tmp_path / "a", {"loss": [3, 2, 1.4, 1]}, every=100, checkpoints=[300, 400])
    assert "1 updated" in sitegen("archive", "a", "-o", "archive")
    loss = stored(tmp_path).series["loss"]
    assert loss.value[~loss.superseded].tolist() == [3, 2, 1.4, 1]
    assert loss.value[loss.superseded].tolist() == [1.5]


def test_an_archive_inside_the_runs_folder_is_not_read_as_runs(run, tmp_path):
    sitegen("archive", ".", "-o", "archive")
    cited = record.digest(record.read(tmp_path / "archive/runs/runs/a"))
    write_trainer(run, [3, 2, 1, 0.5])
    assert "1 updated" in sitegen("archive", ".", "-o", "archive")
    sitegen("build", "archive")
    assert cited[:8] in (tmp_path / "site/runs/runs/a/index.html").read_text(encoding="utf-8")


def test_refusals(run, tmp_path):
    before = contents(tmp_path)
    assert "lose data" in sitegen("archive", "runs", "-o", "archive", "--anonymous", expect=2)
    for output in (".", "runs"):
        assert "only read" in sitegen("archive", "runs", "-o", output, expect=1)
    assert contents(tmp_path) == before


def test_a_version_1_archive_stays_readable(tmp_path):
    run = record.read(VERSION_1 / "runs/study/seed-1")
    assert record.digest(run) == "fbcd091bdc347cd3f0e9e9759917eeea90c8177b3919bfc129495ced2443b8a1"
    loss = run.series["loss"]
    assert loss.step.tolist() == [10, 20, 30, 30, 40]
    assert repr(loss.value.tolist()) == "[2.5, 1.5, nan, 1.25, 0.1]"
    assert loss.superseded.tolist() == [False, False, True, False, False]
    assert run.series["eval/return"].step is None
    assert (run.checkpoints[0].size, run.summary["test/f1"]) == (4096, 0.875)
    sitegen("build", VERSION_1, "-o", tmp_path / "site", "--strict")
    assert "Größe" in (tmp_path / "site/runs/study/seed-1/index.html").read_text(encoding="utf-8")


def stored(tmp_path, run_id="a"):
    return record.read(tmp_path / "archive/runs" / run_id)


def test_a_poorer_copy_erases_nothing(run, tmp_path):
    files = {"log.csv": "step,loss\n1,3\n2,2\n", "config.yaml": "lr: 0.1\n"}
    files |= {"notes.md": "Mine.", "sitegen.yml": "title: Best\n"}
    copy = write(tmp_path / "copies/b", files)
    sitegen("archive", "copies", "-o", "archive")
    before = contents(tmp_path / "archive")
    (copy / "notes.md").unlink()
    (copy / "sitegen.yml").unlink()
    (copy / "config.yaml").write_text("")
    assert "stored notes stay" in sitegen("archive", "copies", "-o", "archive")
    assert contents(tmp_path / "archive") == before

    (copy / "config.yaml").write_text("lr: 0.2\n")
    assert "setting lr is different" in sitegen("archive", "copies", "-o", "archive", expect=1)
    write(copy, {"config.yaml": "lr: 0.1\n", "notes.md": "", "sitegen.yml": "tags: [x]\n"})
    sitegen("archive", "copies", "-o", "archive")
    assert (stored(tmp_path, "b").notes, stored(tmp_path, "b").labels.title) == ("", None)
    (copy / "config.yaml").write_text("lr: 0.2\n")
    sitegen("archive", "copies", "-o", "archive", "--replace")
    assert stored(tmp_path, "b").config == {"lr": 0.2}


def test_a_run_beside_its_older_record_counts_once(run, tmp_path):
    sitegen("archive", ".", "-o", "archive")
    write_trainer(run, [3, 2, 1, 0.5])
    (listed,) = json.loads(sitegen("list", ".", "--json"))["runs"]
    assert listed["headline"]["last"]["value"] == 0.5
    write_trainer(run, [9, 8, 7, 6])
    assert "Two different runs" in sitegen("list", ".", expect=1)


@pytest.mark.parametrize("folder", ["runs", "archive"])
def test_an_exclusion_that_just_misses_is_refused(run, tmp_path, folder):
    write_trainer(tmp_path / "runs/x/private", [5, 4])
    sitegen("archive", "runs", "-o", "archive")
    for glob in ("private", "priv*", "x/privat", "X/Private", "./elsewhere/x/private/"):
        assert "such as x/private" in sitegen("list", folder, "--exclude", glob, expect=1)
    assert "private" not in sitegen("list", folder, "--exclude", "x/private")
    assert "private" in sitegen("list", folder, "--exclude", "debug*")


def test_an_export_never_replaces_a_runs_file(run, tmp_path):
    before = contents(tmp_path)
    assert "belongs to the run a" in sitegen("table", "runs", "-o", run / "notes.md", expect=1)
    assert "not a folder" in sitegen("table", "runs", "-o", run / "notes.md/x.md", expect=1)
    assert contents(tmp_path) == before


def test_an_edited_project_is_not_written_over(run, tmp_path):
    for _ in range(2):
        sitegen("pages", "runs", "-o", "project")
    (tmp_path / "project/mkdocs.yml").write_text("site_name: Mine\n")
    assert "mkdocs.yml was edited" in sitegen("pages", "runs", "-o", "project", expect=1)
    assert (tmp_path / "project/mkdocs.yml").read_text() == "site_name: Mine\n"


def test_a_table_that_gains_a_second_fold_leaves_no_double(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "fold,epoch,val_loss\n0,1,0.91\n0,2,0.72\n0,3,0.64\n"
    write(tmp_path / "runs/cv", {"metrics.csv": rows})
    sitegen("archive", "runs", "-o", "archive")
    write(tmp_path / "runs/cv", {"metrics.csv": rows + "1,1,0.95\n1,2,0.77\n1,3,0.61\n"})
    assert "moved    cv -> " in sitegen("archive", "runs", "-o", "archive")
    sitegen("build", "archive", "--strict")
    assert len(catalogue(tmp_path / "site")) == 2
    assert (tmp_path / "site/runs/cv/index.html").exists()
