"""Turn a folder of ML training runs into a searchable static site.

Each function takes folders, files, archives or addresses, and as keywords the settings of the
command line, such as `include=["ppo/*"]`. A fault that you can fix raises `SitegenError`.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sitegen.errors import SitegenError, SitegenWarning
from sitegen.runs import Runs

if TYPE_CHECKING:
    from sitegen.settings import Settings

__all__ = ["Runs", "SitegenError", "SitegenWarning", "archive", "build", "load"]

_Place = str | os.PathLike[str]


def load(path: _Place, *more: _Place, **settings: Any) -> Runs:
    """Returns the runs, masked as on a site and sorted by id."""
    from sitegen.pipeline import collect

    collection = collect(_settings([path, *more], settings), in_memory=True)
    _warn(collection.warnings())
    return Runs([run.load_labelled() for run in collection.runs], collection.settings)


def build(path: _Place, *more: _Place, output: _Place = "site", **settings: Any) -> Path:
    """Does what `sitegen build` does, and returns the site's home page."""
    from sitegen.site.build import build_site

    chosen = _settings([path, *more], _safe_jobs() | settings)
    _warn(build_site(chosen, Path(output)).all_warnings())
    return Path(output, "index.html")


def archive(
    path: _Place,
    *more: _Place,
    output: _Place,
    replace: bool = False,
    forget: Collection[str] = (),
    **settings: Any,
) -> dict[str, str]:
    """Does what `sitegen archive` does, and returns what happened to each run, by id."""
    from sitegen.publishing.archiving import archive_runs

    chosen = _settings([path, *more], _safe_jobs() | settings)
    outcome = archive_runs(chosen, Path(output), replace=replace, forget=forget)
    _warn(outcome.warnings)
    return dict(outcome.actions)


def _settings(places: list[_Place], given: dict[str, Any]) -> Settings:
    from sitegen.settings_file import project_settings

    plain = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in given.items()}
    return project_settings(plain | {"runs": [os.fspath(place) for place in places]})


def _safe_jobs() -> dict[str, int]:
    from sitegen.workers import would_rerun_script

    return {"jobs": 1} if would_rerun_script() else {}


def _warn(lines: Iterable[str]) -> None:
    for line in lines:
        warnings.warn(line, SitegenWarning, stacklevel=3)
