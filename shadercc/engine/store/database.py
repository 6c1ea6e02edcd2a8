"""Keeps the results of earlier steps, by key, in one SQLite file.

A build never depends on it for a correct result. An unreadable entry is a miss, and a damaged file is
replaced.
"""

import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from shadercc.engine.store.folder import make_store_folder

_SETUP = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, day_used INTEGER, checksum INTEGER, value BLOB);
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_KEYS_IN_A_QUERY = 500
_SECONDS_TO_WAIT = 10  # for another writer
# A transaction for each shader would write the index's pages again and again.
_MOST_UNSAVED_BYTES = 1 << 20
_SECONDS_BETWEEN_SAVES = 1
_SHARE_TO_KEEP = 0.75  # of the limit, so that the next build need not trim it again


class Store:
    """A size-limited key-value store, which threads and processes may share. It opens on first use."""

    def __init__(self, folder: str, mebibytes: int) -> None:
        self._file = Path(folder, "store.sqlite").absolute()
        self._limit = mebibytes << 20
        self._lock = threading.RLock()
        self._database: sqlite3.Connection | None = None
        self._tries = 2  # the second is for a new file in place of a damaged one
        self._unsaved: dict[bytes, bytes] = {}
        self._unsaved_bytes = 0
        self._next_save = 0.0

    def get(self, keys: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """Yields each key that is present, with its value."""
        waiting = iter(keys)
        while batch := list(islice(waiting, _KEYS_IN_A_QUERY)):
            yield from self._get(batch).items()

    def _get(self, keys: list[bytes]) -> dict[bytes, bytes]:
        unsaved, today = self._unsaved, _today()
        found = {key: unsaved[key] for key in keys if key in unsaved}

        def select(database: sqlite3.Connection) -> None:
            marks = ",".join("?" * len(keys))
            rows = database.execute(f"SELECT * FROM results WHERE key IN ({marks})", keys).fetchall()
            for key, _, checksum, value in rows:
                if isinstance(value, bytes) and checksum == zlib.crc32(value, zlib.crc32(key)):
                    found.setdefault(key, value)
            if older := [(today, key) for key, day, _, _ in rows if day != today]:
                database.executemany("UPDATE results SET day_used = ? WHERE key = ?", older)

        self._use(select)
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        """Adds values. They reach the file with a later call, or at the latest with `trim` or `close`."""
        with self._lock:
            self._unsaved.update(values)
            self._unsaved_bytes += sum(map(len, values.values()))
            if self._unsaved_bytes > _MOST_UNSAVED_BYTES or time.monotonic() >= self._next_save:
                self._save()

    def _save(self) -> None:
        values, today = self._unsaved, _today()
        self._unsaved, self._unsaved_bytes = {}, 0
        rows = [(key, today, zlib.crc32(each, zlib.crc32(key)), each) for key, each in values.items()]
        if rows:
            self._use(lambda database: database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?)", rows))
            self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def trim(self) -> None:
        """Saves all values, and drops the least recently used if the file has outgrown its limit."""
        with self._lock:
            self._save()
            if self._database:
                self._use(self._trim)

    def _trim(self, database: sqlite3.Connection) -> None:
        def number(query: str) -> int:
            return int(database.execute(query).fetchone()[0])

        size = number("PRAGMA page_count") * number("PRAGMA page_size")
        if size > self._limit:
            excess, dropped = size - _SHARE_TO_KEEP * self._limit, []
            # The scale charges each value its share of the index and of the free space.
            scale = size / number("SELECT total(length(value)) + 1 FROM results")
            for row, length in database.execute(
                "SELECT rowid, length(value) FROM results ORDER BY day_used, 1"
            ):
                dropped += [(row,)] * (excess > 0)
                excess -= scale * length
            database.executemany("DELETE FROM results WHERE rowid = ?", dropped)
            database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    def close(self) -> None:
        self.trim()
        with self._lock:
            self._tries = 0
            self._disconnect()

    def _use(self, transaction: Callable[[sqlite3.Connection], object]) -> None:
        with self._lock:
            while self._tries:
                try:
                    with self._connected() as database:
                        transaction(database)
                    return
                except (sqlite3.Error, OSError) as error:
                    self._disconnect()
                    self._tries -= 1
                    if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                        self._delete()

    def _connected(self) -> sqlite3.Connection:
        if self._database is None:
            make_store_folder(self._file.parent)
            self._database = sqlite3.connect(self._file, _SECONDS_TO_WAIT, check_same_thread=False)
            self._database.executescript(_SETUP)
        return self._database

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _delete(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self._file}{suffix}").unlink()


def _today() -> int:
    """Returns the day's number. Uses are recorded no more finely, since each change rewrites a row."""
    return int(time.time() // 86400)
