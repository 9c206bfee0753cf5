"""How a result table is told from other files."""

import csv
import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from fliperclass.atomic import OutputKind
from fliperclass.results.columns import Column, column_named

FORMAT = 1  # columns may be added within a format; none changes its meaning
FORMAT_KEY, FITS_FORMAT_KEY = "fliperclass_format", "FLIPFMT"

# How each format begins; Parquet keeps its metadata at the end.
_SIGNS = re.compile(rb"\A(\xef\xbb\xbf)?star_id,files,|%b|%b =" % (FORMAT_KEY.encode(), FITS_FORMAT_KEY.encode()))
_PEEK_BYTES = 2**16
_FITS_NAME = re.compile(rb"TTYPE[\d ]{3}= '((?:[^']|'')*)'")
_FITS_HEADER_BYTES = 2**20  # more than the cards of 999 columns


def is_result_table(path: str | os.PathLike[str]) -> bool:
    """Whether a local file is a table that `classify` wrote."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(_PEEK_BYTES)
            file.seek(max(0, file.seek(0, os.SEEK_END) - _PEEK_BYTES))
            return bool(_SIGNS.search(start) or _SIGNS.search(file.read()))
    except OSError:
        return False


def table_kind(columns: Sequence[Column]) -> OutputKind:
    """What a table of these columns may replace: one like it, or results to which nobody has added a column."""
    names = [column.name for column in columns]

    def recognises(path: Path) -> bool:
        ours = is_result_table(path)
        try:
            held = _column_names(path) if ours or path.suffix.lower() == ".csv" else []
        except (OSError, ValueError, LookupError, csv.Error):
            return False
        return held == names or (ours and bool(held) and all(name in names or column_named(name) for name in held))

    return OutputKind("an earlier result table (or has columns that were added to one)", recognises)


def _column_names(path: Path) -> list[str]:
    if path.suffix.lower() == ".parquet":
        from pyarrow import parquet

        with path.open("rb") as file:
            return parquet.read_schema(file).names
    if path.suffix.lower() == ".fits":
        with path.open("rb") as file:
            cards = _FITS_NAME.findall(file.read(_FITS_HEADER_BYTES))
        return [unquote(name.replace(b"''", b"'").rstrip()) for name in cards]
    with path.open(encoding="utf-8-sig", newline="") as text:
        return [name.removeprefix("'") for name in next(csv.reader(line for line in text if line[0] != "#"), [])]
