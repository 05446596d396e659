"""The folders of runs that the benchmark measures. Each is written when it is first needed."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import writers
from writers import curves


def _trainer_runs(folder: Path, runs: int, metrics: int, points: int, checkpoints: int) -> None:
    for number in range(runs):
        config, seed = divmod(number, 5)
        run = folder / f"config-{config:04}/seed-{seed}"
        writers.trainer(run, curves(number, metrics, points), checkpoints, 8 << config % 4)


def _long(folder: Path) -> None:
    for number in range(4):
        writers.events(folder / f"run-{number}", curves(number, 10, 100_000))


def _cluttered(folder: Path) -> None:
    _trainer_runs(folder, 5, 20, 200, 2)
    for number in range(200_000):
        kind = ("jpg", "txt", "json", "csv")[number % 4]
        writers.write(folder / f"data/class-{number % 199}/{number:06}.{kind}", ["0 0.5 0.5\n"])
    for checkpoint in folder.glob("config-*/*/checkpoint-*"):
        with (checkpoint / "model.safetensors").open("wb") as weights:
            weights.truncate(4 * 2**30)  # sparse, so it takes no disk


def _one(write: Callable[..., None], metrics: int, points: int, **options: int) -> Callable:
    return lambda folder: write(folder / "run", curves(0, metrics, points), **options)


SHAPES = {
    "small": partial(_trainer_runs, runs=5, metrics=20, points=200, checkpoints=2),
    "sweep": partial(_trainer_runs, runs=200, metrics=20, points=500, checkpoints=4),
    **{
        f"many-{runs}": partial(_trainer_runs, runs=runs, metrics=8, points=50, checkpoints=1)
        for runs in (1000, 2000, 10000)
    },
    "long": _long,
}
UNUSUAL = {
    "2000-metrics": _one(writers.events, 2000, 200),
    "million-steps": _one(writers.events, 3, 1_000_000),
    "tf2-events": _one(writers.events, 10, 100_000, tf2=True),
    "events-with-images": _one(writers.events, 10, 100_000, image_every=25),
    "500-checkpoints": _one(writers.trainer, 8, 2000, checkpoints=500),
    "wandb": _one(writers.wandb, 20, 100_000),
    "csv": _one(writers.csv, 20, 250_000),
    "json-lines": _one(writers.json_lines, 20, 120_000),
    "mlflow-files": _one(writers.mlflow_files, 20, 100_000),
    "mlflow-database": _one(writers.mlflow_database, 10, 500, runs=200),
    "lerobot-console": _one(writers.lerobot_console, 3, 800_000),
    "garage-console": _one(writers.garage_console, 20, 100_000),
    "sb3-console": _one(writers.sb3_console, 20, 100_000),
    "200000-data-files": _cluttered,
}


def workload(work: Path, name: str) -> Path:
    folder = work / "runs" / name
    if not folder.exists():
        unfinished = folder.with_name(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        (SHAPES | UNUSUAL)[name](unfinished)
        unfinished.rename(folder)
    return folder
