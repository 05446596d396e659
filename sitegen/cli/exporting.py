"""What `summary`, `table` and `figure` share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.settings import Settings

if TYPE_CHECKING:
    from sitegen.model import Run

FILE = click.Path(dir_okay=False, path_type=Path)


def load(settings: Settings) -> list[Run]:
    """A table has no place to say that a file was unreadable, so the terminal does."""
    from sitegen.exports.escape import one_line
    from sitegen.pipeline import describe, load_runs

    runs = load_runs(settings)
    for run in runs:
        for problem in run.problems:
            if problem.level == "error":
                click.echo(f"Warning: {one_line(describe(run.id, problem))}", err=True)
    return runs


def deliver(content: bytes, output: Path | None = None) -> None:
    """Bytes, so that the result is UTF-8 whatever the terminal's encoding."""
    if output is None:
        click.echo(content, nl=False)
    else:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content)
