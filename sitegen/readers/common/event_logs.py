"""A run's event files as parts, for every trainer that writes them."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from sitegen.decode import events
from sitegen.decode.documents import flatten, mapping, plain_value
from sitegen.model import Split
from sitegen.readers.api import Files, Part, Points, Precision
from sitegen.readers.common.event_media import event_media

EVENTS = "*tfevents*"
SPLIT_FOLDER = re.compile(
    r"(?P<train>train(?:ing)?)|(?P<val>(?:val(?:id(?:ation|ate)?)?|eval(?:uation)?|dev)(?:_\d)?)"
    r"|(?P<test>test(?:ing)?)",
    re.IGNORECASE,
)
_SETTINGS_TAG = re.compile(r"param|args|config|cfg|settings", re.IGNORECASE)
_TABLE_ROW = re.compile(r"^\| *([^|\n]+?) *\| *(.*?) *\| *$", re.MULTILINE)


@dataclass(slots=True)
class Launch:
    """One event file, for a trainer that needs its folder or its texts."""

    folder: str  # relative to the run's folder; empty for that folder itself
    texts: dict[str, str]
    part: Part


def scalars_key(folder: str, tag: str) -> str:
    """`add_scalars(tag, {key: ...})` writes to `tag_key` (PyTorch) or `tag/key` (tensorboardX)."""
    start = f"/{folder}".replace("/", "_").rfind(f"_{tag}_".replace("/", "_"))
    at_a_folder = start >= 0 and f"/{folder}"[start] == "/"
    return folder[start + len(tag) + 1 :] if at_a_folder else ""


def split_of_folder(name: str) -> Split | None:
    named = SPLIT_FOLDER.fullmatch(name)
    splits: tuple[Split, ...] = ("train", "val", "test")
    return next((split for split in splits if named and named[split]), None)


def read_launches(files: Files, names: list[str] | None = None) -> list[Launch]:
    """The event files among `files`, oldest first, with their tags as they were logged."""
    launches = []
    for name in files.named(EVENTS) if names is None else names:
        with files.reading(name) as path:
            launches.append(_launch(files, name, events.read_events(path)))
    launches.sort(key=lambda launch: launch.part.started or 0)
    if any(launch.part.series for launch in launches):
        for launch in launches:  # one that logged nothing is not when the run began
            launch.part.started = launch.part.started if launch.part.series else None
    return launches


def _launch(files: Files, name: str, file: events.EventFile) -> Launch:
    if file.damage:
        files.problem(name, file.damage)
    part = Part(log="events", precision=Precision.FLOAT32, started=file.started)
    for tag, scalars in file.scalars.items():
        if tag != "hp_metric" or (scalars.value != -1).any():  # Lightning's placeholder
            part.series[tag] = Points(scalars.value, scalars.step, time=scalars.wall_time)
    if any(start.step for start in file.session_starts):
        part.begins = "resume"
    part.config = flatten(file.hparams)
    part.media = event_media(files.folder / name, file.summaries)
    return Launch(name.rpartition("/")[0], file.texts, part)


def read_events(files: Files, names: list[str] | None = None) -> list[Part]:
    """One part an event file. Sub-folders that run side by side tell their series apart."""
    launches = read_launches(files, names)
    for launch in launches:
        _add_settings(launch)
        _name_by_folder(launch)
    logs_with = Counter(
        tag for tag, _ in {(tag, one.part.log) for one in launches for tag in one.part.series}
    )
    for launch in launches:
        part, folder = launch.part, launch.folder.rpartition("/")[2]
        if part.log != "events":
            part.series = {
                f"{folder}/{tag}" if logs_with[tag] > 1 else tag: points
                for tag, points in part.series.items()
            }
    return [launch.part for launch in launches]


def _name_by_folder(launch: Launch) -> None:
    part = launch.part
    split = split_of_folder(launch.folder.rpartition("/")[2])
    tag = next(iter(part.series), "")
    if len(part.series) == 1 and (key := scalars_key(launch.folder, tag)):
        part.series, split = {f"{tag}/{key}": part.series[tag]}, split_of_folder(key)
        part.log = launch.folder
    elif split:
        part.log = launch.folder
    for points in part.series.values():
        points.split = split


def _add_settings(launch: Launch) -> None:
    part = launch.part
    if part.config and all(map(_is_stepless, part.series.values())):
        part.summary = {tag: float(points.value[0]) for tag, points in part.series.items()}
        part.series = {}  # `add_hparams` logs final results, with no step
    for tag, text in launch.texts.items():
        if _SETTINGS_TAG.search(tag):
            part.config |= settings_in(text)


def _is_stepless(points: Points) -> bool:
    return points.step is not None and len(points.step) == 1 and points.step[0] == 0


def settings_in(text: str) -> dict[str, Any]:
    """Settings that were logged as text: JSON, or a Markdown table as CleanRL writes it."""
    rows = _TABLE_ROW.findall(text)[2:]
    return {key: plain_value(value) for key, value in rows} or flatten(mapping(plain_value(text)))
