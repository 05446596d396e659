"""The small JSON files in which a branch remembers what earlier publishers chose."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sitegen.errors import SitegenError
from sitegen.store.guard import SOURCE

Kept = TypeVar("Kept")


def read_kept(file: Path, kind: type[Kept]) -> Kept:
    """Read a JSON object as this type. A missing file counts as an empty object."""
    try:
        return msgspec.json.decode(file.read_bytes() if file.exists() else b"{}", type=kind)
    except msgspec.DecodeError as error:
        raise SitegenError(
            f"{SOURCE}/{file.name} on the branch is damaged ({error}). Fix it."
        ) from error


def write_kept(file: Path, value: Any) -> None:
    """Write JSON that has the same bytes whoever writes it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(msgspec.json.format(msgspec.json.encode(value, order="sorted")) + b"\n")
