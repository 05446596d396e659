"""The folders of runs that the benchmark measures. Each is written when it is first needed."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import evaluations
import event_files
import printed_logs
import projects
import trackers
import writers
from writers import curves


class Wide(NamedTuple):
    """A workload of any size, and what a visitor of its site waits for."""

    write: Callable[[Path, int], None]
    usual: int
    shows: str = "[data-drawn]"  # on its first run's page
    media: bool = False


def _one(write: Callable[..., object], metrics: int, points: int, **options: object) -> Callable:
    return lambda folder: write(folder / "run", curves(0, metrics, points), **options)


def _printed(kind: str, folder: Path, lines: int) -> None:
    printed_logs.lines(folder / "run", curves(0, 3, lines), kind)


_CORE = {
    "small": partial(projects.trainer_runs, runs=5, metrics=20, points=200, checkpoints=2),
    "sweep": partial(projects.trainer_runs, runs=200, metrics=20, points=500, checkpoints=4),
    "many": partial(projects.trainer_runs, metrics=8, points=50, checkpoints=1),
    "long": partial(projects.million_points, runs=4),
    "million-points": partial(projects.million_points, runs=100, jitter=1e-3),
    "control": partial(projects.study, tasks=18, methods=6, seeds=5),
    "trials": projects.trials,
    "pasted-lines": projects.pasted_lines,
    "project": projects.project,
    "lerobot-console": _one(printed_logs.lerobot_console, 3, 800_000),
    "general-console": partial(_printed, "general", lines=860_000),
    "check": projects.before_and_after,
}
UNUSUAL = {
    "2000-metrics": _one(event_files.scalars, 2000, 200),
    "million-steps": _one(event_files.scalars, 3, 1_000_000),
    "tf2-events": _one(event_files.tensors, 10, 100_000),
    "events-with-images": _one(
        event_files.with_images, 10, 100_000, image=evaluations.picture(0), every=50
    ),
    "500-checkpoints": _one(writers.trainer, 8, 2000, checkpoints=500),
    "wandb": _one(writers.wandb, 20, 100_000),
    "csv": _one(writers.csv, 20, 250_000),
    "json-lines": _one(writers.json_lines, 20, 120_000),
    "mlflow-files": _one(writers.mlflow_files, 20, 100_000),
    "mlflow-database": _one(writers.mlflow_database, 10, 500, runs=200),
    "garage-console": _one(printed_logs.garage_console, 20, 100_000),
    "sb3-console": _one(printed_logs.sb3_console, 20, 100_000),
    "200000-data-files": projects.cluttered,
}
WIDE = {
    **{kind: Wide(partial(_printed, kind), 20_000) for kind in list(printed_logs.LINES)[1:]},
    "trackio": Wide(trackers.trackio, 10),
    "trackio-inbox": Wide(trackers.trackio_inbox, 10),
    "optuna": Wide(trackers.optuna, 50),
    "optuna-journal": Wide(trackers.optuna_journal, 50),
    "hydra": Wide(trackers.hydra, 20),
    "zip": Wide(partial(projects.packed, kind="zip"), 10),
    "tar": Wide(partial(projects.packed, kind="gztar"), 10),
    "lm-eval": Wide(evaluations.lm_eval, 100),
    "lighteval": Wide(evaluations.lighteval, 25),
    "inspect": Wide(evaluations.inspect, 25),
    "lerobot-eval": Wide(evaluations.lerobot_eval, 25),
    "study": Wide(projects.study, 5),
    "completions": Wide(evaluations.completions, 10_000, ".sg-message", media=True),
    "pictures": Wide(evaluations.pictures, 500, ".sg-gallery img", media=True),
}


def workload(work: Path, name: str, size: int | None = None) -> Path:
    """Returns a workload's folder, or its file if it is packed."""
    folder = work / "runs" / (f"{name}-{size}" if size else name)
    if not folder.exists():
        unfinished = folder.with_name(f".{folder.name}")
        shutil.rmtree(unfinished, ignore_errors=True)
        write = WIDE[name].write if name in WIDE else (_CORE | UNUSUAL)[name]
        write(unfinished, *[size] if size else [])
        unfinished.rename(folder)
    return next(folder.glob("runs.*"), folder)
