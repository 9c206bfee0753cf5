"""The one function from files to rows. The command, the Python call, worker processes and Dask all run it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from fliperclass.inputs.ids import id_from_name, is_mission_id
from fliperclass.pipeline import rows
from fliperclass.pipeline.grouping import Group, Star, expected_id, read_stars
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import Source
from fliperclass.pipeline.steps import answer, measure
from fliperclass.results.columns import Row
from fliperclass.results.records import line_format

# Stars that go through each step together. More would push their data out of the processor's cache.
STEP_STARS = 64
STEP_BYTES = 2**23

Batch = Sequence[Group]
Item = TypeVar("Item")


class Outcome(NamedTuple):
    """A finished row, and what the run must know about it without parsing it."""

    paths: list[str]
    line: bytes | None  # None for a file that was skipped
    mission_id: str | None = None  # rows that share one are merged
    class_name: str | None = None  # None for an error
    problem: str | None = None
    catalogued: bool = False


def classify_batch(settings: Settings, batch: Batch) -> list[Outcome]:
    skipped, measured, sources = [], [], []
    read = read_stars(batch, settings.options, raw=settings.model.needs_wide)
    for some in chunks(read, lambda star: star.sources, STEP_STARS, STEP_BYTES):
        skipped += [Outcome([star.sources[0].path], None) for star in some if not (star.data or star.errors)]
        stars = [star for star in some if star.data or star.errors]
        sources += [star.sources for star in stars]
        measured += [found.without_arrays() for found in measure(stars, settings)]
    answer(measured, settings)
    return skipped + _outcomes([found.row for found in measured], sources, settings)


def lost_batch(settings: Settings, batch: Batch) -> list[Outcome]:
    """Error rows for stars on which a worker died."""
    cause = "the worker process died on this star, perhaps for lack of memory"
    stars = [Star(expected_id(group[0]) or id_from_name(group[0].path), group) for group in batch]
    return _outcomes([rows.failed(rows.new(star, settings), settings, cause) for star in stars], batch, settings)


def chunks(
    items: Iterable[Item], files_of: Callable[[Item], Group], most_items: int, most_bytes: int
) -> Iterator[list[Item]]:
    """Lists that end as soon as they reach either limit."""
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        for source in files_of(item):
            size += source.size
        if len(chunk) >= most_items or size >= most_bytes:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _outcomes(finished: Sequence[Row], sources: Sequence[list[Source]], settings: Settings) -> list[Outcome]:
    ids, line_of = [row["star_id"] for row in finished], line_format(settings.columns)
    catalogued = [False] * len(ids) if settings.catalog is None else settings.catalog.contains(ids).tolist()
    return [
        Outcome(
            [source.path for source in group],
            line_of(row),
            star_id if not settings.per_file and is_mission_id(star_id) else None,
            row["class_name"] or None,
            row["message"].encode(errors="backslashreplace").decode() or None,
            matched,
        )
        for row, group, star_id, matched in zip(finished, sources, ids, catalogued, strict=True)
    ]
