"""The headers of Inspect's logs. Their samples are never read."""

import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from sitegen.decode.documents import mapping, parse_json, read_json_object
from sitegen.decode.limits import MEGABYTE
from sitegen.decode.text import Unreadable, opened
from sitegen.model import Benchmark
from sitegen.readers.common.logged import count, stated, whole
from sitegen.readers.common.tree import File
from sitegen.readers.evaluations.tool import (
    ERROR,
    Document,
    Result,
    Tool,
    Unfinished,
    at_revision,
    by_content,
    with_errors,
)

_SPEC = re.compile(rb'"eval"\s*:\s*\{')
_HEADERS = ("header.json", "_journal/start.json")
_HEADER_BYTES = 64 * MEGABYTE
_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")  # it ends with the lengths of a name and an extra field
_SPREADS = ("stderr", "bootstrap_stderr", "std", "var")
_SHOTS = ("fewshot", "num_fewshot", "shots")


def _recognises(name: str, head: bytes) -> bool:
    return name.lower().endswith(".json") and b'"task_id"' in head and bool(_SPEC.search(head))


def _accepts(file: File) -> bool:
    is_archive = file.name.endswith(".eval")
    return file.peek(2) == b"PK" if is_archive else by_content(_recognises)(file)


def _load(path: Path) -> Document:
    if path.suffix != ".eval":
        return read_json_object(path)
    try:
        with opened(path) as file, zipfile.ZipFile(file) as archive:
            members = {one.filename: one for one in archive.infolist()}
            member = next((members[name] for name in _HEADERS if name in members), None)
            if member is None:
                raise Unreadable("It has no header.json.")
            if member.file_size > _HEADER_BYTES:
                raise Unreadable(f"Its header is larger than {_HEADER_BYTES // MEGABYTE} MB.")
            is_zstandard = member.compress_type == _ZSTANDARD
            data = _zstandard(file, member) if is_zstandard else archive.read(member)
    except (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError) as error:
        raise Unreadable(f"It is not a whole ZIP archive ({error}).") from error
    return mapping(parse_json(data))


def _zstandard(file: BinaryIO, member: zipfile.ZipInfo) -> bytes:
    """Unpacks a Zstandard member, which Python's `zipfile` can do only from 3.14 on."""
    import pyarrow as pa

    file.seek(member.header_offset)
    file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), 1)
    packed = pa.BufferReader(file.read(min(member.compress_size, _HEADER_BYTES)))
    data: bytes = pa.CompressedInputStream(packed, "zstd").read(member.file_size)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile("its header has a wrong checksum")
    return data


def _model(document: Document) -> str:
    """The name starts with its provider, and a local model's path may be an argument."""
    spec = mapping(document.get("eval"))
    arguments = mapping(spec.get("model_args"))
    named = str(spec.get("model") or "")
    model = arguments.get("model_path") or named.partition("/")[2] or named
    return at_revision(model, arguments.get("revision"))


def _results(document: Document, name: str) -> Iterator[Result]:
    spec, results = document["eval"], mapping(document.get("results"))
    if document.get("invalidated"):
        raise Unfinished("Inspect marks it as invalid, so its scores are left out.")
    if not results.get("scores"):
        raise Unfinished(f"It has no scores: its status is {document.get('status', 'started')}.")
    task = spec["task"].rpartition("/")[2]
    epochs = count(mapping(spec.get("config")).get("epochs")) or 1
    done = count(results.get("completed_samples"))
    whole_set = (count(mapping(spec.get("dataset")).get("samples")) or 0) * epochs
    partial = done is not None and done < max(whole_set, count(results.get("total_samples")) or 0)
    arguments = mapping(spec.get("task_args"))
    shots = next((whole(arguments[key]) for key in _SHOTS if key in arguments), None)
    passed = mapping(spec.get("task_args_passed", arguments))
    chosen = [f"{key}={value}" for key, value in passed.items() if key not in _SHOTS]
    for scored in results["scores"]:
        way = ", ".join(filter(None, [scored.get("name"), scored.get("reducer"), *chosen]))
        for metric, value, error in with_errors(_values(scored)):
            how = way, shots, done and done // epochs, partial
            yield Result(Benchmark("", task, metric, "", None, *how), value, error)


def _values(scored: Document) -> Document:
    """Returns a scorer's metrics, with its standard error given to its mean."""
    values = {name: one["value"] for name, one in mapping(scored.get("metrics")).items()}
    spreads = [values.pop(name, None) for name in _SPREADS]
    for mean in (name for name in ("accuracy", "mean") if name in values):
        values[mean + ERROR] = spreads[1] if spreads[0] is None else spreads[0]
    return values


def _facts(document: Document) -> dict[str, Any]:
    packages = mapping(mapping(document.get("eval")).get("packages"))
    return stated(inspect_ai_version=packages.get("inspect_ai"))


TOOL = Tool(
    name="inspect",
    title="Inspect",
    reads="the scores in the header of `.eval` and `.json` logs",
    priority=950,
    accepts=_accepts,
    results=_results,
    model=_model,
    facts=_facts,
    recognises=_recognises,
    patterns=("*.eval", "*.json", "*.JSON"),
    load=_load,
)
