"""SQLite databases, read without a lock or a new file beside them, even while they are written."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sitegen.decode.placeholders import fill
from sitegen.decode.text import Unreadable, opened

if TYPE_CHECKING:
    from sqlite3 import Connection

Result = TypeVar("Result")

DATABASES = ("*.db", "*.sqlite", "*.sqlite3")
JOURNALS = ("-wal", "-journal")  # what SQLite adds to a database's name
SCHEMA_BYTES = 2**18  # the tables are defined within so many of the first bytes
_COPIES = 8


def read_sqlite(path: Path, kind: str, read: Callable[["Connection"], Result]) -> Result:
    """What `read` makes of one whole state of the database. It may be called twice.

    `kind` is for messages, such as "an MLflow database". A lock could stall the writer, so a
    database that has a journal, or changes meanwhile, is read from a copy.
    """
    import tempfile

    for file in _states(path):
        fill(file)
    with ExitStack() as stack:
        stack.enter_context(opened(path))
        before = _states(path)
        if len(before) == 1:
            try:
                result = _query(path.absolute().as_uri() + "?mode=ro&immutable=1", kind, read)
                if _states(path) == before:
                    return result
            except Unreadable:
                if _states(path) == before:
                    raise
        aside = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        return _query(_copy(path, aside).as_uri(), kind, read)


def columns_of(database: "Connection", table: str) -> set[str]:
    """The names of a table's columns. A table that is not there has none."""
    return {row[0] for row in database.execute("SELECT name FROM pragma_table_info(?)", [table])}


def _query(address: str, kind: str, read: Callable[["Connection"], Result]) -> Result:
    import sqlite3

    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            return read(database)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise Unreadable(f"It cannot be read as {kind}: {error}.") from error


def _states(path: Path) -> dict[Path, tuple[int, int]]:
    """The size and the time of the database, and of each journal that holds anything."""
    states = {}
    for file in (path, *(path.with_name(path.name + ending) for ending in JOURNALS)):
        try:
            status = os.stat(file)
        except FileNotFoundError:
            continue
        if status.st_size or file is path:
            states[file] = status.st_size, status.st_mtime_ns
    return states


def _copy(path: Path, aside: Path) -> Path:
    """Copies until no write came between. SQLite itself checks the last try."""
    for turn in range(_COPIES):
        (folder := aside / str(turn)).mkdir()
        before = _states(path)
        for file in before:
            try:
                shutil.copyfile(file, folder / file.name)
            except FileNotFoundError:  # the writer has just applied its journal
                break
        if _states(path) == before or turn == _COPIES - 1:
            break
        shutil.rmtree(folder)
    return folder / path.name
