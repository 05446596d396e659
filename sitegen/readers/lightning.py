"""PyTorch Lightning's `version_<n>` folders."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from sitegen.model import Checkpoint, End, Plan
from sitegen.readers.api import Claim, Files, Format, Part, end_by_plan
from sitegen.readers.common.event_logs import EVENTS, read_events
from sitegen.readers.common.logged import (
    Metrics,
    count,
    last_whole,
    load_settings,
    load_table,
    stated,
    table_series,
    track,
    use_epoch_metric,
    without_placeholder,
)
from sitegen.readers.common.tree import Folder
from sitegen.readers.common.weights import size_on_disk

_VERSION = re.compile(r"version_\d+")
_EPOCH = re.compile(r"epoch[=_]?(\d{1,9})")
_STEP = re.compile(r"step[=_](\d{1,15})")
_METRIC = re.compile(r"(?!epoch=|step=)(?<![A-Za-z_])([A-Za-z]\w*)=(-?\d+\.\d+)")


def _claim(folder: Folder) -> Iterator[Claim]:
    logs = folder.find("metrics.csv", EVENTS)
    named_so = _VERSION.fullmatch(folder.name) or folder.up().name == "lightning_logs"
    if named_so or (logs and "hparams.yaml" in folder.names):
        settings = folder.find("hparams.yaml", "config.yaml")
        yield Claim(folder, logs + settings + folder.find_below("*.ckpt", EVENTS, depth=2))


def _read(files: Files) -> list[Part]:
    parts = [_read_csv(files, name) for name in files.named("metrics.csv")] + read_events(files)
    for part in parts:
        use_epoch_metric(part.series)
        if "hp_metric" in part.series:  # -1 comes before any real value
            part.series["hp_metric"] = without_placeholder(part.series["hp_metric"])
    config = load_settings(files, "config.yaml") | load_settings(files, "hparams.yaml")
    facts = Part(config=config)
    facts.provenance = stated(seed=config.get("seed", count(config.get("seed_everything"))))
    logs = [part.series for part in parts]
    facts.checkpoints = [_checkpoint(files, name, logs) for name in files.named("*.ckpt")]
    # The fit stops at whichever limit comes first.
    ends = [(plan, _end(logs, plan)) for plan in _plans(config) or [None]]
    facts.plan, facts.end = max(ends, key=lambda pair: _share_done(*pair))
    return [*parts, facts]


def _read_csv(files: Files, name: str) -> Part:
    table = load_table(files, name)
    step, epoch = table.pop("step"), table.pop("epoch")
    created = table.pop("created_at")
    return Part(table_series(table, step, "step", epoch, created), log="csv")


def _plans(config: dict[str, Any]) -> list[Plan | None]:
    steps = count(config.get("trainer.max_steps", config.get("max_steps")))
    epochs = count(config.get("trainer.max_epochs", config.get("max_epochs")))
    return [*([Plan(steps)] if steps else ()), *([Plan(epochs, "epoch")] if epochs else ())]


def _share_done(plan: Plan | None, end: End | None) -> float:
    return (end.step or 0) / plan.steps if plan and end else 0


def _end(logs: list[Metrics], plan: Plan | None) -> End | None:
    everything = [(name, points) for log in logs for name, points in log.items()]
    fit = [points for name, points in everything if not name.startswith(("test", "hp_metric"))]
    tests = [points for name, points in everything if name.startswith("test")]
    by_epoch = plan is not None and plan.unit == "epoch"
    last = last_whole(points.epoch if by_epoch else points.step for points in fit)
    if last is None:
        return None
    end = end_by_plan(last + 1, plan, "epoch" if by_epoch else "step")  # both count from 0
    if tests and all(len(points.value) == 1 for points in tests) and end.status != "finished":
        end.status, end.evidence = "finished", "The model was tested after the fit."
    if plan is None:
        end.step = None
    return end


def _checkpoint(files: Files, name: str, logs: list[Metrics]) -> Checkpoint:
    stem = name.rpartition("/")[2]
    save = Checkpoint(name, size=size_on_disk(files, [name]), best="best" in stem.lower())
    epoch, updates = _EPOCH.search(stem), _STEP.search(stem)
    logged = _last_step_of(int(epoch[1]), logs) if epoch else None
    if updates:
        save.step = int(updates[1])
        # The name counts the updates of all optimizers. The log counts batches, from 0.
        if logged is not None and save.step > logged:
            save.step = logged if save.step >= 2 * (logged + 1) else save.step - 1
            save.note = f"Its name counts {int(updates[1]):,} updates; the log counts from 0."
    elif epoch:
        save.step, save.unit = (int(epoch[1]), "epoch") if logged is None else (logged, "step")
    named = _METRIC.findall(stem)
    for metric, value in named:
        if not any(metric in log for log in logs):
            save.values[metric] = float(value)
    for log in logs if len(named) == 1 else ():
        track(log, named[0][0], None)
    return save


def _last_step_of(epoch: int, logs: list[Metrics]) -> int | None:
    fit = (points for log in logs for name, points in log.items() if not name.startswith("test"))
    return last_whole(
        points.step[np.equal(points.epoch, epoch)]
        for points in fit
        if points.step is not None and points.epoch is not None
    )


FORMAT = Format(
    name="lightning",
    priority=750,
    title="Lightning",
    reads="`metrics.csv` and event files; `hparams.yaml` and `config.yaml`; `.ckpt` names",
    read=_read,
    patterns=("hparams.yaml", "metrics.csv", EVENTS),
    claim=_claim,
)
