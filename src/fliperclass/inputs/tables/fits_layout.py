"""The quick way into an archive's FITS files, thousands of which share one layout.

rustfits works out the layout from the first such file. In the next ones it parses only the cards that we use, and numpy
takes the rows from where they lie. Whatever is not a plain archive product, and whatever is damaged, is left to
rustfits alone, which takes about four times as long.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import rustfits

from fliperclass.inputs.header import PRODUCT_KEYWORDS
from fliperclass.inputs.products import recognise
from fliperclass.inputs.tables.base import Columns, Table
from fliperclass.inputs.tables.memory import MemoryTable
from fliperclass.units import Integers

BLOCK_BYTES, _CARD_BYTES = 2880, 80
_HEADERS_BYTES = 20 * BLOCK_BYTES  # SPOC's take seven blocks
_CARD, _KEYWORD = np.dtype(f"V{_CARD_BYTES}"), np.dtype(np.uint64)  # a keyword fills a card's first eight bytes
_STRUCTURE = ("SIMPLE", "BITPIX", "NAXIS", "XTENSION", "PCOUNT", "GCOUNT", "TFIELDS", "TTYPE", "TFORM", "TUNIT")
_UNUSUAL = ("TSCAL", "TZERO", "TNULL", "ZTABLE")
_ROWS = "NAXIS2"
_FIRST_CARDS = (0, 1, 2)  # SIMPLE, BITPIX and NAXIS, which make a header of the cards after them


@dataclass(slots=True)
class _Layout:
    cards: int  # before the first row, blank ones included
    keywords: bytes  # of all those cards
    structure_at: Integers
    structure: bytes  # the cards that place the columns
    used: tuple[str, ...]
    used_at: Integers
    names: tuple[str, ...]
    units: dict[str, str | None]
    row: np.dtype[Any] | None  # None unless the columns are a product's, and hold plain numbers

    def fits(self, content: bytes) -> bool:
        return (
            len(content) >= self.cards * _CARD_BYTES
            and _keywords(content, self.cards) == self.keywords
            and _cards(content, self.cards, self.structure_at) == self.structure
        )

    def header(self, content: bytes) -> dict[str, Any]:
        block = (_cards(content, self.cards, self.used_at) + b"END").ljust(BLOCK_BYTES * (1 + len(self.used_at) // 36))
        parsed = rustfits.FITS.from_bytes(block, lenient=True)[0].header.to_dict()
        return {key: parsed[key]["value"] for key in self.used}


_recent: deque[_Layout] = deque(maxlen=32)


class LaidOutTable(Table):
    format = "FITS"

    def __init__(self, content: bytes, layout: _Layout, header: dict[str, Any]) -> None:
        self._content, self._layout, self._rows = content, layout, header[_ROWS]
        self.names, self.units, self.header = layout.names, layout.units, header

    def columns(self, numbers: Sequence[str]) -> Columns:
        """Views of the file's bytes, which are big-endian."""
        rows = np.frombuffer(self._content, self._layout.row, self._rows, self._layout.cards * _CARD_BYTES)
        return {name: rows[name] for name in numbers}

    def batches(self, numbers: Sequence[str], text: Sequence[str] = ()) -> Iterator[Columns]:
        return MemoryTable(self.columns([*numbers, *text])).batches(numbers, text)


def laid_out(content: bytes) -> LaidOutTable | None:
    """None if the file needs the general reader."""
    for layout in tuple(_recent):
        if layout.fits(content):
            break
    else:
        if (learnt := _learn(content)) is None:
            return None
        _recent.appendleft(layout := learnt)
    if layout.row is None:
        return None
    header = layout.header(content)
    room = (len(content) - layout.cards * _CARD_BYTES) // layout.row.itemsize
    return LaidOutTable(content, layout, header) if type(header[_ROWS]) is int and 0 <= header[_ROWS] <= room else None


def _keywords(content: bytes, cards: int) -> bytes:
    return np.ndarray(cards, _KEYWORD, content, 0, (_CARD_BYTES,)).tobytes()


def _cards(content: bytes, cards: int, places: Integers) -> bytes:
    return np.ndarray(cards, _CARD, content).take(places).tobytes()


def _learn(content: bytes) -> _Layout | None:
    hdus = rustfits.FITS.from_bytes(content[:_HEADERS_BYTES], lenient=True).hdus
    if len(hdus) < 2 or hdus[0].has_data or not isinstance(hdus[1], rustfits.TableHDU):
        return None
    keys = [card[:8].rstrip() for hdu in hdus[:2] for card in _in_blocks(hdu.header.cards)]
    keywords = _keywords(content, len(keys))
    if keywords != "".join(key.ljust(8) for key in keys).encode():  # the cards do not lie where we take them to
        return None
    table, row = hdus[1], hdus[1].dtype.newbyteorder(">")
    plain = row.itemsize == table.header["NAXIS1"] and all(row[name].kind in "fiu" for name in row.names)
    plain = plain and not any(key.startswith(_UNUSUAL) for key in keys) and _ROWS not in hdus[0].header
    structure_at = np.array([at for at, key in enumerate(keys) if key.startswith(_STRUCTURE) and key != _ROWS])
    used = {
        key: keys.index(key) for key in (_ROWS, *PRODUCT_KEYWORDS) if key in keys
    }  # the primary header's come first
    return _Layout(
        cards=len(keys),
        keywords=keywords,
        structure_at=structure_at,
        structure=_cards(content, len(keys), structure_at),
        used=tuple(used),
        used_at=np.array([*_FIRST_CARDS, *used.values()]),
        names=row.names,
        units=table.units,
        row=row if plain and recognise({name.lower() for name in row.names}) else None,
    )


def _in_blocks(cards: list[str]) -> list[str]:
    return cards + [""] * (-len(cards) % (BLOCK_BYTES // _CARD_BYTES))
