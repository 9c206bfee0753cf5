"""Rows as CSV that a spreadsheet can open safely. Arrow's own writer would put every text in quotes."""

import pyarrow as pa
from pyarrow import compute

from fliperclass.results.batches import bytes_of, text_array

# A spreadsheet runs a cell that starts with one of these, and ECSV drops a line that starts with '#'.
# They get a leading apostrophe; so does an apostrophe, which makes the step reversible.
_RISKY_START = r"([=+\-@#' \t\r\n])"
_SPECIAL = rf'^{_RISKY_START}|[,"\r\n]'
_NOTHING, _COMMA, _NEWLINE = text_array(["", ",", "\n"])


def header_line(names: list[str]) -> bytes:
    return (",".join(_escaped(text_array(names)).to_pylist()) + "\n").encode()


def csv_lines(rows: pa.Table) -> bytes:
    if not len(rows):
        return b""
    arrays = [column.combine_chunks() for column in rows.columns]
    cells = [_escaped(array) if array.type == pa.string() else array.cast(pa.string()) for array in arrays]
    cells[-1] = compute.binary_join_element_wise(cells[-1], _NOTHING, _NEWLINE, null_handling="replace")
    return bytes(bytes_of(compute.binary_join_element_wise(*cells, _COMMA, null_handling="replace")))


def unescaped(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    if not compute.any(compute.starts_with(texts, "'")).as_py():
        return texts
    return compute.replace_substring_regex(texts, f"^'{_RISKY_START}", r"\1")


def _escaped(texts: pa.Array) -> pa.Array:
    if not compute.any(compute.match_substring_regex(compute.unique(texts), _SPECIAL)).as_py():
        return texts
    texts = compute.replace_substring_regex(texts, f"^{_RISKY_START}", r"'\1")
    return compute.replace_substring_regex(
        compute.replace_substring(texts, '"', '""'), r'(?s)^(.*[,"\r\n].*)$', r'"\1"'
    )
