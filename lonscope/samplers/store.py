"""Scores on disk, so that a search that was killed does not fit its models again."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from lonscope.errors import LonscopeError
from lonscope.runtime.progress import say

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS scores (subset TEXT PRIMARY KEY, level INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS blocks (start INTEGER PRIMARY KEY, levels BLOB);
CREATE TABLE IF NOT EXISTS folds (
    subset TEXT, fold INTEGER, result BLOB, PRIMARY KEY (subset, fold)
);
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SECONDS_BETWEEN_WRITES = 0.5


class Store:
    """One thread's connection to a file that ``prepare`` made. Many may be open at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unwritten: list[tuple[str, int]] = []
        self._written_at = time.monotonic()
        with _explained(path):
            self._connection = sqlite3.connect(path, timeout=60)
            # With a write-ahead log, this survives a kill without waiting for the disk.
            self._connection.execute("PRAGMA synchronous = NORMAL")

    def level(self, subset: int) -> int | None:
        with _explained(self._path):
            query = "SELECT level FROM scores WHERE subset = ?"
            row = self._connection.execute(query, (hex(subset),)).fetchone()
        return row[0] if row else None

    def add(self, subset: int, level: int) -> None:
        self._unwritten.append((hex(subset), level))
        if time.monotonic() - self._written_at > _SECONDS_BETWEEN_WRITES:
            self._write()

    def blocks(self) -> Iterator[tuple[int, np.ndarray]]:
        """The stretches of an enumeration that were scored: where each starts, and its levels."""
        with _explained(self._path):
            for start, levels in self._connection.execute("SELECT start, levels FROM blocks"):
                yield start, np.frombuffer(levels, "<i8")

    def add_block(self, start: int, levels: np.ndarray) -> None:
        with _explained(self._path), self._connection:
            row = (start, levels.astype("<i8").tobytes())
            self._connection.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?)", row)

    def folds(self) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
        """What a selection scored: each subset and fold, with its result."""
        with _explained(self._path):
            for subset, fold, result in self._connection.execute("SELECT * FROM folds"):
                yield (int(subset, 16), fold), np.frombuffer(result, "<f8")

    def add_fold(self, subset: int, fold: int, result: np.ndarray) -> None:
        with _explained(self._path), self._connection:
            row = (hex(subset), fold, result.astype("<f8").tobytes())
            self._connection.execute("INSERT OR IGNORE INTO folds VALUES (?, ?, ?)", row)

    def close(self) -> None:
        with closing(self._connection):
            self._write()

    def _write(self) -> None:
        rows, self._unwritten = self._unwritten, []
        with _explained(self._path), self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO scores VALUES (?, ?)", rows)
        self._written_at = time.monotonic()


def prepare(path: Path) -> Path:
    """Make sure of a sound store at ``path``. A damaged one costs only time, so it is replaced."""
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not _is_sound(path):
            say(f"The saved scores in {path} are damaged, and will be computed again.")
            for suffix in ("", "-wal", "-shm"):
                Path(f"{path}{suffix}").unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(_SCHEMA)
    return path


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in _DAMAGED:
            return False
        raise


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise LonscopeError(
            f"Scores cannot be saved in {path}: {error}. See that its disk has room and can be "
            "written to, then run the same command again; it goes on where it stopped."
        ) from error
