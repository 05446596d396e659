"""Replaces an output folder as a whole, and never deletes a file that sitegen did not write."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from sitegen.errors import SitegenError

MARKER = ".sitegen"  # lists the files that sitegen wrote


@contextmanager
def replacing(output: Path, inputs: Sequence[Path]) -> Iterator[Path]:
    """Gives an empty folder to fill. If all goes well, it then takes the place of `output`."""
    output = output.resolve()
    _refuse_unsafe(output, inputs)
    fresh, old, waste = (
        output.with_name(f".{output.name}.sitegen-{role}") for role in ("new", "old", "waste")
    )
    name = hashlib.sha256(os.fsencode(output)).hexdigest()[:16]
    with FileLock(Path(tempfile.gettempdir(), f"sitegen-{name}.lock")):
        _finish_swap(output, old, waste)  # of a build that was killed
        shutil.rmtree(fresh, ignore_errors=True)
        fresh.mkdir(parents=True)
        try:
            yield fresh
            (fresh / MARKER).write_bytes(os.fsencode("\n".join(sorted(_files_in(fresh))) + "\n"))
            _refuse_overwriting(output, fresh)
            if output.exists():
                output.rename(old)
            fresh.rename(output)
        finally:
            _finish_swap(output, old, waste)
            shutil.rmtree(fresh, ignore_errors=True)


def _refuse_unsafe(output: Path, inputs: Sequence[Path]) -> None:
    for file in filter(Path.is_file, [output, *output.parents]):
        raise SitegenError(f"{file} is a file. Name a folder with -o.")
    if output.is_dir() and not (output / MARKER).is_file() and any(output.iterdir()):
        raise SitegenError(
            f"{output} holds files that sitegen did not write. Name a new or empty folder with -o."
        )
    for path in inputs:
        if path.resolve().is_relative_to(output):
            raise SitegenError(f"{output} holds the input {path}. Name another folder with -o.")
    if Path.cwd().is_relative_to(output) or os.path.ismount(output):
        raise SitegenError(
            f"{output} cannot be replaced, since it is the current folder or a mount point. "
            "Name a folder inside it with -o."
        )


def _refuse_overwriting(output: Path, fresh: Path) -> None:
    for name in _foreign_files(output):
        blocked = any((fresh / parent).is_file() for parent in Path(name).parents)
        if blocked or (fresh / name).exists():
            raise SitegenError(f"{output / name} is not sitegen's and is in the way. Move it.")


def _finish_swap(output: Path, old: Path, waste: Path) -> None:
    """What the user added to the old site, such as CNAME or .git, moves to the new one."""
    if old.exists() and not output.exists():
        old.rename(output)
    if old.exists():
        for name in _foreign_files(old):
            (output / name).parent.mkdir(parents=True, exist_ok=True)
            (old / name).rename(output / name)
        shutil.rmtree(waste, ignore_errors=True)
        old.rename(waste)  # half deleted, it could no longer tell our files from the user's
    shutil.rmtree(waste, ignore_errors=True)


def _foreign_files(site: Path) -> list[str]:
    marker = site / MARKER
    ours = set(os.fsdecode(marker.read_bytes()).splitlines()) if marker.exists() else set()
    return [name for name in _files_in(site) if name not in ours and name != MARKER]


def _files_in(folder: Path | str, prefix: str = "") -> Iterator[str]:
    """Links count as files, and so does a repository, which moves in one piece."""
    if not prefix and not os.path.isdir(folder):
        return
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
            yield from _files_in(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name
