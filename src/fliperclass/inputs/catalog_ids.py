"""A catalogue's id columns, as sorted integers: small in memory, exact, and quick to search."""

import re
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from fliperclass.errors import InputError
from fliperclass.inputs.ids import PREFIXES, canonical_id, id_from_name, is_mission_id
from fliperclass.inputs.tables.arrow import to_numpy
from fliperclass.inputs.tables.cells import BLANKS, unwrap
from fliperclass.units import Integers

BARE = ""  # the catalogue of a number that names none
NAMES = "names"  # a name, such as "FI_Sge", is numbered in the order met
_FOOTERS = ("total", "sum", "mean", "average")  # beneath a spreadsheet's rows
_LARGEST = 2**63 - 1
_WHOLE = re.compile(r"([0-9]+)(?:[.,]0{1,2})?|([0-9]{1,3}(?:[, .][0-9]{3})+)")
_ROUNDED = re.compile(r"[0-9][.,]?[0-9]*[eE]\+?[0-9]{1,2}")
_FILE = re.compile(r".+\.(fits?|csv|ecsv|tsv|txt|dat|parquet)(\.gz)?", re.IGNORECASE)


def split_id(star_id: str) -> tuple[str, int | str]:
    """A canonical id as its catalogue and its number, or as a name."""
    catalogue, _, number = star_id.rpartition(" ")
    if (catalogue in PREFIXES or star_id == number) and number.isdecimal() and len(number) < 30:  # noqa: SIM102
        if int(number) <= _LARGEST:
            return catalogue, int(number)
    return NAMES, star_id


def parse_ids(column: Any, catalogue: str, names: dict[str, int], strict: bool) -> dict[str, tuple[Integers, Integers]]:
    """For each catalogue met in a column of text, its numbers and their rows. New names are added to `names`.

    `catalogue` owns the bare numbers. Unless `strict`, only its ids are taken, and flawed ones are passed over.
    """
    if len(column) and (uniform := _uniform(column, catalogue)):
        return uniform
    found: dict[str, tuple[list[int], list[int]]] = {}
    for row, cell in enumerate(column.to_pylist()):
        if cell is None or (cell := unwrap(cell)) in BLANKS or cell.lower() in _FOOTERS:
            continue
        try:
            owner, key = split_id(_canonical(cell))
        except InputError:
            if strict:
                raise
            continue
        owner = catalogue if owner == BARE else owner
        if strict or owner == catalogue:
            numbers, rows = found.setdefault(owner, ([], []))
            numbers.append(names.setdefault(key, len(names)) if isinstance(key, str) else key)
            rows.append(row)
    return {owner: (np.array(numbers, np.int64), np.array(rows, np.int64)) for owner, (numbers, rows) in found.items()}


def _uniform(column: Any, catalogue: str) -> dict[str, tuple[Integers, Integers]] | None:
    """Large catalogues spell every id alike, and Arrow then parses them all at once. Small ones spare its import."""
    if len(column) < 10_000:
        return None
    import pyarrow.compute as pc

    column = pc.ascii_trim_whitespace(column)
    rows = np.flatnonzero(to_numpy(pc.binary_length(column), np.int32, 0))
    if len(rows) == 0:
        return {catalogue: (rows, rows)}
    if len(rows) < len(column):
        column = column.filter(pc.binary_length(column).cast(pa.bool_()))
    prefix = column[0].as_py().rstrip("0123456789")
    owner = split_id(canonical_id(f"{prefix}1"))[0] or catalogue
    if owner == NAMES or not pc.all(pc.starts_with(column, prefix)).as_py():
        return None
    digits = pc.utf8_slice_codeunits(column, len(prefix)) if prefix else column
    if not pc.all(pc.ascii_is_decimal(digits)).as_py():
        return None
    try:
        return {owner: (to_numpy(digits.cast(pa.int64()), np.int64), rows)}
    except pa.ArrowInvalid:
        return None


def _canonical(cell: str) -> str:
    if cell[:1].isdigit():
        if whole := _WHOLE.fullmatch(cell):
            return whole[1] or re.sub(r"\D", "", whole[2])
        if _ROUNDED.fullmatch(cell):
            return _unrounded(cell)
    star_id = canonical_id(cell)
    return id_from_name(cell) if "." in cell and not is_mission_id(star_id) and _FILE.fullmatch(cell) else star_id


def _unrounded(cell: str) -> str:
    """2.61136679E+08 still has all its digits. 2.61E+08 has not, nor has any number too long for a float."""
    value = Decimal(cell.replace(",", "."))
    if int(value.as_tuple().exponent) > 0 or value >= 2**53:
        raise InputError(f"has the id {cell}, which has lost digits: save its column as text or as whole numbers")
    return str(int(value))
