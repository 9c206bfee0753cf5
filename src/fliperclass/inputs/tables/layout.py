"""How a text table is laid out, judged from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from fliperclass.errors import InputError
from fliperclass.inputs.names import INDEX, is_known, is_unit, parse
from fliperclass.inputs.tables import notes
from fliperclass.inputs.tables.cells import is_number

COMMENT_MARKS = ("#", "%", "!", "//", "\\")
SPACE = " "  # as a delimiter, any run of blanks
LONGEST_LINE = 1 << 16
_DELIMITERS = "\t;|,"
_ROWS_ENOUGH, _LINES_AT_MOST = 8, 200
_PLAIN_CSV = re.compile(rf"([A-Za-z]\w*(?:,[A-Za-z]\w*)+\n)((?:-?[0-9][-+.,0-9eE]*\n){{{_ROWS_ENOUGH}}})")
_RULE = re.compile(r"(?=.*[-=]{3})[-=+|:;,\s]*")
_DIGIT_FIRST = re.compile(r"\W{0,3}(?:[A-Za-z]{3,4} ?)?\d")
_SPACED_DECIMAL_COMMAS = re.compile(r"\s*[+-]?\d+,\d+(\s+[+-]?\d+(,\d+)?([eE][+-]?\d+)?)+\s*")
_DECIMAL_COMMA = re.compile(r"[+\-−]?[\d.\s]*,\d+([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+\-−]?[1-9]\d{0,2},\d{3}")
_SPACED_ID = re.compile(r"\b(TIC|KIC|EPIC) (?=\d)")
_TYPES = frozenset({"integer", "int", "long", "float", "double", "string", "char", "ra", "dec", "datetime", "boolean"})
_SPACED_NAME = re.compile(r'"[^"]*"|[^\s(\[]+(?:\s*-\s*24\d+(?:\.\d+)?)?(?:\s*[(\[][^)\]]*[)\]])?')


@dataclass(frozen=True, slots=True)
class Layout:
    delimiter: str
    decimal: str
    names: list[str]  # one for each field of a row
    named: bool
    units: dict[str, str]
    numeric: bool
    keywords: dict[str, str]  # from the comments and titles
    start: int  # where the first row begins


def without_space_in_ids(text: str) -> str:
    """Between blanks, `TIC 123` is one cell."""
    return _SPACED_ID.sub(r"\1", text)


def split(line: str, delimiter: str) -> list[str]:
    line = without_space_in_ids(line) if delimiter == SPACE else line
    if '"' in line:
        line = " ".join(line.split()) if delimiter == SPACE else line
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    return line.split() if delimiter == SPACE else [cell.strip() for cell in line.split(delimiter)]


def sniff(text: str) -> Layout:
    """A folder holds thousands of plain CSV files under one header, which need judging only once."""
    if (plain := _PLAIN_CSV.match(text)) and plain[2].count(",") == _ROWS_ENOUGH * plain[1].count(","):
        return _under_header(plain[1])
    return _judged(text)


@lru_cache(maxsize=64)
def _under_header(line: str) -> Layout:
    return _judged(line + _ROWS_ENOUGH * ("1.5," * line.count(",") + "1.5\n"))


def _judged(text: str) -> Layout:
    comments, lines, starts = _first_lines(text)
    if not lines:
        raise InputError("is empty: it has comments, but no table")
    notes_text = "\n".join(comments)
    delimiter = _delimiter(lines)
    rows = [split(line, delimiter) for line in lines]
    first_number = next((i for i, row in enumerate(rows) if _is_data(row)), len(rows))
    width = Counter(map(len, rows[first_number:] or rows)).most_common(1)[0][0]

    header, names = _header(lines[:first_number], delimiter, width)
    if not names or not any(map(is_known, names)):
        names = notes.listed_names(notes_text, width) or _commented_header(comments, delimiter, width) or names
    first, unit_row = _first_row(lines, rows, header) if header is not None else (first_number, [])
    named = bool(names)
    if not named and first < len(rows) and [cell for cell in rows[first] if cell] in (["0", "1"], ["0", "1", "2"]):
        first += 1  # pandas numbers the columns that have no names
    body = rows[first:]
    if not named and width > 2 and [row[0] for row in body] == [str(row) for row in range(max(len(body), 5))]:
        names = [INDEX]
    names = _distinct(names + [""] * (width - len(names)))
    return Layout(
        delimiter=delimiter,
        decimal=_decimal(body, delimiter),
        names=names,
        named=named,
        units=notes.ecsv_units(comments)
        if notes_text.startswith("# %ECSV")
        else dict(zip(names, unit_row, strict=False)),
        numeric=bool(body) and all(is_number(cell) for cell in body[0] if cell),
        keywords=notes.keywords("\n".join([notes_text, *lines[: first if header is None else header]])),
        start=starts[first],
    )


def _first_lines(text: str) -> tuple[list[str], list[str], list[int]]:
    """The comments at the top, enough other lines to judge by, and where each of those starts and the last ends."""
    comments: list[str] = []
    lines: list[str] = []
    starts, start, rows = [], 0, 0
    while start < len(text) and rows < max(_ROWS_ENOUGH, 2 * (len(lines) - rows)) and len(lines) < _LINES_AT_MOST:
        end = text.find("\n", start) + 1 or len(text)
        line = text[start:end].rstrip("\n")
        if len(line) > LONGEST_LINE:
            raise InputError(f"is not a table with a row for each point or star: a line has {len(line):,} characters")
        if line.lstrip(' "').startswith(COMMENT_MARKS) or line.lower().startswith("sep="):
            if not rows:
                comments.append(line)
        elif line.strip(' \t,;|"\x1a'):
            lines.append(line)
            starts.append(start)
            rows += _DIGIT_FIRST.match(line) is not None
        start = end
    return comments, lines, [*starts, start]


def _delimiter(lines: list[str]) -> str:
    """The mark that gives the most lines the same number of fields."""
    if _SPACED_DECIMAL_COMMAS.fullmatch(lines[-1]) and "\t" not in lines[-1]:
        return SPACE
    best, most = SPACE, len(lines) // 2
    for mark in _DELIMITERS:
        widths = [len(split(line, mark)) if '"' in line else line.count(mark) + 1 for line in lines if mark in line]
        if len(widths) > most and (agreeing := sum(width > 1 for width in widths)) > most:
            score = agreeing + max(map(widths.count, set(widths))) / (len(lines) + 1)
            best, most = (mark, score) if score > most else (best, most)  # type: ignore[assignment]
    return best


def _is_data(row: list[str]) -> bool:
    """A title may hold a number too, as in "Sector 14", and a name may be one; but they are mostly words."""
    numbers = sum(map(is_number, row))
    return numbers > 0 and numbers == sum(map(bool, row))


def _split_names(line: str, delimiter: str, width: int) -> list[str]:
    """A header need not be split as its rows are. Empty if no way gives one name a column."""
    ways = [split(line, delimiter)]
    if delimiter in (SPACE, "\t"):
        spaced = [name.strip('"') for name in _SPACED_NAME.findall(line)]
        ways = [split(line.strip("| "), "|"), split(line, ","), spaced, re.split(r"\s{2,}", line.strip()), *ways]
        ways = ways if delimiter == SPACE else ways[::-1]
    for names in ways:
        if len(names) == width:
            return names
    return ways[0] if delimiter != SPACE and len(ways[0]) > 1 else []


def _header(lines: list[str], delimiter: str, width: int) -> tuple[int | None, list[str]]:
    """Among titles and units, the header is the line with the most names that we know, then the most names."""
    best: tuple[int | None, list[str]] = None, []
    most = (0, 0)
    for index, line in enumerate(lines[:40]):
        names = [] if _RULE.fullmatch(line) else _split_names(line, delimiter, width)
        known = sum(map(is_known, names)) * (not any(map(is_number, names[1:])))
        if (score := (known, sum(map(bool, names)))) > most and (known or len(names) == width == score[1]):
            best, most = (index, names), score
            if known > 1 and len(names) == width:
                break
    return best


def _commented_header(comments: list[str], delimiter: str, width: int) -> list[str]:
    worded = [line.lstrip('#%!/\\ "') for line in comments if any(map(str.isalpha, line))]
    for distance, line in enumerate(reversed(worded[-20:])):
        names = _split_names(line, delimiter, width)
        # Between blanks, or further up, a remark may have as many words as the table has columns.
        is_plain = distance == 0 and (delimiter != SPACE or line.isupper() or (width > 3 and _has_time(names)))
        if len(names) == width and sum(map(is_known, names)) > (0 if is_plain else 1):
            return names
    return []


def _has_time(names: list[str]) -> bool:
    return any(parse(name).role == "time" for name in names)


def _first_row(lines: list[str], rows: list[list[str]], header: int) -> tuple[int, list[str]]:
    """Past the units, and the rule or column types, that may follow the names."""
    first, units = header + 1, []
    while first < min(len(rows), header + 4):
        cells = [cell for cell in rows[first] if cell]
        if not _TYPES.issuperset(cells) and not _RULE.fullmatch(lines[first]):
            ruled = first + 1 < len(rows) and first == header + 1 and _RULE.fullmatch(lines[first + 1])
            named_star = any(parse(name).role == "" and is_known(name) for name in rows[header][:1]) and rows[first][0]
            if any(map(is_number, cells)) or not (ruled or (not named_star and any(map(is_unit, cells)))):
                break
            units = rows[first]
        first += 1
    return first, units


def _decimal(rows: list[list[str]], delimiter: str) -> str:
    cells = [cell for row in rows for cell in row if "," in cell and _DECIMAL_COMMA.fullmatch(cell)]
    if not cells:
        return "."
    if not all(map(_THOUSANDS.fullmatch, cells)):
        return ","
    # 5,800 could be either; but who separates with commas, or writes points elsewhere, means thousands.
    return "." if delimiter == "," or any("." in cell and is_number(cell) for row in rows for cell in row) else ","


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for position, name in enumerate(names, 1):
        seen[name] += 1
        distinct.append(f"col{position}" if not name else name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
