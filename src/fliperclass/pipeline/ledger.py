"""Which stored row answers for each file of a run.

A stored row is the answer for exactly the files that it was made from, as they were then. Everything follows from
that: rows whose files have changed are passed over, and rows that turn out to be one star's are made again.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fliperclass.pipeline.batch import MARK, SKIPPED, Outcome
from fliperclass.pipeline.listing import Listing, Places, firsts_of
from fliperclass.pipeline.store import Store
from fliperclass.results.batches import taken
from fliperclass.results.writing import PART_ROWS

PENDING = 0  # in place of a batch's number, which starts at 1
SHOWN_PROBLEMS = 5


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


class Ledger:
    def __init__(self, listing: Listing, store: Store, fingerprint: str, schema: pa.Schema) -> None:
        """Takes over those rows of an earlier attempt that still hold."""
        self.listing, self._store, self._schema = listing, store, schema
        self._batches = np.full(len(listing), PENDING, np.int32)
        self._marks = np.zeros(len(listing), MARK)
        order = None
        for number, stamps, marks in store.begin(fingerprint):
            order = np.argsort(listing.stamps) if order is None else order
            self._recall(number, np.frombuffer(stamps, "<i8"), np.frombuffer(marks, MARK), order)

    def pending(self) -> Places:
        return np.flatnonzero(self._batches == PENDING)

    def add(self, outcome: Outcome) -> None:
        places, marks, rows = outcome
        self._batches[places] = self._store.add(self.listing.stamps[places].astype("<i8").tobytes(), marks, rows)
        self._marks.view(f"V{MARK.itemsize}")[places] = np.frombuffer(marks, f"V{MARK.itemsize}")  # as plain bytes

    def regroup(self) -> bool:
        """Undo the rows that share a mission id, so that their files are read again, together. Were there any?"""
        stars, rows = self._marks["star"], self._row_keys()
        firsts = firsts_of(stars)
        split = np.isin(firsts, firsts[rows != rows[firsts]])
        self._batches[split], self.listing.stars[split] = PENDING, stars[split]
        return bool(split.any())

    def parts(self) -> Iterator[pa.Table]:
        """The rows, in the order in which each star's first file was found."""
        leads = self._leads()
        return (self._rows(leads[start : start + PART_ROWS]) for start in range(0, len(leads), PART_ROWS))

    def summary(self) -> Summary:
        leads = self._leads()
        keys, has_problem = self._marks["class"][leads], self._marks["problem"][leads]
        distinct, counts = np.unique(keys[keys != 0], return_counts=True)
        names = self._texts(leads[[np.argmax(keys == key) for key in distinct]], "class_name")
        classes = dict(sorted(zip(names, counts.tolist(), strict=True), key=lambda pair: (-pair[1], pair[0])))
        errors = int((keys == 0).sum())
        return Summary(
            classes,
            errors,
            int(has_problem.sum()) - errors,
            int((self._marks["position"] == SKIPPED).sum()) + len(self.listing.own_met),
            int(self._marks["catalogued"][leads].sum()),
            self._texts(leads[has_problem][:SHOWN_PROBLEMS], "message"),
        )

    def _recall(self, number: int, stamps: NDArray[np.int64], marks: NDArray[np.void], order: Places) -> None:
        """Failures are tried again, since their cause (a network, a lack of memory) may have passed."""
        if not len(order):
            return
        places = order.take(self.listing.stamps.searchsorted(stamps, sorter=order), mode="clip")
        unchanged, positions = self.listing.stamps[places] == stamps, marks["position"]
        holds = unchanged & ~marks["problem"] & ((positions == SKIPPED) | ~np.isin(positions, positions[~unchanged]))
        self._batches[places[holds]], self._marks[places[holds]] = number, marks[holds]

    def _row_keys(self) -> NDArray[np.int64]:
        return (self._batches.astype(np.int64) << 32) + self._marks["position"]

    def _leads(self) -> Places:
        """The first file of each row."""
        is_first = firsts_of(self._row_keys()) == np.arange(len(self._batches))
        return np.flatnonzero(is_first & (self._marks["position"] != SKIPPED))

    def _rows(self, places: Places) -> pa.Table:
        order = np.argsort(self._batches[places], kind="stable")
        numbers, positions = self._batches[places[order]], self._marks["position"][places[order]]
        starts = np.flatnonzero(np.diff(numbers, prepend=PENDING))
        pieces = [
            taken(pa.ipc.read_record_batch(pa.py_buffer(self._store.rows(number)), self._schema), some)
            for number, some in zip(numbers[starts].tolist(), np.split(positions, starts[1:]), strict=True)
        ]
        return taken(pa.Table.from_batches(pieces), np.argsort(order))

    def _texts(self, places: Places, column: str) -> list[str]:
        return [self._rows(places[at : at + 1])[column][0].as_py() for at in range(len(places))]
