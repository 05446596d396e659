"""Turn a folder of ML training runs into a searchable static site."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from sitegen.errors import SitegenError

if TYPE_CHECKING:
    from sitegen.model import Run

__all__ = ["SitegenError", "load"]


def load(path: str | os.PathLike[str], *more: str | os.PathLike[str], **settings: Any) -> list[Run]:
    """The runs in these folders or files, redacted as on a site and sorted by id.

    The keywords are the settings of the command line, such as `include=["ppo/*"]`.
    """
    from sitegen.pipeline import collect
    from sitegen.settings_file import project_settings

    runs = [os.fspath(one) for one in (path, *more)]
    collection = collect(project_settings(settings | {"runs": runs}), in_memory=True)
    return [run.load_labelled() for run in collection.runs]
