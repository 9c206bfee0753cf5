"""The one function from files to rows. The command, the Python call, worker processes and Dask all run it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fliperclass.inputs.ids import id_from_name
from fliperclass.pipeline import rows
from fliperclass.pipeline.grouping import Group, StarData, expected_id, read_stars
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import Source
from fliperclass.pipeline.steps import classified
from fliperclass.results.batches import batch_of
from fliperclass.results.columns import Row
from fliperclass.spectrum import Spectrum
from fliperclass.star_ids import is_mission_id

# Stars that go through each step together. More would push their data out of the processor's cache.
STEP_STARS = 128
STEP_POINTS = 2**19

# What the run must know of each file's row without opening it.
SKIPPED = -1  # the position of a file that is plainly not a light curve
MARK = np.dtype(
    [
        ("position", "<i4"),  # of the row in its batch
        ("star", "<i8"),  # the key of its mission id, or 0; rows that share one are merged
        ("class", "<i8"),  # the key of its class, or 0 for an error
        ("problem", "?"),  # a file could not be used
        ("catalogued", "?"),
    ]
)


class Batch(NamedTuple):
    """The files of some stars, packed so that the main process does nothing for each."""

    places: NDArray[np.intp]  # in the listing
    paths: bytes
    named: list[bool]
    sizes: list[int]
    bounds: list[int]  # between the groups of files that are expected to show one star
    given: dict[str, Any]
    aliases: list[str]  # empty if no file has one

    def groups(self) -> list[Group]:
        paths = split_paths(self.paths)
        sources = [
            Source(path, named, size, 0, self.given.get(path), alias)
            for path, named, size, alias in zip(
                paths, self.named, self.sizes, self.aliases or [""] * len(paths), strict=True
            )
        ]
        return [sorted(sources[start:end], key=lambda source: source.path) for start, end in pairwise(self.bounds)]


class Outcome(NamedTuple):
    """A batch's finished rows."""

    places: NDArray[np.intp]
    marks: bytes  # a MARK for each place
    rows: bytes  # an Arrow record batch


def key_of(text: str) -> int:
    """64 bits that stand for a text, in any process."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)


def split_paths(paths: bytes) -> list[str]:
    return os.fsdecode(paths).split("\0")[:-1]


def classify_groups(settings: Settings, groups: Sequence[Group]) -> Iterator[tuple[Group, Row]]:
    """Each star's files and row. A file that is skipped has none."""
    read = read_stars(groups, settings.options, raw=settings.model.reads_raw_flux)
    for stars in _steps(star for star in read if star.data or star.errors):
        yield from [(star.sources, found.row) for star, found in zip(stars, classified(stars, settings), strict=True)]


def classify_batch(settings: Settings, batch: Batch) -> Outcome:
    return _outcome(batch, list(classify_groups(settings, batch.groups())), settings)


def lost_batch(settings: Settings, batch: Batch) -> Outcome:
    """Error rows for stars on which a worker died."""
    cause = "the worker process died on this star, perhaps for lack of memory"
    stars = [
        StarData(expected_id(group[0]) or group[0].alias or id_from_name(group[0].path), group)
        for group in batch.groups()
    ]
    return _outcome(
        batch, [(star.sources, rows.failed(rows.new(star, settings), settings, cause)) for star in stars], settings
    )


def _steps(stars: Iterable[StarData]) -> Iterator[list[StarData]]:
    step, size = [], 0
    for star in stars:
        step.append(star)
        for data in star.data:
            size += len(data.psd if isinstance(data, Spectrum) else data.time_d)
        if len(step) >= STEP_STARS or size >= STEP_POINTS:
            yield step
            step, size = [], 0
    if step:
        yield step


def _outcome(batch: Batch, finished: Sequence[tuple[Group, Row]], settings: Settings) -> Outcome:
    table = [row for _, row in finished]
    ids = [row["star_id"] for row in table]
    catalogued = settings.catalog.contains(ids).tolist() if settings.catalog is not None and ids else [False] * len(ids)
    class_keys = {name: key_of(name) if name else 0 for name in {row["class_name"] for row in table}}
    marks = {}
    for position, ((group, row), star_id, matched) in enumerate(zip(finished, ids, catalogued, strict=True)):
        star = key_of(star_id) if not settings.per_file and is_mission_id(star_id) else 0
        problem = row["status"] != "ok" or "file_failed" in row["flags"]
        for source in group:
            marks[source.path] = position, star, class_keys[row["class_name"]], problem, matched
    ordered = [marks.get(path, (SKIPPED, 0, 0, False, False)) for path in split_paths(batch.paths)]
    packed = batch_of(table, settings.columns).serialize().to_pybytes()
    return Outcome(batch.places, np.array(ordered, MARK).tobytes(), packed)
