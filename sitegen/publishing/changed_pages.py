"""Which published pages would show other numbers after a publish."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from sitegen.store.transaction import RUNS

# These settings change how runs are compared, and not what one run scores.
_COMPARING = {"task", "method", "normalize", "group_by", "groups", "metrics"}
_CELL = re.compile(r"<td\b[^>]*>(.*?)</td>", re.DOTALL)
_PLOT = re.compile(r'data-embed="([^"]*)"')
_NUMBER = re.compile(r"(?<![\w.-])[-\u2212]?\d[\d.,]*(?:e[-+]?\d+)?")


@dataclass(frozen=True)
class Edition:
    """The site as it is published, or as it is about to be."""

    read: Callable[[str], bytes | None]  # a file, by its path
    digests: Mapping[str, str | None]  # by run id
    groups: Mapping[str, Sequence[str]]  # the members, by id

    @cached_property
    def headlines(self) -> dict[str, dict[str, Any]]:
        """Give what each run is judged by, with its values."""
        runs = json.loads(self.read("runs.json") or '{"runs": []}')["runs"]
        return {run["id"]: run["headline"] or {} for run in runs}

    def shown(self, page: str) -> tuple[list[str], list[Any]]:
        """Give the numbers in a page's tables, and the metrics and points of its plots."""
        text = (self.read(page) or b"").decode(errors="replace")
        cells = (html.unescape(re.sub(r"<[^>]*>", " ", cell)) for cell in _CELL.findall(text))
        plots = [json.loads(html.unescape(plot)) for plot in _PLOT.findall(text)]
        numbers = [number for cell in cells for number in _NUMBER.findall(cell)]
        return numbers, [(plot.get("metrics"), sorted(self._lines(plot))) for plot in plots]

    def _lines(self, value: Any) -> Iterator[list[str]]:
        """For each run or group that a plot names, the digests of its runs."""
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from self._lines(item)
        elif value in self.groups or value in self.digests:
            yield sorted(self.digests.get(run) or "" for run in self.groups.get(value, [value]))


def changed_pages(
    before: Edition, after: Edition, write_ups: Sequence[str], settings: set[str]
) -> list[str]:
    """List the addresses of the pages whose numbers change, though their own content does not.

    `write_ups` are the pages that stay as they were written, and `settings` those that change.
    """
    if not before.digests:
        return []
    same = {run for run, digest in after.digests.items() if before.digests.get(run) == digest}
    rejudged = {
        run
        for run in same
        if _differ(before.headlines.get(run, {}), after.headlines.get(run, {}), settings)
    }
    untouched = set() if settings & _COMPARING else same - rejudged
    touched = {*before.digests, *after.digests} - untouched
    folders = _folders(touched) & _folders(before.digests) & _folders(after.digests)
    pages = [page.removesuffix(".md") + ".html" for page in write_ups]
    changed = [
        *["index.html"] * bool(touched),
        *(page for page in pages if before.shown(page) != after.shown(page)),
        *(f"{RUNS}/{name}/" for name in sorted(rejudged | folders.difference(after.digests))),
    ]
    return list(dict.fromkeys(changed))


def _differ(before: dict[str, Any], after: dict[str, Any], settings: set[str]) -> bool:
    """A figure that an earlier version of sitegen did not give changes only with its setting."""
    keys = {"metric", *before, *settings}
    return any(before.get(key) != after.get(key) for key in keys)


def _folders(run_ids: Iterable[str]) -> set[str]:
    return {str(folder) for run_id in run_ids for folder in PurePosixPath(run_id).parents[:-1]}
