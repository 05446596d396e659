"""LeRobot: checkpoint folders, their optimizer state and settings, and the console log."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sitegen.decode.documents import flatten, mapping, read_json_object, read_yaml
from sitegen.decode.loose import opens_with, read_titled_json
from sitegen.decode.table import number
from sitegen.decode.text import Unreadable, opened_within
from sitegen.model import Checkpoint, Plan
from sitegen.readers.api import Claim, Files, Format, Part, Points, end_by_plan
from sitegen.readers.common.logged import whole
from sitegen.readers.common.tree import Folder
from sitegen.readers.common.weights import size_on_disk
from sitegen.readers.lerobot.console import is_console, read_console_log, whole_setting
from sitegen.readers.lerobot.metrics import DIALECTS

_STEP, _GROUPS, _CONFIG = "training_step.json", "optimizer_param_groups.json", "train_config.json"
_SCHEDULER, _HYDRA_CONFIG, _CAPTURED = "scheduler_state.json", "config.yaml", "output.log"
_SAVE_PARTS = ("pretrained_model", "pretrained_model_ema", "training_state")
_TEXT_LOGS = ("*.log", "*.out", "*.err", "*.txt")
_IN_SAVE = re.compile(r"(?:(.*)/)?(?:pretrained_model(?:_ema)?/.*|training_state(?:/.*|\.pth))")
_CONSOLE_PEEK = 131_072


@dataclass(slots=True)
class _Save:
    checkpoint: Checkpoint
    groups: list[dict[str, Any]] = field(default_factory=list)


def _is_groups(head: bytes) -> bool:
    return b'"lr"' in head and b'"params": [' in head and opens_with(b"[", head)


def _is_config(head: bytes) -> bool:
    marks = (b'"dataset": {', b'"repo_id"', b'"image_transforms"')
    return all(mark in head for mark in marks) and opens_with(b"{", head)


def _claim(folder: Folder) -> Iterator[Claim]:
    if folder.name in _SAVE_PARTS and not folder.names.isdisjoint((_STEP, _GROUPS, _CONFIG)):
        yield _claim_run(_run_of(folder.up()))
    elif folder.name in (".hydra", "pretrained_model"):
        if b"dataset_repo_id:" in folder.peek(_HYDRA_CONFIG):
            yield _claim_run(folder.up() if folder.name == ".hydra" else _run_of(folder.up()))
    elif _is_config(folder.peek(_CONFIG)) or _is_groups(folder.peek(_GROUPS)):
        yield _claim_run(folder)
    elif folder.up(2).name == "wandb" and is_console(folder.peek(_CAPTURED, _CONSOLE_PEEK)):
        # W&B writes inside the output folder, long before the first checkpoint is there.
        yield Claim(folder.up(3), folder.find(_CAPTURED))


def _run_of(save: Folder) -> Folder:
    if save.up().name == "checkpoints":
        return save.up(2)
    return save.up() if save.name.isdigit() or save.name == "last" else save


def _claim_run(run: Folder) -> Claim:
    files = run.find(_CONFIG, _GROUPS, _STEP, _SCHEDULER)
    holder = run.children.get("checkpoints")
    saves = [child for child in run.children.values() if _run_of(child) is run]
    for save in [run, *saves, *(holder.children.values() if holder else ())]:
        files += save.find("training_state.pth")
        for name in _SAVE_PARTS:
            files += save.children[name].find_below("*") if name in save.children else ()
    if hydra := run.children.get(".hydra"):
        files += hydra.find(_HYDRA_CONFIG)
    for home in filter(None, (run, run.children.get("logs"))):
        files += [file for file in home.find(*_TEXT_LOGS) if is_console(file.peek(_CONSOLE_PEEK))]
    return Claim(run, files)


def _read(files: Files) -> Iterator[Part]:
    groups, configs, logs = files.named(_GROUPS), files.named(_CONFIG), files.named(*_TEXT_LOGS)
    if head := files.loose_head():
        groups, configs = (files.names if test(head) else [] for test in (_is_groups, _is_config))
        logs = [] if groups or configs else files.names
    saves = _saves(files, groups)
    run = Part(log="checkpoints", series=_learning_rates(saves))
    facts = _read_settings(files, configs + files.named(_HYDRA_CONFIG))
    launches = _read_logs(files, logs, facts.config)
    facts.optimizer = next((save.groups for save in saves[::-1] if save.groups), [])
    facts.checkpoints = _checkpoints(saves, launches)
    if steps := [save.checkpoint.step for save in saves if save.checkpoint.step is not None]:
        facts.end = end_by_plan(steps[-1], facts.plan, "update")
    yield from (*launches, run, facts)


def _read_settings(files: Files, names: list[str]) -> Part:
    """Every checkpoint has a copy, and the latest has any change that a resume made."""
    facts = Part(log="settings")
    for name in sorted(names, key=lambda name: (len(name), name), reverse=True):
        with files.reading(name) as path:
            document = read_yaml(path) if name.endswith(".yaml") else read_titled_json(path)
            facts.config = flatten(mapping(document))
            break
    if planned := whole_setting(facts.config, "steps"):
        facts.plan = Plan(planned, "update")
    if policy := facts.config.get("policy.type") or facts.config.get("policy.name"):
        facts.provenance["model"] = policy
    return facts


def _read_logs(files: Files, names: list[str], settings: dict[str, Any]) -> list[Part]:
    """Files that begin at one time are copies of one launch, such as W&B's and the shell's."""
    logs = []
    for name in names:
        with files.reading(name) as path, opened_within(path) as output:
            logs.append(read_console_log(output, files, name, settings))
    launches = sorted((part for log in logs for part in log), key=lambda part: part.started or 0)
    lanes: list[float] = []  # when the latest launch of each log last wrote
    for part in launches:
        times = [points.time[-1] for points in part.series.values() if points.time is not None]
        begun = part.started or 0
        lane = next((at for at, busy in enumerate(lanes) if busy <= begun), len(lanes))
        lanes[lane : lane + 1] = [max(times, default=begun)]
        part.log = f"log {lane + 1}" if lane else "log"
    return launches


def _saves(files: Files, groups: list[str]) -> list[_Save]:
    """In order of step. `last`, where a copy made it a folder, repeats a numbered one."""
    members = defaultdict(list)
    for name in files.names:
        if inside := _IN_SAVE.fullmatch(name):
            members[inside[1] or ""].append(name)
        elif name in groups or name in (_STEP, _SCHEDULER):
            members[""].append(name)
    saves: dict[int | str, _Save] = {}
    for folder in sorted(members, key=lambda folder: (folder.endswith("last"), folder)):
        save = _read_save(files, folder, members[folder], groups)
        step = save.checkpoint.step
        if step is None or step not in saves or not folder.endswith("last"):
            saves[folder if step is None or step in saves else step] = save
    return sorted(saves.values(), key=lambda save: save.checkpoint.step or -1)


def _read_save(files: Files, folder: str, members: list[str], groups: list[str]) -> _Save:
    label = folder.rpartition("/")[2] or ("" if files.key else files.folder.name)
    padded = re.fullmatch(r"[0-9]{6,15}", label) and (folder or len(members) > 1)
    step = int(label) if padded else None
    save = _Save(Checkpoint(label, step, "update", size=size_on_disk(files, members)))
    for name in members:
        with files.reading(name) as path:
            if name.endswith(_STEP):
                save.checkpoint.step = whole(read_json_object(path)["step"])
            elif name in groups:
                optimizer = name.rpartition("training_state/")[2].rpartition("/")[0]
                save.groups += _param_groups(read_titled_json(path), optimizer)
    if not folder and save.checkpoint.step is None and save.checkpoint.size is None:
        save.checkpoint.name = ""  # optimizer state on its own is no checkpoint
    return save


def _param_groups(document: Any, optimizer: str) -> Iterator[dict[str, Any]]:
    """`params` numbers the group's tensors. Flags that are off say nothing."""
    if not isinstance(document, list):
        raise Unreadable("It does not hold a list of parameter groups.")
    for group in map(mapping, document):
        tensors = group.pop("params", None)
        rates = {key: group[key] for key in ("lr", "initial_lr") if key in group}
        others = {k: v for k, v in flatten(group).items() if v is not None and v is not False}
        count = {"tensors": len(tensors)} if isinstance(tensors, list) else {}
        yield ({"optimizer": optimizer} if optimizer else {}) | rates | others | count


def _learning_rates(saves: list[_Save]) -> dict[str, Points]:
    points = defaultdict(list)
    for save in saves:
        seen: dict[str, int] = defaultdict(int)
        for group in save.groups if save.checkpoint.step is not None else ():
            name = f"{group['optimizer']}/lr" if "optimizer" in group else "lr"
            seen[name] += 1
            if (rate := number(group.get("lr"))) is not None:
                name += f" (group {seen[name]})" if seen[name] > 1 else ""
                points[name].append((rate, save.checkpoint.step))
    columns = {name: np.array(pairs, float).T.copy() for name, pairs in points.items()}
    return {name: Points(rate, step, unit="update") for name, (rate, step) in columns.items()}


def _checkpoints(saves: list[_Save], launches: list[Part]) -> list[Checkpoint]:
    """The log dates the folders, and tells of saves that are no longer on disk."""
    unlogged = {save.checkpoint.name: save.checkpoint for save in saves if save.checkpoint.name}
    by_step = {save.step: save for save in unlogged.values()}
    latest: dict[int | None, str | None] = {}
    for logged in (save for part in launches[::-1] for save in part.checkpoints):
        is_latest = latest.setdefault(logged.step, logged.time) == logged.time
        if is_latest and (on_disk := by_step.get(logged.step)):
            logged.name, logged.size = on_disk.name, on_disk.size
            unlogged.pop(on_disk.name, None)
    return list(unlogged.values())


FORMAT = Format(
    name="lerobot",
    priority=760,
    title="LeRobot",
    reads="checkpoint folders, `train_config.json` or the Hydra settings, the optimizer and its "
    "learning rate at each save, and the console log with its steps made exact",
    read=_read,
    patterns=(_STEP, _GROUPS, _CONFIG, _HYDRA_CONFIG, _CAPTURED),
    claim=_claim,
    recognises=lambda name, head: is_console(head) or _is_groups(head) or _is_config(head),
    dialects=DIALECTS,
    hidden_folders=(".hydra",),
)
