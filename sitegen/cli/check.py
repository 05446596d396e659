"""`sitegen check`."""

import click

from sitegen.cli.exporting import against_option, deliver, run_option
from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.errors import SitegenError
from sitegen.settings import Settings


@click.command("check")
@with_settings("site_url", "anonymous", *ANALYSIS)
@run_option
@against_option(required=True)
@click.option(
    "--max-drop",
    default="0%",
    metavar="AMOUNT",
    help="How much worse a score may get: a share, as 2%, or an amount, as 0.01. Default: 0%.",
)
@click.option("--allow-missing", is_flag=True, help="Pass over tasks that only the baseline has.")
def command(
    settings: Settings, run: str | None, against: str, max_drop: str, allow_missing: bool
) -> None:
    """Print the changes since a baseline, and exit 1 if a result got worse.

    It fails on a drop beyond both --max-drop and seed noise, on a run that diverged or failed, and
    on a metric or a task that is missing.
    """
    from sitegen.cli.sides import load_sides
    from sitegen.comparison.pairs import pair_up
    from sitegen.comparison.regression import MaxDrop, assess, has_passed
    from sitegen.exports.changes import check_report
    from sitegen.exports.summary import summary

    try:
        limit = MaxDrop.parse(max_drop)
    except SitegenError as error:
        raise click.BadParameter(str(error), param_hint="--max-drop") from error
    new, base = load_sides(settings, run, against)
    assert base is not None
    pairs = pair_up(new.results, base.results)
    outcomes = [assess(pair, limit, allow_missing) for pair in pairs]
    is_one_run = len(new.cards) == len(base.cards) == 1
    details = summary(new.subject(), base.subject(), settings) if is_one_run else ""
    deliver(check_report(pairs, outcomes, limit, settings, details).encode())
    if not has_passed(outcomes):
        click.get_current_context().exit(1)
