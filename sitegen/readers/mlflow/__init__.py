"""MLflow's file store and SQLite database."""

import re
from collections.abc import Iterator

import numpy as np

from sitegen.decode.documents import flatten, lines_left_out, plain_value
from sitegen.decode.header import Header
from sitegen.decode.table import Table
from sitegen.decode.text import Unreadable, check_metric_count, is_lfs_pointer, read_text
from sitegen.model import End, Status
from sitegen.readers.api import Claim, Files, Format, Part, Points, Refusal
from sitegen.readers.common.event_logs import EVENTS
from sitegen.readers.common.logged import (
    finite,
    load_document,
    load_table,
    names_among,
    stated,
    table_series,
    use_epoch_metric,
)
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.mlflow.database import StoredRun, holds_runs, read_database

_DATABASES = ("*.db", "*.sqlite", "*.sqlite3")
_LOGS = ("*.csv", "*.tsv", "*.json", "*.jsonl", "*.yaml", "*.log", "*.txt", EVENTS)
_RUN_ID = re.compile(r"[0-9a-f]{32}")
_RUN_META = re.compile(rb"^run_(?:uu)?id:", re.MULTILINE)
_DELETED = re.compile(rb"^lifecycle_stage: deleted", re.MULTILINE)
_DATA_SET_CELLS = re.compile(r"^(\S+ \S+ \S+) .*", re.MULTILINE)
_ZEROED_LINE = re.compile(r"^[^\0\n]*+\0.*\n?", re.MULTILINE)  # what a crash leaves on a disk
_STATUS_NAMES = {"1": "RUNNING", "2": "SCHEDULED", "3": "FINISHED", "4": "FAILED", "5": "KILLED"}
_STATUSES: dict[str, Status] = {"FINISHED": "finished", "FAILED": "failed"}
_PERSON_OR_MACHINE = re.compile(r"user|host|author|owner|node|machine", re.IGNORECASE)
_LONGEST_TAG = 60
_COPY = "it is among an MLflow run's artifacts, which are copies"


def _claim(folder: Folder) -> Iterator[Claim | Refusal]:
    meta = folder.peek("meta.yaml")
    if _RUN_META.search(meta) or (_RUN_ID.fullmatch(folder.name) and "meta.yaml" in folder.names):
        yield from _claim_run(folder, meta)
        yield from _refuse_artifacts(folder)
    for file in folder.find(*_DATABASES):
        yield from _claim_database(file)
        for store in folder.children.keys() & {"mlruns", "mlartifacts"}:
            for run in folder.children[store].walk(depth=2):
                yield from _refuse_artifacts(run)


def _claim_run(folder: Folder, meta: bytes) -> Iterator[Claim | Refusal]:
    if _DELETED.search(meta) or _DELETED.search(folder.up().peek("meta.yaml")):
        yield Refusal(folder.find_below("*", depth=99), "MLflow has marked its run as deleted")
        return
    stores = (folder.children.get(name) for name in ("metrics", "params", "tags"))
    stored = [file for store in stores if store for file in store.find_below("*", depth=99)]
    yield Claim(folder, folder.find("meta.yaml") + stored)


def _refuse_artifacts(run: Folder) -> Iterator[Refusal]:
    if artifacts := run.children.get("artifacts"):
        yield Refusal(artifacts.find_below(*_LOGS, depth=9), _COPY)


def _claim_database(file: File) -> Iterator[Claim | Refusal]:
    head = file.peek(2**18)
    if b"run_uuid" in head or "mlflow" in file.name or "mlruns" in file.name:
        journals = [File(file.folder, file.name + suffix) for suffix in ("-wal", "-journal")]
        if is_lfs_pointer(head) or holds_runs(file.path):
            yield Claim(file.folder, [file, *journals], file.name, several=True)
        else:
            yield Refusal([file], "it holds no MLflow runs")


def _read(files: Files) -> Iterator[Part]:
    if "meta.yaml" in files.names:
        yield _part(_read_folder(files))
        return
    with files.reading(files.names[0]) as path:
        for key, run in read_database(path).items():
            yield _part(run, key)


def _read_folder(files: Files) -> StoredRun:
    run = StoredRun(load_document(files, "meta.yaml"))
    if not run.meta and not files.problems:
        files.problem("meta.yaml", "It is empty, so the run's name and status are not known.")
    check_metric_count(sum(name.startswith("metrics/") for name in files.names))
    for name in files.names:
        store, _, key = name.partition("/")
        if store == "metrics":
            table = load_table(files, name, _parse_metric)
            step, milliseconds = table.pop("step"), table.pop("time")
            time = None if milliseconds is None else milliseconds / 1000
            for points in table_series(table, step, time=time).values():
                run.metrics[key] = Points(points.value, points.step, time=points.time)
        elif key:
            with files.reading(name) as path:
                (run.params if store == "params" else run.tags)[key] = read_text(path).strip()
    return run


def _parse_metric(text: str) -> Table:
    """Lines of time, value and step. The step came with MLflow 1.0, and a data set may follow."""
    from sitegen.decode.delimited import parse_delimited  # it imports pyarrow

    if not text.strip():
        raise Unreadable("It is empty, so its points are lost.")
    damaged = [line.start() for line in _ZEROED_LINE.finditer(text)] if "\0" in text else []
    errors = [lines_left_out(text, damaged[0], len(damaged), "is damaged")] if damaged else []
    text = _ZEROED_LINE.sub("", text) if damaged else text
    if text.count(" ") > 2 * text.count("\n"):
        text = _DATA_SET_CELLS.sub(r"\1", text)
    width = max(2, len(text.lstrip().partition("\n")[0].split()))
    table = parse_delimited(text, Header(["time", "value", "step"][:width], " ", 0))
    table.errors += errors
    return table


def _part(run: StoredRun, key: str = "") -> Part:
    for name, points in run.metrics.items():
        # Step 0 is the default for no step, and system metrics count their own samples.
        unstepped = len(points.value) > 1 and not np.any(points.step)
        if unstepped or name.startswith("system/"):
            points.step = None
    use_epoch_metric(run.metrics)
    params = {name: plain_value(text) for name, text in run.params.items()}
    part = Part(run.metrics, key=key, config=flatten(params))
    part.title = run.tags.get("mlflow.runName") or str(run.meta.get("name") or "") or None
    part.provenance = stated(
        command=run.tags.get("mlflow.source.name"),
        commit=run.tags.get("mlflow.source.git.commit"),
        repository=run.tags.get("mlflow.source.git.repoURL"),
        seed=part.config.get("seed"),
    )
    private = {name: text for name, text in run.tags.items() if _PERSON_OR_MACHINE.search(name)}
    part.private_words = names_among(run.meta.get("user_id"), *private.values()) - {"unknown"}
    own = {k: v for k, v in run.tags.items() if k not in private and not k.startswith("mlflow.")}
    part.tags = [f"{k}={v}" for k, v in sorted(own.items()) if len(k + v) < _LONGEST_TAG]
    started, ended = finite(run.meta.get("start_time")), finite(run.meta.get("end_time"))
    part.started = started / 1000 if started else None
    part.duration = (ended - started) / 1000 if started and ended else None
    status = str(run.meta.get("status"))
    if (status := _STATUS_NAMES.get(status, status)) in _STATUS_NAMES.values():
        part.end = End(_STATUSES.get(status, "incomplete"), f"MLflow's status is {status}.")
    return part


FORMAT = Format(
    name="mlflow",
    priority=900,  # above all trainers, which would take the copies among its artifacts for runs
    title="MLflow",
    reads="metrics, parameters, tags and status from `mlruns/` or a SQLite database; "
    "deleted runs and copies among the artifacts are left out",
    read=_read,
    patterns=("meta.yaml", *_DATABASES),
    claim=_claim,
)
