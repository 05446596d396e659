"""The site's settings, which hold from one publisher to the next until another is given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from sitegen.analysis.results import Card
from sitegen.decode.text import Unreadable, read_text
from sitegen.errors import SitegenError
from sitegen.model import Labels
from sitegen.privacy.redact import mask_texts
from sitegen.publishing.kept_files import read_kept, write_kept
from sitegen.settings import Settings, parse_settings
from sitegen.site.write_ups import with_public_title

KEPT = (
    *("title", "site_url", "headline", "goal", "score", "until", "task", "method", "normalize"),
    *("group_by", "groups"),
)
_DEFAULTS = "defaults"  # the labels of the project's sitegen.yml, which yield to a run's own
_RANGES = "normalize.csv"


@dataclass(slots=True)
class KeptSettings:
    """The settings in `.sitegen-source/`, with this publisher's laid over them."""

    file: Path
    values: dict[str, Any]
    defaults: dict[str, Any]
    changed: set[str]  # the names whose values this publisher changes

    @classmethod
    def updated(cls, file: Path, given: Settings, forget: Collection[str]) -> "KeptSettings":
        """Read the branch's settings, less those to forget, and take in the given ones."""
        earlier = read_kept(file, dict[str, Any])
        earlier_defaults = earlier.pop(_DEFAULTS, {})
        given = with_public_title(given)
        default = Settings()
        chosen = {
            name: value
            for name in KEPT
            if (value := getattr(given, name)) not in ("", getattr(default, name))
        }
        ranges = file.with_name(_RANGES)
        earlier_ranges = ranges.read_bytes() if ranges.exists() else None
        if chosen.get("normalize", "none") != "none":
            _copy_ranges(Path(chosen["normalize"]), ranges, given)
            chosen["normalize"] = _RANGES
        # A goal is the direction of its headline, and the nearer choice replaces the other kind.
        dropped = {*forget, *chosen, *given.defaults}
        dropped |= {"goal"} if "headline" in dropped else set()
        kept = cls(file, _without(earlier, dropped), _without(earlier_defaults, dropped), set())
        kept.values |= msgspec.to_builtins(chosen)
        kept.defaults |= msgspec.to_builtins(given.defaults)
        if "metrics" in given.defaults and "metrics" not in forget:
            kept.defaults["metrics"] = (
                earlier_defaults.get("metrics", {}) | kept.defaults["metrics"]
            )
        kept.values, kept.defaults = _masked([kept.values, kept.defaults], given)
        before, now = earlier_defaults | earlier, kept.defaults | kept.values
        kept.changed = {name for name in {*before, *now} if before.get(name) != now.get(name)}
        if kept.values.get("normalize") != _RANGES:
            ranges.unlink(missing_ok=True)
        elif ranges.read_bytes() != earlier_ranges:
            kept.changed.add("normalize")
        return kept

    def get(self, name: str) -> Any:
        """Give a setting's value, or None if the site has none."""
        return self.values.get(name, self.defaults.get(name))

    def settings(self, leaving_out: Collection[str] = ()) -> Settings:
        """Give the settings to build the site with."""
        values = {name: self.values[name] for name in KEPT if name in self.values}
        if values.get("normalize") == _RANGES:
            values["normalize"] = str(self.file.with_name(_RANGES))
        labels = msgspec.convert(self.defaults, Labels)
        defaults = {name: getattr(labels, name) for name in _without(self.defaults, leaving_out)}
        return replace(parse_settings(_without(values, leaving_out)), defaults=defaults)

    def inherited(self) -> list[str]:
        """List the settings that name something in the runs, and that somebody chose earlier."""
        return [
            name for name in ("headline", "group_by") if self.get(name) and name not in self.changed
        ]

    def drop_unmatched(self, cards: Sequence[Card]) -> list[str]:
        """Drop the inherited settings whose runs are gone, and give their names."""
        known = {
            "headline": {name for card in cards for name in card.last},
            "group_by": {key for card in cards for key in card.config},
        }
        wanted = {"headline": [self.get("headline")], "group_by": self.get("group_by")}
        unmatched = [name for name in self.inherited() if not known[name].issuperset(wanted[name])]
        dropped = [*unmatched, *["goal"] * ("headline" in unmatched)]
        self.values, self.defaults = (
            _without(self.values, dropped),
            _without(self.defaults, dropped),
        )
        self.changed.update(unmatched)
        return unmatched

    def save(self) -> None:
        """Write the settings for the next publisher."""
        write_kept(self.file, self.values | ({_DEFAULTS: self.defaults} if self.defaults else {}))


def _without(values: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}


def _masked(value: Any, settings: Settings) -> Any:
    """A word that is removed from the runs' metrics and settings goes from their names here."""
    if not settings.redact:
        return value
    if isinstance(value, dict):
        return {
            name if name in KEPT else _masked(name, settings): (
                item if name == "site_url" else _masked(item, settings)
            )
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_masked(item, settings) for item in value]
    return mask_texts([value], (), settings)[0] if isinstance(value, str) else value


def _copy_ranges(source: Path, target: Path, settings: Settings) -> None:
    try:
        text = read_text(source)
    except (OSError, Unreadable) as error:
        raise SitegenError(f"--normalize: {source} cannot be read: {error}") from error
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(_masked(text, settings).encode())
