"""The four formats of a result table, each written a few rows at a time."""

import io
import json
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from urllib.parse import quote

from fliperclass.atomic import replacing
from fliperclass.errors import UsageError
from fliperclass.results.columns import COLUMNS, MISSING, Column, column_named
from fliperclass.results.records import header_line, line_format, parse_chunks
from fliperclass.version import __version__

if TYPE_CHECKING:
    import pandas
    import pyarrow

FORMAT = 1  # columns may be added within a format; none changes its meaning
FORMAT_KEY, FITS_FORMAT_KEY = "fliperclass_format", "FLIPFMT"
CREATOR = f"fliperclass {__version__}"
FITS_NULL = -1

Lines = Callable[[], Iterable[bytes]]  # called once for each pass over the rows
Writer = Callable[[Path, Sequence[Column], Lines], None]

# FITS text is printable ASCII, and its units have no name for ppm.
_FITS_SAFE = "".join(chr(code) for code in range(32, 127) if chr(code) != "%")
_FITS_UNITS = {"ppm": "10**-6", "ppm2 / uHz": "10**-12 uHz-1", "dex": ""}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in _WRITERS:
        raise UsageError(f"{path}: the name of a result table must end in {', '.join(_WRITERS)}")
    return _WRITERS[path.suffix.lower()]


def write_table(table: "pandas.DataFrame", path: str | os.PathLike[str]) -> None:
    """Write a result table, such as a selection from one, in the format that the suffix names."""
    kinds = {"f": float, "i": int, "u": int}
    columns = [column_named(name) or Column(name, kinds.get(table[name].dtype.kind, str), "") for name in table]
    table = table.astype({name: "Int64" for name in table if name in COLUMNS and COLUMNS[name].kind is int})
    values = [table[name].to_numpy(object, na_value=MISSING[kind], copy=True) for name, kind, *_ in columns]
    names, line_of = list(table), line_format(columns)

    def lines() -> Iterable[bytes]:
        return (line_of(dict(zip(names, row, strict=True))) for row in zip(*values, strict=True))

    write = writer_for(Path(path))
    with replacing(path) as draft:
        write(draft, columns, lines)


def stream_csv(file: BinaryIO, columns: Sequence[Column], lines: Iterable[bytes]) -> None:
    file.write(header_line(columns))
    file.writelines(lines)


def _write_csv(path: Path, columns: Sequence[Column], lines: Lines) -> None:
    with path.open("wb") as file:
        stream_csv(file, columns, lines())


def _write_ecsv(path: Path, columns: Sequence[Column], lines: Lines) -> None:
    from astropy import table, units

    empty = table.Table(meta={FORMAT_KEY: FORMAT, "creator": CREATOR})
    for name, kind, meaning, unit in columns:
        parsed = units.Unit(unit, parse_strict="silent") if unit else None
        empty[name] = table.Column(dtype=kind, description=meaning, unit=parsed)
    header = io.StringIO()
    empty.write(header, format="ascii.ecsv", delimiter=",")
    with path.open("wb") as file:
        file.write(header.getvalue().replace(os.linesep, "\n").encode())
        file.writelines(lines())


def _write_parquet(path: Path, columns: Sequence[Column], lines: Lines) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    fields = zip(next(parse_chunks([], columns)).schema, columns, strict=True)
    schema = pa.schema(
        [field.with_metadata({"unit": column.unit, "description": column.meaning}) for field, column in fields],
        {FORMAT_KEY: json.dumps(FORMAT), "creator": CREATOR},
    )
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for chunk in parse_chunks(lines(), columns):
            writer.write_table(chunk)


def _write_fits(path: Path, columns: Sequence[Column], lines: Lines) -> None:
    """Two passes, since the header states the number of rows and the width of each text."""
    import numpy as np
    from astropy.io import fits

    n_rows, widths = 0, {column.name: 1 for column in columns if column.kind is str}
    for chunk in parse_chunks(lines(), columns):
        n_rows += len(chunk)
        widths = {name: max(width, _fits_text(chunk[name]).itemsize) for name, width in widths.items()}
    kinds = {float: ">f8", int: ">i8"}
    layout = np.dtype([(column.name, kinds.get(column.kind) or f"S{widths[column.name]}") for column in columns])
    with path.open("wb") as file:
        file.write(
            fits.PrimaryHDU(header=fits.Header({FITS_FORMAT_KEY: FORMAT, "CREATOR": CREATOR}))
            .header.tostring()
            .encode()
        )
        file.write(_fits_header(columns, widths, n_rows).tostring().encode())
        for chunk in parse_chunks(lines(), columns):
            records = np.empty(len(chunk), layout)
            for (name, kind, *_), array in zip(columns, chunk.columns, strict=True):
                filled = array.fill_null(FITS_NULL) if kind is int else array
                records[name] = _fits_text(array) if kind is str else filled.to_numpy()
            file.write(records.data)
        file.write(bytes(-file.tell() % 2880))


def _fits_header(columns: Sequence[Column], widths: dict[str, int], n_rows: int) -> Any:
    from astropy.io import fits

    definitions = [
        fits.Column(
            quote(name, _FITS_SAFE),
            {float: "D", int: "K"}.get(kind) or f"{widths[name]}A",
            unit=_FITS_UNITS.get(unit, unit),
            null=FITS_NULL if kind is int else None,
        )
        for name, kind, _, unit in columns
    ]
    header = fits.BinTableHDU.from_columns(definitions, name="RESULTS").header
    header["NAXIS2"] = n_rows
    for number, column in enumerate(columns, 1):
        header[f"TCOMM{number}"] = quote(column.meaning, _FITS_SAFE)
    return header


def _fits_text(array: "pyarrow.ChunkedArray") -> Any:
    """Bytes of one width. What FITS cannot hold is percent-encoded, as in a URL."""
    import numpy as np
    from pyarrow import compute

    texts = array.to_numpy()
    if compute.any(compute.match_substring_regex(array, "[^ -$&-~]")).as_py():
        texts = [quote(text, _FITS_SAFE) for text in texts]
    return np.array(texts, dtype=bytes)


_WRITERS: dict[str, Writer] = {
    ".csv": _write_csv,
    ".ecsv": _write_ecsv,
    ".parquet": _write_parquet,
    ".fits": _write_fits,
}
