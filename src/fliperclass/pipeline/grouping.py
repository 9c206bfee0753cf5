"""Which files are one star: guessed from their names, and settled as they are read."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, product
from typing import Any

from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import NotALightCurve, ReadOptions, best_products, is_url, read_file
from fliperclass.inputs.ids import file_name, id_from_name, mission_id_in_name
from fliperclass.inputs.reading import opened_ahead
from fliperclass.inputs.selection import overlap
from fliperclass.inputs.tables import Table
from fliperclass.lightcurve import LightCurve
from fliperclass.pipeline.namesakes import aliases
from fliperclass.pipeline.sources import Data, Source, sources
from fliperclass.results import is_result_table
from fliperclass.star_ids import is_mission_id

READS_AT_ONCE = 32  # of remote files, in each process
_OPEN_BYTES = 1 << 22

Group = list[Source]  # files that are expected to be one star's
Reading = Data | InputError | None  # None: plainly something else


@dataclass(slots=True)
class StarData:
    star_id: str
    sources: list[Source] = field(default_factory=list)
    data: list[Data] = field(default_factory=list)  # the best product of each sector, in time order
    errors: list[str] = field(default_factory=list)  # one for each file that cannot be used
    notes: list[str] = field(default_factory=list)  # one for each sound file that was left out, such as a copy


def expected_id(source: Source) -> str | None:
    """The mission id that is known without reading anything."""
    if source.given is None:
        return mission_id_in_name(source.path)
    star_id = true_id(source, source.given)
    return star_id if is_mission_id(star_id) else None


def true_id(source: Source, reading: Data | InputError) -> str:
    star_id = (
        (reading.star_id or id_from_name(source.path)) if isinstance(reading, InputError) else reading.meta.star_id
    )
    return source.alias if source.alias and star_id == id_from_name(source.path) else star_id


def unexpected(error: Exception) -> str:
    return f"an unexpected fault in fliperclass ({type(error).__name__}: {error}); please report it"


def read_stars(groups: Sequence[Group], options: ReadOptions, raw: bool = True) -> Iterator[StarData]:
    """One star at a time; more than one for a group if its headers belie its names.

    A file that is skipped comes as a star with neither data nor errors.
    """
    readings = _read_all([source for group in groups for source in group], options, raw)
    for group in groups:
        found: dict[str, StarData] = {}
        for source, reading in zip(group, islice(readings, len(group)), strict=True):
            if reading is None:
                yield StarData("", [source])
                continue
            star_id = true_id(source, reading)
            star = found.setdefault(star_id if is_mission_id(star_id) else source.path, StarData(star_id))
            star.sources.append(source)
            if isinstance(reading, InputError):
                star.errors.append(str(reading))
            else:
                reading.meta.star_id = star_id
                star.data.append(reading)
        for star in found.values():
            if len(star.data) > 1:
                star.data = best_products(star.data, star.notes)
            yield star


def stars(inputs: Any, options: ReadOptions | None = None, per_file: bool = False) -> Iterator[StarData]:
    """The stars of `inputs`, grouped and ordered as `classify` does, with their data.

    A star must be whole when it is given, so each of several files is read twice: first for its id.
    """
    options = options or ReadOptions()
    unique = list({source.path: source for source in sources(inputs, options)}.values())
    if len(unique) == 1:
        yield from (star for star in read_stars([unique], options) if star.data or star.errors)
        return
    renamed = aliases(lambda: (source.path for source in unique))
    unique = [source._replace(alias=renamed.get(source.path, "")) for source in unique]
    groups: dict[str, Group] = {}
    for start in range(0, len(unique), READS_AT_ONCE):
        some = unique[start : start + READS_AT_ONCE]
        for source, reading in zip(some, _read_all(some, options, raw=False), strict=True):
            if reading is not None:
                star_id = true_id(source, reading)
                groups.setdefault(star_id if is_mission_id(star_id) and not per_file else source.path, []).append(
                    source
                )
    for group in groups.values():
        yield from read_stars([sorted(group, key=lambda source: source.path)], options)


def one_star(inputs: Any, options: ReadOptions) -> StarData:
    """For calls that take one star. Curves without a mission's id are its sectors, unless two cover the same time."""
    parts: list[StarData] = []
    for part in stars(inputs, options):
        if other := next((other for other in parts if _are_two_stars(other, part)), None):
            raise UsageError(
                f"one star is needed, and several were given: {other.star_id!r} and {part.star_id!r} at least. "
                "If these are one star, give them its TIC, KIC or EPIC id"
            )
        parts.append(part)
    if not parts:
        raise UsageError("one star is needed, and none was given")
    whole = max(parts, key=lambda part: (is_mission_id(part.star_id), bool(part.data)))
    for part in parts:
        if part is not whole:
            whole.sources += part.sources
            whole.data += part.data
            whole.errors += part.errors
            whole.notes += part.notes
    if len(parts) > 1:
        whole.data = best_products(whole.data, whole.notes)
    return whole


def _are_two_stars(one: StarData, other: StarData) -> bool:
    if is_mission_id(one.star_id) and is_mission_id(other.star_id):
        return True
    pairs = product(one.data, other.data)
    return any(not (isinstance(a, LightCurve) and isinstance(b, LightCurve)) or overlap(a, b) for a, b in pairs)


def _read_all(batch: Sequence[Source], options: ReadOptions, raw: bool) -> Iterator[Reading]:
    read = partial(_read, options=options, raw=raw)
    if any(is_url(source.path) for source in batch):
        with ThreadPoolExecutor(READS_AT_ONCE) as threads:
            yield from threads.map(read, batch)
    else:
        for some in _in_cache(batch):
            tables = opened_ahead([source.path if len(some) > 1 and source.given is None else "" for source in some])
            yield from map(read, some, tables)


def _in_cache(batch: Sequence[Source]) -> Iterator[list[Source]]:
    """A few files at a time. Opening them all before any is read keeps each step's code in cache, and saves a fifth."""
    some: list[Source] = []
    size = 0
    for source in batch:
        size += source.size or _OPEN_BYTES  # a pipe has no size, and cannot be opened twice
        if some and size > _OPEN_BYTES:
            yield some
            some, size = [], source.size or _OPEN_BYTES
        some.append(source)
    yield some


def _read(source: Source, table: Table | None = None, *, options: ReadOptions, raw: bool) -> Reading:
    if source.given is not None:
        return source.given
    try:
        return read_file(source.path, options, raw=raw, table=table)
    except InputError as error:
        other = not source.named and (isinstance(error, NotALightCurve) or is_result_table(source.path))
        return None if other else error
    except UsageError:
        raise
    except Exception as error:  # one file must not end a survey
        return InputError(f"{file_name(source.path)}: {unexpected(error)}")
