"""Telling a training log from a data set, by the first rows of a table."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import jiter

from sitegen.decode.documents import flatten, json_lines
from sitegen.decode.header import find_header, split_cells
from sitegen.decode.table import (
    is_json_columns,
    is_json_lines,
    is_json_list,
    number,
    rows_of_columns,
)
from sitegen.decode.text import Unreadable, decode
from sitegen.model import Unit

Row = dict[str, Any]

# A column's name is compared by its letters, without a group such as `train/` before it.
_STEP_NAMES: dict[Unit, str] = {
    "environment step": "totaltimesteps totalenvsteps totalenvinteracts envsteps envstep "
    "timesteps timestep frames",
    "step": "globalstep globalsteps totalsteps trainstep trainingstep step steps numsteps",
    "update": "numupdates updates update",
    "iteration": "trainingiteration iteration iterations iter iters itr round generation",
    "episode": "episode episodes",
}
_EPOCH_NAMES = ("epoch", "epochs", "epochnum", "currentepoch")
_AXIS_NAMES = {*_EPOCH_NAMES, *" ".join(_STEP_NAMES.values()).split()}
_AXIS_WORDS = b"step epoch iter itr update episode frames round generation loss".split()
_ONE_OF_MANY = re.compile(r"(?!run|trial|exp|seed|fold|model|worker|env|rank).*[_ ]id|id", re.I)
_LOSS = re.compile(r"loss", re.IGNORECASE)
_METRIC = re.compile(
    r"loss|acc(?:ura|$|[\W_\d])|reward|return|score|error|perplex|learning.?rate|precision|recall"
    r"|(?<![a-z])(?:lr|f1|auc|m?ap|m?iou|dice|r?mse|mae|ppl|bleu|psnr|fid|kl|nll|elbo|value)(?![a-z])",
    re.IGNORECASE,
)
_SAMPLE = re.compile(
    r"(?:obs|observations?|actions?|(?:next_)?states?|labels?|targets?|text|sentence|prompt"
    r"|question|answer|image|(?:file_?)?(?:name|path)|features?)(?:[_ ]?\d+)?",
    re.IGNORECASE,
)
_SAMPLE_TEXT = re.compile(r"(?:input|output|response|completion|generation|prediction)s?")
_NO_RESULT = re.compile(r"learning.?rate|time|^lr$", re.IGNORECASE)
_NUMBER_IN_A_ROW = re.compile(
    r'[\n,;\t|](?:(?<=\n)[ "]*-?\d.*[,;\t|]|"?-?[\d.]+"?[,;\t|]'
    r'|[ "]*-?[\d.]+(?:e-?\d+)?[ %"]*(?:\n|$))'
)
_DATA_NAME = re.compile(r"(?<![a-z])(?:data(?:set)?|samples?|predictions?)(?![a-z])", re.IGNORECASE)
_SPLIT = re.compile(r"^(?:train(?:ing)?|val(?:id(?:ation)?)?|test)")
_HISTORY = re.compile(r"hist|log|loss|curve", re.IGNORECASE)
_AS_A_NUMBER = str.maketrans(",", ".", " \xa0\u202f")
_ROWS = 40
_COLUMNS_PER_ODD = 16
_FEWEST_FALLS, _MOSTLY = 6, 0.7
_IN_ORDER = 0.8
_LARGEST_EPOCH = 1e8  # beyond it, a column named epoch holds Unix times


@lru_cache(maxsize=4096)
def letters(name: str) -> str:
    """A column's name as it is compared: its letters and digits, without a group before it."""
    return re.sub(
        r"[^a-z0-9]", "", re.sub(r"^(?:train|trainer|time|global|misc)/", "", name.lower())
    )


def column_named(names: Iterable[str], wanted: Iterable[str]) -> str | None:
    """The column that has the first of the wanted names, in any spelling."""
    known = {letters(name): name for name in reversed(list(names))}
    return next((known[name] for name in wanted if name in known), None)


def step_columns(names: Iterable[str]) -> list[tuple[str, Unit]]:
    """The columns that may count steps, the finest first."""
    known = {letters(name): name for name in reversed(list(names))}
    wanted = ((word, unit) for unit, words in _STEP_NAMES.items() for word in words.split())
    return [(known[word], unit) for word, unit in wanted if word in known]


def tally_column(names: Iterable[str]) -> str | None:
    """A column of the episodes so far. It is the axis of a table that has no other."""
    return column_named(names, ("numepisodes", "totalepisodes", "nepisodes", "episodestotal"))


def epoch_column(names: Iterable[str]) -> str | None:
    """The column that counts epochs."""
    return column_named(names, _EPOCH_NAMES)


def is_axis(name: str) -> bool:
    """Whether a column of this name counts steps or epochs."""
    return letters(name) in _AXIS_NAMES


def mentions_axis(head: bytes) -> bool:
    """A quick test that every table with a step column or a history of losses passes."""
    return any(map(head.lower().__contains__, _AXIS_WORDS))


def first_rows(head: bytes) -> list[Row]:
    """Empty if these bytes open no table."""
    if b"\0" in head[:200].partition(b"\n")[0] or not mentions_axis(head):
        return []
    text = decode(head)
    try:
        if is_json_list(text):
            rows = jiter.from_json(text.encode(), partial_mode=True)[:_ROWS]
            return [row for row in rows if isinstance(row, dict)]
        if is_json_columns(text):
            lists = jiter.from_json(text.encode(), partial_mode=True).items()
            first = {name: cells[:_ROWS] for name, cells in lists if isinstance(cells, list)}
            return list(rows_of_columns(first))
        if is_json_lines(text):
            return list(islice(json_lines(text, []), _ROWS))
        header = find_header(text) if _NUMBER_IN_A_ROW.search(text) else None
    except (Unreadable, ValueError):
        return []
    if header is None:
        return []
    lines = filter(str.strip, text[header.end :].split("\n", 3 * _ROWS)[: 3 * _ROWS])
    cells = (split_cells(line, header.separator) for line in islice(lines, _ROWS))
    plain = ([cell.translate(_AS_A_NUMBER) for cell in row] for row in cells)
    return [dict(zip(header.names, row, strict=False)) for row in plain]


def is_training_log(name: str, rows: list[Row]) -> bool:
    """It has an axis that counts upwards, and numbers that read as measurements of a training."""
    if not rows or (len(rows) == 1 and name.endswith(".json")):
        return False  # settings or results that happen to fit on one line
    rows = [flatten(row, separator="/") if dict in map(type, row.values()) else row for row in rows]
    columns = dict.fromkeys(key for row in rows for key in row)
    numeric = [key for key in columns if any(number(row.get(key)) is not None for row in rows)]
    axes = [key for key, _ in step_columns(numeric)] + list(filter(None, [epoch_column(numeric)]))
    if not axes and (tally := tally_column(numeric)) and len(rows) > 2:
        axes = [tally] if all(a < b for a, b in pairwise(_numbers(rows, tally))) else []
    counts = [values for key in axes if _counts_upwards(key, values := _numbers(rows, key))]
    measured = [key for key in numeric if key not in axes]
    if not axes:
        named = [key for key in columns if key]
        return len(rows) > 1 and _is_history(name, rows, named, list(filter(None, numeric)))
    if not counts or not measured:
        return False
    if any(map(_LOSS.search, measured)):
        return True
    if len(rows) == 1 and all(map(_NO_RESULT.search, measured)):
        return False
    is_long_form = any(letters(key) == "value" for key in measured)
    if any(map(_SAMPLE.fullmatch, columns)) and not is_long_form:
        return False
    if _has_a_row_a_sample(columns, counts) and not is_long_form:
        return False
    if any(map(_METRIC.search, measured)):
        return True
    one_row_a_step = any(len(set(values)) == len(rows) for values in counts)
    return one_row_a_step and not _DATA_NAME.search(name)


def _has_a_row_a_sample(columns: Iterable[str], counts: list[list[float]]) -> bool:
    """Whether each step has many rows, which an id or a text of their own tells apart."""
    if any(2 * len(set(values)) > len(values) + 1 for values in counts):
        return False
    texts = sum(map(bool, map(_SAMPLE_TEXT.fullmatch, columns)))
    return texts > 1 or any(map(_ONE_OF_MANY.fullmatch, columns))


def _is_history(name: str, rows: list[Row], columns: list[str], numeric: list[str]) -> bool:
    """A row an epoch with no column to count them.

    Its columns are metrics, times, or quantities of both training and validation. A table with
    a row for each run has settings instead, and its losses do not fall from row to row.
    """
    quantity = {key: _SPLIT.sub("", letters(key)) for key in columns}
    times = Counter(quantity.values())
    losses = [key for key in numeric if quantity[key] in ("loss", "losses")]
    texts = [key for key in columns if key not in numeric and any(row.get(key) for row in rows)]
    lone = [key for key in numeric if times[quantity[key]] == 1]
    odd = texts + [key for key in lone if not _METRIC.search(key) and not _NO_RESULT.search(key)]
    if not losses or _COLUMNS_PER_ODD * len(odd) > len(columns):
        return False
    if len(losses) == 1:
        return "hist" in name.lower()
    falls = (_falls(_numbers(rows, key)) for key in losses)
    is_plain = all(letters(key) in ("lr", "learningrate") for key in lone)
    return (bool(_HISTORY.search(name)) and (is_plain or "hist" in name.lower())) or any(falls)


def _falls(values: list[float]) -> bool:
    steps = [later < earlier for earlier, later in pairwise(values)]
    return len(steps) >= _FEWEST_FALLS and sum(steps) >= _MOSTLY * len(steps)


def _numbers(rows: list[Row], key: str) -> list[float]:
    return [value for row in rows if (value := number(row.get(key))) is not None]


def _counts_upwards(name: str, values: list[float]) -> bool:
    """A return to the lowest value is a restart, and keeps the order."""
    lowest = min(values)
    if not lowest >= -1 or (letters(name) in _EPOCH_NAMES and max(values) > _LARGEST_EPOCH):
        return False
    if letters(name) == "epochs" and any(a == b for a, b in pairwise(values)):
        return False  # a setting, in a table with one row for each run
    if len(values) > 2 and all(later < earlier for earlier, later in pairwise(values)):
        return True  # the latest row is first
    in_order = sum(later >= earlier or later == lowest for earlier, later in pairwise(values))
    return in_order >= _IN_ORDER * (len(values) - 1)
