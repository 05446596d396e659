import shutil
from pathlib import Path

import pytest
from site_helpers import contents
from vault_helpers import sitegen, write_trainer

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
