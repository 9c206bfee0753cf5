"""A run's files and finished rows, in SQLite: so memory stays flat, and an interrupted run can go on.

A stored row is the answer for exactly the files that it was made from, as they were then. Everything follows from
that: rows whose files have changed are dropped, and rows that turn out to be one star's are dropped and made again.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from fliperclass.errors import InputError, UsageError
from fliperclass.pipeline.batch import Outcome
from fliperclass.pipeline.grouping import Group, expected_id
from fliperclass.pipeline.sources import Source

FORMAT = 1  # a store of any other format, like one of another release, is started afresh

_SCHEMA = f"""
BEGIN;
DROP TABLE IF EXISTS run; DROP TABLE IF EXISTS rows; DROP TABLE IF EXISTS used;
CREATE TABLE run (fingerprint TEXT);
CREATE TABLE rows (row INTEGER PRIMARY KEY, mission_id TEXT, class_name TEXT, problem TEXT, catalogued INT, line BLOB);
CREATE TABLE used (path BLOB, named INT, size INT, changed_ns INT, row INT);
PRAGMA user_version = {FORMAT};
"""
# The files of this attempt. Files with one `star` are read together; `row` is set once they are done.
_LISTING = """
CREATE TEMP TABLE listing (
    place INTEGER PRIMARY KEY, path BLOB UNIQUE, named INT, size INT, changed_ns INT, star TEXT, row INT)
"""
# Failures are tried again, since their cause (a network, a lack of memory) may have passed.
_STALE = """
SELECT row FROM rows WHERE problem IS NOT NULL
UNION SELECT used.row FROM used LEFT JOIN listing USING (path, named, size, changed_ns) WHERE place IS NULL
"""
_QUEUE = """
DROP TABLE IF EXISTS temp.queue;
CREATE TEMP TABLE queue AS
SELECT min(place) OVER (PARTITION BY coalesce(star, place)) AS lead, path, named, size, changed_ns
FROM listing WHERE row IS NULL ORDER BY lead, path;
"""


class Summary(NamedTuple):
    classes: dict[str, int]  # stars in each, the commonest first
    errors: int
    file_failed: int  # stars that were classified without one of their files
    skipped: int
    catalogued: int
    problems: list[str]  # the first few messages

    @property
    def stars(self) -> int:
        return sum(self.classes.values()) + self.errors


def store_path(output: Path) -> Path:
    return output.with_name(f".{output.name}.unfinished")


@contextmanager
def open_store(output: Path | None) -> Iterator["Store"]:
    """The store beside `output`, or a temporary one. It is kept only if the block fails with work done."""
    path = None if output is None else store_path(output)
    try:
        with closing(_connect(path)) as database:
            store, finished = Store(database), False
            try:
                yield store
                finished = True
            finally:
                spent = finished or store.is_empty()
                database.close()
                if path is not None and spent:
                    path.unlink(missing_ok=True)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise UsageError(f"another run is writing {output} now") from error
        if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise UsageError(f"{path}, which holds an unfinished run, is damaged: delete it to start afresh") from error
        raise OSError(
            f"cannot save the run's progress in {path or 'the temporary folder'}: {error}. "
            "If a disk is full, make room and give the same command again"
        ) from error


def _connect(path: Path | None) -> sqlite3.Connection:
    database = sqlite3.connect(path or "", timeout=1)
    try:
        # One lock for the whole run keeps a second run out, and lets the log work on network disks too.
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"
        )
    except sqlite3.DatabaseError:
        database.close()
        raise
    return database


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self._objects: dict[str, Any] = {}

    def begin(self, sources: Iterable[Source], fingerprint: str, per_file: bool) -> None:
        """List the files, and keep those rows of an earlier attempt that still hold."""
        self._db.execute(_LISTING)
        with self._db:
            self._db.executemany(
                "INSERT INTO listing VALUES (NULL, ?, ?, ?, ?, ?, NULL) "
                "ON CONFLICT (path) DO UPDATE SET named = max(named, excluded.named)",
                (self._entry(source, per_file) for source in sources),
            )
        # A curve in memory cannot be recognised later. A failure need not be, since it is tried again.
        has_curves = not all(isinstance(given, InputError) for given in self._objects.values())
        if has_curves or self._fingerprint() != fingerprint:
            self._db.executescript(_SCHEMA)
            with self._db:
                self._db.execute("INSERT INTO run VALUES (?)", ["" if has_curves else fingerprint])
        else:
            self._drop_rows(_STALE)
            with self._db:
                self._db.execute("UPDATE listing SET row = used.row FROM used WHERE used.path = listing.path")

    def is_empty(self) -> bool:
        return self._fingerprint() is None or not self._value(
            "SELECT EXISTS (SELECT 1 FROM rows WHERE line IS NOT NULL)"
        )

    def count_files(self) -> tuple[int, int]:
        """How many are done, and how many there are."""
        return self._db.execute("SELECT count(row), count(*) FROM listing").fetchone()

    def pending(self) -> Iterator[Group]:
        """The files that have no row yet, grouped by the star that they are expected to show."""
        self._db.executescript(_QUEUE)
        for _, entries in groupby(self._paged("SELECT rowid, * FROM queue"), itemgetter(1)):
            yield [self._source(*entry[2:]) for entry in entries]

    def add(self, outcomes: Sequence[Outcome]) -> None:
        first = self._value("SELECT coalesce(max(row), 0) + 1 FROM rows")
        numbered = list(enumerate(outcomes, first))
        links = [(row, os.fsencode(path)) for row, outcome in numbered for path in outcome.paths]
        with self._db:
            self._db.executemany(
                "INSERT INTO rows (row, line, mission_id, class_name, problem, catalogued) VALUES (?, ?, ?, ?, ?, ?)",
                [(row, *outcome[1:]) for row, outcome in numbered],
            )
            self._db.executemany(
                "INSERT INTO used SELECT path, named, size, changed_ns, ? FROM listing WHERE path = ?", links
            )
            self._db.executemany("UPDATE listing SET row = ? WHERE path = ?", links)

    def regroup(self) -> bool:
        """Undo the rows that share a mission id, so that their files are read again, together. Were there any?"""
        shared = "SELECT mission_id FROM rows WHERE mission_id IS NOT NULL GROUP BY mission_id HAVING count(*) > 1"
        with self._db:
            self._db.execute(
                f"CREATE TEMP TABLE split AS SELECT row, mission_id FROM rows WHERE mission_id IN ({shared})"
            )
            self._db.execute(
                "UPDATE listing SET star = mission_id, row = NULL FROM split WHERE split.row = listing.row"
            )
        return self._drop_rows("SELECT row FROM split") > 0

    def lines(self) -> Iterator[bytes]:
        """The rows, in the order in which each star's first file was found."""
        self._db.execute(
            "CREATE TEMP TABLE IF NOT EXISTS ranking AS SELECT row FROM listing GROUP BY row ORDER BY min(place)"
        )
        query = "SELECT line FROM ranking CROSS JOIN rows USING (row) WHERE line IS NOT NULL ORDER BY ranking.rowid"
        return map(itemgetter(0), self._db.execute(query))

    def summary(self) -> Summary:
        classes, errors, file_failed, skipped, catalogued = {}, 0, 0, 0, 0
        for name, n_files, n_rows, n_problems, n_catalogued in self._db.execute(
            "SELECT class_name, count(*), count(line), count(problem), sum(catalogued) FROM rows "
            "GROUP BY class_name ORDER BY count(*) DESC, class_name"
        ):
            catalogued += n_catalogued
            if name is None:
                errors, skipped = n_rows, n_files - n_rows
            else:
                classes[name] = n_rows
                file_failed += n_problems
        problems = self._db.execute("SELECT problem FROM rows WHERE problem IS NOT NULL LIMIT 5")
        return Summary(classes, errors, file_failed, skipped, catalogued, [problem for (problem,) in problems])

    def _entry(self, source: Source, per_file: bool) -> tuple[Any, ...]:
        if source.given is not None:
            self._objects[source.path] = source.given
        return os.fsencode(source.path), *source[1:4], None if per_file else expected_id(source)

    def _source(self, encoded: bytes, named: bool, size: int, changed_ns: int) -> Source:
        path = os.fsdecode(encoded)
        return Source(path, named, size, changed_ns, self._objects.get(path))

    def _paged(self, query: str) -> Iterator[Any]:
        """Read without holding a statement open, which would keep the log from being emptied."""
        last = 0
        while page := self._db.execute(f"{query} WHERE rowid > ? LIMIT 1000", [last]).fetchall():
            yield from page
            last = page[-1][0]

    def _drop_rows(self, query: str) -> int:
        with self._db:
            self._db.execute("DROP TABLE IF EXISTS temp.dropped")
            self._db.execute(f"CREATE TEMP TABLE dropped AS {query}")
            self._db.execute("DELETE FROM used WHERE row IN dropped")
            return self._db.execute("DELETE FROM rows WHERE row IN dropped").rowcount

    def _fingerprint(self) -> str | None:
        return self._value("SELECT fingerprint FROM run") if self._value("PRAGMA user_version") == FORMAT else None

    def _value(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]
