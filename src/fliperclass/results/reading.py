"""Result tables read back, from any of the four formats, as the table that `classify` returns."""

import json
import os
import re
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from fliperclass.errors import UsageError
from fliperclass.results.columns import COLUMNS, column_named
from fliperclass.results.csv_text import ESCAPED
from fliperclass.results.signs import FITS_FORMAT_KEY, FORMAT, FORMAT_KEY

if TYPE_CHECKING:
    import pandas

_HEADER_WITHIN_LINES = 5000  # ECSV describes each column first


def read_results(results: "str | os.PathLike[str] | pandas.DataFrame") -> "pandas.DataFrame":
    """Read a result table, or check one that is in memory. Missing text is "", and a missing number NaN.

    It may have been sorted, filtered or given more columns since; a result column that was removed comes back empty.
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
    column = column_named(str(values.name))
    if column is None:
        return values
    if column.kind is str:
        return values.astype(object).where(values.notna(), "").astype(str)
    return values.astype("Int64" if column.kind is int else float)


def _read_text(path: Path) -> tuple["pandas.DataFrame", Any]:
    """As we write it, or as a spreadsheet saves it again: in any locale, letter case and encoding, under a title."""
    import pandas as pd

    with path.open("rb") as start:
        encoding = json.detect_encoding(start.read(4))
    with path.open(encoding=encoding, errors="replace") as file:
        lines = list(islice(file, _HEADER_WITHIN_LINES))
    place = next((n for n, line in enumerate(lines) if line[0] != "#" and "star_id" in line.lower()), None)
    if place is None:
        raise ValueError("it has no column 'star_id'")
    stated = re.search(rf"{FORMAT_KEY}: (\d+)", "".join(lines[:place]))
    read = partial(
        pd.read_csv,
        path,
        encoding=encoding,
        encoding_errors="replace",
        sep=max(",;\t ", key=lines[place].count),
        skiprows=place,
        keep_default_na=False,
        na_values=[""],
    )
    sample = read(dtype=str, nrows=100)
    spelling = str if "star_id" in sample else str.lower  # beside our own spelling, "Teff" is the user's column
    ours = {name: column for name in sample if (column := column_named(spelling(name)))}
    texts = [name for name, column in ours.items() if column.kind is str]
    numbers = "".join(sample[list(ours)].drop(columns=texts).fillna("").to_numpy().ravel())
    decimal = "," if "," in numbers and "." not in numbers else "."
    table = read(dtype=dict.fromkeys(texts, str), decimal=decimal).dropna(how="all", ignore_index=True)
    for name in texts:
        table[name] = table[name].str.replace(ESCAPED, r"\1", regex=True)
    return table.rename(columns={name: column.name for name, column in ours.items()}), stated[1] if stated else FORMAT


def _read_parquet(path: Path) -> tuple["pandas.DataFrame", Any]:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        table = file.read()
    return table.to_pandas(), (table.schema.metadata or {}).get(FORMAT_KEY.encode(), FORMAT)


def _read_fits(path: Path) -> tuple["pandas.DataFrame", Any]:
    from astropy.io import fits
    from astropy.table import Table

    with fits.open(path, memmap=False, character_as_bytes=False) as hdus:
        table = Table.read(hdus, format="fits", unit_parse_strict="silent").to_pandas().rename(columns=unquote)
        version = hdus[0].header.get(FITS_FORMAT_KEY, FORMAT)
    for name in table:
        if table[name].dtype.kind == "O" and table[name].str.contains("%", regex=False, na=False).any():
            table[name] = table[name].map(unquote, na_action="ignore")
    return table, version


_READERS = dict.fromkeys((".csv", ".ecsv", ".tsv", ".txt"), _read_text) | {
    ".parquet": _read_parquet,
    ".fits": _read_fits,
}
