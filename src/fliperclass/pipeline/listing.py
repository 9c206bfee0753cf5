"""A run's files, in order and each once: their paths on disk, and a few numbers for each in memory.

Workers look at the files and reduce their names to keys. The main process then works on whole arrays alone.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fliperclass.errors import InputError
from fliperclass.inputs.finding import PAGE_FILES, Names
from fliperclass.inputs.ids import stem
from fliperclass.pipeline.batch import Batch, key_of, split_paths
from fliperclass.pipeline.grouping import expected_id
from fliperclass.pipeline.namesakes import aliases
from fliperclass.pipeline.own_files import OwnFiles
from fliperclass.pipeline.sources import Source, sources_in

Places = NDArray[np.intp]  # of files in the listing
_PATHS_IN_MEMORY_BYTES = 2**20


class _Described(NamedTuple):
    paths: bytes  # each ends in a zero byte
    lengths: NDArray[np.int32]
    named: NDArray[np.bool_]
    sizes: NDArray[np.int64]
    path_keys: NDArray[np.int64]
    stamps: NDArray[np.int64]  # of the path and the file's version
    stars: NDArray[np.int64]  # the key of the mission id that is known without reading, or 0
    stems: NDArray[np.int64]  # without such an id, the key of the name
    own: set[int]  # which of the run's own files were left out


class Listing:
    def __init__(
        self,
        pages: Iterable[Names | list[Source]],
        own: OwnFiles,
        mapped: Callable[..., Iterable[Any]],
        count: Callable[[int], None],
    ) -> None:
        """`mapped` is like `map`, and `count` is told of each lot of files."""
        self._paths = SpooledTemporaryFile(_PATHS_IN_MEMORY_BYTES)  # noqa: SIM115
        self._given: dict[str, Any] = {}
        self.own_met: set[int] = set()
        columns: list[Any] = [[array] for array in _described([], own)[1:-1]]
        try:
            for lot in mapped(partial(_described_lot, own), self._lots(pages, own)):
                for paths, *arrays, met in lot:
                    self._paths.write(paths)
                    self.own_met |= met
                    count(len(arrays[0]))
                    for column, array in zip(columns, arrays, strict=True):
                        column.append(array)
        except BaseException:
            self.close()
            raise
        lengths, named, sizes, path_keys, stamps, stars, stems = (np.concatenate(columns.pop(0)) for _ in range(7))
        kept = np.flatnonzero(firsts_of(path_keys) == np.arange(len(path_keys)))
        self._named = np.isin(path_keys[kept], path_keys[named]) if len(kept) < len(named) else named
        self._starts, self._lengths, self._sizes = (lengths.cumsum() - lengths)[kept], lengths[kept], sizes[kept]
        self.stars, self.stamps = stars[kept], stamps[kept] ^ self._named
        self._aliases = self._aliases_of(stems[kept])
        for place, alias in self._aliases.items():  # a row depends on it
            self.stamps[place] ^= key_of(alias)

    def __len__(self) -> int:
        return len(self.stamps)

    @property
    def has_curves(self) -> bool:
        """Curves in memory cannot be recognised later. A failure need not be, since it is tried again."""
        return not all(isinstance(given, InputError) for given in self._given.values())

    def batches(self, places: Places, most_stars: int, most_bytes: int) -> Iterator[Batch]:
        """These files, with those that are expected to show one star together, where the first of them stood."""
        leads = firsts_of(self.stars[places])
        order = np.argsort(leads, kind="stable")
        places = places[order]
        bounds = np.append(np.flatnonzero(np.diff(leads[order], prepend=-1)), len(places))
        before_bytes = np.append(0, self._sizes[places].cumsum())[bounds]
        del leads, order
        first = 0
        while first < len(bounds) - 1:
            last = min(first + most_stars, int(before_bytes.searchsorted(before_bytes[first] + most_bytes)))
            yield self._batch(places[bounds[first] : bounds[min(last, len(bounds) - 1)]], bounds[first : last + 1])
            first = last

    def close(self) -> None:
        self._paths.close()

    def _lots(self, pages: Iterable[Names | list[Source]], own: OwnFiles) -> Iterator[list[Names | _Described]]:
        """Enough pages to be worth sending to a worker. Curves in memory stay here."""
        lot: list[Names | _Described] = []
        ready: list[Source] = []
        files = 0
        for page in pages:
            if isinstance(page, Names):
                lot += [_described(ready, own), page] if ready else [page]
                ready = []
            else:
                self._given.update((source.path, source.given) for source in page if source.given is not None)
                ready += page
            files += len(page.names if isinstance(page, Names) else page)
            if files >= PAGE_FILES:
                yield [*lot, _described(ready, own)] if ready else lot
                lot, ready, files = [], [], 0
        if files:
            yield [*lot, _described(ready, own)]

    def _batch(self, places: Places, bounds: Places) -> Batch:
        paths = self._read(places)
        names = split_paths(paths) if self._given else ()
        return Batch(
            places,
            paths,
            self._named[places].tolist(),
            self._sizes[places].tolist(),
            (bounds - bounds[0]).tolist(),
            {name: self._given[name] for name in names if name in self._given},
            [self._aliases.get(place, "") for place in places.tolist()] if self._aliases else [],
        )

    def _read(self, places: Places) -> bytes:
        """The paths at these places, with one read for each stretch of neighbours."""
        starts = self._starts[places]
        ends = starts + self._lengths[places]
        breaks = starts[1:] != ends[:-1]
        stretches = []
        for start, end in zip(
            starts[np.append(True, breaks)].tolist(), ends[np.append(breaks, True)].tolist(), strict=True
        ):
            self._paths.seek(start)
            stretches.append(self._paths.read(end - start))
        return b"".join(stretches)

    def _aliases_of(self, stems: NDArray[np.int64]) -> dict[int, str]:
        firsts = firsts_of(stems)
        places = np.flatnonzero(np.bincount(firsts, minlength=1)[firsts] > 1)
        paths = split_paths(self._read(places)) if len(places) else []
        found = aliases(lambda: paths)
        return {place: found[path] for place, path in zip(places.tolist(), paths, strict=True) if path in found}


def firsts_of(keys: NDArray[np.int64]) -> Places:
    """For each key, where it first occurs. A zero is like no other."""
    firsts = np.arange(len(keys))
    ordered = np.sort(keys)  # many times quicker than finding the order, which is seldom needed
    if ((ordered[1:] == ordered[:-1]) & (ordered[1:] != 0)).any():
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        np.copyto(firsts, first[which], where=keys != 0)
    return firsts


def _described_lot(own: OwnFiles, lot: Sequence[Names | _Described]) -> list[_Described]:
    described: list[_Described] = []
    for are_names, pages in groupby(lot, lambda page: isinstance(page, Names)):
        some: list[Any] = list(pages)
        described += [_described([source for page in some for source in sources_in(page)], own)] if are_names else some
    return described


def _described(sources: list[Source], own: OwnFiles) -> _Described:
    sources, met = own.left_out_of(sources)
    paths = [os.fsencode(source.path) + b"\0" for source in sources]
    ids = list(map(expected_id, sources))
    return _Described(
        b"".join(paths),
        np.array(list(map(len, paths)), np.int32),
        np.array([source.named for source in sources], bool),
        np.array([source.size for source in sources], np.int64),
        np.array([key_of(source.path) for source in sources], np.int64),
        np.array([key_of(f"{source.size} {source.changed_ns} {source.path}") for source in sources], np.int64),
        np.array([key_of(star_id) if star_id else 0 for star_id in ids], np.int64),
        np.array([0 if id_ else key_of(stem(source.path)) for id_, source in zip(ids, sources, strict=True)], np.int64),
        met,
    )
