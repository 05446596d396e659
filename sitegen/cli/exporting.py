"""What `summary`, `table`, `figure` and `check` share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.options import Command
from sitegen.errors import SitegenError
from sitegen.settings import Settings
from sitegen.store.atomic import write_atomically

if TYPE_CHECKING:
    from sitegen.analysis.results import Card
    from sitegen.comparison.results import Results
    from sitegen.pipeline import Collection

FILE = click.Path(dir_okay=False, path_type=Path)
run_option = click.option(
    "--run", metavar="ID", help="Only this run, folder, glob, seed group or method of RUNS."
)


def against_option(required: bool) -> Callable[[Command], Command]:
    """Adds the option that names a baseline."""
    description = "A baseline: what --run takes, or a path, an archive or an address."
    return click.option("--against", metavar="BASE", required=required, help=description)


def load(settings: Settings, output: Path | None = None) -> tuple[Collection, Results]:
    """Returns the runs, whose points stay on disk, and their results."""
    from sitegen.comparison.compare import compare

    if output and output.exists():
        _refuse_a_runs_file(output, settings)
    collection, cards = read(settings)
    return collection, compare(cards, settings)


def read(settings: Settings) -> tuple[Collection, list[Card]]:
    """Returns the runs and their cards, and warns on the terminal of any unreadable file."""
    from sitegen.exports.escape import one_line
    from sitegen.pipeline import collect

    collection = collect(settings)
    cards = collection.cards()
    for warning in collection.warnings(cards):
        click.echo(f"Warning: {one_line(warning)}", err=True)
    return collection, cards


def _refuse_a_runs_file(output: Path, settings: Settings) -> None:
    from sitegen.discovery.discover import discover
    from sitegen.pipeline import paths_of
    from sitegen.places import is_mirrored, name_and_place

    target = output.resolve()
    if target in (path.resolve() for path in paths_of(settings)):
        raise SitegenError(f"{output} is one of RUNS. Give -o another file.")
    local = tuple(one for one in settings.runs if not is_mirrored(name_and_place(one)[1]))
    for source in discover(replace(settings, runs=local, include=(), exclude=())).sources:
        paths = (Path(source.folder, name) for name in source.file_names())
        if any(path.name == target.name and path.resolve() == target for path in paths):
            raise SitegenError(f"{output} belongs to the run {source.id}. Give -o another file.")


def deliver(content: bytes, output: Path | None = None) -> None:
    """Prints the content, or replaces the file with it in one step.

    It is bytes, so that the result is UTF-8 whatever the terminal's encoding.
    """
    if output is None:
        click.echo(content, nl=False)
    else:
        for file in filter(Path.is_file, output.parents):
            raise SitegenError(f"{file} is a file, not a folder. Give -o another path.")
        output.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(output, content)
