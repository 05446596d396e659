import time

import click

from sitegen.cli.options import SITE, with_settings
from sitegen.cli.terminal import print_warnings, tally
from sitegen.errors import SitegenError
from sitegen.settings import Settings


@click.command("serve")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@with_settings(*SITE)
def command(settings: Settings, port: int) -> None:
    """Preview the site on this machine, following runs that are still training."""
    from sitegen.site.generate import Generated
    from sitegen.site.serve import serve

    def report(outcome: Generated | SitegenError, url: str) -> None:
        if isinstance(outcome, SitegenError):
            click.echo(f"Not updated: {outcome}", err=True)
            return
        print_warnings(outcome)
        click.echo(f"{time.strftime('%H:%M:%S')} Serving {tally(outcome)} at {url}")

    serve(settings, port, report)
