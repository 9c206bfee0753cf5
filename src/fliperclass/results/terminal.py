"""A result table for the eye."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from fliperclass.results.columns import Row

# Column, heading and, for a number, its format.
_SHOWN = [
    ("star_id", "star", ""),
    ("class_name", "class", ""),
    ("probability", "prob", ".2f"),
    ("teff", "Teff/K", ".0f"),
    ("oscillations", "oscillations", ""),
    ("numax", "numax/µHz", ".1f"),
    ("dnu", "dnu/µHz", ".2f"),
    ("mass", "mass/Msun", ".2f"),
    ("period", "period/d", ".5g"),
    ("stability", "stability", ".2f"),
]
PAGE_ROWS = 1000  # aligned together, so that memory stays flat


def readable_lines(parts: Iterable[Any]) -> Iterator[str]:
    """The main columns, aligned, of some Arrow tables. One that is empty in every row is left out."""
    names = [*(name for name, *_ in _SHOWN), "status", "flags", "message"]
    rows = (row for part in parts for row in part.select(names).to_pylist())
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


def _cells(row: Row) -> list[str]:
    row["class_name"] = row["class_name"] or row["status"]
    cells = ["" if row[name] is None else format(row[name], spec) for name, _, spec in _SHOWN]
    notes = ": ".join(filter(None, (row["flags"].replace(";", ", "), row["message"])))
    return [printable(cell) for cell in (*cells, notes)]
