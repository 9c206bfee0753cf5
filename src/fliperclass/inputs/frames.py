"""Any table that we read, whole, as a pandas DataFrame."""

import os

import pandas as pd

from fliperclass.errors import InputError, UsageError
from fliperclass.inputs.ids import file_name
from fliperclass.inputs.names import ID_COLUMNS, parse
from fliperclass.inputs.tables import as_table
from fliperclass.inputs.tables.cells import BLANKS


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Columns that hold only numbers are numbers. Ids stay text, so that they keep every digit."""
    try:
        table = as_table(path)
        try:
            batches = [
                pd.DataFrame({name: column.to_pandas() for name, column in batch.items()})
                for batch in table.batches((), table.names)
            ]
        finally:
            table.close()
    except InputError as error:
        raise UsageError(f"{file_name(path)}: {error}") from error
    frame = pd.concat(batches, ignore_index=True) if batches else pd.DataFrame(columns=list(table.names), dtype=str)
    return pd.DataFrame({name: _typed(frame[name].fillna("").str.strip(), name) for name in frame})


def _typed(text: pd.Series, name: str) -> pd.Series:
    if parse(name).key in ID_COLUMNS:
        return text
    try:
        return text.mask(text.isin(BLANKS)).astype(float)
    except ValueError:
        return text
