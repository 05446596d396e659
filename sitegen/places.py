"""The forms of a RUNS argument: a path, an archive or a remote address, after an optional name."""

import os
import re

from sitegen.errors import SitegenError

_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+]+://")
_PACKED = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)$", re.IGNORECASE)
_QUERY = re.compile(r"(https?://[^\s?]*)\?\S*")  # where a signed link has its key
_PASSWORD = re.compile(r"(://[^/:@]*):[^/]*@")


def is_remote(place: str) -> bool:
    """Whether the place is an address such as `s3://bucket/runs`."""
    return bool(_REMOTE.match(place))


def is_mirrored(place: str) -> bool:
    """Whether the place is read through a copy in the cache: it is remote, or an archive."""
    return is_remote(place) or packed_stem(place) is not None


def packed_stem(place: str) -> str | None:
    """The name of a zip or tar file without its ending, and None for anything else."""
    name = re.split(r"[/\\]", place)[-1]
    ending = _PACKED.search(name)
    return name[: ending.start()] if ending and not os.path.isdir(place) else None


def without_credentials(address: str) -> str:
    """The address, or a message that holds one, without a password or a signature."""
    return _QUERY.sub(r"\1", _PASSWORD.sub(r"\1@", address))


def name_and_place(argument: str) -> tuple[str, str]:
    """Splits `NAME=PLACE`. A path may hold `=` too, as in `lr=0.1`."""
    name, _, rest = argument.partition("=")
    for prefix, place in (("", argument), (name, rest)):
        if is_remote(place):
            return prefix, place
        if os.path.exists(expanded := os.path.expanduser(place)):
            return prefix, expanded
    raise SitegenError(f"{argument} does not exist. Give the folder that holds your runs.")
