"""What `summary`, `table` and `figure` share."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.errors import SitegenError
from sitegen.settings import Settings

if TYPE_CHECKING:
    from sitegen.model import Run

FILE = click.Path(dir_okay=False, path_type=Path)


def load(settings: Settings, output: Path | None = None) -> list[Run]:
    """A table has no place to say that a file was unreadable, so the terminal does."""
    from sitegen.exports.escape import one_line
    from sitegen.pipeline import describe, load_runs

    if output and output.exists():
        _refuse_a_runs_file(output, settings)
    runs = load_runs(settings)
    for run in runs:
        for problem in run.problems:
            if problem.level == "error":
                click.echo(f"Warning: {one_line(describe(run.id, problem))}", err=True)
    return runs


def _refuse_a_runs_file(output: Path, settings: Settings) -> None:
    from sitegen.discovery.discover import discover

    target = output.resolve()
    for source in discover(replace(settings, include=(), exclude=())).sources:
        paths = (Path(source.folder, name) for name in source.file_names())
        if any(path.name == target.name and path.resolve() == target for path in paths):
            raise SitegenError(f"{output} belongs to the run {source.id}. Give -o another file.")


def deliver(content: bytes, output: Path | None = None) -> None:
    """Bytes, so that the result is UTF-8 whatever the terminal's encoding."""
    if output is None:
        click.echo(content, nl=False)
    else:
        for file in filter(Path.is_file, output.parents):
            raise SitegenError(f"{file} is a file, not a folder. Give -o another path.")
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content)
