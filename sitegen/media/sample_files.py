"""Reads the rows of a file of samples, a few at a time, so that a large one costs no memory."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sitegen.decode import limits
from sitegen.decode.documents import mapping, parse_json, read_json_object
from sitegen.decode.placeholders import fill
from sitegen.decode.text import Unreadable, decode, opened, read_text
from sitegen.model import LoggedMedia

Row = dict[str, Any]


def read_rows(path: Path, damaged: list[int]) -> Iterator[Row]:
    """Yields the rows of TRL's Parquet, of JSON lines or of a W&B table. Other text is one row.

    `damaged` gets the offset of each line that is no JSON.
    """
    if path.suffix == ".parquet":
        yield from _parquet_rows(path)
    elif path.suffix == ".jsonl":
        yield from (row for _, line in _lines(path, damaged) for row in _rows_of(line))
    elif path.suffix == ".json":
        table = read_json_object(path)
        yield from (
            dict(zip(map(str, table["columns"]), row, strict=False)) for row in table["data"]
        )
    else:
        yield {"text": read_text(path)}


def _parquet_rows(path: Path) -> Iterator[Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        with opened(path) as file:
            # A thread of Arrow's that still holds a Python file at exit aborts the process.
            table = parquet.ParquetFile(file, pre_buffer=False)
            for batch in table.iter_batches(256, use_threads=False):
                yield from batch.to_pylist()
    except pyarrow.ArrowException as error:
        raise Unreadable(f"It is not a whole Parquet file: {error}") from error


def _lines(path: Path, damaged: list[int], start: int = 0) -> Iterator[tuple[slice, Row]]:
    """Each object, after its place. A half-written last line is normal."""
    with opened(path) as file:
        file.seek(start)
        while line := file.readline(limits.LINE_BYTES):
            place = slice(start, start := start + len(line))
            try:
                if line.strip():
                    yield place, mapping(parse_json(decode(line)))
            except Unreadable:
                if line.endswith((b"\n", b"\r")):
                    damaged.append(place.start)


def _rows_of(line: Row) -> Iterator[Row]:
    if "filtered_resps" in line:
        yield _harness_row(line)
    elif isinstance(steps := _step_of(line), list):  # ms-swift writes a list for each column
        lists = {name: cells for name, cells in line.items() if isinstance(cells, list)}
        for at in range(len(steps)):
            yield {name: cells[at] for name, cells in lists.items() if at < len(cells)}
    else:
        yield line


def _step_of(row: Row) -> Any:
    return row.get("step", row.get("gen_step"))


def _harness_row(line: Row) -> Row:
    """What lm-evaluation-harness asked, what the model answered, and how that was scored."""
    arguments = line.get("arguments") or ()
    listed = arguments.values() if isinstance(arguments, dict) else arguments
    requests = [list(one.values()) if isinstance(one, dict) else one for one in listed]
    answers = line["filtered_resps"]
    row = {"doc_id": line.get("doc_id"), "prompt": requests[0][0] if requests else line.get("doc")}
    if len(requests) > 1 and all(isinstance(one, list) for one in answers):
        scored = zip(requests, answers, strict=False)
        row["log-likelihoods"] = "\n".join(f"{float(a[0]):.4g}  {r[1]}" for r, a in scored)
    else:
        row["completion"], row["answer"] = _only(line.get("resps")), _only(answers)
    unscored = ("doc", "doc_id", "arguments", "resps", "filtered_resps", "metrics")
    return row | {k: v for k, v in line.items() if k not in unscored and not k.endswith("_hash")}


def _only(value: Any) -> Any:
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


def by_step(media: LoggedMedia, path: Path, damaged: list[int]) -> list[LoggedMedia]:
    """Splits ms-swift's one file for all steps into the samples of each step."""
    fill(path)
    places: dict[int | None, list[slice]] = defaultdict(list)
    for place, line in _lines(path, damaged):
        step = str(_step_of(next(_rows_of(line), {}))).removesuffix(".0")
        places[int(step) if step.isdecimal() else None].append(place)
    return [
        replace(
            media,
            step=step,
            content=partial(_rows_at, path, own),
            size=sum(place.stop - place.start for place in own),
        )
        for step, own in places.items()
    ]


def _rows_at(path: Path, places: list[slice]) -> Iterator[Row]:
    for place in places:
        yield from _rows_of(next(_lines(path, [], place.start))[1])
