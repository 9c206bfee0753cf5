"""Between Arrow and numpy. Arrow's own `to_numpy` imports pandas, which takes longer than a whole run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def to_numpy(column: Any, dtype: type = np.float64, blank: float = np.nan) -> NDArray[Any]:
    """A fresh array from an Arrow array, or chunked array, of the same fixed-width type."""
    parts: list[NDArray[Any]] = [np.empty(0, dtype)]
    for chunk in getattr(column, "chunks", [column]):
        if len(chunk) == 0:
            continue
        valid, data = chunk.buffers()
        rows = slice(chunk.offset, chunk.offset + len(chunk))
        values: NDArray[Any] = np.frombuffer(data, dtype, rows.stop)[rows]
        if chunk.null_count:
            values = np.where(np.unpackbits(np.frombuffer(valid, np.uint8), bitorder="little")[rows], values, blank)
        parts.append(values)
    return np.concatenate(parts)
