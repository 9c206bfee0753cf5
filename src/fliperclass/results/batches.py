"""Rows as Arrow record batches, in which they travel from the workers to every kind of table.

Arrays are made from buffers, because `pyarrow.array` imports pandas, which would double the command's start-up.
"""

import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fliperclass.results.columns import Column, Row
from fliperclass.results.records import as_text
from fliperclass.units import Floats

DIGITS = 8  # of our numbers: far more than any of them means
ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64()}
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])  # all that a float holds exactly


@lru_cache(maxsize=8)
def schema_of(columns: tuple[Column, ...]) -> pa.Schema:
    return pa.schema([(column.name, ARROW_TYPES[column.kind]) for column in columns])


def batch_of(rows: Sequence[Row], columns: tuple[Column, ...]) -> pa.RecordBatch:
    """The rows, with their numbers rounded, and null where one is unknown."""
    arrays = {name: text_array([row[name] for row in rows]) for name, kind, *_ in columns if kind is str}
    numeric = [column for column in columns if column.kind is not str]
    numbers = numbers_of(rows, [column.name for column in numeric])
    known = np.packbits(~np.isnan(numbers), axis=1, bitorder="little")
    for (name, kind, *_), exact, values, bits in zip(numeric, numbers, rounded(numbers), known, strict=True):
        data = values if kind is float else np.nan_to_num(exact).astype(np.int64)
        arrays[name] = pa.Array.from_buffers(ARROW_TYPES[kind], len(rows), [pa.py_buffer(bits), pa.py_buffer(data)])
    return pa.RecordBatch.from_arrays([arrays[column.name] for column in columns], schema=schema_of(columns))


def numbers_of(rows: Sequence[Row], names: Sequence[str]) -> Floats:
    """One line of the array for each name."""
    return np.array(list(map(itemgetter(*names), rows)), float).reshape(len(rows), len(names)).T.copy()


def rounded(numbers: Floats) -> Floats:
    """The floats nearest to these numbers at `DIGITS` significant digits, so that they print as short as that."""
    result = numbers.copy()
    plain = np.isfinite(numbers) & (numbers != 0)
    values = numbers[plain]
    decimals = (DIGITS - 1 - np.floor(np.log10(np.abs(values)))).astype(int)
    scale = _EXACT_POWERS.take(decimals, mode="clip")
    extreme = (decimals < 0) | (decimals >= len(_EXACT_POWERS))
    short = np.rint(values * scale) / scale
    short[extreme] = [float(f"{value:.{DIGITS}g}") for value in values[extreme].tolist()]
    result[plain] = short
    return result


def text_array(texts: Sequence[str], large: bool = False) -> pa.Array:
    joined = "".join(texts)
    lengths = map(len, texts) if joined.isascii() else (len(as_text(text).encode()) for text in texts)
    offsets = np.array([0, *lengths]).cumsum(dtype=np.int64 if large else np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(as_text(joined).encode())]
    return pa.Array.from_buffers(pa.large_string() if large else pa.string(), len(texts), buffers)


def taken(rows: Any, positions: NDArray[np.integer]) -> Any:
    """These rows of a batch or table. Neighbours in their own order are not copied."""
    if (np.diff(positions) == 1).all():
        return rows.slice(int(positions[0]), len(positions))
    return rows.take(
        pa.Array.from_buffers(pa.int64(), len(positions), [None, pa.py_buffer(positions.astype(np.int64))])
    )


def streams_of(rows: pa.Table, most_rows: int) -> Iterator[bytes]:
    """The rows in pieces, each in Arrow's streaming format."""
    for start in range(0, len(rows), most_rows):
        sink = io.BytesIO()
        with pa.ipc.new_stream(sink, rows.schema) as stream:
            stream.write_table(rows.slice(start, most_rows))
        yield sink.getvalue()


def bytes_of(texts: pa.Array) -> memoryview:
    """All the texts of an array, end to end."""
    _, offsets, data = texts.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[texts.offset, texts.offset + len(texts)]]
    return memoryview(data)[start:end]
