"""Which files make up a Trainer's output folder."""

import re
from collections.abc import Iterator

from sitegen.decode.text import is_lfs_pointer
from sitegen.readers.api import Claim
from sitegen.readers.common.event_logs import EVENTS
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import is_weights
from sitegen.readers.huggingface.card import has_results
from sitegen.readers.huggingface.logs import is_line_log
from sitegen.readers.huggingface.settings import MODEL_CARD, RESULTS, SETTINGS

STATE = "trainer_state.json"
LINE_LOGS = ("trainer_log.jsonl", "logging.jsonl")
PATTERNS = (STATE, *LINE_LOGS, "training_args.bin", "train_results.json", MODEL_CARD, EVENTS)
CHECKPOINT = re.compile(r"(?:tmp-)?checkpoint-(?:[a-z]+[-_]?)?\d+|last-checkpoint")

_COPY = re.compile(
    r"(?:(?:checkpoint|model)[-_])?(?:best|final|last|latest)(?:[-_](?:checkpoint|ckpt|model))?"
    r"|(?:best|final)[-_]checkpoint-\d+|checkpoint-\d+[-_ ]\D.*",
    re.IGNORECASE,
)
_LAUNCH_FOLDER = re.compile(r"[^\W\d]{3,4}\.?\d\d_\d\d-\d\d-\d\d_.*")
_CARD_BYTES = 2**16
_DIRECTORY = re.compile(rb'"(output|logging)_dir": "((?:[^"\\]|\\.)*)"')


def is_save(folder_name: str) -> bool:
    return bool(CHECKPOINT.fullmatch(folder_name) or _COPY.fullmatch(folder_name))


def claim(folder: Folder) -> Iterator[Claim]:
    if CHECKPOINT.fullmatch(folder.name) and {STATE, "training_args.bin"} & folder.names:
        yield _claim_output(folder.up())
    elif _is_output(folder):
        # A sweep may have a run named `final`, so such a folder is a copy only inside a run.
        yield _claim_output(folder, folder.parent if _COPY.fullmatch(folder.name) else None)
    yield from _claim_events(folder)


def _is_output(folder: Folder) -> bool:
    """`training_args.bin` is not enough, since every exported model has one."""
    heads = (folder.peek(name) for name in LINE_LOGS)
    return (
        STATE in folder.names
        or any(is_line_log(head) or is_lfs_pointer(head) for head in heads)
        or b'"train_runtime"' in folder.peek("train_results.json")
        or has_results(folder.peek(MODEL_CARD, _CARD_BYTES))
    )


def _claim_output(folder: Folder, joins: Folder | None = None) -> Claim:
    files = folder.find(STATE, *LINE_LOGS, *SETTINGS, *RESULTS)
    files += filter(_is_export, folder.find("*model*", "training_args.bin"))
    for name, child in folder.children.items():
        if is_save(name) and not any(map(CHECKPOINT.fullmatch, child.children)):
            files += child.find("*")
            shards = (one for one in child.children.values() if STATE not in one.names)
            files += [file for one in shards for file in one.find("*") if is_weights(file.name)]
    return Claim(folder, files, joins=joins)


def _is_export(file: File) -> bool:
    return file.name.endswith((".safetensors", ".bin"))


def _claim_events(folder: Folder) -> Iterator[Claim]:
    """A launch begins by logging its settings. An evaluation after it opens a file without."""
    homes: tuple[Folder, Folder | None] | None = None
    for file in folder.find(EVENTS):
        head = file.peek()
        if b"args/text_summary" in head and b'"per_device_train_batch_size"' in head:
            homes = _homes(folder, {key: _parts(path) for key, path in _DIRECTORY.findall(head)})
        elif not homes and b"train/global_step" in head and b"train/epoch" in head:
            homes = _homes(folder, {})
        if homes:
            yield Claim(homes[0], [file], joins=homes[1])
            if not homes[1] and homes[0] is not folder:
                yield _claim_output(homes[0])


def _parts(path: bytes) -> list[str]:
    parts = re.split(r"[/\\]+", path.decode(errors="replace"))
    return [part for part in parts if part not in ("", ".")]


def _homes(folder: Folder, paths: dict[bytes, list[str]]) -> tuple[Folder, Folder | None]:
    """The run that an event folder makes, and the one that it joins if that exists."""
    output, logging = paths.get(b"output", []), paths.get(b"logging", [])
    one_launch = _LAUNCH_FOLDER.fullmatch(folder.name)
    if logging[: len(output)] == output or not logging:
        if one_launch and folder.up().name == "runs":
            return folder.up(2), None
        below = logging[len(output) :]
        in_place = below and folder.up(len(below) - 1).name == below[0]
        return (folder.up(len(below)), None) if in_place else (folder, None)
    shared = next(
        (at for at, (a, b) in enumerate(zip(output, logging, strict=False)) if a != b),
        min(len(output), len(logging)),
    )
    target: Folder | None = folder.up(len(logging) - shared)
    for name in output[shared:]:
        target = target.children.get(name) if target else None
    if target and not one_launch:
        return target, None
    return folder, target or (folder.up(2) if one_launch else None)
