"""The tables in a garage, rllab or rlkit console log, even where its line ends are lost.

Most tables of a log have the same keys, so one is taken apart with care and the others are
checked against it word by word.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import numpy as np

from sitegen.decode.table import Table, TableBuilder, number
from sitegen.decode.text import check_metric_count

STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"

_RULE = re.compile(r"---++ {1,2}-++(?![^\s\d])")
_PREFIX = re.compile(rf"{STAMP}\S* (?:[^\s|]+ )?\| (?:\[[^\]\n]{{0,300}}\] )?(?:\w+ #\d+ \| )?")
_WORD = re.compile(r"\S+")
_DASHES = re.compile(r"-+")
_UNREAD = "\0"  # stands in for a word of a line's prefix
_CONSTANTS = ("True", "False", "None")
_LONGEST_TABLE = 8_000_000
_LAYOUTS_A_LENGTH = 8


@dataclass(slots=True)
class _Layout:
    """Where the keys and the values stand among a table's words."""

    names: list[str]
    key_words: Any
    pick_keys: Callable[[list[str]], Any]
    pick_values: Callable[[list[str]], Any]
    rows: list[int] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)


def read_tables(text: str) -> tuple[Table, list[int], int]:
    """One row a table, where each starts in the text, and where the last one ends."""
    layouts: dict[int, list[_Layout]] = {}
    starts: list[int] = []
    opening, end = None, 0
    for rule in _rules(text):
        closes = opening and opening[0].startswith(rule[0])  # the file may end within the rule
        if opening and closes and rule.start() - opening.end() < _LONGEST_TABLE:
            body = text[opening.end() : rule.start()]
            words = body.split()
            if layout := _layout_of(body, words, layouts.setdefault(len(words), [])):
                layout.rows.append(len(starts))
                layout.cells += layout.pick_values(words)[:-1]
                starts.append(opening.start())
                opening, end = None, rule.end()
                continue
        opening = rule
    return _table([one for alike in layouts.values() for one in alike], len(starts)), starts, end


def _rules(text: str) -> Iterator[re.Match[str]]:
    """`find` passes over prose several times faster than a pattern, and no dash is tried twice."""
    at = text.find("---")
    while at >= 0:
        rule = _RULE.match(text, at)
        if rule:
            yield rule
        passed = rule or _DASHES.match(text, at)
        at = text.find("---", passed.end() if passed else at + 1)


def _layout_of(body: str, words: list[str], known: list[_Layout]) -> _Layout | None:
    for layout in known[: -_LAYOUTS_A_LENGTH - 1 : -1]:
        if layout.pick_keys(words) == layout.key_words:
            return layout
    entries = _entries(body)
    names = [" ".join(words[at] for at in key) for key, _ in entries]
    numbers = sum(number(words[value]) is not None for _, value in entries)
    if 2 * numbers <= len(entries) or len(set(names)) < len(names):
        return None  # messages between two tables
    check_metric_count(len(names))
    pick_keys = itemgetter(*(at for key, _ in entries for at in key))
    pick_values = itemgetter(*(value for _, value in entries), 0)  # two or more give a tuple
    known.append(_Layout(names, pick_keys(words), pick_keys, pick_values))
    return known[-1]


def _entries(body: str) -> list[tuple[list[int], int]]:
    """The places of each key's words and of its value. None are returned if this is no table."""
    blanked, prefixes = _PREFIX.subn(lambda prefix: _WORD.sub(_UNREAD, prefix[0]), body)
    if prefixes and not blanked.rstrip().endswith(_UNREAD):
        return []  # rllab stamps the closing rule too, so these are another launch's messages
    entries: list[tuple[list[int], int]] = []
    lines = blanked.split("\n")
    offset = 0
    for line in lines:
        words = line.split()
        own = [(offset + at, word) for at, word in enumerate(words) if word != _UNREAD]
        offset += len(words)
        if len(lines) == 1:
            return _run_together(own)
        if len(own) > 1:
            # A key ends at two spaces. What follows may be a text of several words.
            key_length = len(line.replace(_UNREAD, "").strip().partition("  ")[0].split())
            key = [at for at, _ in own[: min(key_length, len(own) - 1)]]
            entries.append((key, own[-1][0] if len(own) == len(key) + 1 else key[0]))
    return entries


def _run_together(words: list[tuple[int, str]]) -> list[tuple[list[int], int]]:
    """With no line ends, a key is all the words before the next number."""
    entries = []
    key: list[int] = []
    for at, word in words:
        if key and (word in _CONSTANTS or number(word) is not None):
            entries.append((key, at))
            key = []
        else:
            key.append(at)
    return [] if key else entries


def _table(layouts: list[_Layout], length: int) -> Table:
    builder = TableBuilder()
    builder.table.length = length
    for layout in sorted(layouts, key=lambda layout: layout.rows[0]):
        rows = np.array(layout.rows, np.intp)
        for position, name in enumerate(layout.names):
            cells = layout.cells[position :: len(layout.names)]
            try:
                builder.add_numbers(name, rows, np.fromiter(map(float, cells), float, len(cells)))
            except ValueError:
                builder.add_cells(name, rows, cells)
    return builder.finish()
