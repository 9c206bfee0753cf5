"""The quick way through rows that hold plain numbers: the wanted cells are cut out, and Arrow converts them.

Arrow's CSV reader starts a thread for each call, which costs more than the numbers of a whole sector.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from fliperclass.compiled import kernel
from fliperclass.units import Floats

_TAB, _LINE_END, _SPACE, _N, _A = b"\t\n na"
_TEXT, _TO_FLOATS = pa.string(), compute.CastOptions(pa.float64())


def plain_numbers(rows: str, delimiter: str, wanted: NDArray[np.uint8]) -> Floats | None:
    """The columns that `wanted` marks with 1, as (rows, columns). None if any row or cell needs more care."""
    text = np.frombuffer((rows if rows.endswith("\n") else f"{rows}\n").encode(), np.uint8)
    cells, ends = np.empty(3 * len(text) + 1, np.uint8), np.empty(len(text) + 1, np.int32)
    if (count := _cut(text, ord(delimiter), wanted, cells, ends)) <= 0:
        return None
    texts = pa.Array.from_buffers(_TEXT, count, [None, pa.py_buffer(ends), pa.py_buffer(cells)])
    try:
        numbers = compute.call_function("cast", [texts], _TO_FLOATS)
    except pa.ArrowInvalid:
        return None
    return np.frombuffer(numbers.buffers()[1], np.float64, count).reshape(-1, sum(wanted.tolist()))


@kernel
def _cut(text: Any, delimiter: int, wanted: Any, cells: Any, ends: Any) -> int:
    """Copy the wanted cells end to end, with nan for a blank. Returns their number, or -1 for a ragged row."""
    spaced, one = delimiter == _SPACE, np.uint64(1)
    other_delimiter = _TAB if spaced else delimiter
    at, size, count, column = np.uint64(0), np.uint64(0), 0, 0
    ends[0] = 0
    while at < len(text):
        first, start = at, size
        while text[at] != delimiter and text[at] != _LINE_END and text[at] != other_delimiter:
            cells[size] = text[at]
            at, size = at + one, size + one
        row_ends = text[at] == _LINE_END
        if at > first or not (spaced or (row_ends and column == 0)):
            if column == len(wanted):
                return -1
            if not wanted[column]:
                size = start
            else:
                if at == first:
                    cells[size], cells[size + one], cells[size + one + one] = _N, _A, _N
                    size += np.uint64(3)
                count += 1
                ends[count] = size
            column += 1
        if row_ends:
            if 0 < column < len(wanted):
                return -1
            column = 0
        at += one
    return count
