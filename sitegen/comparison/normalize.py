"""Putting the scores of different tasks on one scale."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from sitegen.analysis.formatting import listing, nearest
from sitegen.decode.text import Unreadable, read_text
from sitegen.errors import SitegenError

Scale = tuple[float, float]  # the score that becomes 0, and the distance from there to 1

_COLUMNS = ("task", "low", "high")


def scales(
    scores: Mapping[str | None, Sequence[float]], how: str
) -> tuple[dict[str | None, Scale], str]:
    """Returns each task's scale, and a sentence that says what it is. `how` is `--normalize`."""
    if how == "none":
        return dict.fromkeys(scores, (0.0, 1.0)), "Scores are not normalized."
    if how == "minmax":
        found = {task: (min(own), max(own) - min(own) or 1) for task, own in scores.items()}
        return found, "Each task's lowest score is 0 and its highest 1."
    given = _read(Path(how))
    if missing := [task or "(no task)" for task in scores if task not in given]:
        hint = nearest(missing[0], given)
        raise SitegenError(f"{how} has no row for {listing(missing, 5)}. {hint}")
    note = f"Each task's low and high in {Path(how).name} are 0 and 1."
    return {task: given[task or ""] for task in scores}, note


def _read(path: Path) -> dict[str, Scale]:
    try:
        text = read_text(path)
    except Unreadable as error:
        raise SitegenError(
            f"{path}: {error} `normalize` takes minmax, none, or a CSV with task,low,high."
        ) from error
    heading = re.search(r"(?im)^(?=.*\btask\b)(?=.*\blow\b).*", text)  # a title may precede it
    delimiter = max(",;\t", key=(heading[0] if heading else "").count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [*map(str.strip, row)]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise SitegenError(f"{path}, line {reader.line_num}: {error}.") from error
    above = text.count("\n", 0, heading.start()) if heading else 0
    rows = [row for row in rows if row[0] > above]
    header = [name.lower() for name in rows[0][1]] if rows else []
    if any(header.count(name) != 1 for name in _COLUMNS):
        raise SitegenError(f"{path} must start with the columns task, low and high, once each.")
    found: dict[str, Scale] = {}
    for line, cells in rows[1:]:
        place = f"{path}, line {line}"
        if any(cells[len(header) :]):
            raise SitegenError(f"{place} has more cells than the header. Write 1234.5 as a number.")
        row = dict(zip(header, cells, strict=False))
        task, scale = row.get("task", ""), _scale(row.get("low", ""), row.get("high", ""), place)
        if found.setdefault(task, scale) != scale:
            raise SitegenError(f"{place} gives {task} a second low and high.")
    return found


def _number(text: str) -> float:
    """Reads a number as papers print it. `1,234` could be a decimal comma, and is refused."""
    grouped = re.fullmatch(r"\D?\d{1,3}(?:,\d{3})+\.\d+", text)
    return float((text.replace(",", "") if grouped else text).replace("\N{MINUS SIGN}", "-"))


def _scale(low: str, high: str, place: str) -> Scale:
    try:
        start, length = _number(low), _number(high) - _number(low)
    except ValueError:
        start = length = math.nan
    if not 0 < length < math.inf:
        raise SitegenError(
            f"{place}: low and high must be numbers such as 1234.5, with low the smaller, not "
            f"{low!r} and {high!r}."
        )
    return start, length
