"""The command-line face of `Settings`."""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Any, get_origin

import click
from click.core import ParameterSource

from sitegen.errors import SitegenError
from sitegen.settings import Settings

_READING = ("include", "exclude", "redact", "strict", "cache", "jobs", "config")
ANALYSIS = (
    "headline",
    "goal",
    "score",
    "until",
    "task",
    "method",
    "normalize",
    "group_by",
    "groups",
)
SITE = ("title", "site_url", "docs", "media", "media_budget", "anonymous", *ANALYSIS)

Command = Callable[..., Any]


def with_settings(*further: str, runs_required: bool = True) -> Callable[[Command], Command]:
    """Adds RUNS and the options for reading, and for the settings named. Passes `settings`."""
    chosen = [setting for setting in fields(Settings) if setting.name in (*_READING, *further)]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(runs: tuple[str, ...], **arguments: Any) -> Any:
            from sitegen.settings_file import project_settings

            source = click.get_current_context().get_parameter_source
            values = {setting.name: arguments.pop(setting.name) for setting in chosen}
            given = {k: v for k, v in values.items() if source(k) is not ParameterSource.DEFAULT}
            try:
                settings = project_settings(given | ({"runs": runs} if runs else {}))
            except SitegenError as error:
                raise click.UsageError(str(error)) from error
            if runs_required and not settings.runs:
                raise click.UsageError("Missing argument 'RUNS...'. Give the folder of your runs.")
            return command(settings=settings, **arguments)

        for setting in reversed(chosen):
            run = _option(setting)(run)
        return click.argument("runs", nargs=-1, metavar="RUNS...")(run)

    return decorate


def output_option(**details: Any) -> Callable[[Command], Command]:
    return click.option("-o", "--output", type=click.Path(path_type=Path), metavar="DIR", **details)


def _option(setting: Field[Any]) -> Callable[[Any], Any]:
    flag = "--" + setting.name.replace("_", "-")
    details = dict(setting.metadata)
    if setting.default is True:
        return click.option(f"{flag}/--no-{flag[2:]}", default=True, **details)
    if setting.default is False:
        return click.option(flag, is_flag=True, **details)
    if setting.name == "jobs":
        return click.option("-j", flag, type=int, **details)
    if setting.name == "goal":
        return click.option(flag, type=click.Choice(["min", "max"]), **details)
    if setting.name == "until":
        return click.option(flag, type=int, **details)
    if isinstance(setting.default, str | int):
        return click.option(flag, default=setting.default, **details)
    return click.option(flag, multiple=get_origin(setting.type) is tuple, **details)
