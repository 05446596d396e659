"""Sacred's file storage observer."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sitegen.decode.documents import flatten, mapping
from sitegen.decode.table import TableBuilder
from sitegen.decode.text import Unreadable, check_metric_count, read_console
from sitegen.decode.times import seconds_of
from sitegen.model import Checkpoint, End, Status
from sitegen.readers.api import Claim, Files, Format, Part, Points
from sitegen.readers.common.logged import Metrics, load_document, names_among, numbers_in, stated
from sitegen.readers.common.tree import Folder
from sitegen.readers.common.weights import is_weights
from sitegen.readers.printed.captured import additions, console_parts

_FILES = ("run.json", "config.json", "metrics.json", "info.json", "cout.txt")
_STATUSES: dict[str, Status] = {"COMPLETED": "finished", "FAILED": "failed"}


def _claim(folder: Folder) -> Iterator[Claim]:
    run = folder.peek("run.json")
    described = b'"artifacts"' in run and (b'"experiment"' in run or b'"command"' in run)
    if described or {"run.json", "config.json", "cout.txt"} <= folder.names:
        yield Claim(folder, folder.find(*_FILES))


def _read(files: Files) -> list[Part]:
    part = Part(config=flatten(_plain(load_document(files, "config.json"))))
    metrics = load_document(files, "metrics.json")
    source = "metrics.json" if metrics else "info.json"
    metrics = metrics or _metrics_in_info(load_document(files, source))
    with files.reading(source):
        check_metric_count(len(metrics))
        for name, lists in metrics.items():
            with files.reading(source):
                part.series |= _series(name, _plain(lists))
    with files.reading("run.json"):
        _add_run(part, _plain(load_document(files, "run.json")), files)
    for name in files.named("cout.txt"):
        with files.reading(name) as path:
            return [part, *additions(console_parts(read_console(path), files, name), part.series)]
    return [part]


def _plain(value: Any) -> Any:
    """Undo jsonpickle's wrapping of tuples and NumPy numbers."""
    match value:
        case {"py/tuple": list(items)}:
            return _plain(items)
        case {"py/object": _, "value": item}:
            return item
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() if dict in set(map(type, value)):
            return [_plain(item) for item in value]
    return value


def _metrics_in_info(info: dict[str, Any]) -> dict[str, Any]:
    """PyMARL and its forks keep each curve as the lists `<name>` and `<name>_T`."""
    return {n: {"values": info[n], "steps": info[f"{n}_T"]} for n in info if f"{n}_T" in info}


def _series(name: str, lists: dict[str, Any]) -> Metrics:
    values, steps, stamps = lists["values"], lists["steps"], lists.get("timestamps")
    if len(values) != len(steps) or (stamps and len(stamps) != len(steps)):
        raise Unreadable(f"The lists of {name} differ in length.")
    builder = TableBuilder()
    builder.add_cells(name, np.arange(len(values)), values)
    step = np.array(steps, float)
    time = np.array([seconds_of(stamp) for stamp in stamps]) if stamps else None
    return {
        key: Points(
            column.values, step[column.rows], time=time if time is None else time[column.rows]
        )
        for key, column in builder.finish().columns.items()
    }


def _add_run(part: Part, run: dict[str, Any], files: Files) -> None:
    experiment, host = mapping(run.get("experiment")), mapping(run.get("host"))
    part.private_words = names_among(host.get("hostname"))
    if status := run.get("status"):
        part.end = End(_STATUSES.get(status, "incomplete"), f"Sacred's status is {status}.")
    part.summary = numbers_in(flatten({"result": run.get("result")}))
    repository = mapping(next(iter(experiment.get("repositories") or []), None))
    updates = mapping(mapping(run.get("meta")).get("options")).get("UPDATE")
    words = [
        experiment.get("mainfile"),
        run.get("command"),
        *(["with", *updates] if updates else []),
    ]
    part.provenance = stated(
        command=" ".join(str(word) for word in words if word),
        commit=repository.get("commit"),
        repository=repository.get("url"),
        seed=part.config.get("seed"),
        python_version=host.get("python_version"),
    )
    for dependency in experiment.get("dependencies") or []:
        package, _, version = dependency.partition("==")
        part.provenance[f"{package} version"] = version
    for name in filter(is_weights, run.get("artifacts") or []):
        if name.rpartition("/")[2] == name and not (files.folder / name).exists():
            part.checkpoints.append(Checkpoint(name))
    if started := run.get("start_time"):
        part.started = seconds_of(started)
        if stopped := run.get("stop_time"):
            part.duration = seconds_of(stopped) - part.started


FORMAT = Format(
    name="sacred",
    priority=590,
    title="Sacred",
    reads="`metrics.json`, or PyMARL's curves in `info.json`; `config.json`; status, result, "
    "commit and versions from `run.json`",
    read=_read,
    patterns=("run.json",),
    claim=_claim,
)
