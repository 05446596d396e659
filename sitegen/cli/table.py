"""`sitegen table`."""

from pathlib import Path

import click

from sitegen.cli.exporting import FILE, deliver, load
from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.settings import Settings

_FORMATS = {".md": "markdown", ".csv": "csv", ".tex": "latex"}


@click.command("table")
@with_settings("site_url", "anonymous", *ANALYSIS)
@click.option(
    "--format",
    "kind",
    type=click.Choice(list(_FORMATS.values())),
    help="Default: by the output's ending, else markdown.",
)
@click.option("--metric", "metrics", multiple=True, metavar="METRIC", help="Add its last value.")
@click.option("--setting", "keys", multiple=True, metavar="SETTING", help="Show this setting.")
@click.option("-o", "--output", type=FILE, help="Write to this file.")
def command(
    settings: Settings,
    kind: str | None,
    metrics: tuple[str, ...],
    keys: tuple[str, ...],
    output: Path | None,
) -> None:
    """Print a ranked table as Markdown, CSV or LaTeX."""
    from sitegen.comparison.ranking import rank_runs
    from sitegen.exports import tables

    rankings = rank_runs(load(settings, output), settings, keys, metrics)
    match kind or (output and _FORMATS.get(output.suffix.lower())):
        case "csv":
            text = tables.to_csv(rankings)
        case "latex":
            text = tables.to_latex(rankings)
        case _:
            text = tables.to_markdown(rankings, settings)
    deliver(text.encode(), output)
