"""A project from `sitegen pages` invites editing, and writing it again must not undo that."""

import hashlib
from pathlib import Path

from sitegen.errors import SitegenError

_CHECKSUMS = ".sitegen-checksums"
_EDITABLE = (".md", ".yml", ".html", ".css")


def note_checksums(project: Path) -> None:
    files = sorted(file for file in project.rglob("*") if file.suffix in _EDITABLE)
    lines = [
        f"{_checksum(file)} {file.relative_to(project).as_posix()}\n"
        for file in files
        if file.is_file()
    ]
    (project / _CHECKSUMS).write_bytes("".join(lines).encode())


def refuse_edited(project: Path) -> None:
    listed = project / _CHECKSUMS
    for line in listed.read_text("utf-8", "replace").splitlines() if listed.exists() else ():
        checksum, _, name = line.partition(" ")
        if (project / name).is_file() and _checksum(project / name) != checksum:
            raise SitegenError(
                f"{project / name} was edited, and writing the pages again would undo that. "
                "Move or delete that file, or name another folder with -o."
            )


def _checksum(file: Path) -> str:
    """Git may change the line endings."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
