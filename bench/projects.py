"""Writes folders that hold more than one trainer's log: sweeps, studies and whole projects."""

import json
import shutil
from itertools import product
from pathlib import Path

import event_files
import printed_logs
import writers
from writers import curves, rows, write

_OTHER_FILES = {
    "py": "def step_{n}(batch, lr=0.{n}):\n    loss = model(batch)\n    return loss\n",
    "md": "## Part {n}\n\nThe loss falls to 0.{n} after 3 epochs, as table 2 shows.\n",
    "txt": "A photo of {n} people who wait at the station, taken in 2019.\n",
    "json": '{{"id": {n}, "caption": "a photo", "box": [1, 2, 30, 40]}}\n',
    "yaml": "layer_{n}:\n  width: 64\n  dropout: 0.1\n",
    "csv": "{n}.jpg,cat,0.5,0.25\n",
    "log": "2025-01-01 00:00:00 INFO GET /items/{n} 200 in 12 ms\n",
    "sh": "python train.py --seed {n} --lr 3e-4 --steps 1000\n",
}


def trainer_runs(folder: Path, runs: int, metrics: int, points: int, checkpoints: int) -> None:
    """Writes a sweep of Trainer runs, with five seeds of each configuration."""
    for number in range(runs):
        config, seed = divmod(number, 5)
        run = folder / f"config-{config:04}/seed-{seed}"
        writers.trainer(run, curves(number, metrics, points), checkpoints, 8 << config % 4)


def million_points(folder: Path, runs: int, jitter: float = 0) -> None:
    """Writes TensorBoard runs of a million points each, twenty to a folder."""
    for number in range(runs):
        run = folder / f"part-{number // 20}/run-{number}"
        event_files.scalars(run, curves(number, 10, 100_000), jitter)


def study(folder: Path, tasks: int, methods: int = 10, seeds: int = 3) -> None:
    """Writes a benchmark, named as CleanRL names its runs."""
    for number, (task, method, seed) in enumerate(product(*map(range, (tasks, methods, seeds)))):
        settings = {"env_id": f"Task{task}-v1", "exp_name": f"algo{chr(97 + method)}", "seed": seed}
        run = folder / "{env_id}__{exp_name}__{seed}__1700000000".format(**settings)
        returns = [(4 - loss) * (100 + method) for loss in curves(number, 3, 100)["grad_norm"]]
        writers.csv(run, {"episodic_return": returns})
        write(run / "config.json", [json.dumps(settings)])


def before_and_after(folder: Path, runs: int) -> None:
    """Writes the same benchmark twice, for `sitegen check`."""
    study(folder / "base", runs // 10, methods=2, seeds=5)
    shutil.copytree(folder / "base", folder / "new")


def trials(folder: Path, count: int) -> None:
    """Writes one CSV with a `trial` column."""
    lines = (
        f"{trial},{step},{values['loss']},{values['grad_norm']}\n"
        for trial in range(count)
        for step, values in rows(curves(trial, 3, 20))
    )
    write(folder / "results.csv", ["trial,epoch,loss,val_loss\n", *lines])


def pasted_lines(folder: Path, count: int) -> None:
    """Writes a run whose notes are a pasted log, of 76 bytes a line."""
    writers.csv(folder / "run", curves(0, 3, 100))
    line = "[INFO] epoch_{0:05} [train_loop] loss={1:.4f} lr=3e-4 <eta 1:02> *best* [rank_0]\n"
    losses = curves(0, 1, count)["loss"]
    write(folder / "run/notes.md", (line.format(*pair) for pair in enumerate(losses)))


def project(folder: Path) -> None:
    """Writes 50,000 text and source files, with ten printed logs among them."""
    kinds = list(_OTHER_FILES)
    for number in range(50_000):
        kind = kinds[number % len(kinds)]
        lines = (
            _OTHER_FILES[kind].format(n=number + n) for n in range(1 if kind == "json" else 40)
        )
        write(folder / f"part_{number // 2500}/module_{number // 50}/file_{number}.{kind}", lines)
    for number in range(10):
        printed_logs.lines(folder / f"part_{number}/job", curves(number, 3, 500), "general")


def cluttered(folder: Path) -> None:
    """Writes five runs among 200,000 data files, with 4 GB of weights in each checkpoint."""
    trainer_runs(folder, 5, 20, 200, 2)
    for number in range(200_000):
        kind = ("jpg", "txt", "json", "csv")[number % 4]
        write(folder / f"data/class-{number % 199}/{number:06}.{kind}", ["0 0.5 0.5\n"])
    for checkpoint in folder.glob("config-*/*/checkpoint-*"):
        with (checkpoint / "model.safetensors").open("wb") as weights:
            weights.truncate(4 * 2**30)  # sparse, so it takes no disk


def packed(folder: Path, runs: int, kind: str) -> None:
    """Writes a sweep as one file, of one of the kinds that `shutil` packs."""
    trainer_runs(folder / "runs", runs, 20, 200, 2)
    shutil.make_archive(str(folder / "runs"), kind, folder / "runs")
    shutil.rmtree(folder / "runs")
