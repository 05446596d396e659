"""Optuna's storage: each study is a sweep, and each of its trials a run."""

import re
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from sitegen.decode.documents import flatten, json_lines
from sitegen.decode.sqlite import DATABASES, JOURNALS, SCHEMA_BYTES, read_sqlite
from sitegen.decode.table import number
from sitegen.decode.text import as_utf8, is_lfs_pointer, read_text
from sitegen.decode.times import wall_clock
from sitegen.model import End, Goal, Status
from sitegen.readers.api import INFEASIBLE, Claim, Files, Format, Part, Points
from sitegen.readers.common.logged import numbers_in
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.dialect import Dialect
from sitegen.readers.optuna.storage import Study, Trial, replayed_studies, stored_studies

_REPORTED = "intermediate value"
_SQLITE = b"SQLite format 3"
_JOURNAL_KEYS = (b'"op_code"', b'"worker_id"', b'"study_name"')
_USUAL_NAME = re.compile(r".*(?:optuna|study).*\.(?:db|sqlite3?)")
_HEAD_BYTES = 1024
_GOALS: dict[str, Goal] = {"MINIMIZE": "min", "MAXIMIZE": "max"}
_ENDS: dict[str, tuple[Status, str]] = {
    "COMPLETE": ("finished", "Optuna marked it as complete."),
    "PRUNED": ("incomplete", "Optuna pruned it."),
    "FAIL": ("failed", "Optuna marked it as failed."),
    "RUNNING": ("incomplete", "Optuna has it as running: it still is, or it was killed."),
}
_LONGEST_TAG = 60


def _claim(folder: Folder) -> Iterator[Claim]:
    for file in folder.find(*FORMAT.patterns):
        head = file.peek(_HEAD_BYTES)
        is_database = head.startswith(_SQLITE) and b"study_directions" in file.peek(SCHEMA_BYTES)
        is_pointer = is_lfs_pointer(head) and _USUAL_NAME.fullmatch(file.name)
        if is_database or is_pointer or all(key in as_utf8(head) for key in _JOURNAL_KEYS):
            journals = [File(folder, file.name + ending) for ending in JOURNALS]
            yield Claim(folder, [file, *journals], file.name, several=True)


def _read(files: Files) -> Iterator[Part]:
    studies, errors = [], list[str]()
    with files.reading(files.key) as path:
        if files.peek(files.key, len(_SQLITE)) == _SQLITE:
            studies = read_sqlite(path, "an Optuna database", stored_studies)
        else:
            studies = replayed_studies(json_lines(read_text(path), errors))
    for message in errors:
        files.problem(files.key, message)
    for study in studies:
        # A trial that waits in the queue has not been tried.
        yield from (_part(study, trial) for trial in study.trials if trial.state in _ENDS)


def _part(study: Study, trial: Trial) -> Part:
    part = Part(key=f"{study.name}/trial-{trial.number}", config=flatten(trial.params))
    goals = [_GOALS.get(direction) for direction in study.directions]
    names = _objectives(study)
    for at, value in sorted(trial.values.items()):
        part.series[names[at]] = Points(np.array([value], float), goal=goals[at], tracked=not at)
    part.end = End(*_ENDS[trial.state])
    if trial.reports:
        step, reported = np.array(sorted(trial.reports.items()), float).T.copy()
        # With a direction, it would be ranked in the place of a value that the trial lacks.
        part.series[_REPORTED] = Points(reported, step, goal=goals[0] if trial.values else None)
        part.end.step = int(step[-1])
    noted = flatten(trial.user)
    part.summary = numbers_in({k: v for k, v in noted.items() if not isinstance(v, str)})
    texts = (f"{name}={value}" for name, value in noted.items() if isinstance(value, str))
    part.tags = [trial.state.lower()] * (trial.state == "PRUNED")
    part.tags += [text for text in texts if len(text) <= _LONGEST_TAG]
    limits = [value for name, value in trial.system.items() if name.startswith("constraints:")]
    if any((number(one) or 0) > 0 for one in [*limits, *(trial.system.get("constraints") or ())]):
        part.tags.append(INFEASIBLE)
    _add_times(part, trial)
    return part


def _objectives(study: Study) -> list[str]:
    """The names that the user gave them, or else those of Optuna's own table of trials."""
    count, given = len(study.directions), study.system.get("study:metric_names")
    if isinstance(given, list) and len(set(map(str, given))) == count:
        return list(map(str, given))
    return ["value"] if count == 1 else [f"values_{at}" for at in range(count)]


def _add_times(part: Part, trial: Trial) -> None:
    """A database's times name no zone, and which one they are in depends on the release."""
    part.started, ended = (wall_clock(str(time)) for time in (trial.started, trial.ended))
    if part.started is not None:
        part.clock = "utc" if datetime.fromisoformat(str(trial.started)).tzinfo else "local"
        part.duration = None if ended is None else ended - part.started


FORMAT = Format(
    name="optuna",
    priority=540,
    title="Optuna",
    reads="each study of a SQLite or journal storage as a sweep: its trials' parameters, values, "
    "directions, intermediate values and states",
    read=_read,
    patterns=(*DATABASES, "*.db3", "*optuna*", "*journal*", "*.log", "*study*"),
    claim=_claim,
    dialects=(Dialect("Optuna", signs=(_REPORTED,), measures={_REPORTED: "internal"}),),
)
