"""A result table for the eye."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from fliperclass.results.columns import Column

# Column, heading and, for a number, its format.
_SHOWN = [
    ("star_id", "star", ""),
    ("class_name", "class", ""),
    ("probability", "prob", ".2f"),
    ("teff", "Teff/K", ".0f"),
    ("oscillations", "oscillations", ""),
    ("numax", "numax/µHz", ".1f"),
    ("stability", "stability", ".2f"),
]
PAGE_ROWS = 1000  # aligned together, so that memory stays flat


def readable_lines(columns: Sequence[Column], lines: Iterable[bytes]) -> Iterator[str]:
    """The main columns, aligned. One that is empty in every row is left out."""
    rows = csv.DictReader((line.decode() for line in lines), [column.name for column in columns])
    headings = [*(heading for _, heading, _ in _SHOWN), "notes"]
    aligns = [*(">" if spec else "<" for *_, spec in _SHOWN), "<"]
    while page := [_cells(row) for row in islice(rows, PAGE_ROWS)]:
        used = [k for k in range(len(headings)) if any(cells[k] for cells in page)]
        widths = {k: max(len(cells[k]) for cells in (headings, *page)) for k in used}
        for cells in (headings, *page):
            yield "  ".join(f"{cells[k]:{aligns[k]}{widths[k]}}" for k in used).rstrip()


def printable(text: str) -> str:
    """Control characters in a file's name must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _cells(row: dict[str, str]) -> list[str]:
    row["class_name"] = row["class_name"] or row["status"]
    cells = [format(float(row[name]), spec) if spec and row[name] else row[name] for name, _, spec in _SHOWN]
    notes = ": ".join(filter(None, (row["flags"].replace(";", ", "), row["message"])))
    return [printable(cell) for cell in (*cells, notes)]
