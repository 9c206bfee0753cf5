"""Tables in every format that we read, behind one small interface."""

import os
from typing import Any

from fliperclass.errors import InputError
from fliperclass.inputs.source import Source
from fliperclass.inputs.tables.base import Table


def open_table(source: Source) -> Table:
    """The format is told by the content, not the name. Each reader is imported only when it is needed."""
    if source.is_fits:
        from fliperclass.inputs.tables.fits import open_fits

        return open_fits(source)
    if source.start.startswith(b"PAR1"):
        from fliperclass.inputs.tables.parquet import open_parquet

        return open_parquet(source)
    if source.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("is a spreadsheet or a zip archive: save it as CSV, or unpack it")
    from fliperclass.inputs.tables.text import open_text

    return open_text(source)


def as_table(table: Any) -> Table:
    """A path or URL, of a file of any size, or a table in memory."""
    if isinstance(table, str | os.PathLike):
        return open_table(Source(os.fspath(table), limited=False))
    from fliperclass.inputs.tables.memory import MemoryTable

    return MemoryTable(table)
