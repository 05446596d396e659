from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from sitegen.cli.archive import replace_option
from sitegen.cli.options import ANALYSIS, with_settings
from sitegen.cli.terminal import print_warning
from sitegen.errors import SitegenError
from sitegen.settings import Settings

if TYPE_CHECKING:
    from sitegen.publishing.draft import Draft
    from sitegen.store.branch import Branch

_KEPT = ("title", "site_url", *ANALYSIS)


@click.command("publish")
@click.option(
    "--remote", default="origin", show_default=True, metavar="NAME", help="Where to push."
)
@click.option(
    "--branch", default="gh-pages", show_default=True, metavar="NAME", help="The site's branch."
)
@click.option(
    "--remove", multiple=True, metavar="ID", help="Take this run, or this write-up, off the site."
)
@replace_option
@click.option(
    "--forget",
    multiple=True,
    type=click.Choice([name.replace("_", "-") for name in (*_KEPT, "metrics", "redact", "media")]),
    metavar="SETTING",
    help="Give up a setting that the site keeps, with `redact` the earlier --redact words, or with "
    "`media` these runs' pictures, videos and samples.",
)
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@click.option("--dry-run", is_flag=True, help="Only list what would become public.")
@click.option("--anonymous", is_flag=True, hidden=True)
@with_settings("docs", "media", "media_budget", *_KEPT, runs_required=False)
def command(
    settings: Settings,
    remote: str,
    branch: str,
    remove: tuple[str, ...],
    replace: bool,
    forget: tuple[str, ...],
    yes: bool,
    dry_run: bool,
    anonymous: bool,
) -> None:
    """Add the runs to the site on the gh-pages branch."""
    if anonymous or settings.anonymous:
        raise click.UsageError(
            "A Pages address names its owner, so it is never anonymous. "
            "Use `sitegen build --anonymous`, and submit that folder."
        )
    source = click.get_current_context().get_parameter_source
    # A setting that is given replaces the kept one, even with its default value, as in --groups.
    given_up = {name.replace("-", "_") for name in forget}
    given_up.update(name for name in _KEPT if source(name) is not ParameterSource.DEFAULT)
    in_file = settings.project is not None
    if not (settings.runs or remove or settings.docs or settings.redact or given_up or in_file):
        raise click.UsageError("Name the RUNS to publish, or a run to --remove.")
    from sitegen.media.tally import media_remark
    from sitegen.pipeline import collect
    from sitegen.publishing.draft import Request
    from sitegen.publishing.publish import find_branch, publish

    target = find_branch(Path.cwd(), remote, branch)
    collection = collect(settings) if settings.runs else None
    for warning in collection.warnings() if collection else ():
        print_warning(warning)
    request = Request(collection.runs if collection else [], settings, remove, replace, given_up)

    def approve(draft: Draft) -> bool:
        _list_changes(draft, target)
        if media := media_remark((run.outline.media for run in request.runs), settings):
            click.echo(f"Media of these runs: {media}.")
        return not dry_run and (yes or _ask())

    result = publish(request, target, approve)
    if result.up_to_date and result.draft.still_online:
        _name_still_online(result.draft)
        click.echo(f"Nothing on {target} has changed.")
    elif result.pushed or result.up_to_date:
        click.echo(f"Published to {target}." if result.pushed else f"{target} is up to date.")
        _print_links(result.draft, target)
    elif dry_run:
        click.echo("This was a dry run: nothing was pushed.")
    else:
        raise SitegenError("Nothing was published. To publish without being asked, add --yes.")


def _ask() -> bool:
    try:
        return click.confirm("Publish?")
    except click.Abort:
        return False


def _name_still_online(draft: Draft) -> None:
    for run_id in draft.still_online:
        print_warning(
            f"{run_id} is excluded but stays online, since RUNS does not hold that training. "
            f"To take it down, add --remove {run_id}."
        )


def _list_changes(draft: Draft, target: Branch) -> None:
    from sitegen.analysis.formatting import count_phrase, size

    for warning in draft.outcome.warnings:
        print_warning(warning)
    _name_still_online(draft)
    click.echo(f"Changes to {target}, whose site is public even if the repository is private:")
    for action, name in draft.changes or [("rebuilt", "the pages, from the same records")]:
        click.echo(f"  {action:9}{name}")
    if draft.renumbered:
        click.echo("The numbers on these pages change too:")
        click.echo("\n".join(f"  {page}" for page in draft.renumbered))
    click.echo(
        f"The site then has {count_phrase(len(draft.outcome.digests), 'run')}, with settings, "
        f"notes and points ({size(draft.size)})."
    )


def _print_links(draft: Draft, target: Branch) -> None:
    root = draft.url.rstrip("/") + "/" if draft.url else ""
    for run_id, action in draft.outcome.actions.items():
        if action not in ("removed", "moved"):
            click.echo(f"{root}runs/{run_id}/")
    if not root:
        click.echo("The site's address is unknown. Give it once with --site-url, for citations.")
    for change, name in draft.changes:
        if change in ("removed", "replaced"):
            click.echo(f"{name} was {change}, but the git history of {target} still has it.")
    click.echo(
        "Pages must be set to serve it: in the repository's Settings > Pages, choose \"Deploy from "
        f'a branch" and {target.name}.'
    )
