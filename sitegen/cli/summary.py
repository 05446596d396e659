"""`sitegen summary`."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from sitegen.cli.exporting import deliver, load
from sitegen.cli.options import with_settings
from sitegen.errors import SitegenError
from sitegen.settings import Settings

if TYPE_CHECKING:
    from sitegen.model import Run


@click.command("summary")
@with_settings("site_url", "anonymous", "headline", "goal")
@click.option("--run", "run_id", metavar="ID", help="The run to describe, if RUNS holds several.")
@click.option("--against", metavar="RUN", help="A baseline: the id of a run in RUNS, or a path.")
def command(settings: Settings, run_id: str | None, against: str | None) -> None:
    """Print one run's results as Markdown for a pull request."""
    from sitegen.exports.summary import summary

    runs = {run.id: run for run in load(settings)}
    baseline = _baseline(runs, against, settings) if against else None
    if run_id is None:
        others = [name for name in runs if name != against] or list(runs)
        run_id = _only(others, " ".join(settings.runs), "Choose one with --run.")
    deliver(summary(_named(runs, run_id), baseline, settings).encode())


def _baseline(runs: dict[str, Run], against: str, settings: Settings) -> Run:
    if against in runs or not (os.path.exists(against) or "=" in against):
        return _named(runs, against)
    elsewhere = replace(settings, runs=(against,), include=(), exclude=())
    found = {run.id: run for run in load(elsewhere)}
    return found[_only(list(found), against, "Give --against the folder or the id of one.")]


def _only(ids: list[str], place: str, advice: str) -> str:
    from sitegen.analysis.formatting import listing

    if len(ids) > 1:
        raise SitegenError(f"{place} holds {len(ids):,} runs: {listing(ids, 5)}. {advice}")
    return ids[0]


def _named(runs: dict[str, Run], run_id: str) -> Run:
    from sitegen.analysis.formatting import nearest

    if run_id in runs:
        return runs[run_id]
    if inside := [name for name in runs if name.startswith(f"{run_id}/")]:
        advice = "Name one of them, or compare seed groups with `sitegen table`."
        return runs[_only(inside, run_id, advice)]
    raise SitegenError(f"There is no run {run_id!r}. {nearest(run_id, runs)}")
