"""What the caller gave, as a flat list of files and curves."""

import os
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from itertools import chain, count, groupby
from typing import Any, NamedTuple

from fliperclass.errors import InputError
from fliperclass.inputs import ReadOptions, as_data, is_url
from fliperclass.inputs.finding import Found, Names, looked_at, pages
from fliperclass.inputs.selection import Data
from fliperclass.inputs.tables.memory import is_table
from fliperclass.spectrum import Spectrum


class Source(NamedTuple):
    path: str  # absolute, or a URL; for an object, a name that stands in
    named: bool  # given outright, so never skipped
    size: int
    changed_ns: int
    given: Data | InputError | None = None  # an object, or why it or a star's name gave nothing
    alias: str = ""  # stands in for the id that the file's name gives, where other files share that name


def sources(inputs: Any, options: ReadOptions) -> Iterator[Source]:
    """Lazily, and in the order given. A file may come twice."""
    return chain.from_iterable(map(sources_in, source_pages(flatten(inputs), options)))


def source_pages(items: Iterable[Any], options: ReadOptions) -> Iterator[Names | list[Source]]:
    """The same in pages, of which some are only names so far."""
    numbers = count(1)
    for are_paths, some in groupby(items, _is_path):
        if are_paths:
            yield from (page if isinstance(page, Names) else list(map(_file, page)) for page in pages(list(some)))
        else:
            yield [_object(item, f"curve {next(numbers)}", options) for item in some]


def sources_in(page: Names | list[Source]) -> list[Source]:
    return list(map(_file, looked_at(page))) if isinstance(page, Names) else page


def _file(found: Found) -> Source:
    path, named, size, changed_ns, error = found
    return Source(path if error or is_url(path) else os.path.abspath(path), named, size, changed_ns, error)  # noqa: PTH100


def _own_copy(data: Data) -> Data:
    """The same samples, with metadata that a run may change."""
    twin = copy(data)
    twin.meta = replace(data.meta)
    return twin


def _object(item: Any, name: str, options: ReadOptions) -> Source:
    try:
        data = _own_copy(as_data(item, options))
    except InputError as error:
        return Source(name, True, 0, 0, error)
    data.meta.star_id = data.meta.star_id or name
    return Source(name, True, (data.psd if isinstance(data, Spectrum) else data.time_d).nbytes, 0, data)


def _is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def flatten(inputs: Any) -> Iterator[Any]:
    """Open collections, so that one bad curve in them costs one row."""
    items = list(inputs) if _is_collection(inputs) else None
    if items is None or (items and _is_numbers(items[0])):  # (time, flux) is one curve
        yield inputs
    else:
        for item in items:
            if isinstance(item, str):  # there may be millions
                yield item
            else:
                yield from flatten(item)


def _is_collection(item: Any) -> bool:
    if _is_path(item) or isinstance(item, bytes | Mapping) or is_table(item):  # a table is one curve
        return False
    if _holds_numbers(item) and item.ndim < 3:  # so are columns of numbers
        return False
    return isinstance(item, Iterable) or isinstance(getattr(item, "data", None), list)  # as lightkurve's is


def _is_numbers(item: Any) -> bool:
    """A number, or a column of numbers or of astropy times."""
    if isinstance(item, list | tuple):
        return bool(item) and isinstance(item[0], int | float)
    if is_table(item) or getattr(item, "ndim", 1) > 1:  # a whole curve
        return False
    return isinstance(item, int | float) or hasattr(item, "jd") or _holds_numbers(item)


def _holds_numbers(item: Any) -> bool:
    return getattr(getattr(item, "dtype", None), "kind", "O") in "fiu"
