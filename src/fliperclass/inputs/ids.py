"""The ids that file names carry."""

import os
import re

from fliperclass.star_ids import PREFIXES

_IN_NAME = re.compile(
    rf"(?:tess\d{{13}}-s\d{{4}}-(?=\d{{16}})|tess_phot_|qlp_tess_ffi_s\d{{4}}-|^tess(?=\d{{1,11}}-s\d)"
    rf"|(?<![a-z])(?:{PREFIXES['TIC']})[ _-]*)(?P<TIC>\d{{1,16}})(?!\d)"
    rf"|(?<![a-z])(?:{PREFIXES['KIC']})[ _-]*(?P<KIC>\d{{1,10}})(?!\d)"
    rf"|(?:_k2_(?:llc|lightcurve)_|(?<![a-z])(?:{PREFIXES['EPIC']})[ _-]*)(?P<EPIC>\d{{1,10}})(?!\d)",
    re.ASCII,
)
_CATALOGUE_LETTERS = re.compile("ic|k|tess")  # spares other names the slower pattern
_SHORT_DIGITS = 4
# After a short number: a unit, or a number that is more like an id.
_NO_ID = re.compile(
    r"(\.\d+)?[ _-]?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|yrs?|years?|k|x|ppm|stars)"
    r"(?![a-z0-9])|.*\d{6}"
)
_USUAL_SUFFIXES = frozenset(("fits", "csv", "txt", "dat"))  # spares most names the slower pattern
_SUFFIXES = re.compile(r"(?<=.)(\.[A-Za-z][A-Za-z0-9]{0,7})?(\.(gz|bz2|xz))?$", re.IGNORECASE)


def file_name(path: str | os.PathLike[str]) -> str:
    """The last part of a path or URL."""
    return os.fspath(path).partition("::")[0].replace(os.sep, "/").rpartition("/")[2]


def mission_id_in_name(path: str | os.PathLike[str]) -> str | None:
    """None for KIC_30min_9414102.csv or tic_14_261136679.csv, whose first number is a cadence or a sector."""
    name = file_name(path).lower()
    if not _CATALOGUE_LETTERS.search(name):
        return None
    for match in _IN_NAME.finditer(name):
        digits = match[match.lastgroup or 0]
        if len(digits) > _SHORT_DIGITS or not _NO_ID.match(name, match.end()):
            return f"{match.lastgroup} {int(digits)}"
    return None


def id_from_name(path: str | os.PathLike[str]) -> str:
    """The mission id in a file's name, else that name without its suffixes."""
    return mission_id_in_name(path) or stem(os.fspath(path))


def stem(path: str) -> str:
    """A file's name without its suffixes."""
    name = file_name(path)
    start, _, suffix = name.rpartition(".")
    return start if start and suffix in _USUAL_SUFFIXES else _SUFFIXES.sub("", name, count=1)
