"""The workspace's SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import EditwrightError, check_format

FORMAT = 2
_APPEND_ONLY = ("replies", "revisions", "decisions", "marks", "events")

_DAMAGED = (
    "{path} is damaged ({error}). It holds the decisions and the model replies, so restore it from a backup. "
    "With none, move it away to start afresh, and keep it for SQLite's recovery tools. Releases and scores stay."
)
_NOT_WRITABLE = "Cannot write {path} ({error}). Make its folder writable, or work on a copy of the folder that is."
_ADVICE = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and run this again; finished work is kept.",
    sqlite3.SQLITE_IOERR: "Cannot use {path} ({error}). If the disk is full, free some space; finished work is kept.",
    sqlite3.SQLITE_READONLY: _NOT_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: _NOT_WRITABLE,
    sqlite3.SQLITE_BUSY: "Another program has locked {path}. Close it, and run this again.",
}


class Database:
    """One connection that threads share. A statement outside `transaction` commits at once."""

    def __init__(self, path: Path | None, *, reader: bool = False) -> None:
        """With no `path` it lives in memory. A `reader` also opens on a disk that is full or read-only."""
        self._path = path
        self._lock = threading.RLock()
        with self._guarded():
            try:
                version = self._connect(str(path or ":memory:"))
            except sqlite3.OperationalError:
                if not (path and reader):
                    raise
                version = self._connect_without_writing(path)
            check_format(f"The workspace {path}", version, FORMAT)
            if version == 0:
                self._connection.execute("PRAGMA journal_mode = WAL")
            if version == 1 and reader:  # The file stays as it is, and the tables that it lacks are empty.
                self._connection.execute("PRAGMA temp_store = MEMORY")
                self._connection.executescript(_sql("format-2.sql").replace("CREATE ", "CREATE TEMP "))
            else:
                self._upgrade()

    def _upgrade(self) -> None:
        """Bring an empty or older file to the present format, in one transaction."""
        version = self._connection.execute("PRAGMA user_version").fetchone()[0]
        steps = [_first_format(), _sql("format-2.sql")][version:]
        if steps:
            self._connection.executescript(f"BEGIN; {' '.join(steps)} PRAGMA user_version = {FORMAT}; COMMIT;")

    def _connect(self, address: str, *first: str) -> int:
        """Connect, run the statements `first`, and return the file's format."""
        self._connection = sqlite3.connect(
            address, isolation_level=None, check_same_thread=False, timeout=30, uri=address.startswith("file:///")
        )
        try:
            for statement in first:
                self._connection.execute(statement)
            return self._connection.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.Error:
            self._connection.close()
            raise

    def _connect_without_writing(self, path: Path) -> int:
        """Readers and writers meet in a shared index file, which cannot be made here. So no writer is at work."""
        address = path.absolute().as_uri()
        log = path.with_name(f"{path.name}-wal")
        if log.exists() and log.stat().st_size:  # A killed run's last commits are there. Index them in memory.
            return self._connect(f"{address}?mode=ro&vfs=unix-none", "PRAGMA locking_mode = EXCLUSIVE")
        return self._connect(f"{address}?immutable=1")

    @contextmanager
    def _guarded(self) -> Generator[None]:
        """Hold the lock, and say what a user can do about a failure of the file or its disk."""
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)  # The low byte is the kind.
                if advice is None:
                    raise
                raise EditwrightError(advice.format(path=self._path, error=error)) from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def copy_in_memory(self) -> "Database":
        copy = Database(None)
        with self._guarded():
            self._connection.backup(copy._connection)
        copy._upgrade()
        return copy

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._guarded():
            return self._connection.execute(sql, values).fetchall()

    def run(self, sql: str, *values: object) -> int:
        """Execute one statement, and return the number of rows that it changed."""
        with self._guarded():
            return self._connection.execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Generator[None]:
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def fact(self, name: str) -> Any:
        """A JSON value that was stored under a name, or None."""
        rows = self.rows("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def facts_named(self, prefix: str) -> dict[str, Any]:
        rows = self.rows("SELECT name, value FROM facts WHERE name LIKE ?", f"{prefix}%")
        return {name: json.loads(value) for name, value in rows}

    def set_fact(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))


def _first_format() -> str:
    guards = "".join(
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END;"
        for table in _APPEND_ONLY
        for verb in ("update", "delete")
    )
    return f"{_sql('schema.sql')} {guards}"


def _sql(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
