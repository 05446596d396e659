"""The settings, defined once for the command line, the MkDocs plugin and Python."""

from dataclasses import dataclass, field
from typing import Any, Literal


def _setting(default: Any, description: str, metavar: str | None = None) -> Any:
    return field(default=default, metadata={"help": description, "metavar": metavar})


@dataclass(frozen=True, slots=True)
class Settings:
    """`runs` holds folders or files, each as `PATH` or `NAME=PATH`."""

    runs: tuple[str, ...] = ()
    include: tuple[str, ...] = _setting((), "Keep only the runs that match.", "GLOB")
    exclude: tuple[str, ...] = _setting((), "Leave out the runs that match.", "GLOB")
    title: str | None = _setting(None, "The site's title.", "TEXT")
    site_url: str | None = _setting(None, "The site's public address, for citations.", "URL")
    docs: str | None = _setting(None, "A folder of Markdown write-ups to add.", "DIR")
    headline: str | None = _setting(None, "The metric to judge runs by.", "METRIC")
    goal: Literal["min", "max"] | None = _setting(None, "The headline's better direction.")
    group_by: tuple[str, ...] = _setting(
        (), "Form seed groups of the runs that agree in these settings.", "SETTING"
    )
    groups: bool = _setting(True, "Show seeds of one experiment as a group.")
    anonymous: bool = _setting(False, "Remove what identifies the authors, for blind review.")
    redact: tuple[str, ...] = _setting((), "Also remove this word, from ids too.", "WORD")
    strict: bool = _setting(False, "Fail if a file cannot be read.")
    cache: bool = _setting(True, "Reuse the work on runs that have not changed.")
    jobs: int | None = _setting(None, "Worker processes. Default: one a core.", "N")
