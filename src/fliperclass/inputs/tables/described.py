"""Astronomy's formats that describe their own columns, through astropy: VOTable, IPAC, a journal's table, and more."""

import io
import re
import warnings

from fliperclass.errors import InputError
from fliperclass.inputs.content import Content
from fliperclass.inputs.tables.memory import MemoryTable

_SIGNS = {
    "votable": re.compile(r"\s*<.*?<VOTABLE|\s*<VOTABLE", re.DOTALL),
    "ascii.mrt": re.compile(r"Title:.*?^Byte-by-byte Description", re.DOTALL | re.MULTILINE),
    "ascii.ipac": re.compile(r"(?:\\.*\n|\n)*\|.*\n\| *(?:double|real|float|int|long|char|[dric]) *\|"),
}


def described_format(start: str) -> str | None:
    """astropy's name for the format of a text that starts so."""
    for name, sign in _SIGNS.items():
        if sign.match(start):
            return name
    return None


def read_described(content: Content, format_name: str) -> MemoryTable:
    from astropy.table import Table

    if format_name == "votable" and re.search(rb"<(\w+:)?STREAM[^>]*href", content.read()):
        raise InputError("is a VOTable that only points to its rows; save it with the rows inside")
    try:
        with warnings.catch_warnings(action="ignore"):  # of departures from the standards, which no user can mend
            if format_name.startswith("ascii"):
                table = Table.read(list(content.lines()), format=format_name, guess=False)
            else:
                names = {"use_names_over_ids": True} if format_name == "votable" else {}
                table = Table.read(io.BytesIO(content.read()), format=format_name, **names)
    except Exception as error:  # astropy's readers have errors of many kinds
        raise InputError(f"is a damaged {format_name.removeprefix('ascii.')} table ({error})") from error
    return MemoryTable(table)
