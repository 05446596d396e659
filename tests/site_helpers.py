import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names):
    """The path of the first of these that is installed."""
    folders = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    found = next(filter(None, (shutil.which(name, path=folders) for name in names)), None)
    return found or skip_outside_ci(f"{names[0]} is not installed")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


def run(*arguments, status=0, env=None, **options):
    done = subprocess.run(
        list(map(str, arguments)),
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=240,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def sitegen(*arguments, **options):
    return run(sys.executable, "-m", "sitegen", *arguments, **options)


def mkdocs(*arguments, **options):
    return run(sys.executable, "-m", "mkdocs", *arguments, **options)


def write(path, content):
    """Text and bytes are written as they are, and anything else as indented JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2, sort_keys=isinstance(content, dict))
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def trainer_run(folder, metrics, *, every=10, checkpoints=(), finished=True):
    """A Trainer's output folder. `metrics` maps a name to its values, with None for a gap."""
    length = max(map(len, metrics.values()))
    history = [
        {"step": every * (i + 1), "epoch": (i + 1) / 4}
        | {name: v[i] for name, v in metrics.items() if i < len(v) and v[i] is not None}
        for i in range(length)
    ]

    def state(step):
        rows = [row for row in history if row["step"] <= step]
        planned = every * length * (1 if finished else 2)
        return json.dumps({"global_step": step, "log_history": rows, "max_steps": planned})

    write(folder / "trainer_state.json", state(every * length))
    for step in checkpoints:
        write(folder / f"checkpoint-{step}/trainer_state.json", state(step))
        write(folder / f"checkpoint-{step}/model.safetensors", "w" * 2000)
    return folder


def table_run(folder, config=None, **columns):
    """A plain CSV log, with its settings beside it."""
    rows = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    write(folder / "metrics.csv", "\n".join([",".join(columns), *rows]) + "\n")
    if config:
        write(folder / "config.json", json.dumps(config))
    return folder


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def catalogue(site):
    return {entry["id"]: entry for entry in json.loads((site / "runs.json").read_text())["runs"]}
