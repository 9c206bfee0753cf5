"""Tables in every format that we read, behind one small interface."""

import os
from typing import Any

from fliperclass.inputs.source import Source
from fliperclass.inputs.tables.base import Table


def open_table(source: Source) -> Table:
    """The format is told by the content, not the name. Each reader is imported only when it is needed."""
    if source.is_fits:
        from fliperclass.inputs.tables.fits import open_fits

        return open_fits(source)
    if source.start.startswith(b"PAR1"):
        from fliperclass.inputs.tables.parquet import ParquetTable

        return ParquetTable(source)
    from fliperclass.inputs.tables.text import TextTable

    return TextTable(source)


def as_table(table: Any) -> Table:
    """A path or URL, of a file of any size, or a table in memory."""
    if isinstance(table, str | os.PathLike):
        return open_table(Source(os.fspath(table), limited=False))
    from fliperclass.inputs.tables.memory import MemoryTable

    return MemoryTable(table)
