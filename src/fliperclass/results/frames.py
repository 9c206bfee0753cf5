"""To and from pandas, in which missing text is "" and a missing number NaN."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from fliperclass.results.batches import ARROW_TYPES, batch_of, numbers_of, rounded, text_array
from fliperclass.results.columns import Column, Row, column_named
from fliperclass.results.records import as_text

_KINDS = {"f": float, "i": int, "u": int}


def as_frame(parts: Iterable[pa.Table]) -> pd.DataFrame:
    return pa.concat_tables(parts).to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)


def frame_of(rows: Sequence[Row], columns: tuple[Column, ...]) -> pd.DataFrame:
    """What `as_frame` gives, in a tenth of the time for one row: pandas is handed its blocks ready made."""
    layout = _layout(columns)
    if layout is None:
        return as_frame([pa.Table.from_batches([batch_of(rows, columns)])])
    from pandas.api.internals import create_dataframe_from_blocks

    count = len(rows)
    blocks: list[Any] = [(rounded(numbers_of(rows, layout.floats)), layout.float_places)]
    for name, place in layout.integers:
        values = np.array([row[name] or 0 for row in rows], np.int64)
        blocks.append((pd.arrays.IntegerArray(values, np.array([row[name] is None for row in rows], bool)), place))
    cells = pa.chunked_array([text_array([row[name] for name, _ in layout.texts for row in rows], large=True)])
    for number, (_, place) in enumerate(layout.texts):
        blocks.append((pd.arrays.ArrowStringArray(cells.slice(number * count, count), dtype=layout.text_type), place))
    return create_dataframe_from_blocks(blocks, pd.RangeIndex(count), layout.names.view())


class _Layout(NamedTuple):
    names: pd.Index
    floats: list[str]
    float_places: Any
    integers: list[tuple[str, Any]]
    texts: list[tuple[str, Any]]
    text_type: Any


@lru_cache(maxsize=8)
def _layout(columns: tuple[Column, ...]) -> _Layout | None:
    """None before pandas 3, which takes no blocks and keeps no text in Arrow."""
    names = pd.Index([column.name for column in columns])
    if int(pd.__version__.partition(".")[0]) < 3 or names.dtype == object:
        return None
    floats, integers, texts = (
        [(column.name, np.array([place])) for place, column in enumerate(columns) if column.kind is kind]
        for kind in (float, int, str)
    )
    float_places = np.concatenate([place for _, place in floats])
    return _Layout(names, [name for name, _ in floats], float_places, integers, texts, names.dtype)


def from_frame(frame: pd.DataFrame) -> tuple[tuple[Column, ...], pa.Table]:
    """A table that a user may have worked on, with the columns that describe it."""
    columns = tuple(_described(str(name), values) for name, values in frame.items())
    arrays = [_array(values, column.kind) for column, (_, values) in zip(columns, frame.items(), strict=True)]
    return columns, pa.Table.from_arrays(arrays, [column.name for column in columns])


def _described(name: str, values: pd.Series) -> Column:
    kind, ours = _KINDS.get(values.dtype.kind, str), column_named(name)
    is_words = kind is str and not all(isinstance(value, int | float) for value in values.dropna().head(100))
    return ours if ours and (ours.kind is str or not is_words) else Column(name, kind, "")


def _array(values: pd.Series, kind: type) -> Any:
    if kind is not str:
        return pa.array(values.astype("Int64" if kind is int else float), ARROW_TYPES[kind], from_pandas=True)
    if isinstance(values.dtype, pd.StringDtype) and values.dtype.storage == "pyarrow":
        return pa.array(values).cast(pa.string()).fill_null("")
    return pa.array([as_text(str(value)) for value in values.to_numpy(object, na_value="", copy=True)], pa.string())
