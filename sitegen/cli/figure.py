"""`sitegen figure`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

import click

from sitegen.cli.exporting import FILE, deliver, load
from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.errors import SitegenError
from sitegen.exports.figures.options import Axis, FigureOptions
from sitegen.settings import Settings


def _end(text: str) -> float | None:
    try:
        return None if text == "auto" else float(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a number. Give two, as in 0 100 or 0 auto.") from None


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
    metavar="WEIGHT",
    help="Smooth with a moving average of this weight, such as 0.9. 0 draws every point.",
)
@click.option("--log", is_flag=True, help="Use a logarithmic y axis.")
@click.option(
    "--x", type=click.Choice(get_args(Axis)), default="step", help="The x axis. Default: step."
)
@click.option("--title", "heading", metavar="TEXT", help="A title above the panels.")
@click.option(
    "--width",
    type=click.FloatRange(2, 20),
    metavar="INCHES",
    help="Default: 3.25 for one panel, 6.75 for more.",
)
@click.option("--columns", type=click.IntRange(1), metavar="N", help="Panels in a row.")
@click.option("--aggregate", is_flag=True, help="Draw each method's IQM, mean and median instead.")
@click.option("--profile", is_flag=True, help="Draw the performance profile instead.")
@click.option("--xlabel", metavar="TEXT", help="The x axis's label.")
@click.option("--ylabel", metavar="TEXT", help="The y axis's label.")
@click.option("--xlim", type=(_end, _end), metavar="LOW HIGH", help="Either may be `auto`.")
@click.option("--ylim", type=(_end, _end), metavar="LOW HIGH", help="Either may be `auto`.")
def command(
    settings: Settings, output: Path, profile: bool, heading: str | None, **choices: Any
) -> None:
    """Draw curves or aggregates for a paper as PDF, SVG or PNG."""
    kind = output.suffix.lower().removeprefix(".")
    if kind not in ("pdf", "svg", "png"):
        raise click.UsageError(f"{output} must end in .pdf, .svg or .png.")
    if profile:
        choices["aggregate"] = "profile"
    try:
        options = FigureOptions(title=heading, **choices)
    except SitegenError as error:
        raise click.UsageError(str(error)) from error
    if find_spec("matplotlib") is None:
        raise SitegenError("Figures need matplotlib. Install it with `pip install matplotlib`.")
    from sitegen.analysis.analyse import analyse
    from sitegen.exports.figures.draw import draw
    from sitegen.exports.figures.style import file_of

    runs, results = load(settings, output)
    figure, notes = draw(
        results, lambda run: analyse(runs.load(run), settings), options, settings.normalize
    )
    deliver(file_of(figure, kind), output)
    for note in [*notes, f"Wrote {output}."]:
        click.echo(note, err=True)
