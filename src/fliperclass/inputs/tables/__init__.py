"""Tables in every format that we read, behind one small interface."""

import os
from typing import Any

from fliperclass.errors import InputError
from fliperclass.inputs.content import Content
from fliperclass.inputs.tables.base import Table


def open_table(content: Content) -> Table:
    """The format is told by the content, not the name. Each reader is imported only when it is needed."""
    if content.is_fits:
        from fliperclass.inputs.tables.fits import open_fits

        return open_fits(content)
    if content.start.startswith(b"PAR1"):
        from fliperclass.inputs.tables.parquet import open_parquet

        return open_parquet(content)
    if content.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("is a spreadsheet or a zip archive: save it as CSV, or unpack it")
    from fliperclass.inputs.tables.text import open_text

    return open_text(content)


def as_table(table: Any) -> Table:
    """A path or URL, of a file of any size, or a table in memory."""
    if isinstance(table, str | os.PathLike):
        return open_table(Content(os.fspath(table), limited=False))
    from fliperclass.inputs.tables.memory import MemoryTable

    return MemoryTable(table)
