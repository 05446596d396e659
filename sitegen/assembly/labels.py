"""Gives a run what the user says of it in settings files and in `notes.md`."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

from sitegen.decode.limits import MEGABYTE
from sitegen.decode.text import read_text
from sitegen.discovery.ids import matches_any, split_path
from sitegen.discovery.source import AppliedLayer
from sitegen.model import Labels, Problem, Run
from sitegen.readers.api import Files

_NOTES_BYTES = 4 * MEGABYTE


def add_notes(run: Run, files: Files, name: str) -> None:
    """Reads the run's notes. A file that cannot be read becomes a problem of the run."""
    with files.reading(name) as path:
        run.notes = read_text(path, _NOTES_BYTES)
        run.lacks.discard("notes")


def add_labels(run: Run, layers: list[AppliedLayer], key: str, names: list[str]) -> None:
    """Applies the layers in turn, so the nearest wins. `id` and `aliases` stay as they were typed.

    `key` tells the run apart within its source, and `names` are what a glob may call it.
    """
    for applied in layers:
        layer, own = applied.layer, applied.own and not key
        path = split_path(applied.path) + split_path(key)
        labels = dict(layer.labels)
        if not own:
            _title_folder(run.labels, labels.pop("title", ""), path)
        _apply(run, labels)
        for glob, labels in layer.runs.items():
            if matches_any([glob], "/".join(path), *names):
                _apply(run, labels)
        run.problems += [Problem(applied.name, fault) for fault in layer.faults]
        if own and (layer.labels or not layer.faults):
            run.lacks.discard("labels")


def with_defaults(run: Run, given: dict[str, Any]) -> Run:
    """The run with the project's labels in the places where it has none of its own."""
    if not given:
        return run
    own, defaults = run.labels, Labels(**given)
    labels = replace(
        own,
        score=own.score or defaults.score,
        task=own.task or defaults.task,
        method=own.method or defaults.method,
        metrics=defaults.metrics | own.metrics,
    )
    if not own.headline and (not defaults.headline or _has(run, labels, defaults.headline)):
        labels.headline, labels.goal = defaults.headline, own.goal or defaults.goal
    return replace(run, labels=labels)


def _has(run: Run, labels: Labels, metric: str) -> bool:
    spellings = [metric, *(labels.metrics[metric].names if metric in labels.metrics else ())]
    held: list[Container[str]] = [
        run.series,
        run.summary,
        *(saved.values for saved in run.checkpoints),
    ]
    return any(name in values for name in spellings for values in held)


def _title_folder(labels: Labels, title: str, path: list[str]) -> None:
    if title and path and path[0] not in (".", ".."):
        labels.folder_titles += [""] * (len(path) - len(labels.folder_titles))
        labels.folder_titles[len(path) - 1] = title


def _apply(run: Run, labels: dict[str, Any]) -> None:
    if "headline" in labels and run.labels.headline not in (None, labels["headline"]):
        run.labels.goal = None  # it was the direction of the other headline
    for key, value in labels.items():
        if key == "id":
            run.id, run.labels.path, run.labels.folder_titles = value, None, []
        elif key in ("tags", "aliases"):
            setattr(run.labels, key, list(dict.fromkeys(getattr(run.labels, key) + value)))
        elif key == "metrics":
            run.labels.metrics = run.labels.metrics | value
        else:
            setattr(run.labels, key, value)
