"""The record: a run as `run.json` and `metrics.parquet`. docs/archiving.md defines the format.

Both hashes are of canonical content, never of the files' bytes, so they outlive a new Parquet
writer and git's changes to line endings.
"""

import dataclasses
import hashlib
import io
import json
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from sitegen.errors import SitegenError
from sitegen.model import Goal, Run, Series, Split, Unit
from sitegen.store.media_files import decode_media, encode_media
from sitegen.store.points import Array, read_points, write_points
from sitegen.store.strict_json import plain

# Only a record with files in media/ has version 2, since a reader of version 1 would drop them.
VERSION = 2
FACTS = "run.json"
POINTS = "metrics.parquet"
# Two files cannot be replaced at once. An update parks the new points under this name, replaces
# run.json and then renames them, so that a record is readable wherever the update is cut short.
PARKED_POINTS = ".metrics.parquet.next"

_NOT_FACTS = ("series", "private_words", "lacks", "media_files", "logged_media")
_FACT_FIELDS = [field.name for field in dataclasses.fields(Run) if field.name not in _NOT_FACTS]
# The keys of the first release. Any other is written only where it holds something, so that an
# upgrade changes no stored record.
_FIRST_FACTS = (
    *("id", "formats", "trainer", "summary", "checkpoints", "config", "optimizer", "provenance"),
    *("started", "duration", "plan", "end", "attempts_ordered", "notes", "labels", "sources"),
    *("problems", "earlier"),
)
_FIRST_LABELS = ("title", "path", "tags", "headline", "goal", "group", "aliases")
_FIRST_OF_A_CHECKPOINT = (
    *("name", "step", "unit", "attempt", "time", "size", "best", "final", "values", "note"),
)
_HASHED_AS = {
    "step": "<i8",
    "epoch": "<f8",
    "value": "<f8",
    "time": "<f8",
    "attempt": "<i4",
    "superseded": "u1",
}


class _SeriesFacts(msgspec.Struct):
    unit: Unit
    split: Split | None
    goal: Goal | None
    tracked: bool


def encode(
    run: Run, known_digest: str | None = None, *, anonymous: bool = False
) -> dict[str, bytes]:
    """Give the record's files by name. An anonymous record does not state its digest."""
    document = facts(run, known_digest, anonymous=anonymous)
    return {
        FACTS: msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n",
        POINTS: write_points(run.series),
        **encode_media(run),
    }


def facts(run: Run, known_digest: str | None = None, *, anonymous: bool = False) -> dict[str, Any]:
    """Give the content of run.json."""
    points_digest = known_digest or digest(run)
    stated = plain({name: getattr(run, name) for name in _FACT_FIELDS})
    stated["labels"] = _without_unused(stated["labels"], _FIRST_LABELS)
    stated["checkpoints"] = [
        _without_unused(saved, _FIRST_OF_A_CHECKPOINT) for saved in stated["checkpoints"]
    ]
    document = {
        "sitegen_record": VERSION if run.albums or run.attachments else 1,
        **_without_unused(stated, _FIRST_FACTS),
        "series": {
            name: {key: getattr(series, key) for key in _SeriesFacts.__struct_fields__}
            for name, series in run.series.items()
        },
        "digest": None if anonymous else points_digest,
    }
    return document | {"checksum": _checksum(document, points_digest)}


def _without_unused(values: dict[str, Any], always: tuple[str, ...]) -> dict[str, Any]:
    unused: tuple[Any, ...] = (None, "", [], {})
    return {key: value for key, value in values.items() if key in always or value not in unused}


def digest(run: Run) -> str:
    """Give the SHA-256 of the points and the summary alone: what a citation carries."""
    hashes: dict[tuple[int, str], str | None] = {}

    def column_hash(series: Series, name: str) -> str | None:
        array = getattr(series, name)
        key = (id(array), name)  # series often share their steps and times
        if key not in hashes:
            hashes[key] = None if array is None else _hash_column(name, array)
        return hashes[key]

    points = {
        metric: {name: column_hash(series, name) for name in _HASHED_AS}
        for metric, series in run.series.items()
    }
    summary = plain({name: float(value) for name, value in run.summary.items()})
    return _hash_json({"points": points, "summary": summary})


def _hash_column(name: str, array: Array) -> str | None:
    if array.dtype.kind == "f" and (missing := np.isnan(array)).any():
        if name != "value" and missing.all():
            return None
        array = np.where(missing, np.nan, array)  # NaN has many bit patterns
    return hashlib.sha256(np.ascontiguousarray(array, _HASHED_AS[name]).data).hexdigest()


def _checksum(document: dict[str, Any], points_digest: str) -> str:
    return _hash_json([document, points_digest])


def _hash_json(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def read(folder: Path) -> Run:
    """Read the run in a record's folder. Raises SitegenError if it is damaged or too new."""
    document = read_facts(folder)
    if (folder / PARKED_POINTS).exists():
        try:
            return restore(document, folder / PARKED_POINTS)
        except SitegenError:
            pass  # the update stopped before it replaced run.json
    return restore(document, folder / POINTS)


def read_facts(folder: Path) -> dict[str, Any]:
    """Read run.json, and check only its version."""
    try:
        document = msgspec.json.decode((folder / FACTS).read_bytes(), type=dict[str, Any])
    except (OSError, ValueError, msgspec.DecodeError, RecursionError) as error:
        raise _damaged(FACTS, error) from error
    version = document.get("sitegen_record")
    if isinstance(version, int) and version > VERSION:
        raise SitegenError(
            f"{FACTS} has record format {version}, which is newer than this sitegen reads "
            f"({VERSION}). Upgrade sitegen."
        )
    if version not in (1, VERSION):
        raise _damaged(FACTS, "it names no record format")
    return document


def decode(files: dict[str, bytes]) -> Run:
    """Give the run in the files that `encode` made, without checking them for damage."""
    document = msgspec.json.decode(files[FACTS])
    run = _described(_run_of(document, io.BytesIO(files[POINTS])), document)
    return dataclasses.replace(run, media_files=decode_media(files))


def _run_of(document: dict[str, Any], points_file: Path | BinaryIO) -> Run:
    try:
        known = {name: document[name] for name in _FACT_FIELDS if name in document}
        run = msgspec.convert(known, Run, strict=False)  # not strict: "nan" is a number
    except msgspec.ValidationError as error:
        raise _damaged(FACTS, error) from error
    try:
        run.series = read_points(points_file)
    except (OSError, ValueError) as error:
        raise _damaged(POINTS, error) from error
    return run


def restore(document: dict[str, Any], points_file: Path | BinaryIO) -> Run:
    """Give the run that these facts and points make, if they match the checksum."""
    run = _run_of(document, points_file)
    points_digest = digest(run)
    content = {key: value for key, value in document.items() if key != "checksum"}
    if document.get("checksum") != _checksum(content, points_digest):
        points_intact = document.get("digest") == points_digest
        raise _damaged(FACTS if points_intact else f"{POINTS} or {FACTS}", "wrong checksum")
    return _described(run, document)


def _described(run: Run, document: dict[str, Any]) -> Run:
    """The run with each series' unit, split and goal, which the Parquet file does not hold."""
    described = msgspec.convert(document["series"], dict[str, _SeriesFacts])
    run.series = {
        name: dataclasses.replace(run.series[name], **msgspec.structs.asdict(series_facts))
        for name, series_facts in described.items()
    }
    return run


def _damaged(file: str, cause: object) -> SitegenError:
    if isinstance(cause, FileNotFoundError):
        cause = "the file is missing"
    return SitegenError(
        f"The record's {file} is damaged ({cause}). Restore it from git or another copy."
    )
