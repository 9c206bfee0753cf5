r"""File names in a row, as text that every format holds and that gives the names back.

A byte that is not UTF-8 is spelt as Python spells it, such as \udce9.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

_ONE_FILE = re.compile(r"(?:[^;]|;;)+")
_CODE = "u(dc[89a-f][0-9a-f]|005c)"
_ESCAPE = re.compile(rf"\\{_CODE}")
_LIKE_AN_ESCAPE = re.compile(rf"\\(?={_CODE})")


def as_text(text: str) -> str:
    """Text that may hold a file's name, made fit for UTF-8."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def join_files(paths: Iterable[str]) -> str:
    joined = ";".join([path.replace(";", ";;") for path in paths])
    return as_text(_LIKE_AN_ESCAPE.sub(r"\\u005c", joined) if "\\" in joined else joined)


def files_of(row: Mapping[str, Any]) -> list[str]:
    """The paths and URLs of a result row."""
    joined = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), row["files"])
    return [path.replace(";;", ";") for path in _ONE_FILE.findall(joined)]
