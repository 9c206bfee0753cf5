"""Finished batches on disk, in SQLite: so that memory stays flat, and an interrupted run can go on."""

import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from isal.isal_zlib import crc32

from fliperclass.errors import UsageError

FORMAT = 2  # a store of any other format holds another release's rows, and is started afresh
SAVE_EVERY_S = 1.0  # each save waits for the disk

_SCHEMA = f"""
BEGIN;
DROP TABLE IF EXISTS run; DROP TABLE IF EXISTS batches; DROP TABLE IF EXISTS rows; DROP TABLE IF EXISTS used;
CREATE TABLE run (fingerprint TEXT);
CREATE TABLE batches (number INTEGER PRIMARY KEY, checksum INT, stamps BLOB, marks BLOB, rows BLOB);
PRAGMA user_version = {FORMAT};
"""
# One lock for the whole run keeps a second run out. Unlike a write-ahead log, this journal writes new rows only once.
_PRAGMAS = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA page_size = 32768; PRAGMA journal_mode = DELETE; PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = OFF; BEGIN EXCLUSIVE; COMMIT;
"""


class DamagedStore(sqlite3.DatabaseError):
    sqlite_errorname = "SQLITE_CORRUPT"


def store_path(output: Path) -> Path:
    return output.with_name(f".{output.name}.unfinished")


@contextmanager
def open_store(output: Path | None) -> Iterator["Store"]:
    """The store beside `output`, or a temporary one. It is kept only if the block fails with work done."""
    path = None if output is None else store_path(output)
    try:
        locked = path is None or has_locks(path.parent)
        address = "" if path is None else f"{path.absolute().as_uri()}" + "?vfs=unix-none" * (not locked)
        with closing(sqlite3.connect(address, timeout=1, uri=True)) as database:
            database.executescript(_PRAGMAS)
            store, spent = Store(database, locked), False
            try:
                yield store
                spent = True
            except sqlite3.DatabaseError:
                raise
            except BaseException:
                database.commit()
                spent = store.is_empty()
                raise
            finally:
                database.close()
                if path is not None and spent:
                    path.unlink(missing_ok=True)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise UsageError(f"another run is writing {output} now") from error
        if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise UsageError(
                f"{path}, which holds an unfinished run, is damaged, or two runs wrote to it: delete it to start afresh"
            ) from error
        raise OSError(
            f"cannot save the run's progress in {path or 'the temporary folder'}: {error}. "
            "If a disk is full, make room and give the same command again"
        ) from error


def has_locks(folder: Path) -> bool:
    """False on NFS without its lock service, and on Lustre mounted without `flock`."""
    if sys.platform == "win32":
        return True
    import fcntl

    with tempfile.TemporaryFile(dir=folder, prefix=".") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:  # nobody else has this file, so it is locks themselves that are refused
            return False
    return True


class Store:
    def __init__(self, database: sqlite3.Connection, locked: bool) -> None:
        self.locked = locked  # whether a second run is kept out
        self._db = database
        self._checksums: dict[int, int] = {}  # kept here, so that no other run's batch can pass for one of ours
        self._saved_s = time.monotonic()

    def begin(self, fingerprint: str) -> Iterator[tuple[int, bytes, bytes]]:
        """The number, stamps and marks of each batch that a run with this fingerprint left. An empty one fits none."""
        if not fingerprint or self._fingerprint() != fingerprint:
            self._db.executescript(_SCHEMA)
            with self._db:
                self._db.execute("INSERT INTO run VALUES (?)", [fingerprint])
        for number, checksum, stamps, marks in self._db.execute("SELECT number, checksum, stamps, marks FROM batches"):
            self._checksums[number] = checksum
            yield number, stamps, marks

    def add(self, stamps: bytes, marks: bytes, rows: bytes) -> int:
        checksum = crc32(rows)
        added = self._db.execute("INSERT INTO batches VALUES (NULL, ?, ?, ?, ?)", [checksum, stamps, marks, rows])
        number = added.lastrowid or 0
        self._checksums[number] = checksum
        if time.monotonic() - self._saved_s >= SAVE_EVERY_S:
            self.save()
        return number

    def save(self) -> None:
        self._db.commit()
        self._saved_s = time.monotonic()

    def discard(self) -> None:
        self._db.execute("DELETE FROM batches")

    def rows(self, number: int) -> bytes:
        found = self._db.execute("SELECT rows FROM batches WHERE number = ?", [number]).fetchone()
        if found is None or crc32(found[0]) != self._checksums[number]:
            raise DamagedStore
        return found[0]

    def is_empty(self) -> bool:
        if self._format() != FORMAT:  # another release's is kept until this one has work of its own to do
            return not self._format()
        return not self._db.execute("SELECT EXISTS (SELECT 1 FROM batches)").fetchone()[0]

    def _fingerprint(self) -> str | None:
        return self._db.execute("SELECT fingerprint FROM run").fetchone()[0] if self._format() == FORMAT else None

    def _format(self) -> int:
        return self._db.execute("PRAGMA user_version").fetchone()[0]
