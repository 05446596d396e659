"""Fenced `sitegen` blocks in a write-up become plots and tables of the runs that they name."""

import json
import posixpath
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Annotated, Literal

import msgspec
import yaml

from sitegen.analysis.formatting import nearest
from sitegen.analysis.results import Card, Group
from sitegen.comparison.entries import entries as leaderboard_entries
from sitegen.comparison.ranking import rankings
from sitegen.discovery.ids import matches_any
from sitegen.errors import SitegenError
from sitegen.exports import tables
from sitegen.report.addresses import page_path
from sitegen.report.templating import template

_CHOICES = "`x` is step, epoch or time; `smooth` is from 0 to under 1; `log` is true or false."
# Matches every fenced block, so that one that only shows a `sitegen` block is passed over whole.
_FENCE = re.compile(
    r"^(?P<indent> *)(?P<fence>`{3,}|~{3,}) *(?P<language>[^\n`]*)\n"
    r"(?P<body>.*?)^ *(?P=fence)[`~]* *$",
    re.MULTILINE | re.DOTALL,
)


class _Block(msgspec.Struct, forbid_unknown_fields=True):
    runs: str | list[str] = "*"
    plot: str | list[str] | None = None
    table: str | list[str] | None = None
    title: str | None = None
    groups: bool = True
    smooth: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0
    log: bool = False
    x: Literal["step", "epoch", "time"] = "step"


@dataclass(frozen=True, slots=True)
class Embeds:
    cards: Sequence[Card]
    groups: Sequence[Group]
    prefix: str = ""  # of the generated pages

    def fill_in(self, markdown: str, path: str, lines_before: int = 0) -> str:
        """`path` is the page's own, from the root of the docs."""
        numbers = count(1)

        def replace(fence: re.Match[str]) -> str:
            if fence["language"].strip() != "sitegen":
                return fence[0]
            try:
                block = _parse(textwrap.dedent(fence["body"]))
                rendered = self._render(block, path, next(numbers))
            except SitegenError as error:
                line = lines_before + markdown.count("\n", 0, fence.start()) + 1
                raise SitegenError(f"{path}, line {line}: {error}") from error
            return textwrap.indent(f"\n{rendered}\n", fence["indent"])

        return _FENCE.sub(replace, markdown)

    def _render(self, block: _Block, path: str, number: int) -> str:
        chosen = self._choose(_listed(block.runs))
        groups = self.groups if block.groups else []
        if block.plot is not None:
            return _plot(block, chosen, groups, number)
        columns = [name for name in _listed(block.table or []) if name != "headline"]
        settings = {key for card in chosen for key in card.config}
        metrics = {name for card in chosen for name in card.last}
        _check_known(columns, metrics | settings, "metric or setting")
        found = rankings(
            chosen,
            groups,
            [name for name in columns if name not in metrics],
            [name for name in columns if name in metrics],
            {card.id: card.last for card in chosen},
        )
        here = posixpath.dirname(path) or "."
        return template("embedded-table").render(
            title=block.title,
            rankings=found,
            tables=tables,
            link=lambda run_id: posixpath.relpath(self.prefix + page_path(run_id), here),
        )

    def _choose(self, globs: list[str]) -> list[Card]:
        chosen: dict[str, Card] = {}
        for glob in globs:
            matching = [card for card in self.cards if matches_any([glob], card.id)]
            if not matching:
                ids = [card.id for card in self.cards]
                known = [*ids, *filter(None, map(posixpath.dirname, ids))]
                raise SitegenError(f"No run matches {glob!r}. {nearest(glob, known)}")
            chosen |= {card.id: card for card in matching}
        return list(chosen.values())


def _parse(body: str) -> _Block:
    try:
        # As text, so that a run called `007` or `no` keeps its name.
        block = msgspec.convert(yaml.load(body, yaml.BaseLoader), _Block, strict=False)
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", error)
        hint = "Put a value that starts with `*` in quotes."
        raise SitegenError(f"The block is not YAML ({cause}). {hint}") from error
    except msgspec.ValidationError as error:
        keys = ", ".join(_Block.__struct_fields__)
        raise SitegenError(
            f"{error}. A block takes: {keys}. {_CHOICES}".replace("$.", "")
        ) from error
    if (block.plot is None) == (block.table is None) or block.plot == []:
        raise SitegenError("A block needs either `plot: METRIC` or `table: [COLUMNS]`.")
    return block


def _plot(block: _Block, chosen: list[Card], groups: Sequence[Group], number: int) -> str:
    metrics = _listed(block.plot or [])
    if metrics == ["headline"]:
        headlines = [card.headline for card in chosen]
        metrics = list(dict.fromkeys(headline.metric for headline in headlines if headline))
        if len(metrics) != 1:
            raise SitegenError("These runs have no headline in common. Name the metric to plot.")
    _check_known(metrics, {name for card in chosen for name in card.units}, "curve")
    in_use = sorted({e.units[name] for e in chosen for name in metrics if name in e.units})
    if len(in_use) > 1:
        raise SitegenError(f"These curves count different steps ({', '.join(in_use)}). Split them.")
    rows = leaderboard_entries(chosen, groups)
    view = {"smooth": block.smooth or "", "log": "1" * block.log, "x": block.x}
    embed = {
        "groups": [row.group.id for row in rows if row.group],
        "runs": [row.cards[0].id for row in rows if not row.group],
        "metrics": metrics,
        "view": view,
    }
    return template("embedded-plot").render(
        number=number, title=block.title or ", ".join(metrics), embed=json.dumps(embed)
    )


def _check_known(names: list[str], known: set[str], noun: str) -> None:
    for name in names:
        if name not in known:
            raise SitegenError(f"These runs have no {noun} {name!r}. {nearest(name, known)}")


def _listed(value: str | list[str]) -> list[str]:
    return list(filter(None, [value] if isinstance(value, str) else value))
