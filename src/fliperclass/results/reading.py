"""Result tables read back, from any of the four formats, as the table that `classify` returns."""

import os
import re
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from pyarrow import csv

from fliperclass.errors import UsageError
from fliperclass.inputs.tables import as_table
from fliperclass.results.columns import COLUMNS, column_named
from fliperclass.results.csv_text import unescaped
from fliperclass.results.signs import FITS_FORMAT_KEY, FORMAT, FORMAT_KEY

if TYPE_CHECKING:
    import pandas


def read_results(results: "str | os.PathLike[str] | pandas.DataFrame") -> "pandas.DataFrame":
    """Read a result table, or check one that is in memory.

    Parameters
    ----------
    results : str, path or pandas.DataFrame
        A table of this or an earlier release, in any of its formats. It may have been sorted, filtered, given more
        columns or saved again by a spreadsheet.

    Returns
    -------
    pandas.DataFrame
        Missing text is "", and a missing number NaN. A result column that the table lacks comes back empty.

    Examples
    --------
    >>> fliperclass.read_results("stars.fits").class_name.value_counts()
    """
    name = results if isinstance(results, str | os.PathLike) else "the table"
    try:
        if isinstance(results, str | os.PathLike):
            return _completed(_read(Path(results)))
        return _completed(results.reset_index(drop=True))
    except (ValueError, TypeError, OSError) as error:
        raise UsageError(f"{name}: cannot be read as results: {error}") from error


def _read(path: Path) -> "pandas.DataFrame":
    if not path.is_file():
        raise FileNotFoundError("no such file")
    if path.suffix.lower() not in _READERS:
        raise ValueError(f"its name must end in {', '.join(_READERS)}")
    table, version = _READERS[path.suffix.lower()](path)
    if int(version) > FORMAT:
        raise ValueError(f"it is in format {int(version)}, and this release reads {FORMAT}; upgrade fliperclass")
    return table


def _completed(table: "pandas.DataFrame") -> "pandas.DataFrame":
    import pandas as pd

    if missing := [name for name in ("star_id", "class_name") if name not in table]:
        raise ValueError(f"it has no column {missing[0]!r}")
    if "status" not in table:
        table["status"] = (table["class_name"].fillna("") != "").map({True: "ok", False: "error"})
    table = table.reindex(columns=[*table, *(name for name in COLUMNS if name not in table)])
    return pd.DataFrame({name: _typed(table[name]) for name in table})


def _typed(values: "pandas.Series") -> "pandas.Series":
    import pandas as pd

    column = column_named(str(values.name))
    if column is None:
        return values
    if column.kind is str:
        if isinstance(values.dtype, pd.StringDtype):
            return values.fillna("").astype(str)
        return values.astype(object).where(values.notna(), "").astype(str)
    return values.astype("Int64" if column.kind is int else float)


def _read_text(path: Path) -> tuple["pandas.DataFrame", Any]:
    import pandas as pd

    with path.open("rb") as file:
        comments = list(takewhile(lambda line: line.startswith(b"#"), file))
    stated = re.search(rf"{FORMAT_KEY}: (\d+)".encode(), b"".join(comments))
    if (cells := _as_written(path, sum(map(len, comments)))) is None:
        cells = _as_saved_again(path)
    values = {}
    for name, array in zip(cells.column_names, cells.columns, strict=True):
        values[name] = (unescaped(array) if array.type == pa.string() else array).to_pandas()
    values |= {name: _inferred(values[name]) for name in values if column_named(name) is None}
    frame = pd.DataFrame(values)
    if "star_id" in frame and (blank := frame["star_id"] == "").any():  # spreadsheets leave empty rows behind
        blank[blank] = (frame[blank].isna() | frame[blank].isin([""])).all(axis=1).to_numpy()
        frame = frame[~blank].reset_index(drop=True)
    return frame, stated[1] if stated else FORMAT


def _as_written(path: Path, start: int) -> pa.Table | None:
    """Plain CSV that begins as ours does is taken to the letter: a file's name may hold anything."""
    with path.open("rb") as file, suppress(ValueError):
        file.seek(start)
        if (header := file.readline()).startswith(b"star_id,"):
            names = csv.read_csv(pa.BufferReader(header)).column_names
            types = {name: pa.float64() if _is_numeric(name) else pa.string() for name in names}
            file.seek(start)
            parsing, converting = csv.ParseOptions(newlines_in_values=True), csv.ConvertOptions(column_types=types)
            return csv.read_csv(file, csv.ReadOptions(use_threads=False), parsing, converting)
    return None


def _as_saved_again(path: Path) -> pa.Table:
    """By a spreadsheet: in any locale, letter case and encoding, or under a title."""
    with closing(as_table(path)) as table:
        # Beside our own spelling, "Teff" is the user's column.
        spelt = {name: name if "star_id" in table.names else name.lower() for name in table.names}
        names = {name: ours if column_named(ours) else name for name, ours in spelt.items()}
        numbers = [name for name in names if _is_numeric(names[name])]
        batches = list(table.batches(numbers, [name for name in names if name not in numbers]))
    types = {name: pa.float64() if name in numbers else pa.string() for name in names}
    return pa.table({names[name]: pa.chunked_array([batch[name] for batch in batches], types[name]) for name in names})


def _is_numeric(name: str) -> bool:
    return (column := column_named(name)) is not None and column.kind is not str


def _inferred(cells: "pandas.Series") -> "pandas.Series":
    """A user's own column: numbers, true and false, or else text."""
    import pandas as pd

    if cells.isin(["True", "False"]).all():
        return cells == "True"
    cells = cells.mask(cells == "")
    with suppress(ValueError):
        exact = pd.to_numeric(cells, dtype_backend="numpy_nullable")  # a Gaia id must not become a float
        if exact.dtype.kind == "f":
            return cells.astype(float)
        return exact if exact.hasnans else exact.astype(exact.dtype.numpy_dtype)
    return cells


def _read_parquet(path: Path) -> tuple["pandas.DataFrame", Any]:
    from pyarrow import parquet

    with path.open("rb") as stream, parquet.ParquetFile(stream) as file:  # Arrow takes only names in UTF-8
        table = file.read()
    return table.to_pandas(), (table.schema.metadata or {}).get(FORMAT_KEY.encode(), FORMAT)


def _read_fits(path: Path) -> tuple["pandas.DataFrame", Any]:
    from astropy.io import fits
    from astropy.table import Table

    with fits.open(path, memmap=False, character_as_bytes=True) as hdus:
        table = Table.read(hdus, format="fits", unit_parse_strict="silent")
        version = hdus[0].header.get(FITS_FORMAT_KEY, FORMAT)
    names = table.colnames
    texts = {name: _fits_text(np.asarray(table[name])) for name in names if table[name].dtype.kind == "S"}
    table.remove_columns(list(texts))
    return table.to_pandas().assign(**texts)[names].rename(columns=unquote), version


def _fits_text(cells: Any) -> "pandas.Series":
    texts = pa.array(np.strings.rstrip(cells)).cast(pa.string()).to_pandas()
    return texts.map(unquote) if texts.str.contains("%", regex=False).any() else texts


_READERS = dict.fromkeys((".csv", ".ecsv", ".tsv", ".txt"), _read_text) | {
    ".parquet": _read_parquet,
    ".fits": _read_fits,
}
