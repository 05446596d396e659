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
@click.option("--aggregate", is_flag=True, help="Give each method's IQM, mean and median instead.")
@click.option("-o", "--output", type=FILE, help="Write to this file.")
def command(
    settings: Settings,
    kind: str | None,
    metrics: tuple[str, ...],
    keys: tuple[str, ...],
    aggregate: bool,
    output: Path | None,
) -> None:
    """Print results as Markdown, CSV or LaTeX: ranked, by method and task, or across tasks."""
    from sitegen.exports import tables, writers
    from sitegen.exports.citation import entry_url

    if aggregate and (keys or metrics):
        raise click.UsageError("--aggregate has fixed columns. Choose its metric with --headline.")
    _, results = load(settings, output)
    tables.check_columns(results, keys, metrics)
    kind = kind or (_FORMATS.get(output.suffix.lower()) if output else None)
    if kind == "csv":
        from sitegen.exports.frames import aggregates_frame, results_frame

        if aggregate:
            across = tables.aggregates_of(results, settings.normalize)
            for note in (note for found in across.values() for note in found.notes):
                click.echo(note, err=True)
            text = writers.to_csv(aggregates_frame(across))
        else:
            text = writers.to_csv(results_frame(results, keys, metrics))
    else:
        found = tables.results_tables(results, keys, metrics, aggregate, settings.normalize)
        if kind == "latex":
            text = writers.to_latex(found)
        else:
            text = writers.to_markdown(found, lambda entry: entry_url(entry, settings))
    deliver(text.encode(), output)
