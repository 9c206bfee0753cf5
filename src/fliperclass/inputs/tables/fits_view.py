"""The quick way into an archive's FITS file: rustfits reads the two headers, and numpy views the rows where they lie.

rustfits alone works out the columns anew for each file and copies cell by cell, which takes twice as long in all.
Whatever is not a plain archive product, and whatever is damaged, is left to it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import rustfits

from fliperclass.inputs.products import recognise
from fliperclass.inputs.tables.base import Batch
from fliperclass.inputs.tables.memory import MemoryTable

BLOCK_BYTES, _CARD_BYTES = 2880, 80
_HEADERS_BYTES = 10 * BLOCK_BYTES  # SPOC's take seven blocks
_RECODED = ("TSCAL", "TZERO", "TNULL", "ZTABLE")
_FIRST_SHARED_CARD = 5  # the one before counts the rows


class _Columns(NamedTuple):
    cards: list[str]  # those that describe them
    names: tuple[str, ...]
    units: dict[str, str | None]
    row: np.dtype[Any] | None  # None unless they are a product's, and hold plain numbers


_last_seen: dict[tuple[int, str], _Columns] = {}


class ViewedTable(MemoryTable):
    format = "FITS"

    def __init__(self, rows: Any, columns: _Columns, header: Any, table_header: Any) -> None:
        self._columns, self.names, self.units = rows, columns.names, columns.units
        self.header, self.table_header = header, table_header

    def columns(self, numbers: Sequence[str]) -> Batch:
        return {name: self._columns[name] for name in numbers}


def view(content: bytes) -> ViewedTable | None:
    hdus = rustfits.FITS.from_bytes(content[:_HEADERS_BYTES], lenient=True).hdus
    if len(hdus) < 2 or not isinstance(hdus[1], rustfits.TableHDU):
        return None
    header, table_header = hdus[0].header, hdus[1].header
    cards = table_header.cards
    columns = _columns(hdus[1], cards)
    header_start = _in_blocks(len(header.cards))
    if columns.row is None or not content.startswith(b"END ", header_start + (len(cards) - 1) * _CARD_BYTES):
        return None
    rows = np.frombuffer(content, columns.row, max(table_header["NAXIS2"], 0), header_start + _in_blocks(len(cards)))
    return ViewedTable(rows, columns, header, table_header)


def _in_blocks(cards: int) -> int:
    return -(-cards * _CARD_BYTES // BLOCK_BYTES) * BLOCK_BYTES


def _columns(hdu: Any, cards: list[str]) -> _Columns:
    key = len(cards), cards[3]  # the bytes in a row
    columns = _last_seen.get(key)
    if columns is None or cards[_FIRST_SHARED_CARD : _FIRST_SHARED_CARD + len(columns.cards)] != columns.cards:
        row = hdu.dtype.newbyteorder(">")
        plain = row.itemsize == hdu.header["NAXIS1"] and all(row[name].kind in "fiu" for name in row.names)
        plain = plain and not any(card.startswith(_RECODED) for card in cards)
        is_product = recognise({name.lower() for name in row.names}) is not None
        last = max(at for at, card in enumerate(cards) if card.startswith(("TTYPE", "TFORM", "TUNIT", *_RECODED)))
        columns = _Columns(
            cards[_FIRST_SHARED_CARD : last + 1], row.names, hdu.units, row if plain and is_product else None
        )
        _last_seen[key] = columns
    return columns
