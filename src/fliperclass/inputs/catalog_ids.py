"""A catalogue's id columns, as sorted integers: small in memory, exact, and quick to search."""

import re
from decimal import Decimal
from string import digits
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fliperclass.errors import InputError
from fliperclass.inputs.ids import id_from_name
from fliperclass.inputs.tables.arrow import to_numpy
from fliperclass.inputs.tables.cells import BLANKS, unwrap
from fliperclass.star_ids import PREFIXES, canonical_id, is_mission_id
from fliperclass.units import Integers

BARE = ""  # the catalogue of a number that names none
NAMES = "names"  # a name, such as "FI_Sge", is numbered in the order met
_FOOTERS = ("total", "sum", "mean", "average")  # beneath a spreadsheet's rows
_MANY_ROWS = 200  # fewer are not worth the import of Arrow's functions
_MOST_SPELLINGS = 10
_LARGEST = 2**63 - 1
_WHOLE = re.compile(r"([0-9]+)(?:[.,]0{1,2})?|([0-9]{1,3}(?:[, .][0-9]{3})+)")
_ROUNDED = re.compile(r"[0-9][.,]?[0-9]*[eE]\+?[0-9]{1,2}")
_FILE = re.compile(r".+\.(fits?|csv|ecsv|tsv|txt|dat|parquet)(\.gz)?", re.IGNORECASE)


class Ids(NamedTuple):
    catalogue: str
    numbers: Integers
    rows: Integers


def split_id(star_id: str) -> tuple[str, int | str]:
    """A canonical id as its catalogue and its number, or as a name."""
    catalogue, _, number = star_id.rpartition(" ")
    is_number = number.isdecimal() and len(number) < 30 and int(number) <= _LARGEST
    return (catalogue, int(number)) if is_number and (catalogue in PREFIXES or star_id == number) else (NAMES, star_id)


def join_id(catalogue: str, number: int, names: list[str]) -> str:
    return names[number] if catalogue == NAMES else f"{catalogue} {number}".lstrip()


def parse_ids(column: Any, catalogue: str, names: dict[str, int], strict: bool) -> list[Ids]:
    """The ids in a column of text, by catalogue. New names are added to `names`.

    `catalogue` owns the bare numbers. Unless `strict`, only its ids are taken, and flawed ones are passed over.
    """
    parsed = _all_at_once(column, catalogue) if len(column) >= _MANY_ROWS else None
    if parsed is None:
        parsed = _one_by_one(column, catalogue, names if strict else {}, strict)
    return [ids for ids in parsed if strict or ids.catalogue == catalogue]


def _one_by_one(column: Any, catalogue: str, names: dict[str, int], strict: bool) -> list[Ids]:
    found: dict[str, list[tuple[int, int]]] = {}
    for row, cell in enumerate(column.to_pylist()):
        if cell is None or (cell := unwrap(cell)) in BLANKS or cell.lower() in _FOOTERS:
            continue
        try:
            owner, key = split_id(_canonical(cell))
        except InputError:
            if strict:
                raise
            continue
        number = names.setdefault(key, len(names)) if isinstance(key, str) else key
        found.setdefault(owner or catalogue, []).append((number, row))
    return [Ids(owner, *np.array(pairs, np.int64).T.copy()) for owner, pairs in found.items()]


def _all_at_once(column: Any, catalogue: str) -> list[Ids] | None:
    """A large catalogue spells its ids in a few ways, each some letters and then digits. None if this one does not."""
    import pyarrow.compute as pc

    column = pc.ascii_trim_whitespace(column)
    if pc.any(pc.ends_with(column, ".0")).as_py():  # as pandas writes whole numbers among blanks
        column = pc.replace_substring_regex(column, r"^(\d{1,15})\.0$", r"\1")
    prefixes = pc.ascii_rtrim(column, digits).dictionary_encode()
    which, parsed = to_numpy(prefixes.indices, np.int32, -1), []
    lengths = to_numpy(pc.binary_length(column), np.int32, 0)
    for index, prefix in enumerate(prefixes.dictionary.to_pylist()):
        rows = np.flatnonzero((which == index) & (lengths > len(prefix) * (prefix in BLANKS)))
        if len(rows) == 0:
            continue
        owner = split_id(canonical_id(f"{prefix}1"))[0] or catalogue
        if owner == NAMES or index > _MOST_SPELLINGS:
            return None
        cells = column.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)]))
        try:
            numbers = pc.utf8_slice_codeunits(cells, len(prefix)).cast(pa.int64())
        except pa.ArrowInvalid:
            return None
        parsed.append(Ids(owner, to_numpy(numbers, np.int64), rows))
    return parsed


def _canonical(cell: str) -> str:
    if cell[:1].isdigit():
        if whole := _WHOLE.fullmatch(cell):
            return whole[1] or re.sub(r"\D", "", whole[2])
        if _ROUNDED.fullmatch(cell):
            return _unrounded(cell)
    return id_of_name(cell)


def id_of_name(cell: str) -> str:
    """As `canonical_id`, but a file's name loses its suffixes, and keeps its folders unless it is an id."""
    star_id = canonical_id(cell)
    if "." not in cell or is_mission_id(star_id) or not _FILE.fullmatch(cell):
        return star_id
    *folders, name = re.split(r"[/\\]", cell)
    star_id = id_from_name(name)
    if is_mission_id(star_id) or star_id.isdecimal():
        return star_id
    return "/".join([*(folder for folder in folders if folder.strip(".")), star_id])


def endings(name: str) -> list[str]:
    """data/A/lc, A/lc and lc: a star's id holds only as many of its file's folders as tell it from the others."""
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def by_endings(names: dict[str, int]) -> dict[str, int]:
    """The number of each name, under all the endings that are its alone."""
    found: dict[str, int] = {}
    for name, number in names.items():
        for ending in endings(name)[1:] if "/" in name else ():
            found[ending] = -1 if ending in found else number
    return found


def _unrounded(cell: str) -> str:
    """2.61136679E+08 still has all its digits. 2.61E+08 has not, nor has any number too long for a float."""
    value = Decimal(cell.replace(",", "."))
    if int(value.as_tuple().exponent) > 0 or value >= 2**53:
        raise InputError(f"has the id {cell}, which has lost digits: save its column as text or as whole numbers")
    return str(int(value))
