"""Catches an `--exclude` that just misses its run, which would otherwise become public."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from sitegen.discovery.ids import matches_any, split_path
from sitegen.errors import SitegenError

_OFFERED = 3
_ALIKE = 0.8


def check_exclusions(globs: Iterable[str], ids: Mapping[str, str]) -> None:
    """Refuses a glob that matches no run but resembles one. Any other puts no run at risk.

    `ids` has the id for every name of every run, the excluded ones too.
    """
    for glob in globs:
        if not matches_any([glob], *ids) and (near := _near(glob, ids)):
            raise SitegenError(
                f"--exclude {glob} matches no run, so nothing was done. It takes ids, such as "
                f"{', '.join(near)}."
            )


def _near(glob: str, ids: Mapping[str, str]) -> list[str]:
    """The ids that it would match with more or fewer folders in front, or without a typo."""
    parts = split_path(glob.lower())
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    tails = [tail for tail in tails if tail.strip("*?")]
    by_name = {name.lower(): run_id for name, run_id in ids.items()}
    loose = [*tails, *(f"*/{tail}" for tail in tails)]
    names = [name for name in by_name if matches_any(loose, name)]
    if not names:
        by_name |= {part: by_name[name] for name in list(by_name) for part in name.split("/")}
        names = get_close_matches(glob.lower().strip("*/"), by_name, _OFFERED, _ALIKE)
    return list(dict.fromkeys(by_name[name] for name in names))[:_OFFERED]
