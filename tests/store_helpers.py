"""Runs, logs and git repositories for the tests of records, privacy, archives and publishing."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

from analysis_helpers import series
from click.testing import CliRunner
from site_helpers import trainer_run, write

from sitegen.cli.main import main
from sitegen.model import Run
from sitegen.store import record

# Written by the first release, and never to be regenerated.
RELEASED = Path(__file__).parent / "fixtures" / "released"


def loadable(run):
    """The run as the pipeline hands it to the archive."""
    source = SimpleNamespace(folder=f"/nowhere/{run.id}")
    return SimpleNamespace(id=run.id, digest=record.digest(run), source=source, load=lambda: run)


def run_of(values=(3, 2, 1), id="a", **details):
    return Run(id, **{"series": {"loss": series(values)}} | details)


def write_record(run, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in record.encode(run).items():
        (folder / name).write_bytes(content)
    return folder


def write_trainer(folder, losses, checkpoints=()):
    return trainer_run(folder, {"loss": losses}, checkpoints=checkpoints)


def sitegen(*arguments, expect=0, answer=None):
    """What the command printed. It runs in this process, so that tests can interfere."""
    words = list(map(str, arguments))
    result = CliRunner().invoke(main, words, input=answer, catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.output


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    done = subprocess.run(
        ["git", *identity, *map(str, arguments)], cwd=folder, capture_output=True, check=True
    )
    return done.stdout.decode().strip()


def on_branch(remote):
    return git(remote, "ls-tree", "-r", "--name-only", "gh-pages").splitlines()


def published(remote, path):
    return git(remote, "show", f"gh-pages:{path}")


def published_ids(remote):
    return [run["id"] for run in json.loads(published(remote, "runs.json"))["runs"]]


def commit_to_branch(remote, files):
    """As someone would by hand."""
    folder = remote.with_name("by-hand")
    git(remote.parent, "clone", remote, folder)
    if git(remote, "branch", "--list", "gh-pages"):
        git(folder, "switch", "gh-pages")
    for name, content in files.items():
        write(folder / name, content)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "By hand")
    git(folder, "push", "origin", "HEAD:refs/heads/gh-pages")
