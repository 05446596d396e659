import time
from pathlib import Path

import click

from sitegen.cli.options import SITE, output_option, with_settings
from sitegen.cli.terminal import print_warnings, progress_bar, tally
from sitegen.settings import Settings


@click.command("build")
@output_option(default="site", show_default=True, help="Where the site goes.")
@with_settings(*SITE)
def command(settings: Settings, output: Path) -> None:
    """Build the site."""
    start = time.monotonic()
    from sitegen.site.build import build_site

    with progress_bar() as progress:
        generated = build_site(settings, output, progress)
    print_warnings(generated)
    seconds = time.monotonic() - start
    click.echo(f"Built {tally(generated)} in {seconds:.1f} s: {output / 'index.html'}")
