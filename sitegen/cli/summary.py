"""`sitegen summary`."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from sitegen.cli.exporting import deliver, load
from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.errors import SitegenError
from sitegen.settings import Settings

if TYPE_CHECKING:
    from sitegen.comparison.results import Results
    from sitegen.exports.summary import Subject
    from sitegen.pipeline import Collection


@click.command("summary")
@with_settings("site_url", "anonymous", *ANALYSIS)
@click.option("--run", "run_id", metavar="ID", help="The run to describe, if RUNS holds several.")
@click.option("--against", metavar="RUN", help="A baseline: the id of a run in RUNS, or a path.")
def command(settings: Settings, run_id: str | None, against: str | None) -> None:
    """Print one run's results as Markdown for a pull request."""
    from sitegen.exports.summary import summary

    runs, results = load(settings)
    ids = [card.id for card in results.cards]
    baseline = None
    if against and against not in ids and _is_a_place(against):
        others, found = load(replace(settings, runs=(against,), include=(), exclude=()))
        advice = "Give --against the folder or the id of one."
        baseline = _subject(others, found, _only([c.id for c in found.cards], against, advice))
    elif against:
        baseline = _subject(runs, results, _named(ids, against))
    if run_id is None:
        rest = [name for name in ids if name != against] or ids
        run_id = _only(rest, " ".join(settings.runs), "Choose one with --run.")
    deliver(summary(_subject(runs, results, _named(ids, run_id)), baseline, settings).encode())


def _is_a_place(text: str) -> bool:
    from sitegen.places import is_remote

    return os.path.exists(text) or "=" in text or is_remote(text)


def _subject(runs: Collection, results: Results, run_id: str) -> Subject:
    from sitegen.analysis.analyse import analyse
    from sitegen.exports.summary import Subject

    return Subject.of(analyse(runs.load(run_id), runs.settings), results)


def _only(ids: list[str], place: str, advice: str) -> str:
    from sitegen.analysis.formatting import listing

    if len(ids) > 1:
        raise SitegenError(f"{place} holds {len(ids):,} runs: {listing(ids, 5)}. {advice}")
    return ids[0]


def _named(ids: list[str], run_id: str) -> str:
    from sitegen.analysis.formatting import nearest

    if run_id in ids:
        return run_id
    if inside := [name for name in ids if name.startswith(f"{run_id}/")]:
        return _only(
            inside, run_id, "Name one of them, or compare seed groups with `sitegen table`."
        )
    raise SitegenError(f"There is no run {run_id!r}. {nearest(run_id, ids)}")
