"""`sitegen summary`."""

import click

from sitegen.cli.exporting import against_option, deliver, load, run_option
from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.errors import SitegenError
from sitegen.settings import Settings


@click.command("summary")
@with_settings("site_url", "anonymous", *ANALYSIS)
@run_option
@against_option(required=False)
@click.option("--rank", is_flag=True, help="Read all of RUNS, to give one run's rank among them.")
def command(settings: Settings, run: str | None, against: str | None, rank: bool) -> None:
    """Print results, and how they differ from a baseline's, as Markdown for a pull request."""
    from sitegen.analysis.formatting import listing
    from sitegen.cli.sides import load_sides
    from sitegen.comparison.pairs import pair_up
    from sitegen.exports.changes import changes
    from sitegen.exports.citation import entry_url
    from sitegen.exports.summary import summary
    from sitegen.exports.tables import results_tables
    from sitegen.exports.writers import to_markdown

    new, base = load_sides(settings, run, against)
    ids = [card.id for card in new.cards]
    if len(ids) == 1 and (base is None or len(base.cards) == 1):
        this = new.subject(load(settings)[1] if rank else None)
        text = summary(this, base.subject() if base else None, settings)
    elif base:
        text = changes(pair_up(new.results, base.results), settings)
    elif run or len({entry.id for entry in new.results.entries}) == 1:
        text = to_markdown(results_tables(new.results), lambda entry: entry_url(entry, settings))
    else:
        raise SitegenError(
            f"{' '.join(settings.runs)} holds {len(ids):,} runs: {listing(ids, 5)}. Choose one "
            "with --run, or see them all with `sitegen table`."
        )
    deliver(text.encode())
