"""Catches an `--exclude` that just misses its run, which would otherwise become public."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from sitegen.assembly.read import read_source
from sitegen.discovery.ids import matches_any, split_path
from sitegen.discovery.source import Source
from sitegen.errors import SitegenError
from sitegen.settings import Settings

_OFFERED = 3
_ALIKE = 0.8


def check_exclusions(sources: Sequence[Source], settings: Settings) -> None:
    """`sources` include the excluded ones. A glob that resembles no run puts none at risk."""
    for glob in settings.exclude:
        if any(matches_any([glob], *source.names) for source in sources):
            continue
        near = _near(glob, sources)
        if not near:
            continue
        # A record, a database or a sitegen.yml holds ids that the path does not show.
        holders = [s for s in sources if s.labels or glob.startswith(f"{s.id}/") or not s.path]
        ids = []
        for run_id in _ids([*near, *holders], settings):
            if matches_any([glob], run_id):
                break
            ids.append(run_id)
        else:
            raise SitegenError(
                f"--exclude {glob} matches no run, so nothing was done. It takes ids, such as "
                f"{', '.join(list(dict.fromkeys(ids))[:_OFFERED])}."
            )


def _near(glob: str, sources: Sequence[Source]) -> list[Source]:
    """Those that it would match with more or fewer folders in front, or without a typo."""
    parts = split_path(glob.lower())
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    tails = [tail for tail in tails if tail.strip("*?")]
    by_name = {name.lower(): source for source in sources for name in source.names}
    loose = [*tails, *(f"*/{tail}" for tail in tails)]
    names = [name for name in by_name if matches_any(loose, name)]
    if not names:
        by_name |= {part: by_name[name] for name in list(by_name) for part in name.split("/")}
        names = get_close_matches(glob.lower().strip("*/"), by_name, _OFFERED, _ALIKE)
    return [by_name[name] for name in names[:_OFFERED]]


def _ids(sources: list[Source], settings: Settings) -> Iterator[str]:
    unfiltered = replace(settings, include=(), exclude=())
    return (run.id for source in sources for run in read_source(source, unfiltered))
