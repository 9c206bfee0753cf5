"""Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from fliperclass.errors import InputError
from fliperclass.inputs.content import Content
from fliperclass.inputs.limits import check_rows
from fliperclass.inputs.tables.arrow import to_numpy
from fliperclass.inputs.tables.base import Columns, Table
from fliperclass.inputs.tables.described import read_described
from fliperclass.lightcurve.arrays import UNIX_EPOCH_JD
from fliperclass.units import Floats

_DAMAGE = (pa.ArrowException, OSError, UnicodeError)


def open_parquet(content: Content) -> Table:
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(
                pa.OSFile(content.path) if content.on_disk else pa.BufferReader(content.read())
            )
            file = ParquetFile(stream)
            schema = file.schema_arrow
            if b"table_meta_yaml" not in (schema.metadata or {}):
                table = ParquetTable(file, schema)
                stack.pop_all()
                return table
        except _DAMAGE as error:
            raise _damaged(error) from error
        if content.limited:
            check_rows(file.metadata.num_rows)
    return read_described(content, "parquet")  # astropy wrote it, with its units, masks and times


class ParquetTable(Table):
    format = "Parquet"

    def __init__(self, file: ParquetFile, schema: Any) -> None:
        self._file, self.names = file, schema.names
        self.numeric = not any(pa.types.is_string(kind) or pa.types.is_large_string(kind) for kind in schema.types)

    def columns(self, numbers: Sequence[str]) -> Columns:
        check_rows(self._file.metadata.num_rows)
        return super().columns(numbers)

    def batches(self, numbers: Sequence[str], text: Sequence[str] = ()) -> Iterator[Columns]:
        try:
            for batch in self._file.iter_batches(1 << 17, columns=[*numbers, *text], use_threads=False):
                yield {name: _numbers(batch[name]) for name in numbers} | {
                    name: batch[name].cast(pa.string()) for name in text
                }
        except (*_DAMAGE, KeyError) as error:
            raise _damaged(error) from error

    def close(self) -> None:
        self._file.close(force=True)


def _numbers(column: Any) -> Floats:
    if pa.types.is_timestamp(column.type):
        microseconds = column.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
        return _numbers(microseconds) / 86400e6 + UNIX_EPOCH_JD
    return to_numpy(column if column.type == pa.float64() else column.cast(pa.float64(), safe=False))


def _damaged(error: Exception) -> InputError:
    return InputError(f"cannot be read as Parquet; it may be cut short or damaged ({error})")
