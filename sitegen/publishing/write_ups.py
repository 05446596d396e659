"""The write-ups on a branch, where one person's never takes the place of another's."""

import hashlib
import os
import platform
import posixpath
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from sitegen.publishing.kept_files import read_kept, write_kept
from sitegen.settings import Settings
from sitegen.site.write_ups import linked_files, with_links_moved, write_up_sources
from sitegen.store.branch import NO_ADDRESS
from sitegen.store.git import ask_git, own_address
from sitegen.store.guard import SOURCE

FOLDER = f"{SOURCE}/docs"
_AUTHORS = f"{SOURCE}/authors.json"  # for each page, the marks by which its authors know it


@dataclass(frozen=True, slots=True)
class WriteUps:
    """What a publish does to the write-ups."""

    actions: dict[str, str]  # by the path of each file that changes
    untouched: list[str]  # the pages that stay as they were
    warnings: list[str]


def update_write_ups(
    scratch: Path, settings: Settings, remove: Collection[str], repository: Path, head: str | None
) -> WriteUps:
    """Add the user's write-ups to the branch's, which lie in `scratch`.

    A page stays until it is removed by name, and any other file while a page links to it.
    """
    folder = scratch / FOLDER
    paths = (path for path in folder.rglob("*") if path.is_file())
    before = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    files = before
    if settings.redact and before:  # the words go from the earlier ones too
        files = write_up_sources(replace(settings, runs=(), docs=str(folder)))
    authors = read_kept(scratch / _AUTHORS, dict[str, list[str]])
    given = write_up_sources(settings)
    publisher = _Publisher(repository, head, Path(settings.docs or ""), own_address(repository))
    homes = {page: publisher.home(page, given, files, authors) for page in _pages(given)}
    others = {page: files[page] for page in _pages(files) if page not in {*homes.values(), *remove}}
    in_use = _linked(others)
    for name in given.keys() - homes.keys():
        is_taken = name in in_use and files.get(name, given[name]) != given[name]
        homes[name] = _with_suffix(name, _mark(given[name])) if is_taken else name
    moves = {name: home for name, home in homes.items() if home != name}
    for name, content in given.items():
        if moves and name.endswith(".md"):
            content = with_links_moved(name, content.decode(), moves).encode()
        files = files | {homes[name]: content}
    files = {name: content for name, content in files.items() if name not in remove}
    wanted = {*_pages(files), *_linked(files), *homes.values()}
    files = {name: content for name, content in files.items() if name in wanted}

    actions = _write_changes(folder, before, files)
    (scratch / _AUTHORS).unlink(missing_ok=True)
    if authors := {page: marks for page, marks in authors.items() if page in files}:
        write_kept(scratch / _AUTHORS, authors)
    warnings = [
        f"{page} on the site is somebody else's, so yours is published as {moves[page]}."
        for page in _pages(given)
        if page in moves and actions.get(moves[page]) == "added"
    ]
    return WriteUps(actions, [page for page in _pages(files) if page not in actions], warnings)


@dataclass(frozen=True, slots=True)
class _Publisher:
    repository: Path
    head: str | None
    docs: Path
    address: str | None

    def home(
        self,
        page: str,
        given: dict[str, bytes],
        files: dict[str, bytes],
        authors: dict[str, list[str]],
    ) -> str:
        """The path that a page is published under. It is noted in `authors` as this user's."""
        marks = self._marks(page)
        own = (
            name for name in sorted(authors) if name in files and set(authors[name]) & set(marks)
        )
        home = next(own, None)
        if home is None:
            parts = {page} | _linked({page: given[page]})
            is_copy = all(files.get(name) == given.get(name) for name in parts & given.keys())
            is_free = page not in files or is_copy or (page not in authors and self._wrote(page))
            home = page if is_free else _with_suffix(page, marks[0])
        if files.get(home) != given[page] or home not in authors:
            authors[home] = sorted({*authors.get(home, []), *marks})
        return home

    def _marks(self, page: str) -> list[str]:
        """A page is known by its path, with who publishes it or the commit that added it."""
        person = self.address or f"{platform.node()} {self.repository.resolve()}"
        spellings = [page, "README.md"] if page == "index.md" else [page]
        added = ask_git(self.docs, "log", "-1", "--diff-filter=A", "--format=%H", "--", *spellings)
        return [_mark(os.fsencode(f"{page} {origin}")) for origin in (person, added) if origin]

    def _wrote(self, page: str) -> bool:
        """For a page with no marks, the branch's history says who published it."""
        query = [
            "log",
            "-1",
            "--format=%ce",
            self.head or "",
            "--",
            f":(top,literal){FOLDER}/{page}",
        ]
        return ask_git(self.repository, *query) in (self.address, NO_ADDRESS)


def _pages(files: dict[str, bytes]) -> list[str]:
    return sorted(name for name in files if name.endswith(".md"))


def _linked(files: dict[str, bytes]) -> set[str]:
    return {name for page in _pages(files) for name in linked_files(page, files[page].decode())}


def _mark(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:6]


def _with_suffix(path: str, mark: str) -> str:
    stem, ending = posixpath.splitext(path)
    return f"{stem}-{mark}{ending}"


def _write_changes(folder: Path, before: dict[str, bytes], now: dict[str, bytes]) -> dict[str, str]:
    actions = {}
    for name in sorted(before.keys() | now.keys()):
        if name not in now:
            (folder / name).unlink()
            actions[name] = "removed"
        elif before.get(name) != now[name]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(now[name])
            actions[name] = "updated" if name in before else "added"
    return actions
