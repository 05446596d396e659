"""TensorBoard event files that no trainer's reader has claimed."""

import re
from collections.abc import Iterator

from sitegen.model import Plan
from sitegen.readers.api import Claim, Files, Format, Part, Refusal
from sitegen.readers.common.dialects import DIALECTS
from sitegen.readers.common.event_logs import (
    EVENTS,
    SPLIT_FOLDER,
    read_events,
    scalars_key,
    split_of_folder,
)
from sitegen.readers.common.logged import SETTINGS_FILES, count, load_settings, settings_beside
from sitegen.readers.common.tree import PEEK_BYTES, File, Folder

_LOG_FOLDER = re.compile(
    r"(?:tb|tensorboard|tf)x?(?:[-_]?(?:logs?|events))?|summar(?:y|ies)|events", re.IGNORECASE
)
_SIDE_FOLDERS = ("log", "logs", "metrics")
_TIME_FOLDER = re.compile(r"\d{10}\.\d+")
_SIMPLE_TAG = re.compile(rb"\x2a.\x0a.\x0a.([^\x00-\x1f]+)\x15", re.DOTALL)
_HEADER_ONLY_BYTES = 128
_ADD_SCALARS_DEPTH = 3


def _claim(folder: Folder) -> Iterator[Claim | Refusal]:
    yield Refusal(folder.find("*.profile-empty"), "it is the profiler's empty marker")
    files = folder.find(EVENTS)
    if not files:
        return
    if _holds_only_a_definition(folder, files):
        yield Refusal(files, "it holds only the definition of the sweep below it")
        return
    home = _writer_of(folder, files[0]) or folder
    if _is_split(home):
        home = home.up()
    if _LOG_FOLDER.fullmatch(home.name):
        home = home.up()
    belongs_above = home.name.lower() in _SIDE_FOLDERS or SPLIT_FOLDER.fullmatch(home.name)
    yield Claim(home, files + settings_beside(home), joins=home.parent if belongs_above else None)


def _holds_only_a_definition(folder: Folder, files: list[File]) -> bool:
    """Whether nothing was logged here but, at most, the hyperparameters of the runs below."""
    below = (one for one in folder.walk(_ADD_SCALARS_DEPTH) if one is not folder)
    return (
        bool(folder.children)
        and all(_is_definition(file.peek()) for file in files)
        and any(
            (names := _event_names(one))
            and not SPLIT_FOLDER.fullmatch(one.name)
            and not _writer_of(one, File(one, names[0]))
            for one in below
        )
    )


def _is_definition(head: bytes) -> bool:
    has_points = _SIMPLE_TAG.search(head) or b"scalars" in head or b"session_start_info" in head
    defines = b"_hparams_/experiment" in head and len(head) < PEEK_BYTES
    return not has_points and (defines or 0 < len(head) <= _HEADER_ONLY_BYTES)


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
            if len(tags) == 1 and scalars_key(path, tags.pop()):
                return above
            if _TIME_FOLDER.fullmatch(path) or b"_hparams_/session_end_info" in head:
                # Under a writer that logs nothing itself, each such folder is a trial of a sweep.
                idle = all(_is_definition(File(above, name).peek()) for name in names)
                return None if idle else above
        path = f"{above.name}/{path}"
    return None


def _is_split(folder: Folder) -> bool:
    """A folder named `test` may be a run. It is a split only beside a `train`."""
    siblings = folder.parent.children if folder.parent else ()
    return bool(split_of_folder(folder.name)) and any(
        split_of_folder(name) == "train" for name in siblings
    )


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
    priority=390,
    title="TensorBoard",
    reads="scalars and hyperparameters in event files, with their `train/`, `validation/`, "
    "`add_scalars` and `add_hparams` sub-folders; a `config` or `args` file beside them",
    read=_read,
    patterns=(EVENTS,),
    claim=_claim,
    recognises=lambda name, head: b"brain.Event:" in head[:64],
    dialects=DIALECTS,
)
