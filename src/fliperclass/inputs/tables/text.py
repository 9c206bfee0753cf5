"""Text tables: CSV, ECSV and columns apart by blanks. Arrow parses; what it refuses is tidied first."""

import csv
import io
import re
from collections.abc import Generator, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from fliperclass.errors import InputError
from fliperclass.inputs.content import Content
from fliperclass.inputs.names import is_flag
from fliperclass.inputs.products import GOOD_LETTER
from fliperclass.inputs.tables.arrow import to_numpy
from fliperclass.inputs.tables.base import Columns, Table
from fliperclass.inputs.tables.cells import BLANKS, is_number, to_number
from fliperclass.inputs.tables.described import described_format, read_described
from fliperclass.inputs.tables.layout import COMMENT_MARKS, LONGEST_LINE, SPACE, Layout, sniff, without_space_in_ids
from fliperclass.inputs.tables.numeric import plain_numbers

_BLOCK_CHARS = 1 << 19  # holds any header, and repays a call of Arrow's reader
_NUMERIC_CHARS = 1 << 16  # with its cells, it stays in the processor's cache
_TIDIED_CHARS = 1 << 13
_LINE_OF_NUMBERS = re.compile(r"(?:#.*\n)*+[-+.\deE,; \tna]{1000}")


def open_text(content: Content) -> Table:
    blocks = _blocks(content, _BLOCK_CHARS)
    first, whole = next(blocks)
    blocks.close()
    if first.isspace() or not first:
        raise InputError("is empty")
    if format_name := described_format(first):
        return read_described(content, format_name)
    if _LINE_OF_NUMBERS.match(first):
        if not whole:
            raise InputError("has very long lines of numbers: if time and flux are its rows, save them as columns")
        first = _rows_as_columns(first)
    try:
        return TextTable(content, sniff(first), first if whole else None)
    except csv.Error as error:
        raise InputError(f"is not a text table ({error})") from error


class TextTable(Table):
    format = "text"

    def __init__(self, content: Content, layout: Layout, text: str | None) -> None:
        """`text` is all of the content, if that is short."""
        self._content, self._layout, self._text = content, layout, text
        self.names, self.units, self.named, self.numeric = layout.names, layout.units, layout.named, layout.numeric
        self.header = layout.keywords

    def batches(self, numbers: Sequence[str], text: Sequence[str] = ()) -> Iterator[Columns]:
        start, size = self._layout.start, _BLOCK_CHARS if text else min(_BLOCK_CHARS, _NUMERIC_CHARS)
        for block, _ in _blocks(self._content, size) if self._text is None else [(self._text, True)]:
            block, start = block[start:], max(start - len(block), 0)
            if not text and (columns := self._plain(block, tuple(numbers))):
                yield columns
                continue
            for parsed in self._parsed(block, tuple(numbers), tuple(text)):
                yield {name: to_numpy(parsed[name]) for name in numbers} | {
                    name: parsed[name].combine_chunks() for name in text
                }

    def _plain(self, block: str, numbers: tuple[str, ...]) -> Columns | None:
        if self._layout.decimal != "." or '"' in block or "#" in block:
            return None
        wanted, in_order = _marked(tuple(self.names), numbers)
        rows = plain_numbers(block, self._layout.delimiter, wanted)
        return None if rows is None else dict(zip(in_order, rows.T.copy(), strict=True))

    def _parsed(self, block: str, numbers: tuple[str, ...], text: tuple[str, ...]) -> Iterator[Any]:
        """Tidying is slow, so a block that Arrow refuses is halved until the fault lies in a small part."""
        layout = self._layout
        if block.isspace() or not block:
            return
        if layout.delimiter == SPACE:
            block = _single_spaced(block if layout.numeric else without_space_in_ids(block))
        parsed = None
        if "#" not in block or not (block.startswith("#") or "\n#" in block):
            parsed = _parse(block, tuple(self.names), layout.delimiter, layout.decimal, numbers, text)
        middle = block.find("\n", len(block) // 2, -1) + 1
        if parsed is not None:
            yield parsed
        elif len(block) > _TIDIED_CHARS and middle and block.count('"', 0, middle) % 2 == 0:
            yield from self._parsed(block[:middle], numbers, text)
            yield from self._parsed(block[middle:], numbers, text)
        elif (
            parsed := _parse(self._tidy(block, numbers, text), (*numbers, *text, ""), ",", ".", numbers, text)
        ) is None:
            raise InputError("is not a table that can be read")
        else:
            yield parsed

    def _tidy(self, block: str, numbers: tuple[str, ...], text: tuple[str, ...]) -> str:
        """The wanted cells as plain CSV, without comments, repeated headers and footers."""
        number_at, text_at = ([self.names.index(name) for name in names] for names in (numbers, text))
        lines = (line for line in io.StringIO(block) if not line.lstrip().startswith(COMMENT_MARKS))
        tidy = io.StringIO()
        writer = csv.writer(tidy)
        row: list[str] = []
        try:
            for row in csv.reader(lines, delimiter=self._layout.delimiter, skipinitialspace=True):
                if not self._is_remark(row, number_at):
                    cells = self._full_width(row)
                    writer.writerow([*(self._number(cells, at) for at in number_at), *(cells[at] for at in text_at), 0])
        except csv.Error as error:
            raise InputError(f"is not a table that can be read ({error})") from error
        if not block.endswith("\n") and row and is_number(row[0]) and len(row) < len(self.names) and not text:
            raise InputError(f"is cut short, in the row that starts {self._quote(row)}")
        return tidy.getvalue() or "\n"

    def _is_remark(self, row: list[str], number_at: list[int]) -> bool:
        """An empty row, the header once more, or words such as "Total" or "end of data" where a row's time belongs."""
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells[:2] == self.names[:2]:
            return True
        if self._layout.numeric:
            return cells[0][:1].isalpha() and cells[0].isprintable() and not is_number(cells[0]) and 0 in number_at
        return len(cells) != len(self.names) and not any(map(is_number, cells)) and self._layout.delimiter == SPACE

    def _full_width(self, row: list[str]) -> list[str]:
        width = len(self.names)
        spare = "".join(row[width:]).strip()
        # With blanks for delimiters, there is no telling which cell of a short row is the missing one.
        unplaced = self._layout.delimiter == SPACE and 1 < len(row) < width and "nan" not in map(str.lower, row)
        if unplaced or (spare and not spare.startswith("#")):
            raise InputError(f"has {len(row)} fields, not {width}, in the row that starts {self._quote(row)}")
        return row + [""] * (width - len(row))

    def _number(self, row: list[str], at: int) -> float:
        try:
            return to_number(row[at], self._layout.decimal)
        except ValueError:
            if is_flag(self.names[at]) and len(letter := row[at].strip()) == 1:
                return float(letter != GOOD_LETTER)
            cell = f"{row[at].strip()[:30]!r} in the column {self.names[at]}"
            raise InputError(f"has {cell}, which is not a number, in the row that starts {self._quote(row)}") from None

    def _quote(self, row: list[str]) -> str:
        return repr(self._layout.delimiter.join(row)[:40])


@lru_cache(maxsize=64)
def _marked(names: tuple[str, ...], wanted: tuple[str, ...]) -> tuple[Any, list[str]]:
    return np.array([name in wanted for name in names], np.uint8), [name for name in names if name in wanted]


def _blocks(content: Content, size: int) -> Generator[tuple[str, bool], None, None]:
    """The text in pieces of whole rows, and whether each is the last."""
    rest = ""
    for piece, last in content.text(size):
        if "\0" in piece:
            raise InputError("is damaged, or of a format that cannot be read: it is not FITS, Parquet or text")
        block = rest + piece
        end = len(block) if last else _end_of_rows(block)
        block, rest = block[:end], block[end:]
        if block or last:
            yield block, last


def _end_of_rows(block: str) -> int:
    """A quoted cell may run over several lines. No row is waited for beyond the longest that we take."""
    end = whole_lines = block.rfind("\n") + 1
    quotes = block.count('"', 0, end) if '"' in block else 0
    while quotes % 2:
        start = block.rfind("\n", 0, end - 1) + 1
        quotes, end = quotes - block.count('"', start, end), start
    return end if len(block) - end < LONGEST_LINE else whole_lines or len(block)


def _rows_as_columns(text: str) -> str:
    """`numpy.savetxt(name, (time, flux))` writes one line of times and one of fluxes."""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    rows = [re.split(r"[,;\s]+", line.strip(", \t")) for line in lines[:4]]
    if len(rows) > 3 or len(set(map(len, rows))) > 1:
        return text
    return "\n".join(map(",".join, zip(*rows, strict=True)))


def _single_spaced(block: str) -> str:
    """One space between cells, and none at the ends of a line."""
    codes = np.frombuffer(f"\n{block}".encode(), np.uint8)
    blank = (codes == ord(" ")) | (codes == ord("\t"))
    parting = blank | (codes == ord("\n"))
    if "\t" not in block and not (parting[1:] & parting[:-1]).any():
        return block.rstrip(" ")
    kept = codes[1:][~(blank[1:] & parting[:-1])]
    return kept.tobytes().decode().replace("\t", " ").replace(" \n", "\n").rstrip(" ")


def _parse(block: str, *settings: Any) -> Any:
    try:
        return arrow_csv.read_csv(pa.BufferReader(block.encode()), *_arrow_options(*settings))
    except pa.ArrowInvalid:
        return None


@lru_cache(maxsize=64)
def _arrow_options(
    names: tuple[str, ...], delimiter: str, decimal: str, numbers: tuple[str, ...], text: tuple[str, ...]
) -> tuple[Any, Any, Any]:
    types = dict.fromkeys(numbers, pa.float64()) | dict.fromkeys(text, pa.string())
    return (
        arrow_csv.ReadOptions(use_threads=False, column_names=names),
        arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        arrow_csv.ConvertOptions(
            column_types=types, include_columns=list(types), null_values=BLANKS, decimal_point=decimal
        ),
    )
