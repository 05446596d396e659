"""Which published pages would show other numbers after a publish."""

import html
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from sitegen.store.transaction import RUNS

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
    before: Edition, after: Edition, write_ups: Sequence[str], regrouped: bool
) -> list[str]:
    """List the addresses of the pages whose numbers change, though their own content does not.

    `write_ups` are the pages that this publish leaves as they were written. `regrouped` says that
    a setting for comparing runs has changed.
    """
    if not before.digests:
        return []
    same_points = {
        run for run, digest in after.digests.items() if before.digests.get(run) == digest
    }
    judged_anew = {
        run
        for run in same_points
        if _differ(before.headlines.get(run, {}), after.headlines.get(run, {}))
    }
    touched = {*before.digests, *after.digests} - (
        set() if regrouped else same_points - judged_anew
    )
    folders = _folders(touched) & _folders(set(before.digests)) - set(after.digests)
    pages = [page.removesuffix(".md") + ".html" for page in write_ups]
    return [
        *dict.fromkeys(
            ["index.html"] * bool(touched)
            + [page for page in pages if before.shown(page) != after.shown(page)]
        ),
        *(
            f"{RUNS}/{name}/"
            for name in sorted(judged_anew | (folders & _folders(set(after.digests))))
        ),
    ]


def _differ(before: dict[str, Any], after: dict[str, Any]) -> bool:
    """A figure that an earlier version of sitegen did not give has not changed."""
    return any(after.get(key) != value for key, value in before.items()) or (
        bool(after) and not before
    )


def _folders(run_ids: set[str]) -> set[str]:
    return {str(folder) for run_id in run_ids for folder in PurePosixPath(run_id).parents[:-1]}
