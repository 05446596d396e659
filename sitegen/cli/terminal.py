"""What the commands that generate pages print."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from sitegen.pipeline import Progress
    from sitegen.site.generate import Generated


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    # Refreshed by hand: with a thread to do it, the workers could not be forked.
    bar = progress.Progress(
        *progress.Progress.get_default_columns(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
    )
    task = bar.add_task("Reading runs", total=None)
    shown_at = 0.0

    def advance(doing: str, done: int, total: int) -> None:
        nonlocal shown_at
        if done == total or time.monotonic() > shown_at + 0.1:
            bar.update(task, description=doing, completed=done, total=total, refresh=True)
            shown_at = time.monotonic()

    with bar:
        yield advance


def print_warnings(generated: Generated) -> None:
    for warning in generated.all_warnings():
        print_warning(warning)


def print_warning(text: str) -> None:
    printable = "".join(c if c.isprintable() else " " for c in text)
    click.echo(f"{click.style('Warning:', fg='yellow')} {printable}", err=True)


def tally(generated: Generated) -> str:
    """Such as "5 runs (3 private values masked)"."""
    from sitegen.analysis.formatting import count_phrase
    from sitegen.media.tally import media_remark

    runs = count_phrase(len(generated.cards), "run")
    masked = sum(run.outline.masked for run in generated.collection.runs)
    collection = generated.collection
    media = media_remark((run.outline.media for run in collection.runs), collection.settings)
    return f"{runs} ({count_phrase(masked, 'private value')} masked{media and '; '}{media})"
