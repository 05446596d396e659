"""Reads and checks a `sitegen.yml`."""

import difflib
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sitegen.decode.documents import read_yaml
from sitegen.decode.line_pattern import check_pattern
from sitegen.decode.text import Unreadable
from sitegen.errors import SitegenError
from sitegen.model import MetricLabel
from sitegen.places import is_remote
from sitegen.settings import SETTING_NAMES, Layer, Settings, check_score_rule, parse_settings

FILE_NAMES = ("sitegen.yml", "sitegen.yaml")
# Labels that the command line sets too. In the project's file, they yield to a run's own.
_DEFAULTS = ("headline", "goal", "score", "task", "method", "metrics")
# Passing over one of these would publish what its author meant to keep back.
_PROTECTIVE = ("include", "exclude", "redact", "anonymous")


def project_settings(given: Mapping[str, Any], folder: Path = Path()) -> Settings:
    """The settings that were given, over those in `config` or in the folder's sitegen.yml."""
    named = [folder / given["config"]] if given.get("config") else []
    path = next(iter(named or filter(Path.is_file, (folder / name for name in FILE_NAMES))), None)
    if path is None:
        return parse_settings(given)
    entries = {key.replace("-", "_"): value for key, value in _entries(path).items()}
    has_globs = isinstance(entries.get("runs"), dict)
    options = {
        key: entries.pop(key)
        for key in list(entries)
        if key in SETTING_NAMES and key not in (*_DEFAULTS, *["runs"] * has_globs)
    }
    layer = _layer(path, entries | {"title": options.get("title")})
    layer.refuse_faults()
    try:
        options = {key: value for key, value in options.items() if value is not None}
        stored = parse_settings(options | {"title": layer.labels.get("title")})
    except SitegenError as error:
        raise SitegenError(f"{path}: {error}") from error
    stored = with_paths_from(path.parent, stored)
    # Words to remove and runs to leave out add up: naming one more must not bring others back.
    asked = parse_settings(given)
    both = {key: getattr(stored, key) + getattr(asked, key) for key in ("exclude", "redact")}
    defaults = {key: layer.labels[key] for key in _DEFAULTS if key in layer.labels}
    chosen = {key: getattr(asked, key) for key in given}
    return replace(stored, **chosen | both, defaults=defaults, project=layer)


def shared_part(project: Layer) -> Layer:
    """What the project's file says of runs, beyond the settings that it gives the command."""
    return project.without("title", *_DEFAULTS)


def read_layer(path: Path) -> Layer:
    """The labels in a file among the runs. A faulty entry is noted, and costs only itself."""
    try:
        entries = _entries(path)
    except SitegenError as error:
        return Layer(str(path), faults=[str(error).removeprefix(f"{path}: ")])
    for key in entries.keys() & _PROTECTIVE:
        raise SitegenError(f"{path}: {_misplaced(key)} Nothing was done.")
    return _layer(path, entries)


def with_paths_from(folder: Path, settings: Settings) -> Settings:
    """The settings with their relative paths starting from `folder`."""

    def placed(path: str) -> str:
        return path if is_remote(path) else str(folder / os.path.expanduser(path))

    def placed_runs(argument: str) -> str:
        name, named, path = argument.partition("=")
        whole = not named or is_remote(argument) or os.path.exists(placed(argument))
        return placed(argument) if whole else f"{name}={placed(path)}"

    built_in = settings.normalize in ("minmax", "none")
    return replace(
        settings,
        runs=tuple(map(placed_runs, settings.runs)),
        docs=settings.docs and placed(settings.docs),
        normalize=settings.normalize if built_in else placed(settings.normalize),
    )


def _entries(path: Path) -> dict[str, Any]:
    try:
        return {str(key): value for key, value in read_yaml(path).items()}
    except OSError as error:
        raise SitegenError(f"{path}: It cannot be read: {error.strerror}.") from error
    except Unreadable as error:
        raise SitegenError(f"{path}: {error}") from error


def _layer(path: Path, entries: dict[str, Any]) -> Layer:
    layer = Layer(str(path))
    sections = {"runs": _labels_by_glob, "logs": _line_patterns}
    for key, value in entries.items():
        try:
            if key not in sections:
                layer.labels |= _label(key, value, [*_LABELS, *sections])
            elif value is not None:
                setattr(layer, key, sections[key](value))
        except (Unreadable, SitegenError) as error:
            layer.faults.append(str(error))
    return layer


def _label(key: str, value: Any, known: Collection[str]) -> dict[str, Any]:
    if key in SETTING_NAMES and key not in _LABELS:
        raise Unreadable(_misplaced(key))
    _check_key(key, known, also=SETTING_NAMES)
    return {} if value is None else {key: _LABELS[key](key, value)}


def _misplaced(key: str) -> str:
    return f"`{key}` works only at the top of the working folder's sitegen.yml, or with --config."


def _check_key(key: str, known: Collection[str], also: Collection[str] = ()) -> None:
    if key not in known:
        near = difflib.get_close_matches(key.lower(), [*known, *also], n=1)
        advice = f"did you mean `{near[0]}`?" if near else f"choose from {', '.join(known)}."
        raise Unreadable(f"`{key}` is not a setting; {advice}")


def _text(key: str, value: Any) -> str:
    """YAML reads `1.10` as 1.1 and `007` as 7, which would change a link without a word."""
    if not isinstance(value, str) and (type(value) is not int or key in ("id", "aliases")):
        raise Unreadable(f"`{key}` must be text; put it in quotes.")
    return str(value).strip()


def _texts(key: str, value: Any) -> list[str]:
    items = value if isinstance(value, list) else _text(key, value).split(",")
    return list(filter(None, (_text(key, item) for item in items)))


def _goal(key: str, value: Any) -> Any:
    if (goal := _text(key, value).lower()) not in ("min", "max"):
        raise Unreadable(f"`goal` is `{value}`; write `min` or `max`.")
    return goal


def _mapping(value: Any, name: str, example: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Unreadable(f"`{name}` must hold keys and values, such as `{example}`.")
    return {str(key): item for key, item in value.items()}


def _metrics(key: str, value: Any) -> dict[str, MetricLabel]:
    metrics = {}
    for name, entry in _mapping(value, key, "return: {names: [a, b], goal: max}").items():
        said = _mapping(entry, name, "{names: [a, b], goal: max}")
        for word in said:
            _check_key(word, ("names", "goal"))
        goal = _goal("goal", said["goal"]) if said.get("goal") else None
        metrics[name] = MetricLabel(_texts("names", said.get("names") or []), goal)
    return metrics


def _labels_by_glob(value: Any) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for glob, entry in _mapping(value, "runs", '"*__sac__*": {method: SAC}').items():
        found[glob] = {}
        for key, item in _mapping(entry, glob, "{method: SAC}").items():
            found[glob] |= _label(key, item, _LABELS)
    return found


def _line_patterns(value: Any) -> dict[str, str]:
    """The pattern for each glob, from a list of `{files, pattern}`."""
    patterns: dict[str, str] = {}
    for entry in value if isinstance(value, list) else [value]:
        said = _mapping(entry, "logs", "{files: '*.out', pattern: 'it (?P<step>\\d+) ...'}")
        for word in said:
            _check_key(word, ("files", "pattern"))
        if len(said) < 2:
            raise Unreadable("Each entry of `logs` needs `files` and `pattern`.")
        pattern = _text("pattern", said["pattern"])
        try:
            check_pattern(pattern)
        except ValueError as error:
            raise Unreadable(str(error)) from error
        patterns |= dict.fromkeys(_texts("files", said["files"]), pattern)
    return patterns


_LABELS: dict[str, Callable[[str, Any], Any]] = {
    "title": _text,
    "tags": _texts,
    "headline": _text,
    "goal": _goal,
    "score": lambda key, value: check_score_rule(_text(key, value)),
    "task": _text,
    "method": _text,
    "metrics": _metrics,
    "group": lambda key, value: value is not False and _text(key, value),
    "parent": _text,
    "id": lambda key, value: _text(key, value).strip("/"),
    "aliases": _texts,
}
