"""Tables and arrays that are already in memory, known by what they can do rather than by their class."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fliperclass.errors import InputError
from fliperclass.inputs.names import is_flag
from fliperclass.inputs.products import BTJD, GOOD_LETTER
from fliperclass.inputs.tables.base import UNIX_EPOCH_JD, Batch, Table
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

    def batches(self, numbers: Sequence[str], text: Sequence[str] = ()) -> Iterator[Batch]:
        batch = {name: to_floats(self._columns[name], name) for name in numbers}
        batch |= {name: to_text(self._columns[name]) for name in text}
        if len(lengths := {len(column) for column in batch.values()}) > 1:
            raise InputError(f"has columns of different lengths: {' and '.join(map(str, sorted(lengths)))}")
        yield batch


def _is_time(values: Any) -> bool:
    return hasattr(values, "jd1")  # astropy's Time and TimeDelta


def unit_of(values: Any) -> str | None:
    """The unit of what `to_floats` gives."""
    if _is_time(values):
        return "BTJD" if hasattr(values, "isot") else "d"
    if getattr(getattr(values, "dtype", None), "kind", "") in ("M", "m"):
        return "d"
    return str(getattr(values, "unit", None) or "") or None


def to_floats(values: Any, name: str) -> Floats:
    """One dimension of native float64, with NaN where values are masked."""
    if _is_time(values):
        values = (values.jd1 - (BTJD if hasattr(values, "isot") else 0.0)) + values.jd2
    mask = getattr(values, "mask", None)
    try:
        array = np.asarray(getattr(values, "unmasked", values))
        if array.dtype.kind in "USO" and is_flag(name) and GOOD_LETTER in array[:1000].astype(str):
            array = array.astype(str) != GOOD_LETTER
        if array.dtype.kind in "Mm":
            days = (array - np.datetime64(0, "s") if array.dtype.kind == "M" else array) / np.timedelta64(1, "D")
            array = days + UNIX_EPOCH_JD * (array.dtype.kind == "M")
        array = array.astype(np.float64, casting="same_kind" if array.dtype.kind == "c" else "unsafe")
    except (TypeError, ValueError) as error:
        raise InputError(f"has no numbers in its {name} column ({error})") from error
    if array.ndim != 1:
        raise InputError(f"has the shape {array.shape} for its {name}, which must have one dimension")
    if isinstance(mask, np.ndarray | np.bool_):
        array[np.broadcast_to(mask, array.shape)] = np.nan
    return array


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
