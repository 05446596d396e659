from collections import Counter
from pathlib import Path

import click

from sitegen.cli.options import output_option, with_settings
from sitegen.cli.terminal import print_warning
from sitegen.errors import SitegenError
from sitegen.settings import Settings

replace_option = click.option(
    "--replace",
    is_flag=True,
    help="Overwrite a record that holds different data under the same id.",
)


@click.command("archive")
@output_option(required=True, help="The archive's folder.")
@replace_option
@click.option("--anonymous", is_flag=True, hidden=True)
@with_settings()
def command(settings: Settings, output: Path, replace: bool, anonymous: bool) -> None:
    """Add the runs' records to a small folder that can be committed."""
    if anonymous:
        raise click.UsageError(
            "An archive is never anonymous, since that would lose data. Archive the runs as they "
            "are, then use `sitegen build ARCHIVE --anonymous`."
        )
    from sitegen import pipeline
    from sitegen.store.archive import update_archive

    _refuse_unsafe(output, settings)
    runs = pipeline.load_runs(settings, skip=[output])
    outcome = update_archive(output, runs, settings, overwrite=replace)
    for run in runs:
        for problem in run.problems:
            if problem.level == "error":
                print_warning(pipeline.describe(run.id, problem))
    for warning in outcome.warnings:
        print_warning(warning)
    for run_id, action in outcome.actions.items():
        if action != "unchanged":
            click.echo(f"{action:9}{run_id}")
    counts = Counter(outcome.actions.values())
    click.echo(
        f"Archived in {output}: {', '.join(f'{n} {action}' for action, n in counts.items())}."
    )


def _refuse_unsafe(output: Path, settings: Settings) -> None:
    from sitegen.pipeline import paths_of
    from sitegen.site.output import MARKER
    from sitegen.store.shelf import RUNS

    if output.is_file():
        raise SitegenError(f"{output} is a file. Name a folder with -o.")
    if (output / MARKER).is_file():
        raise SitegenError(
            f"{output} is a site, which the next build replaces. Name another folder with -o."
        )
    for path in paths_of(settings):
        if path.resolve() == output.resolve() or path.resolve().is_relative_to(
            (output / RUNS).resolve()
        ):
            raise SitegenError(
                f"The records would be written among the runs in {path}, which are only read. "
                "Name another folder with -o."
            )
