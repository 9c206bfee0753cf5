"""Tables and arrays that are already in memory, known by what they can do rather than by their class."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fliperclass.errors import InputError
from fliperclass.inputs.names import is_flag
from fliperclass.inputs.products import GOOD_LETTER
from fliperclass.inputs.tables.base import Columns, Table
from fliperclass.lightcurve.arrays import check_lengths, to_floats, unit_of
from fliperclass.units import Floats


def is_table(candidate: Any) -> bool:
    return bool(_names(candidate))


def _names(table: Any) -> list[Any]:
    """astropy and lightkurve, Arrow, pandas, a structured array, or a dict."""
    for attribute in ("colnames", "column_names", "columns"):
        if hasattr(table, attribute):
            return list(getattr(table, attribute))
    if isinstance(table, Mapping):
        return list(table)
    return list(getattr(getattr(table, "dtype", None), "names", None) or ())


class MemoryTable(Table):
    def __init__(self, table: Any, keywords: Any = None) -> None:
        if not is_table(table):
            raise InputError(f"a {type(table).__name__} is not a table with named columns")
        self._columns = {str(name): table[name] for name in _names(table)}
        if index := getattr(getattr(table, "index", None), "name", None):  # pandas may hold times or ids there
            self._columns.setdefault(str(index), table.index)
        self.names = list(self._columns)
        meta = keywords or getattr(table, "meta", None)
        self.header = {str(key).upper(): value for key, value in meta.items()} if isinstance(meta, Mapping) else {}

    def unit(self, name: str) -> str | None:
        return super().unit(name) or unit_of(self._columns[name])  # on demand: astropy is slow to spell one

    def batches(self, numbers: Sequence[str], text: Sequence[str] = ()) -> Iterator[Columns]:
        batch = {name: to_numbers(self._columns[name], name) for name in numbers}
        batch |= {name: to_text(self._columns[name]) for name in text}
        check_lengths(batch.values())
        yield batch


def to_numbers(values: Any, name: str) -> Floats:
    """As `to_floats`, but a column of flags may hold letters."""
    if is_flag(name) and (cells := np.asarray(values)).dtype.kind in "USO" and GOOD_LETTER in cells[:1000].astype(str):
        values = cells.astype(str) != GOOD_LETTER
    return to_floats(values, name)


def to_text(values: Any) -> Any:
    import pyarrow as pa

    mask = getattr(values, "mask", None)
    if isinstance(values, np.ndarray):
        plain = np.asarray(values)
        mask = np.broadcast_to(mask, plain.shape).copy() if isinstance(mask, np.ndarray | np.bool_) else None
        values = plain.astype(plain.dtype.newbyteorder("="))
    else:
        mask = None
    try:
        array = pa.array(values, mask=mask, from_pandas=True).cast(pa.string())
    except (pa.ArrowException, OverflowError):  # numbers and words mixed
        array = pa.array(["" if value is None else str(value) for value in values], pa.string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
