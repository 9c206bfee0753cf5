"""The four formats of a result table, each written a few thousand rows at a time."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple
from urllib.parse import quote

import numpy as np
import pyarrow as pa
from pyarrow import compute

from fliperclass.atomic import replacing
from fliperclass.errors import UsageError
from fliperclass.results.batches import bytes_of, schema_of, text_array
from fliperclass.results.columns import COLUMNS, Column
from fliperclass.results.csv_text import csv_lines, header_line
from fliperclass.results.records import as_text
from fliperclass.results.signs import FITS_FORMAT_KEY, FORMAT, FORMAT_KEY, table_kind
from fliperclass.version import __version__

if TYPE_CHECKING:
    import pandas

CREATOR = f"fliperclass {__version__}"
PART_ROWS = 4096  # about 4 MB
FITS_NULL, FITS_NULL_OF_OTHERS = -1, -(2**63)  # in our counts, and in a user's columns, where -1 may be a value

# FITS text is printable ASCII, and its units have no name for ppm.
_FITS_SAFE = "".join(chr(code) for code in range(32, 127) if chr(code) != "%")
_FITS_UNITS = {"ppm": "10**-6", "ppm2 / uHz": "10**-12 uHz-1", "dex": ""}


class Rows(NamedTuple):
    """A table that need not fit in memory."""

    columns: tuple[Column, ...]
    parts: Callable[[], Iterable[pa.Table]]  # called once for each pass over the rows
    map: Callable[..., Iterable[Any]] = map  # shares out the work of turning numbers into text


Writer = Callable[[Path, Rows], None]


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in _WRITERS:
        raise UsageError(f"{path}: the name of a result table must end in {', '.join(_WRITERS)}")
    return _WRITERS[path.suffix.lower()]


def write_table(table: "pandas.DataFrame", path: str | os.PathLike[str]) -> None:
    """Write a result table, or a selection from one, whole or not at all.

    Parameters
    ----------
    table : pandas.DataFrame
        Result columns keep their units and descriptions. Columns of your own are written too.
    path : str or path
        Its suffix picks the format: .csv, .ecsv, .parquet or .fits.

    Raises
    ------
    UsageError
        If `path` holds anything but an earlier result table, or a table with these same columns.

    Examples
    --------
    >>> table = fliperclass.read_results("stars.parquet")
    >>> fliperclass.write_table(table[table.oscillations == "detected"], "oscillators.fits")
    """
    from fliperclass.results.frames import from_frame

    write = writer_for(Path(path))
    columns, rows = from_frame(table)
    parts = [rows.slice(start, PART_ROWS) for start in range(0, len(rows), PART_ROWS)]
    with replacing(path, table_kind(columns)) as draft, ThreadPoolExecutor(pa.cpu_count()) as threads:
        write(draft, Rows(columns, lambda: parts, threads.map))


def stream_csv(file: BinaryIO, rows: Rows) -> None:
    file.write(header_line([column.name for column in rows.columns]))
    file.writelines(rows.map(csv_lines, rows.parts()))


def _write_csv(path: Path, rows: Rows) -> None:
    with path.open("wb") as file:
        stream_csv(file, rows)


def _write_ecsv(path: Path, rows: Rows) -> None:
    import yaml

    types = {str: "string", int: "int64", float: "float64"}
    described = [
        {"name": name, "unit": unit, "datatype": types[kind], "description": meaning}
        for name, kind, meaning, unit in rows.columns
    ]
    header = {
        "delimiter": ",",
        "datatype": [{key: value for key, value in column.items() if value} for column in described],
        "meta": {FORMAT_KEY: FORMAT, "creator": CREATOR},
    }
    lines = yaml.safe_dump(header, default_flow_style=None, sort_keys=False, width=1000).splitlines()
    with path.open("wb") as file:
        file.write("".join(f"# {line}\n" for line in ["%ECSV 1.0", "---", *lines]).encode())
        stream_csv(file, rows)


def _write_parquet(path: Path, rows: Rows) -> None:
    from pyarrow import parquet

    fields = zip(schema_of(rows.columns), rows.columns, strict=True)
    schema = pa.schema(
        [field.with_metadata({"unit": column.unit, "description": column.meaning}) for field, column in fields],
        {FORMAT_KEY: json.dumps(FORMAT), "creator": CREATOR},
    )
    # Measured numbers seldom repeat, so a dictionary of them only costs time.
    options = {"use_dictionary": [name for name, kind, *_ in rows.columns if kind is str], "compression": "zstd"}
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, **options) as writer:
        for part in rows.parts():
            writer.write_table(part)


def _write_fits(path: Path, rows: Rows) -> None:
    """Two passes, since the header states the width of each text."""
    import rustfits

    if as_text(str(path)) != str(path):  # rustfits takes only names in UTF-8
        with tempfile.TemporaryDirectory() as scratch:
            _write_fits(Path(scratch, "table.fits"), rows)
            shutil.copyfile(Path(scratch, "table.fits"), path)
        return
    widths = {column.name: 1 for column in rows.columns if column.kind is str}
    for part in rows.parts():
        for name, width in widths.items():
            widths[name] = max(width, compute.max(compute.binary_length(_fits_text(part[name]))).as_py())
    named = {quote(column.name, _FITS_SAFE): column for column in rows.columns}
    layout = [
        (key, {float: "f8", int: "i8"}.get(column.kind) or f"S{widths[column.name]}") for key, column in named.items()
    ]
    units = {key: unit for key, column in named.items() if (unit := _FITS_UNITS.get(column.unit, column.unit))}
    path.unlink(missing_ok=True)
    with rustfits.FITS(path, "w+") as fits:
        fits.create_table_hdu(layout, extname="RESULTS", units=units)
        fits[0].header.update({FITS_FORMAT_KEY: FORMAT, "CREATOR": CREATOR})
        cards: dict[str, Any] = {}
        for number, column in enumerate(rows.columns, 1):
            cards |= {f"XNULL{number}": _fits_null(column)} if column.kind is int else {}
            cards[f"TCOMM{number}"] = quote(column.meaning, _FITS_SAFE)
        fits[1].header.update(cards)
    # rustfits reads TNULL, but has no call that writes it. So far the file holds nothing but its headers.
    path.write_bytes(re.sub(rb"XNULL(?=[\d ]{3}= )", b"TNULL", path.read_bytes()))
    with rustfits.FITS(path, "r+") as fits:
        for part in rows.parts():
            fits[1].append({key: _fits_values(part[column.name], column, widths) for key, column in named.items()})


def _fits_null(column: Column) -> int:
    return FITS_NULL if column.name in COLUMNS else FITS_NULL_OF_OTHERS


def _fits_values(values: pa.ChunkedArray, column: Column, widths: dict[str, int]) -> Any:
    if column.kind is str:
        padded = compute.ascii_rpad(_fits_text(values), widths[column.name], "\0")
        return np.frombuffer(bytes_of(padded), f"S{widths[column.name]}")
    array = values.combine_chunks()
    bits, data = array.buffers()
    numbers = np.frombuffer(data, "f8" if column.kind is float else "i8")[array.offset :][: len(array)]
    if not array.null_count:
        return numbers
    known = np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little")[array.offset :][: len(array)]
    return np.where(known, numbers, np.nan if column.kind is float else _fits_null(column))


def _fits_text(values: pa.ChunkedArray) -> pa.Array:
    """What FITS cannot hold is percent-encoded, as in a URL."""
    texts = values.combine_chunks()
    if not bytes(bytes_of(texts)).translate(None, _FITS_SAFE.encode()):
        return texts
    return text_array([quote(text, _FITS_SAFE) for text in texts.to_pylist()])


_WRITERS: dict[str, Writer] = {
    ".csv": _write_csv,
    ".ecsv": _write_ecsv,
    ".parquet": _write_parquet,
    ".fits": _write_fits,
}
