from __future__ import annotations

import glob
import os
from typing import TYPE_CHECKING

import click

from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.cli.terminal import print_warning, progress_bar
from sitegen.settings import Settings

if TYPE_CHECKING:
    from sitegen.analysis.results import Card
    from sitegen.comparison.results import Results
    from sitegen.discovery.discover import Discovery


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print the site's runs.json.")
@click.option("--skipped", is_flag=True, help="Say why each other file was passed over.")
@with_settings("anonymous", *ANALYSIS)
def command(settings: Settings, as_json: bool, skipped: bool) -> None:
    """Show what would be published."""
    from sitegen import pipeline
    from sitegen.comparison.compare import catalogue, compare
    from sitegen.discovery.opening import discovering
    from sitegen.store.strict_json import strict_json

    with discovering(settings) as found:
        for line in _skipped_lines(found) if skipped else ():
            click.echo(line, err=as_json)
        with progress_bar() as progress:
            collection = pipeline.collect(settings, found=found, progress=progress)
            cards = collection.cards()
    for warning in collection.warnings(cards):
        print_warning(warning)
    results = compare(cards, settings)
    click.echo(strict_json(catalogue(results)) if as_json else _table(cards, results))


def _skipped_lines(found: Discovery) -> list[str]:
    """A line for each file in no run. Likely logs are first, with how to read them."""
    from sitegen.discovery.discover import UNREAD
    from sitegen.discovery.unread import look_closer

    logs: list[str] = []
    lost: list[str] = []
    others: list[str] = []
    for path, reason, is_loss in found.skipped:
        closer, pattern = look_closer(path) if is_loss or reason == UNREAD else ("", "")
        shown = click.format_filename(path)
        if pattern:
            logs += [
                f"Skipped {shown}: it looks like a log. To read it, put this in sitegen.yml:",
                "  logs:",
                f"    - files: {_quoted(glob.escape(os.path.basename(shown)))}",
                f"      pattern: {_quoted(pattern)}",
            ]
        else:
            (lost if is_loss else others).append(f"Skipped {shown}: {closer or reason}")
    return logs + lost + others


def _quoted(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else "." for letter in text)
    return "'{}'".format(printable.replace("'", "''"))


def _table(cards: list[Card], results: Results) -> str:
    rows = [("RUN", "TRAINER", "STATUS", "HEADLINE", "SCORE", "BEST", "LAST"), *map(_row, cards)]
    entries = [results.entry_of(card.id) for card in cards]
    if any(entry.task for entry in entries):
        labels = [("TASK", "METHOD"), *((one.task or "", one.method or "") for one in entries)]
        rows = [(*row, *own) for row, own in zip(rows, labels, strict=True)]
    cells = [["".join(filter(str.isprintable, cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _row(card: Card) -> tuple[str, ...]:
    from sitegen.analysis.formatting import MISSING, number

    result = (MISSING,) * 4
    if headline := card.headline:
        best = number(headline.best.value if headline.best else None)
        diverged = headline.diverged_metric == headline.metric
        last = "diverged" if diverged else number(headline.last.value)
        result = (headline.metric, number(headline.score.value), best, last)
    return (card.id, card.trainer, card.status, *result)
