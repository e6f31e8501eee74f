"""The workspace's SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import EditwrightError, check_format

FORMAT = 1
_APPEND_ONLY = ("replies", "revisions", "decisions", "marks", "events")


class Database:
    """One connection that threads share. A statement outside `transaction` commits at once."""

    def __init__(self, path: Path | None) -> None:
        self._lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                path or ":memory:", isolation_level=None, check_same_thread=False, timeout=30
            )
            version = self.rows("PRAGMA user_version")[0][0]
            check_format(f"The workspace {path}", version, FORMAT)
            self.run("PRAGMA journal_mode = WAL")
            if version == 0:
                self._connection.executescript(_schema())
        except sqlite3.DatabaseError as error:
            raise EditwrightError(
                f"Cannot open {path}: {error}. Check that the folder is writable, or restore a backup."
            ) from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def copy_in_memory(self) -> "Database":
        copy = Database(None)
        with self._lock:
            self._connection.backup(copy._connection)
        return copy

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, values).fetchall()

    def run(self, sql: str, *values: object) -> int:
        """Execute one statement, and return the number of rows that it changed."""
        with self._lock:
            return self._connection.execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Generator[None]:
        with self._lock:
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


def _schema() -> str:
    guards = "".join(
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END;"
        for table in _APPEND_ONLY
        for verb in ("update", "delete")
    )
    tables = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    return f"BEGIN; {tables} {guards} PRAGMA user_version = {FORMAT}; COMMIT;"
