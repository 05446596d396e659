"""A Trainer's state files, each of which repeats the whole history so far."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sitegen.decode.documents import mapping, parse_json
from sitegen.decode.loose import without_title
from sitegen.decode.table import Table, table_from_rows
from sitegen.decode.text import Unreadable, read_text
from sitegen.readers.api import Files
from sitegen.readers.common.logged import count, whole

_OPENING = '\n  "log_history": ['
_CLOSING = "\n  ]"
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True)
class State:
    folder: str  # empty at the top of the run
    facts: dict[str, Any]  # all but the history
    rows: int  # a measure of length that orders the states of one history

    @property
    def step(self) -> int | None:
        return whole(self.facts.get("global_step"))


@dataclass(slots=True, eq=False)
class History:
    """The states of one line of training, earliest first, and the longest one's rows."""

    table: Table
    text: str  # the rows as they are written
    states: list[State] = field(default_factory=list)
    shared_rows: int = 0  # with the history before it, from which it was resumed


def read_histories(files: Files, names: list[str]) -> list[History]:
    """In the likeliest order: by how far they got, each resume after the history that it left."""
    histories: list[History] = []
    for name in sorted(names, key=_probable_length, reverse=True):
        with files.reading(name) as path:
            _add_state(histories, name.rpartition("/")[0], without_title(read_text(path)))
    for history in histories:
        history.states.sort(key=lambda state: (state.step or 0, state.rows, not state.folder))
    histories.sort(key=_recency)
    families: list[list[History]] = []
    for history in histories:
        family = next((one for one in families if _resumed(one[-1], history)), None)
        if family:
            history.shared_rows = _shared_rows(family[-1].table, history.table)
            families.remove(family)
        families.append([*(family or []), history])
    return [history for family in families for history in family]


def _probable_length(name: str) -> float:
    numbers = _DIGITS.findall(name)
    return float(numbers[-1]) if numbers else np.inf


def _recency(history: History) -> tuple[bool, int]:
    """The state at the top is written at the very end, if it is not a checkpoint's copy."""
    latest = history.states[-1]
    return not latest.folder, latest.step or 0


def _add_state(histories: list[History], folder: str, text: str) -> None:
    """Rows that are, byte for byte, the beginning of a known history need no parsing."""
    start = text.find(_OPENING) + len(_OPENING)
    stop = text.rfind(_CLOSING)
    written = text[start:stop] if len(_OPENING) <= start <= stop else ""
    history = next((one for one in histories if written and one.text.startswith(written)), None)
    facts = mapping(parse_json(text[:start] + text[stop:] if history else text))
    rows = facts.pop("log_history", None)
    if not isinstance(rows, list):
        raise Unreadable("It has no `log_history`, so it is not a Trainer's state.")
    if history is None:
        history = _place(histories, table_from_rows(rows), written)
    history.states.append(State(folder, facts, len(written)))


def _place(histories: list[History], table: Table, written: str) -> History:
    for history in histories:
        if _shared_rows(history.table, table) == min(table.length, history.table.length):
            if table.length > history.table.length:
                history.table, history.text = table, written
            return history
    histories.append(History(table, written))
    return histories[-1]


def _shared_rows(one: Table, other: Table) -> int:
    """How many rows two histories have alike from their beginning."""
    shared = min(one.length, other.length)
    for name in one.columns.keys() | other.columns.keys():
        cells = [
            table.dense(name)[:shared] if name in table.columns else np.full(shared, np.nan)
            for table in (one, other)
        ]
        differs = (cells[0] != cells[1]) & ~(np.isnan(cells[0]) & np.isnan(cells[1]))
        shared = int(differs.argmax()) if differs.any() else shared
    return shared


def _resumed(earlier: History, later: History) -> bool:
    """Trainings with one seed begin alike too, but a resume shares everything up to a save."""
    shared = _shared_rows(earlier.table, later.table)
    if not shared or "step" not in later.table.columns:
        return False
    states = earlier.states + later.states
    saves = [state.step for state in states] + [state.facts.get("save_steps") for state in states]
    first_save = min(filter(None, map(count, saves)), default=0)
    parted_at = min(history.table.dense("step")[shared] for history in (earlier, later))
    return bool(parted_at > first_save)
