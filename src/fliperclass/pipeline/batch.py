"""The one function from files to rows. The command, the Python call, worker processes and Dask all run it."""

from collections.abc import Sequence
from typing import NamedTuple

from fliperclass.inputs.ids import id_from_name, is_mission_id
from fliperclass.outputs.columns import Row
from fliperclass.outputs.tables.records import format_line
from fliperclass.pipeline.grouping import Group, Star, expected_id, read_stars
from fliperclass.pipeline.rows import answer, error_row, measure
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import Source

Batch = Sequence[Group]


class Outcome(NamedTuple):
    """A finished row, and what the run must know about it without parsing it."""

    paths: list[str]
    line: bytes | None  # None for a file that was skipped
    mission_id: str | None = None  # rows that share one are merged
    class_name: str | None = None  # None for an error
    problem: str | None = None
    catalogued: bool = False


def classify_batch(settings: Settings, batch: Batch) -> list[Outcome]:
    outcomes, measured, sources = [], [], []
    for star in read_stars(batch, settings.options, raw=settings.model.needs_wide):
        if star.data or star.errors:
            found = measure(star, settings)
            found.data, found.segments = [], []  # the next star reuses their memory, which is still in the cache
            measured.append(found)
            sources.append(star.sources)
        else:
            outcomes.append(Outcome([star.sources[0].path], None))
    answer(measured, settings)
    return outcomes + _outcomes([found.row for found in measured], sources, settings)


def lost_batch(settings: Settings, batch: Batch) -> list[Outcome]:
    """Error rows for stars on which a worker died."""
    cause = "the worker process died on this star, perhaps for lack of memory"
    stars = [Star(expected_id(group[0]) or id_from_name(group[0].path), group) for group in batch]
    return _outcomes([error_row(star, settings, cause) for star in stars], batch, settings)


def _outcomes(rows: Sequence[Row], sources: Sequence[list[Source]], settings: Settings) -> list[Outcome]:
    ids = [row["star_id"] for row in rows]
    catalogued = [False] * len(ids) if settings.catalog is None else settings.catalog.contains(ids).tolist()
    return [
        Outcome(
            [source.path for source in group],
            format_line(row.values()),
            star_id if not settings.per_file and is_mission_id(star_id) else None,
            row["class_name"] or None,
            row["message"].encode(errors="backslashreplace").decode() or None,
            matched,
        )
        for row, group, star_id, matched in zip(rows, sources, ids, catalogued, strict=True)
    ]
