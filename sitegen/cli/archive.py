from collections import Counter
from pathlib import Path

import click

from sitegen.cli.options import output_option, with_settings
from sitegen.cli.terminal import print_warning
from sitegen.settings import Settings

replace_option = click.option(
    "--replace",
    is_flag=True,
    help="Overwrite a record that holds another training under the same id.",
)


@click.command("archive")
@output_option(required=True, help="The archive's folder.")
@replace_option
@click.option(
    "--forget",
    multiple=True,
    type=click.Choice(["redact", "media"]),
    help="Let earlier --redact words come back, or delete these runs' stored media.",
)
@click.option("--anonymous", is_flag=True, hidden=True)
@with_settings("media", "media_budget")
def command(
    settings: Settings, output: Path, replace: bool, forget: tuple[str, ...], anonymous: bool
) -> None:
    """Add the runs' records to a small folder that can be committed."""
    from sitegen.publishing.archiving import NEVER_ANONYMOUS, archive_runs

    if anonymous:
        raise click.UsageError(NEVER_ANONYMOUS)
    outcome = archive_runs(settings, output, replace=replace, forget=forget)
    for warning in outcome.warnings:
        print_warning(warning)
    for action, name in outcome.changes():
        click.echo(f"{action:9}{name}")
    counts = Counter(outcome.actions.values())
    done = ", ".join(f"{count} {action}" for action, count in counts.items())
    click.echo(f"Archived in {output}: {done}{outcome.media and '; '}{outcome.media}.")
