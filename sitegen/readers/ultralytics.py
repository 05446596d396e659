"""Ultralytics YOLO, from YOLOv5 on."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from sitegen.decode.table import Table, parse_table, table_from_rows
from sitegen.model import Checkpoint, End, Floats, Plan
from sitegen.readers.api import Claim, Files, Format, Part, Precision, end_by_plan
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
)
from sitegen.readers.common.tree import Folder
from sitegen.readers.common.weights import size_on_disk
from sitegen.readers.dialect import Dialect

_SETTINGS = ("args.yaml", "opt.yaml", "hyp.yaml")
_CLOSING_PLOT = "results.png"
_HEADER = re.compile(rb"\bepoch\b.*\btrain/\w*loss.*\b(?:lr/pg0|x/lr0|lr/0)\b", re.IGNORECASE)
_TRAINING = re.compile(rb"^mode: train\s.*^imgsz:", re.MULTILINE | re.DOTALL)
_TEXT_ROW = re.compile(rb" *\d+/\d+ +[\d.]+G ")
# Early releases wrote results.txt with no header. These are the names that later ones use.
_TEXT_COLUMNS = (
    "epoch - train/box_loss train/obj_loss train/cls_loss train/total_loss - - metrics/precision "
    "metrics/recall metrics/mAP_0.5 metrics/mAP_0.5:0.95 val/box_loss val/obj_loss val/cls_loss"
)
_STRICT_MAP = re.compile(r"mAP50-95|mAP_0\.5:0\.95")
_TOP_1 = "metrics/accuracy_top1"
_SOLE_FITNESS = ("metrics/delta1", "metrics/mIoU")  # of depth, and of semantic segmentation
_SAVED_EPOCH = re.compile(r"epoch_?(\d{1,9})\.pt")


def _is_results(name: str, head: bytes) -> bool:
    return any(map(_HEADER.search, head[:4096].split(b"\n", 5)[:5]))


def _claim(folder: Folder) -> Iterator[Claim]:
    if (
        _is_results("", folder.peek("results.csv"))
        or _TEXT_ROW.match(folder.peek("results.txt"))
        or _TRAINING.search(folder.peek("args.yaml"))
        or {"opt.yaml", "hyp.yaml"} <= folder.names
    ):
        own = folder.find("results.csv", "results.txt", _CLOSING_PLOT, EVENTS, *_SETTINGS)
        weights = folder.children.get("weights")
        yield Claim(folder, own + (weights.find("*.pt") if weights else []))


def _read(files: Files) -> list[Part]:
    config = load_settings(files, "args.yaml", "opt.yaml")
    config |= {f"hyp.{key}": value for key, value in load_settings(files, "hyp.yaml").items()}
    logs = (
        files.named("results.csv") or files.named("results.txt") or files.names[: bool(files.key)]
    )
    table = load_table(files, logs[0], _parse_results) if logs else Table()
    epoch, elapsed = table.pop("epoch"), table.pop("time")
    part = Part(table_series(table, epoch, "epoch", time=elapsed), "csv", Precision.ROUNDED)
    part.clock, part.config = "elapsed", config
    events = read_events(files)
    for other in events:
        _keep_what_is_new(other, part.series)
    series = part.series or (events[-1].series if events else {})
    for name, points in series.items():
        points.split = "val" if name.startswith("metrics/") else None
    part.trainer = "YOLOv5" if files.named("opt.yaml") else "Ultralytics YOLO"
    model = config.get("model") or config.get("weights") or config.get("cfg")
    part.provenance = stated(model=model, seed=config.get("seed"))
    if (planned := count(config.get("epochs"))) and not config.get("time"):  # hours override it
        part.plan = Plan(planned, "epoch")
    _add_ending(part, files, series)
    return [part, *events]


def _parse_results(text: str) -> Table:
    if not _TEXT_ROW.match(text[:100].encode()):
        return parse_table(text)
    lines = re.sub(r"(?m)^ *(\d+)/\d+", r"\1", text).split("\n")[:-1]
    rows = (dict(zip(_TEXT_COLUMNS.split(), line.split(), strict=False)) for line in lines)
    table = table_from_rows(rows)
    table.pop("-")
    return table


def _keep_what_is_new(events: Part, results: Metrics) -> None:
    """The events repeat the table, numbered differently from release to release."""
    times = [points.time[-1] for points in events.series.values() if points.time is not None]
    if times and events.started:
        events.duration = float(max(times)) - events.started
    events.series = {name: p for name, p in events.series.items() if name not in results}
    for points in events.series.values():
        points.unit = "epoch"


def _add_ending(part: Part, files: Files, series: Metrics) -> None:
    axes = [points.step for points in series.values() if points.step is not None]
    from_one = not files.named("opt.yaml") and not any(0 in axis for axis in axes)
    last, best = last_whole(axes), _best_epoch(series, part.config)
    for name in files.named("*.pt"):
        save = Checkpoint(name, None, "epoch", size=size_on_disk(files, [name]))
        if name.endswith("best.pt"):
            save.step, save.best = best, True
        elif name.endswith("last.pt"):
            save.step = last
        elif match := _SAVED_EPOCH.search(name):
            save.step = int(match[1]) + from_one
        part.checkpoints.append(save)
    if last is not None:
        part.end = end_by_plan(last + (not from_one), part.plan, "epoch")
        _notice_early_stop(part.end, part.config, 0 if best is None else last - best, files)


def _notice_early_stop(end: End, config: dict[str, Any], since_best: int, files: Files) -> None:
    patience = count(config.get("patience"))
    if end.status == "finished":
        return
    if patience and since_best == patience:
        end.status = "finished"
        end.evidence = f"It stopped early, after {patience:,} epochs without improvement."
    elif files.named(_CLOSING_PLOT) and not config.get("resume"):
        end.status, end.evidence = "finished", f"It drew {_CLOSING_PLOT}, its last act."


def _best_epoch(series: Metrics, config: dict[str, Any]) -> int | None:
    """The epoch of the highest fitness. If the release is not known, its two forms must agree."""
    strict = [name for name in series if _STRICT_MAP.search(name)]
    sole = [name for name in _SOLE_FITNESS if name in series]
    if strict:
        loose = [name.replace("-95", "").replace(":0.95", "") for name in strict]
        blended = dict.fromkeys(strict, 0.9) | dict.fromkeys(loose, 0.1)
        formulas = [blended, dict.fromkeys(strict, 1.0)]
        is_yolo26 = "train/l1_loss" in series or "yolo26" in str(config.get("model"))
        if is_yolo26 or "end2end" in config:
            del formulas[0]  # 8.4
        elif "-95" not in strict[0] or ("amp" in config and "compile" not in config):
            del formulas[1]  # YOLOv5, and releases from before the `compile` setting
    elif sole:
        formulas = [{sole[0]: 1.0}]
    elif "lr/0" in series:  # YOLOv5's classifier
        formulas = [{_TOP_1: 1.0}]
    else:
        formulas = [{_TOP_1: 0.5, "metrics/accuracy_top5": 0.5}]
    # Masks and poses follow the boxes, and are what such a model is trained for.
    tracked = track(series, strict[-1] if strict else next(iter(sole), _TOP_1), "max")
    if tracked is None or tracked.step is None:
        return None
    epochs = {_last_highest(series, weights, tracked.step) for weights in formulas}
    return epochs.pop() if len(epochs) == 1 else None


def _last_highest(series: Metrics, weights: dict[str, float], epochs: Floats) -> int | None:
    if any(name not in series or len(series[name].value) != len(epochs) for name in weights):
        return None
    fitness = np.nansum([series[name].value * weight for name, weight in weights.items()], axis=0)
    return last_whole([epochs[fitness == fitness.max()]])


FORMAT = Format(
    name="ultralytics",
    priority=730,
    title="Ultralytics YOLO",
    reads="`results.csv` or `results.txt`; `args.yaml`, `opt.yaml` and `hyp.yaml`; "
    "`weights/` with the best epoch; early stopping",
    read=_read,
    patterns=("results.csv", "results.txt", *_SETTINGS),
    claim=_claim,
    recognises=_is_results,
    # All that it logs below `metrics/` comes from validation.
    dialects=(
        Dialect("Ultralytics", signs=("lr/pg0",), held_out=("metrics/*",)),
        Dialect("YOLOv5", signs=("x/lr0",), held_out=("metrics/*",)),
    ),
)
