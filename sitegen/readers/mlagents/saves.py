"""The checkpoints of one ML-Agents behaviour: those that its status lists, and those on disk."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from sitegen.decode.documents import mapping
from sitegen.decode.table import number
from sitegen.decode.times import iso_time
from sitegen.model import Checkpoint, Unit
from sitegen.readers.api import Files, Part, Points
from sitegen.readers.common.logged import whole
from sitegen.readers.common.weights import is_weights, size_on_disk

UNIT: Unit = "environment step"
_OVERWRITTEN = "It is from an earlier training in this folder, whose curves are gone."


def read_saves(files: Files, behaviour: str, status: dict[str, Any], launches: list[Part]) -> Part:
    """Every exit saves again, so the entries of one step are one checkpoint."""
    entries = defaultdict(list)
    listed = status.get("checkpoints")
    final = mapping(status.get("final_checkpoint"))
    for entry in map(mapping, listed if isinstance(listed, list) and listed else [final]):
        if (step := whole(entry.get("steps"))) is not None:
            entries[step].append(entry)
    on_disk = defaultdict(list)
    numbered = re.compile(rf"(?:.*/)?{re.escape(behaviour)}-(\d{{1,15}})\.\w+")
    for name in filter(is_weights, files.names):
        if match := numbered.fullmatch(name):
            on_disk[int(match[1])].append(name)
    part = Part(log="checkpoints")
    for step in sorted(entries.keys() | on_disk.keys()):
        save = Checkpoint(
            f"{behaviour}-{step}", step, UNIT, size=size_on_disk(files, on_disk[step])
        )
        _describe(save, entries[step], launches)
        save.final = step == whole(final.get("steps")) and save.note != _OVERWRITTEN
        part.checkpoints.append(save)
    return part


def _describe(save: Checkpoint, entries: list[dict[str, Any]], launches: list[Part]) -> None:
    if not entries:
        return
    saved_at = number(entries[0].get("creation_time"))
    save.time = None if saved_at is None else iso_time(saved_at)
    if saved_at is not None and _is_overwritten(save.step or 0, saved_at, launches):
        save.note, save.unit = _OVERWRITTEN, "step"  # so that it shares no row with the curves
        return
    # Null means that no episode ended since the last update, as after a resume that trains nothing.
    rewards = [number(entry.get("reward")) for entry in entries]
    if known := [reward for reward in rewards if reward is not None]:
        save.values["reward"] = known[0]
    if len(entries) > 1:
        save.note = f"It was saved {len(entries)} times at this step."


def _is_overwritten(step: int, saved_at: float, launches: list[Part]) -> bool:
    """`--force` deletes the event files, but the status is replaced only at the next exit."""
    first = next((part for part in launches if part.series), None)
    if first is None or first.started is None or first.started <= saved_at:
        return False
    steps = [p.step for p in first.series.values() if p.step is not None]
    begins = min(float(own[0]) for own in steps)
    interval = min((float(own[1] - own[0]) for own in steps if len(own) > 1), default=0)
    return begins <= max(step, interval)


def reward_curve(saves: list[Checkpoint]) -> dict[str, Points]:
    """With no event files, the rewards at the checkpoints are all that there is."""
    rewarded = [(save.step, save.values["reward"]) for save in saves if save.values]
    if not rewarded:
        return {}
    step, value = np.array(rewarded, float).T.copy()
    return {"reward": Points(value, step, unit=UNIT, goal="max")}


def last_step(launches: list[Part], saved: Part) -> int | None:
    """Where the latest launch ended. Saves before it may be of an attempt that got further."""
    latest = next((part for part in launches[::-1] if part.series), None)
    series = latest.series.values() if latest else ()
    steps = [int(points.step[-1]) for points in series if points.step is not None]
    since = iso_time(latest.started) if latest and latest.started else None
    for save in saved.checkpoints:
        if save.step is not None and (not since or (save.time or "") >= since):
            steps.append(save.step)
    return max(steps, default=None)
