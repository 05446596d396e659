"""Runs, logs and git repositories for the tests of records, privacy, archives and publishing."""

import json
import subprocess

import numpy as np
from click.testing import CliRunner

from sitegen.cli.main import main
from sitegen.model import Run, Series
from sitegen.store import record


def series(values, steps=None, **details):
    count = len(values)
    columns = {
        "value": np.array(values, dtype=float),
        "step": np.array(range(1, count + 1) if steps is None else steps, dtype=float),
        "epoch": None,
        "time": None,
        "attempt": np.zeros(count, dtype=np.int32),
        "superseded": np.zeros(count, dtype=bool),
    }
    return Series(**columns | details)


def run_of(values=(3, 2, 1), id="a", **details):
    return Run(id, **{"series": {"loss": series(values)}} | details)


def write_record(run, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in record.encode(run).items():
        (folder / name).write_bytes(content)
    return folder


def snapshot(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write_trainer(folder, losses, checkpoints=()):
    """A Hugging Face Trainer's folder, with a loss every ten steps."""

    def write_state(place, count):
        history = [{"step": 10 * n, "loss": loss} for n, loss in enumerate(losses[:count], 1)]
        state = {"global_step": 10 * count, "max_steps": 100, "log_history": history}
        place.mkdir(parents=True, exist_ok=True)
        (place / "trainer_state.json").write_text(json.dumps(state))

    write_state(folder, len(losses))
    for step in checkpoints:
        write_state(folder / f"checkpoint-{step}", step // 10)
        (folder / f"checkpoint-{step}" / "model.safetensors").write_bytes(bytes(5000))
    return folder


def sitegen(*arguments, expect=0, answer=None):
    """What the command printed."""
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
