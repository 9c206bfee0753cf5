"""Astronomy's formats that describe their own columns, through astropy: VOTable, IPAC, a journal's table, and more."""

import io
import re
import warnings

from fliperclass.errors import InputError
from fliperclass.inputs.source import Source
from fliperclass.inputs.tables.memory import MemoryTable

_SIGNS = {
    "votable": re.compile(r"\s*<.*?<VOTABLE|\s*<VOTABLE", re.DOTALL),
    "ascii.mrt": re.compile(r"Title:.*?^Byte-by-byte Description", re.DOTALL | re.MULTILINE),
    "ascii.ipac": re.compile(r"(?:\\.*\n|\n)*\|.*\n\| *(?:double|real|float|int|long|char|[dric]) *\|"),
}


def described_format(start: str) -> str | None:
    """astropy's name for the format of a text that starts so."""
    return next((name for name, sign in _SIGNS.items() if sign.match(start)), None)


def read_described(source: Source, format_name: str) -> MemoryTable:
    from astropy.table import Table

    content = source.read()
    if format_name == "votable" and re.search(rb"<(\w+:)?STREAM[^>]*href", content):
        raise InputError("is a VOTable that only points to its rows; save it with the rows inside")
    try:
        with warnings.catch_warnings(action="ignore"):  # of departures from the standards, which no user can mend
            if format_name.startswith("ascii"):
                table = Table.read(content.decode(errors="replace").splitlines(), format=format_name, guess=False)
            else:
                names = {"use_names_over_ids": True} if format_name == "votable" else {}
                table = Table.read(io.BytesIO(content), format=format_name, **names)
    except Exception as error:  # astropy's readers have errors of many kinds
        raise InputError(f"is a damaged {format_name.removeprefix('ascii.')} table ({error})") from error
    return MemoryTable(table)
