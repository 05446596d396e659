import html
import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from site_helpers import contents, mkdocs
from store_helpers import sitegen, write_trainer

from sitegen.publishing.starter import installed_from

WORKFLOW = ".github/workflows/pages.yml"


def test_the_project_builds_from_the_archive(clone):
    folder = clone("one")
    write_trainer(folder / "runs/a", [3, 2])
    (folder / "docs").mkdir()
    (folder / "docs/internal.md").write_text("Not for the public.")
    source = "git+https://example.org/sitegen.git"
    assert "GitHub Actions" in sitegen("init", "--title", "R&D: runs", "--install", source)
    sitegen("archive", "runs", "-o", "archive")
    shutil.rmtree(folder / "runs")
    mkdocs("build", "--strict")
    site = contents(folder / "site")
    assert b"https://lab.github.io/repo/runs/a/" in site["runs/a/index.html"]
    assert "R&D: runs" in html.unescape(site["index.html"].decode())
    assert not [name for name in site if "internal" in name]
    steps = yaml.safe_load((folder / WORKFLOW).read_text())["jobs"]["build"]["steps"]
    assert {"SITEGEN_SOURCE": source} in [step.get("env") for step in steps]


def test_a_warning_from_archiving_does_not_fail_the_workflow_but_damage_does(clone):
    folder = clone("one")
    run = write_trainer(folder / "runs/a", [3, 2], checkpoints=[10])
    (run / "checkpoint-10/trainer_state.json").write_text('{"log_history": [{"lo}}')
    sitegen("init")
    assert "Warning: a: checkpoint-10" in sitegen("archive", "runs", "-o", "archive")
    mkdocs("build", "--strict")
    (folder / "archive/runs/a/metrics.parquet").write_text("garbled")
    assert "is damaged" in mkdocs("build", "--strict", status=1).stderr


def test_existing_files_are_not_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mkdocs.yml").write_text("mine")
    assert "mkdocs.yml exists" in sitegen("init", expect=1)
    assert contents(tmp_path) == {"mkdocs.yml": b"mine"}


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(clone):
    clone("one")
    sitegen("init")
    linted = subprocess.run(["actionlint", WORKFLOW, Path(__file__).parents[2] / WORKFLOW])
    assert linted.returncode == 0


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me:secret@example.org/x.git", "git+https://example.org/x.git@abc"),
        ("ssh://git@example.org:22/x.git", "git+https://example.org/x.git@abc"),
        ("file:///home/me/x", None),
    ],
)
def test_the_install_source_holds_nothing_private(url, expected):
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    assert installed_from(json.dumps(origin)) == expected
