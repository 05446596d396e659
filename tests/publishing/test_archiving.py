"""An archive in a repository, shared by people with caches of their own."""

import subprocess
import sys
from os import environ

import pytest
from site_helpers import write
from store_helpers import git, sitegen, write_trainer

from sitegen.store.transaction import STAGING, stored_runs


@pytest.mark.parametrize("rule", ["runs/", "*.parquet", "*.json", "checkpoint-*", ".*"])
def test_the_records_are_committed_whatever_the_project_ignores(clone, rule):
    folder = clone("one")
    write(folder / ".gitignore", f"{rule}\n.DS_Store\n")
    write_trainer(folder / "runs/checkpoint-study/a", [3, 2])
    write(folder / "archive/runs/.DS_Store", "")
    assert "Warning" not in sitegen("archive", "runs", "-o", "archive", "--redact", "zebra")
    git(folder, "add", "archive")
    records = [f"runs/checkpoint-study/a/{name}" for name in ("metrics.parquet", "run.json")]
    assert git(folder / "archive", "ls-files").split() == [
        ".gitignore",
        ".redacted-words",
        *records,
    ]


def test_an_archive_in_an_ignored_folder_names_the_rule(clone):
    write(clone("one") / ".gitignore", "results/\n")
    write_trainer(clone("one") / "a", [3, 2])
    printed = sitegen("archive", "a", "-o", "results/archive")
    assert ".gitignore:1:results/" in printed
    assert "git add --force" in printed


def test_two_archives_at_once_with_different_caches(tmp_path):
    archive, commands = tmp_path / "archive", []
    theirs = write(archive / STAGING / "on-another-machine/run.json", "{}")
    for person in (1, 2):
        write_trainer(tmp_path / f"{person}/common", [3, 2])
        for number in range(8):
            write_trainer(tmp_path / f"{person}/{person}-{number}", [person * 10 + number])
        words = [sys.executable, "-m", "sitegen", "archive", tmp_path / str(person), "-o", archive]
        cache = {"SITEGEN_CACHE": str(tmp_path / f"cache-{person}")}
        commands.append(subprocess.Popen(words, env=environ | cache, stdout=subprocess.DEVNULL))
    assert [command.wait() for command in commands] == [0, 0]
    assert len([stored.load() for stored in stored_runs(archive)]) == 17
    assert theirs.exists()
