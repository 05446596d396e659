"""TensorBoard event files: on their own, and for the trainers that write them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jiter

from sitegen.decode import events
from sitegen.decode.documents import flatten, mapping
from sitegen.model import Plan, Split
from sitegen.readers.api import Claim, Files, Format, Part, Points, Precision, Refusal
from sitegen.readers.common.logged import SETTINGS_FILES, count, load_settings, settings_beside
from sitegen.readers.common.tree import File, Folder

EVENTS = "*tfevents*"

_SPLIT_FOLDER = re.compile(
    r"(?P<train>train(?:ing)?)|(?P<val>(?:val(?:id(?:ation|ate)?)?|eval(?:uation)?|dev)(?:_\d)?)"
    r"|(?P<test>test(?:ing)?)",
    re.IGNORECASE,
)
_LOG_FOLDER = re.compile(
    r"(?:tb|tensorboard|tf)x?(?:[-_]?(?:logs?|events))?|summar(?:y|ies)|events", re.IGNORECASE
)
_SIDE_FOLDERS = ("log", "logs", "metrics")
_TIME_FOLDER = re.compile(r"\d{10}\.\d+")
_SIMPLE_TAG = re.compile(rb"\x2a.\x0a.\x0a.([^\x00-\x1f]+)\x15", re.DOTALL)
_SETTINGS_TAG = re.compile(r"param|args|config|cfg|settings", re.IGNORECASE)
_TABLE_ROW = re.compile(r"^\| *([^|\n]+?) *\| *(.*?) *\| *$", re.MULTILINE)
_PYTHON_WORDS = {"True": True, "False": False, "None": None}
_HEADER_ONLY_BYTES = 128
_ADD_SCALARS_DEPTH = 3


@dataclass(slots=True)
class Launch:
    """One event file, for a trainer that needs its folder or its texts."""

    folder: str  # relative to the run's folder; empty for that folder itself
    texts: dict[str, str]
    part: Part


def _claim(folder: Folder) -> Iterator[Claim | Refusal]:
    yield Refusal(folder.find("*.profile-empty"), "it is the profiler's empty marker")
    files = folder.find(EVENTS)
    if not files:
        return
    home = _writer_of(folder, files[0]) or folder
    if _is_split(home):
        home = home.up()
    if _LOG_FOLDER.fullmatch(home.name):
        home = home.up()
    belongs_above = home.name.lower() in _SIDE_FOLDERS or _SPLIT_FOLDER.fullmatch(home.name)
    yield Claim(home, files + settings_beside(home), joins=home.parent if belongs_above else None)


def _event_names(folder: Folder) -> list[str]:
    return sorted(name for name in folder.names if "tfevents" in name)


def _writer_of(folder: Folder, file: File) -> Folder | None:
    """The folder of the writer whose `add_scalars` or `add_hparams` made this sub-folder."""
    above, path = folder, folder.name
    for _ in range(_ADD_SCALARS_DEPTH):
        if above.parent is None:
            break
        above = above.parent
        if names := _event_names(above):
            head = file.peek()
            tags = {tag.decode(errors="replace") for tag in _SIMPLE_TAG.findall(head)}
            if len(tags) == 1 and _scalars_key(path, tags.pop()):
                return above
            if _TIME_FOLDER.fullmatch(path) or b"_hparams_/session_end_info" in head:
                # Under a writer that logs nothing itself, each such folder is a trial of a sweep.
                sizes = (len(above.peek(name, _HEADER_ONLY_BYTES + 1)) for name in names)
                return above if max(sizes) > _HEADER_ONLY_BYTES else None
        path = f"{above.name}/{path}"
    return None


def _scalars_key(folder: str, tag: str) -> str:
    """`add_scalars(tag, {key: ...})` writes to `tag_key` (PyTorch) or `tag/key` (tensorboardX)."""
    start = f"/{folder}".replace("/", "_").rfind(f"_{tag}_".replace("/", "_"))
    at_a_folder = start >= 0 and f"/{folder}"[start] == "/"
    return folder[start + len(tag) + 1 :] if at_a_folder else ""


def _is_split(folder: Folder) -> bool:
    """A folder named `test` may be a run. It is a split only beside a `train`."""
    siblings = folder.parent.children if folder.parent else ()
    return bool(_split_of(folder.name)) and any(_split_of(name) == "train" for name in siblings)


def _split_of(name: str) -> Split | None:
    named = _SPLIT_FOLDER.fullmatch(name)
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
    split = _split_of(launch.folder.rpartition("/")[2])
    tag = next(iter(part.series), "")
    if len(part.series) == 1 and (key := _scalars_key(launch.folder, tag)):
        part.series, split = {f"{tag}/{key}": part.series[tag]}, _split_of(key)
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


def plain_value(text: str) -> Any:
    """A setting as Python printed it."""
    try:
        return _PYTHON_WORDS[text] if text in _PYTHON_WORDS else jiter.from_json(text.encode())
    except ValueError:
        return text


def _read(files: Files) -> list[Part]:
    parts = read_events(files, files.names if files.key else None)  # a loose one has any name
    config = {} if files.key else load_settings(files, *SETTINGS_FILES)
    tags = {tag.rpartition("/")[2] for part in parts for tag in part.series}
    for part in parts:
        part.config = config | part.config
        if "epoch_loss" in tags and any(points.split for points in part.series.values()):
            _as_keras(part)
        elif {"SPS", "episodic_return"} & tags and "total_timesteps" in part.config:
            _as_cleanrl(part)
    return parts


def _as_keras(part: Part) -> None:
    part.trainer = "Keras"
    for tag, points in part.series.items():
        if tag.rpartition("/")[2].startswith("epoch_"):
            points.unit = "epoch"
        elif tag.endswith("_vs_iterations"):
            points.unit = "update"


def _as_cleanrl(part: Part) -> None:
    part.trainer = "CleanRL"
    if planned := count(part.config["total_timesteps"]):
        part.plan = Plan(planned, "environment step")
    for points in part.series.values():
        points.unit = "environment step"


FORMAT = Format(
    name="tensorboard",
    title="TensorBoard",
    reads="scalars and hyperparameters in event files, with their `train/`, `validation/`, "
    "`add_scalars` and `add_hparams` sub-folders; a `config` or `args` file beside them",
    read=_read,
    patterns=(EVENTS,),
    claim=_claim,
    recognises=lambda name, head: b"brain.Event:" in head[:64],
)
