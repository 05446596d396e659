"""What a reader of evaluations is.

An evaluation has no curve and no step of its own. Discovery finds the checkpoint that it is of, and
assembly adds its scores there, so these formats give no parts.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sitegen.decode.documents import read_json_object
from sitegen.decode.table import number
from sitegen.model import Benchmark, Goal
from sitegen.readers.api import Claim, Format
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.evaluations.saves import counted, lies_in_a_save

Document = dict[str, Any]
ERROR = "_stderr"
NOTES = "\0notes"  # a document's key for sentences on how its file was read
_NEVER_SCORES = ("config", "tokenizer", "vocab", "state", "args", "index", "tokens", "meta")


class Unfinished(Exception):
    """The file is sound, but its evaluation gave no scores. The message says why."""


class Result(NamedTuple):
    """One score in a file. Its benchmark has no name yet."""

    benchmark: Benchmark
    value: float
    error: float | None


@dataclass(frozen=True, slots=True)
class Tool:
    """One kind of results file."""

    name: str
    title: str
    reads: str
    priority: int  # above the trainers', which claim whole checkpoint folders
    accepts: Callable[[File], bool]  # asked of each file that matches `patterns`
    results: Callable[[Document, str], Iterable[Result]]  # it also gets the file's name
    # The path or name of the model, with its revision as a last part if it has one.
    model: Callable[[Document], str] | None = None
    facts: Callable[[Document], dict[str, Any]] = lambda document: {}  # as `Run.provenance`
    recognises: Callable[[str, bytes], bool] | None = None
    patterns: tuple[str, ...] = ("*.json", "*.JSON")
    load: Callable[[Path], Document] = read_json_object

    def claim(self, folder: Folder) -> Iterator[Claim]:
        """Claims each of the folder's files that this tool wrote."""
        for file in folder.find(*self.patterns):
            if self.accepts(file):
                yield Claim(folder, [file], key=file.name)

    def as_format(self) -> Format:
        """Returns the tool's entry in the registry."""
        facts = self.name, self.priority, self.title, self.reads
        return Format(*facts, lambda files: (), self.patterns, self.claim, self.recognises)


def may_hold_scores(name: str) -> bool:
    """Tells a file that is worth a look from those that every saved model has."""
    return not any(word in name for word in _NEVER_SCORES)


def by_content(recognises: Callable[[str, bytes], bool]) -> Callable[[File], bool]:
    """Returns a test of the files that another format would claim before they are recognised."""

    def accepts(file: File) -> bool:
        name = file.name
        at_risk = name.startswith("results") or bool(counted(name)) or lies_in_a_save(file.folder)
        return at_risk and may_hold_scores(name) and recognises(name, file.lines())

    return accepts


def with_errors(values: Document) -> Iterator[tuple[str, float, float | None]]:
    """Yields each number that is no standard error, with its name and its `<name>_stderr`."""
    for name, cell in values.items():
        is_score = not (name.endswith(ERROR) or isinstance(cell, bool))
        if is_score and (value := number(cell)) is not None:
            yield name, value, number(values.get(name + ERROR))


def declared_goal(higher_is_better: Any) -> Goal | None:
    """Returns the direction that a tool states with a boolean."""
    return None if not isinstance(higher_is_better, bool) else "max" if higher_is_better else "min"


def at_revision(model: Any, revision: Any) -> str:
    """Returns a model's name as `Tool.model` gives it."""
    named = model if isinstance(model, str) else ""
    is_other = isinstance(revision, str) and revision not in ("", "main")
    return f"{named}/{revision}" if named and is_other else named
