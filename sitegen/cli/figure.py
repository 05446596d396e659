"""`sitegen figure`."""

from importlib.util import find_spec
from pathlib import Path

import click

from sitegen.cli.exporting import FILE, deliver, load
from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.errors import SitegenError
from sitegen.settings import Settings


@click.command("figure")
@with_settings("anonymous", *ANALYSIS)
@click.option(
    "-o",
    "--output",
    type=FILE,
    required=True,
    help="The .pdf, .svg or .png file to write.",
)
@click.option(
    "--metric", "metrics", multiple=True, metavar="METRIC", help="A panel. Default: the headline."
)
@click.option(
    "--smooth",
    type=click.FloatRange(0, 1, max_open=True),
    default=0,
    metavar="WEIGHT",
    help="Smooth with a moving average of this weight, such as 0.9.",
)
@click.option("--log", is_flag=True, help="Use a logarithmic y axis.")
@click.option(
    "--width",
    type=click.FloatRange(2, 20),
    metavar="INCHES",
    help="Default: 3.25 for one panel, 6.75 for more.",
)
def command(
    settings: Settings,
    output: Path,
    metrics: tuple[str, ...],
    smooth: float,
    log: bool,
    width: float | None,
) -> None:
    """Draw curves for a paper as PDF, SVG or PNG."""
    kind = output.suffix.lower().removeprefix(".")
    if kind not in ("pdf", "svg", "png"):
        raise click.UsageError(f"{output} must end in .pdf, .svg or .png.")
    if find_spec("matplotlib") is None:
        raise SitegenError("Figures need matplotlib. Install it with `pip install matplotlib`.")
    from sitegen.analysis.analyse import analyse
    from sitegen.exports.figure import draw
    from sitegen.exports.panels import panels

    runs, results = load(settings, output)
    found, notes = panels(results, lambda run: analyse(runs.load(run), settings), metrics, smooth)
    deliver(draw(found, kind, width, smooth, log), output)
    for note in [*notes, f"Wrote {output}."]:
        click.echo(note, err=True)
