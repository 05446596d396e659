"""A Trainer's state files, each of which repeats the whole history so far."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from sitegen.decode.documents import mapping, parse_json
from sitegen.decode.loose import without_title
from sitegen.decode.table import Table, table_from_rows
from sitegen.decode.text import Unreadable, read_text
from sitegen.readers.api import Files, Part
from sitegen.readers.common.logged import count, whole
from sitegen.same_value import same_value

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
    """Returns the histories by how far they got."""
    histories: list[History] = []
    for name in sorted(names, key=_probable_length, reverse=True):
        with files.reading(name) as path:
            _add_state(histories, name.rpartition("/")[0], without_title(read_text(path)))
    for history in histories:
        history.states.sort(key=lambda state: (state.step or 0, state.rows, not state.folder))
    return sorted(histories, key=_recency)


def in_order(histories: list[History], events: list[Part]) -> list[History]:
    """Returns the histories in the order of training, each resume after the one that it left.

    States hold no times, so the event logs give the order where they can.
    """
    times = {one: _last_logged(one.table, events) for one in histories if len(histories) > 1}
    timed = None not in times.values()
    families: list[list[History]] = []
    for history in sorted(histories, key=lambda one: times.get(one) or 0) if timed else histories:
        family = next((one for one in families if _resumed(one[-1], history)), None)
        if family:
            families.remove(family)
        rolled_back = family and not timed and _saved_first(history, family[-1])
        family = family or []
        family.insert(len(family) - bool(rolled_back), history)
        families.append(family)
    for earlier, later in (pair for family in families for pair in pairwise(family)):
        later.shared_rows = _shared_rows(earlier.table, later.table)
    return [history for family in families for history in family]


def _saved_first(longer: History, shorter: History) -> bool:
    """Says whether the longer of two branches came first.

    A resume overwrites the saves that it passes. So the shorter branch has survived because it
    came later, unless the longer one saved at other steps than before, or ran to the end.
    """
    compared = longer.states if len(longer.states) > 1 else longer.states + shorter.states
    schedules = {count(state.facts.get("save_steps")) for state in compared}
    latest = longer.states[-1]
    unfinished = latest.folder and latest.step != latest.facts.get("max_steps")
    return bool(unfinished and len(schedules) == 1)


def _last_logged(table: Table, events: list[Part]) -> float | None:
    """Returns the time at which an event log has the history's last loss."""
    if not {"loss", "step"} <= table.columns.keys() or not len(table.columns["loss"].rows):
        return None
    loss = table.columns["loss"]
    step = table.dense("step")[loss.rows[-1]]
    times = [
        float(time)
        for part in events
        if (points := part.series.get("loss")) and points.time is not None
        for time in points.time[(points.step == step) & same_value(points.value, loss.values[-1])]
    ]
    return max(times, default=None)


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
