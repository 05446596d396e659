from pathlib import Path

import click

from sitegen.cli.options import SITE, output_option, with_settings
from sitegen.cli.terminal import print_warnings, progress_bar, tally
from sitegen.settings import Settings


@click.command("pages")
@output_option(required=True, help="Where the project goes.")
@with_settings(*SITE)
def command(settings: Settings, output: Path) -> None:
    """Write a plain MkDocs project, which builds without sitegen."""
    from sitegen.site.build import write_project

    with progress_bar() as progress:
        generated = write_project(settings, output, progress)
    print_warnings(generated)
    click.echo(f"Wrote {tally(generated)} as a MkDocs project: {output / 'mkdocs.yml'}")
