"""Where an origin's members lie in its mirror. No name and no link leads out of it."""

import os
import posixpath
from collections.abc import Collection, Iterator

from sitegen.errors import SitegenError

_MAC_EXTRAS = "__MACOSX"


def safe_name(name: str) -> str | None:
    """The name as a path below the mirror, or None for a member that is no file of the user's.

    As in tar, a leading slash is dropped. Some zip programs write backslashes.
    """
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or "\0" in name or any(os.path.splitdrive(part)[0] for part in parts):
        raise SitegenError(f"the name {name!r} in it leads out of its folder")
    return None if _MAC_EXTRAS in parts else "/".join(parts)


def folders_above(name: str) -> Iterator[str]:
    """The folders that hold the member, from the nearest."""
    while name := posixpath.dirname(name):
        yield name


def packed_folder(names: Collection[str], stem: str) -> str:
    """The folder that was packed, as a path in the archive; empty if its contents were packed.

    That is the one folder at the top, or a folder below it that holds everything and bears the
    archive's name, as `content/runs` does in a `runs.zip` made from an absolute path.
    """
    visible = [name for name in names if not posixpath.basename(name).startswith(".")]
    shared = posixpath.commonpath([posixpath.dirname(name) for name in visible or [""]]).split("/")
    return "/".join(shared[: shared.index(stem) + 1 if stem in shared else 1])
