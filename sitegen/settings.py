"""The settings, defined once for the command line, the MkDocs plugin and Python."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_origin

from sitegen.errors import SitegenError

OF_ONE_RUN = ("id", "aliases")
_SCORE_RULE = re.compile(r"best|last|mean|last:(?:[1-9]\d*|(?P<percent>\d*\.?\d+)%)")


@dataclass(slots=True)
class Layer:
    """What one settings file says of the runs below it."""

    file: str
    labels: dict[str, Any] = field(default_factory=dict)  # fields of `Labels`, and `id`
    runs: dict[str, dict[str, Any]] = field(default_factory=dict)  # further labels, by glob
    logs: dict[str, str] = field(default_factory=dict)  # patterns for printed logs, by glob
    faults: list[str] = field(default_factory=list)

    def without(self, *keys: str) -> "Layer":
        return replace(self, labels={k: v for k, v in self.labels.items() if k not in keys})

    def refuse_faults(self) -> None:
        if self.faults:
            raise SitegenError(f"{self.file}: {' '.join(self.faults)}")

    def refuse_one_name_for_several(self) -> None:
        """Call this where the layer reaches several runs."""
        for key in filter(self.labels.__contains__, OF_ONE_RUN):
            raise SitegenError(
                f"{self.file}: `{key}` names one run, but this file applies to several. Put it "
                f"under `runs:` with that run's path, as in `runs: {{a.csv: {{{key}: ...}}}}`."
            )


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
    score: str | None = _setting(
        None, "What ranks a run: best, last, mean, last:N or last:P%.", "RULE"
    )
    until: int | None = _setting(None, "Judge every run as it stood at this step.", "STEP")
    task: str | None = _setting(None, "The setting that names a run's task.", "SETTING")
    method: str | None = _setting(None, "The setting that names a run's method.", "SETTING")
    normalize: str = _setting(
        "minmax", "Across tasks: minmax, none, or a CSV with task,low,high.", "HOW"
    )
    group_by: tuple[str, ...] = _setting(
        (), "Form seed groups of the runs that agree in these settings.", "SETTING"
    )
    groups: bool = _setting(True, "Show seeds of one experiment as a group.")
    media: bool = _setting(False, "Also publish logged pictures, videos and text samples.")
    media_budget: int = _setting(20, "The most megabytes of media for one run.", "MB")
    anonymous: bool = _setting(False, "Remove what identifies the authors, for blind review.")
    redact: tuple[str, ...] = _setting((), "Also remove this word, from ids too.", "WORD")
    strict: bool = _setting(False, "Fail if a file cannot be read.")
    cache: bool = _setting(True, "Reuse the work on runs that have not changed.")
    jobs: int | None = _setting(None, "Worker processes. Default: one a core.", "N")
    config: str | None = _setting(None, "The settings file. Default: ./sitegen.yml.", "FILE")

    # From the settings file, and not set by name.
    defaults: dict[str, Any] = field(default_factory=dict)  # labels, for runs with none such
    project: Layer | None = None

    def of_analysis(self) -> bytes:
        """The settings on which the analysis of one run depends, as a key for the cache."""
        judging = (self.headline, self.goal, self.score, self.until, self.task, self.method)
        return ascii((judging, self.defaults)).encode()


SETTING_NAMES = ("runs", *(setting.name for setting in fields(Settings) if setting.metadata))


def check_score_rule(rule: str) -> str:
    """Returns the rule, if it is one."""
    found = _SCORE_RULE.fullmatch(rule)
    if not found or not 0 < float(found["percent"] or 1) <= 100:
        raise SitegenError(
            f"`{rule}` is not a score rule. Write best, last, mean, last:5 or last:10%."
        )
    return rule


def parse_settings(given: Mapping[str, Any]) -> Settings:
    """Checks what a user wrote. One string may stand for a list of one."""
    import msgspec

    kinds = {setting.name: setting.type for setting in fields(Settings)}
    for name in given.keys() - SETTING_NAMES:
        nearest = difflib.get_close_matches(name, SETTING_NAMES, n=1, cutoff=0)[0]
        raise SitegenError(f"There is no setting `{name}`. Did you mean `{nearest}`?")
    values = {
        name: [value] if isinstance(value, str) and get_origin(kinds[name]) is tuple else value
        for name, value in given.items()
    }
    try:
        settings = msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise SitegenError(f"A setting is wrong: {error}.".replace("$.", "")) from error
    if settings.score:
        check_score_rule(settings.score)
    if settings.until is not None and settings.until < 0:
        raise SitegenError("The step to stop at must be 0 or more.")
    if settings.media_budget < 1:
        raise SitegenError("The media budget must be 1 MB or more.")
    if settings.jobs is not None and settings.jobs < 1:
        raise SitegenError("The number of jobs must be 1 or more.")
    if settings.site_url and not re.fullmatch(r"https?://[^\s\"<>@]+", settings.site_url):
        raise SitegenError("Give the site's URL in full, such as https://owner.github.io/repo/.")
    return settings
