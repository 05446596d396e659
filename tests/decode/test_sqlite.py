"""Reading a database that someone else is writing."""

import sqlite3
from contextlib import closing

from sitegen.decode.sqlite import read_sqlite


def test_a_write_between_two_queries_is_seen_by_both_or_by_neither(tmp_path):
    path = tmp_path / "live.db"
    pending = ["INSERT INTO a VALUES (zeroblob(9000)); INSERT INTO b VALUES (1)"]

    def write(script):
        with closing(sqlite3.connect(path)) as writer:
            writer.executescript(script)

    def counts(database):
        first = database.execute("SELECT count(*) FROM a").fetchone()
        if pending:
            write(pending.pop())
        return first + database.execute("SELECT count(*) FROM b").fetchone()

    write("CREATE TABLE a (x); CREATE TABLE b (x)")
    assert read_sqlite(path, "a database", counts) == (1, 1)
    assert list(tmp_path.iterdir()) == [path]
