"""MMEngine, under MMDetection, MMPose and the other OpenMMLab projects. A launch is a run."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from sitegen.decode import limits
from sitegen.decode.documents import flatten
from sitegen.decode.table import Table
from sitegen.decode.text import Unreadable, read_text
from sitegen.model import Checkpoint, Floats, Plan, Unit
from sitegen.readers.api import Claim, Files, Format, Part, Refusal, end_by_plan
from sitegen.readers.common.logged import (
    Metrics,
    count,
    last_whole,
    load_table,
    stated,
    table_series,
    track,
    without_placeholder,
)
from sitegen.readers.common.table_meaning import parts_of
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import size_on_disk

_DATA, _SCALARS = "vis_data", "scalars.json"
_SAVE = re.compile(r"(?:best_(.+)_)?(epoch|iter)_(\d{1,15})\.pth")


def _claim(folder: Folder) -> Iterator[Claim | Refusal]:
    if folder.name != _DATA:
        return
    launch = folder.up()
    saves = [file for file in launch.up().find("*.pth") if _saved_by(file) is launch]
    yield Claim(launch, folder.find(_SCALARS, "config.py") + saves)
    yield Refusal(folder.find("[0-9]*_*.json", "*tfevents*"), f"it repeats {_SCALARS}")


def _saved_by(file: File) -> Folder | None:
    """Launches share a work folder. A save is of the last one that began training before it."""
    match = _SAVE.fullmatch(file.name)
    if not match:
        return None
    position = re.compile(rb'"%s": (\d{1,15})' % (b"epoch" if match[2] == "epoch" else b"step"))
    for launch in reversed(file.folder.children.values()):
        head = launch.children[_DATA].peek(_SCALARS, 2048) if _DATA in launch.children else b""
        first = position.search(head)
        if first and b'"loss"' in head and int(first[1]) <= int(match[3]):
            return launch
    return None


def _read(files: Files) -> list[Part]:
    if files.key:
        return _read_json_log(files)
    part = Part()
    for name in files.named("config.py"):
        with files.reading(name) as path:
            part.config = flatten(_parse_config(read_text(path, limits.YAML_BYTES)))
    config = part.config
    part.provenance = stated(model=config.get("model.type"), seed=config.get("randomness.seed"))
    epochs, iterations = (count(config.get(f"train_cfg.max_{n}")) for n in ("epochs", "iters"))
    if planned := epochs or iterations:
        part.plan = Plan(planned, "epoch" if epochs else "iteration")
    for name in files.named(_SCALARS):
        part.series = _series(load_table(files, name), part.plan)
    for name in files.named("*.pth"):
        if match := _SAVE.search(name):
            unit: Unit = "epoch" if match[2] == "epoch" else "iteration"
            size = size_on_disk(files, [name])
            part.checkpoints.append(Checkpoint(match[0], int(match[3]), unit, size=size))
            part.checkpoints[-1].best = bool(match[1])
    _track_best(part)
    _add_end(part)
    return [part]


def _is_json_log(name: str, head: bytes) -> bool:
    return name.endswith(".log.json") and head.startswith(b'{"env_info": ')


def _read_json_log(files: Files) -> list[Part]:
    """The log of MMCV 1, as in MMDetection 2. Its first row has the whole config as text."""
    table = load_table(files, files.key)
    config = {}
    with files.catching(files.key):
        config = flatten(_parse_config(str(table.texts.get("config", {}).get(0, ""))))
    parts = list(parts_of(table, files.key))
    for part in parts:
        part.log, part.config = files.key, config | part.config
        part.provenance = stated(model=config.get("model.type"))
        epochs = count(config.get("runner.max_epochs") or config.get("total_epochs"))
        reached = last_whole(points.epoch for points in part.series.values())
        if epochs and reached is not None:
            part.plan = Plan(epochs, "epoch")
            part.end = end_by_plan(reached, part.plan, "epoch")
    return parts


def _series(table: Table, plan: Plan | None) -> Metrics:
    """`step` is the iteration on training rows. On validation rows it is mostly the epoch."""
    step, epoch = table.pop("step"), table.pop("epoch")
    table.pop("iter")
    if step is None:
        return {}
    training = np.zeros(table.length, bool) if epoch is None else np.isfinite(epoch)
    for name in ("loss", "lr"):
        if name in table.columns:
            training[table.columns[name].rows] = True
    unit = plan.unit if plan else _validation_unit(step, training)
    series = {}
    for name, points in table_series(table, step, "iteration", epoch).items():
        trained = training[table.columns[name].rows]
        if trained.any():
            series[name] = points.only(trained)
        held_out = points.only(~trained)
        held_out.unit, held_out.split = unit, "val" if training.any() else "test"
        held_out = without_placeholder(held_out) if "coco/" in name else held_out
        series[f"val/{name}" if trained.any() else name] = held_out
    return series


def _validation_unit(step: Floats, training: Any) -> Unit:
    trained_to = np.fmax.accumulate(np.where(training, step, 0))
    return "epoch" if (step < trained_to)[~training].any() else "iteration"


def _track_best(part: Part) -> None:
    chosen = part.config.get("default_hooks.checkpoint.save_best")
    rule = part.config.get("default_hooks.checkpoint.rule")
    saved = [match[1] for save in part.checkpoints if (match := _SAVE.match(save.name))]
    validated = [name for name, points in part.series.items() if points.split == "val"]
    matching = [name for name in validated if name == chosen or name.replace("/", "_") in saved]
    for name in (matching or (validated if chosen == "auto" else []))[:1]:
        track(part.series, name, "max" if rule == "greater" else "min" if rule == "less" else None)


def _add_end(part: Part) -> None:
    if part.plan is None or not any(points.split is None for points in part.series.values()):
        return
    unit = part.plan.unit
    everyone = part.series.values()
    reached = last_whole(
        points.step if points.unit == unit else points.epoch for points in everyone
    )
    if reached is not None:
        part.end = end_by_plan(reached, part.plan, unit)


def _parse_config(source: str) -> dict[str, Any]:
    """The dumped config is Python, of which only literals and `dict(...)` are read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
    except (SyntaxError, MemoryError, RecursionError) as error:
        raise Unreadable("It is not a whole Python config.") from error
    assignments = (statement for statement in statements if isinstance(statement, ast.Assign))
    return {ast.unparse(one.targets[0]): _literal(one.value) for one in assignments}


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Call(func=ast.Name(id="dict"), args=[], keywords=keywords):
            return {str(keyword.arg): _literal(keyword.value) for keyword in keywords}
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_literal(item) for item in items]
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as value)):
            return -value
    return ast.unparse(node)


FORMAT = Format(
    name="mmengine",
    priority=710,
    title="MMEngine",
    reads="`vis_data/scalars.json`, with validation on its own axis; settings, plan and tracked "
    "metric from `config.py`; the work folder's `.pth` names; MMDetection 2's `*.log.json`",
    read=_read,
    patterns=(_SCALARS, "config.py"),
    claim=_claim,
    recognises=_is_json_log,
)
