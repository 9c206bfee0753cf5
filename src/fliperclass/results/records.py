"""Rows as lines of CSV. A row is formatted once, where it is made, so every format holds the same values."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from fliperclass.results.columns import Column, Row, column_named

if TYPE_CHECKING:
    import pyarrow

CHUNK_BYTES = 2**22

# A spreadsheet runs a cell that starts with one of these, and ECSV drops a line that starts with '#'.
# They get a leading apostrophe; so does an apostrophe, which makes the step reversible.
_RISKY_STARTS = frozenset("=+-@#' \t\r\n")
ESCAPED = r"^'([=+\-@#' \t\r\n])"
_ONE_FILE = re.compile(r"(?:[^;]|;;)+")


def header_line(columns: Sequence[Column]) -> bytes:
    return (",".join([_cell(column.name) for column in columns]) + "\n").encode()


def line_format(columns: Sequence[Column]) -> Callable[[Row], bytes]:
    """From a row to its line of UTF-8. Our numbers get eight digits, far more than any means; a user's keep all."""
    numbers = [column.name for column in columns if column.kind is float]
    others = [column.name for column in columns if column.kind is not float]
    specs = ["%%s" if kind is not float else "%.8g" if column_named(name) else "%s" for name, kind, *_ in columns]
    template = ",".join(specs) + "\n"

    def line_of(row: Row) -> bytes:
        numbered = (template % tuple([row[name] for name in numbers])).replace("nan", "")  # before any text is in
        line = numbered % tuple([_cell(row[name]) for name in others])
        return line.encode(errors="backslashreplace")  # a file's name may not be text at all

    return line_of


def _cell(value: object) -> str:
    if value is None or not (text := str(value)):
        return ""
    if text[0] in _RISKY_STARTS and isinstance(value, str):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or "\n" in text or "\r" in text else text


def parse_chunks(lines: Iterable[bytes], columns: Sequence[Column]) -> Iterator["pyarrow.Table"]:
    """The lines as typed tables of a few megabytes each, with text as it was. There is always at least one."""
    lines = iter(lines)
    while True:
        chunk = io.BytesIO()
        chunk.write(header_line(columns))
        while chunk.tell() < CHUNK_BYTES and (some := list(islice(lines, 100))):
            chunk.writelines(some)
        size = chunk.tell()
        chunk.seek(0)
        yield _parse(chunk, size, columns)
        if size < CHUNK_BYTES:
            return


def _parse(chunk: io.BytesIO, size: int, columns: Sequence[Column]) -> "pyarrow.Table":
    import pyarrow as pa
    from pyarrow import compute, csv

    types = {str: pa.string(), int: pa.int64(), float: pa.float64()}
    names = [column.name for column in columns]
    table = csv.read_csv(
        chunk,
        csv.ReadOptions(use_threads=False, block_size=size + 1, column_names=names, skip_rows_after_names=1),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(column_types={column.name: types[column.kind] for column in columns}),
    )
    if b"'" not in chunk.getvalue():  # nothing was escaped
        return table
    arrays = [
        compute.replace_substring_regex(array, ESCAPED, r"\1") if column.kind is str else array
        for column, array in zip(columns, table.columns, strict=True)
    ]
    return pa.Table.from_arrays(arrays, names)


def join_files(paths: Iterable[str]) -> str:
    return ";".join([path.replace(";", ";;") for path in paths])


def files_of(row: Mapping[str, Any]) -> list[str]:
    """The paths and URLs of a result row."""
    return [path.replace(";;", ";") for path in _ONE_FILE.findall(row["files"])]
