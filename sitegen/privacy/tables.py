"""Markdown tables, in which a column's header is the key of the cells below it."""

import re

from sitegen.privacy.keys import Judge, Kind, is_private, names_a_secret
from sitegen.privacy.words import MASK, Findings

_RULE = r"[ \t|:]*+-[ \t|:-]*+$"
_TABLE = re.compile(
    rf"^(?P<header>[^\n|]*+\|.*+)\n(?P<rule>{_RULE})(?P<rows>(?:\n[^\n|]*+\|.*+)+)", re.MULTILINE
)
REST_OF_A_HEADER = re.compile(rf".{{0,2000}}+\n{_RULE}", re.MULTILINE)
_DECORATION = " \t*`"


def mask_columns(text: str, found: Findings, judge: Judge) -> str:
    """Masks the cells below each header that `judge` finds to be private."""
    return _TABLE.sub(lambda table: _masked(table, found, judge), text) if "|" in text else text


def _masked(table: re.Match[str], found: Findings, judge: Judge) -> str:
    kinds = [_kind(cell.strip(_DECORATION), judge) for cell in table["header"].split("|")]
    rows = [row.split("|") for row in table["rows"].split("\n")]
    for cells in rows:
        for place, (kind, cell) in enumerate(zip(kinds, cells, strict=False)):
            value = cell.strip(_DECORATION)
            if kind and value != "-" and is_private(kind, value, found):
                cells[place] = cell.replace(value, MASK)
    return f"{table['header']}\n{table['rule']}" + "\n".join(map("|".join, rows))


def _kind(header: str, judge: Judge) -> Kind | None:
    """A column called `token` may list a vocabulary, so its values must look random."""
    kind = judge(header)
    return "maybe key" if kind == "token" and not names_a_secret(header) else kind
