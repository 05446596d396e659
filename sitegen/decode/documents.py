"""JSON, JSON lines and YAML as plain values, and settings as flat ones."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import jiter

from sitegen.decode import limits
from sitegen.decode.text import Unreadable, read_text

_PYTHON_WORDS = {"True": True, "False": False, "None": None}
TOO_DEEP = f"It is nested more than {limits.NESTING} levels deep, which is the limit."
_LINE = re.compile(r".+")


def parse_json(text: str | bytes) -> Any:
    """Bare `NaN` and `Infinity`, which Python writes, are numbers."""
    try:
        return jiter.from_json(text.encode() if isinstance(text, str) else text)
    except ValueError as error:
        if not text.strip():
            raise Unreadable("It is empty.") from error
        if str(error).startswith("recursion limit"):
            raise Unreadable(TOO_DEEP) from error
        cause = "ends in the middle of its JSON" if "EOF" in str(error) else "is not valid JSON"
        raise Unreadable(f"It {cause}: {error}.") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path))


def read_json_object(path: Path) -> dict[str, Any]:
    return _require_mapping(read_json(path))


def json_lines(text: str, errors: list[str]) -> Iterator[dict[str, Any]]:
    """The object on each line. Damaged lines go to `errors`; a half-written last one is normal.

    A line that does not open an object, such as a title or a printed setting, is no row.
    """
    damaged: list[int] = []
    for match in _LINE.finditer(text):
        check_line_length(match.end() - match.start())
        line = match[0].lstrip(" \t\0\ufeff")
        if line.startswith("{"):
            try:
                yield jiter.from_json(line.encode())
            except ValueError:
                if match.end() < len(text):
                    damaged.append(match.start())
    if damaged:
        errors.append(lines_left_out(text, damaged[0], len(damaged), "is not valid JSON"))


def check_line_length(length: int) -> None:
    if length > limits.LINE_BYTES:
        size = limits.LINE_BYTES // limits.MEGABYTE
        raise Unreadable(f"It has a line longer than the limit of {size} MB.")


def lines_left_out(text: str, first_offset: int, count: int, cause: str) -> str:
    line = text.count("\n", 0, first_offset) + 1
    others = f", as were {count - 1:,} more like it" if count > 1 else ""
    return f"Line {line:,} {cause} and was left out{others}."


def parse_yaml(text: str) -> Any:
    """Python tags become plain values, and nothing that they name is imported or called."""
    from sitegen.decode.plain_yaml import load  # most runs have no YAML

    return load(text)


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML file of settings. An empty file has none."""
    document = parse_yaml(read_text(path, limits.YAML_BYTES))
    return {} if document is None else _require_mapping(document)


def _require_mapping(document: Any) -> dict[str, Any]:
    if not isinstance(document, dict):
        raise Unreadable("It does not hold names with values.")
    return document


def mapping(value: Any) -> dict[str, Any]:
    """A part of a document that should be a mapping; empty if it is anything else."""
    return value if isinstance(value, dict) else {}


def flatten(settings: Mapping[str, Any], prefix: str = "", separator: str = ".") -> dict[str, Any]:
    """Dotted keys to scalars and lists. A list that holds mappings is numbered: `a.0.b`."""
    flat: dict[str, Any] = {}

    def add(level: Mapping[Any, Any], at: str, depth: int) -> None:
        if depth > limits.NESTING:
            raise Unreadable(TOO_DEEP)
        for key, value in level.items():
            if isinstance(value, dict):
                add(value, f"{at}{key}{separator}", depth + 1)
            elif isinstance(value, list) and _holds_mapping(value):
                add(dict(enumerate(value)), f"{at}{key}{separator}", depth + 1)
            else:
                flat[f"{at}{key}"] = value

    add(settings, prefix, 0)
    return flat


def _holds_mapping(items: list[Any]) -> bool:
    return any(isinstance(x, dict) or (isinstance(x, list) and _holds_mapping(x)) for x in items)


def plain_value(text: str) -> Any:
    """A setting as Python printed it."""
    try:
        return _PYTHON_WORDS[text] if text in _PYTHON_WORDS else jiter.from_json(text.encode())
    except ValueError:
        return text
