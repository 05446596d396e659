import signal
import sys
import time

import click
from click.core import ParameterSource

from sitegen.cli.options import SITE, with_settings
from sitegen.cli.terminal import print_warnings, tally
from sitegen.errors import SitegenError
from sitegen.settings import Settings


@click.command("serve")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@with_settings(*SITE)
def command(settings: Settings, port: int) -> None:
    """Preview the site on this machine, following runs that are still training."""
    from sitegen.settings_file import project_settings
    from sitegen.site.generate import Generated
    from sitegen.site.preview_server import PreviewServer
    from sitegen.site.serve import serve

    def report(outcome: Generated | SitegenError, server: PreviewServer) -> None:
        now = time.strftime("%H:%M:%S")
        if isinstance(outcome, Generated):
            print_warnings(outcome)
            click.echo(f"{now} Serving {tally(outcome)} at {server.url}")
        elif server.shown.builds:
            click.echo(f"{now} Not updated: {outcome}", err=True)
        else:
            click.echo(f"{now} Waiting at {server.url} for a site to show. {outcome}")

    # sitegen.yml is read again at every look, below what the command line gives.
    context = click.get_current_context()
    given = {
        name: value
        for name, value in context.params.items()
        if name != "port"
        and value != ()
        and context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the builds are removed
    serve(lambda: project_settings(given), port, report)
