"""Single cells of a text table, as people and spreadsheets write them."""

import math
import re
from datetime import UTC, datetime
from unicodedata import normalize

from fliperclass.lightcurve.arrays import UNIX_EPOCH_JD

BLANKS = ("", "nan", "NaN", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "None", "--", "-", "---", "...", "?")
_BLANKS = {blank.lower() for blank in BLANKS} | {"–", "—", ".", "indef", "masked", "unknown", "n.a.", "\\n", "nat"}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,' ’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.' ’]\d{3})+(,\d*)?"),
}
_PLAIN = re.compile(r"-?\d+(\.\d*)?([eE][+-]?\d+)?")
_NUMBER = re.compile(r"[+\-−]?(?:(?:\d[\d.,]*|[.,]\d+)(?:[eEdD][+-]?\d+)?|nan|inf)|\d{4}-\d\d-\d\d[T ][\d:.]+Z?", re.I)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def unwrap(cell: str) -> str:
    """Without padding, or the marks that make a spreadsheet keep it as text: ="123" and '123."""
    cell = normalize("NFKC", cell).strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:].removesuffix("'") if cell.startswith("'") else cell


def to_number(cell: str, decimal: str) -> float:
    """NaN for a blank, a Julian date for a date in ISO form, and ValueError for anything else but a number."""
    if decimal == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    cell = unwrap(cell).replace("−", "-").partition(" #")[0].removesuffix("K").strip()
    if cell.lower() in _BLANKS or _SPREADSHEET_ERROR.fullmatch(cell):
        return math.nan
    if cell.lower() in ("true", "false"):
        return float(cell.lower() == "true")
    if cell[4:5] == "-" and cell[7:8] == "-":
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400 + UNIX_EPOCH_JD
    if grouped := _GROUPED[decimal].fullmatch(cell):
        cell = cell.replace(grouped[1][0], "")
    return float(cell.replace(decimal, ".").lower().replace("d", "e"))  # Fortran writes 1.0D+03
