from __future__ import annotations

from typing import TYPE_CHECKING

import click

from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.cli.terminal import print_warning, progress_bar
from sitegen.settings import Settings

if TYPE_CHECKING:
    from sitegen.analysis.results import Card


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print the site's runs.json.")
@click.option("--skipped", is_flag=True, help="Say why each other file was passed over.")
@with_settings("anonymous", *ANALYSIS)
def command(settings: Settings, as_json: bool, skipped: bool) -> None:
    """Show what would be published."""
    from sitegen import pipeline
    from sitegen.analysis.analyse import catalogue
    from sitegen.discovery.discover import discover
    from sitegen.store.strict_json import strict_json

    found = discover(settings)
    for file in found.skipped if skipped else ():
        click.echo(f"Skipped {click.format_filename(file.path)}: {file.reason}", err=as_json)
    with progress_bar() as progress:
        collection = pipeline.collect(settings, found=found, progress=progress)
        cards = collection.cards()
    for warning in collection.warnings(cards):
        print_warning(warning)
    click.echo(strict_json(catalogue(cards)) if as_json else _table(cards))


def _table(cards: list[Card]) -> str:
    rows = [("RUN", "TRAINER", "STATUS", "HEADLINE", "BEST", "LAST"), *map(_row, cards)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _row(card: Card) -> tuple[str, ...]:
    from sitegen.analysis.formatting import MISSING, number

    result = (MISSING,) * 3
    if headline := card.headline:
        best = number(headline.best.value if headline.best else None)
        last = "diverged" if headline.diverged else number(headline.last.value)
        result = ("".join(filter(str.isprintable, headline.metric)), best, last)
    return (card.id, card.trainer, card.status, *result)
