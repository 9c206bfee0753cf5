"""Star ids: one spelling for each, and the ids that file names carry."""

import os
import re
from unicodedata import normalize

# Every way to write a catalogue before its number, as a pattern for text in lower case.
PREFIXES = {
    "TIC": r"tic(?:[ _-]?id)?",
    "KIC": r"kic(?:[ _-]?id)?|kplr|kepid",
    "EPIC": r"epic(?:[ _-]?id)?|ktwo",
    "Gaia DR3": r"gaia[ _-]?e?dr3",
    "Gaia DR2": r"gaia[ _-]?dr2",
}
_ID = re.compile(f"(?:{'|'.join(f'({prefix})' for prefix in PREFIXES.values())})[ _:#-]*([0-9]{{1,25}})")
_CATALOGUES = tuple(PREFIXES)
_CANONICAL = re.compile(f"(?:{'|'.join(PREFIXES)}) [0-9]+")

_IN_NAME = re.compile(
    rf"(?:tess\d{{13}}-s\d{{4}}-(?=\d{{16}})|tess_phot_|qlp_tess_ffi_s\d{{4}}-|^tess(?=\d{{1,11}}-s\d)"
    rf"|(?<![a-z])(?:{PREFIXES['TIC']})[ _-]*)(?P<TIC>\d{{1,16}})(?!\d)"
    rf"|(?<![a-z])(?:{PREFIXES['KIC']})[ _-]*(?P<KIC>\d{{1,10}})(?!\d)"
    rf"|(?:_k2_(?:llc|lightcurve)_|(?<![a-z])(?:{PREFIXES['EPIC']})[ _-]*)(?P<EPIC>\d{{1,10}})(?!\d)",
    re.ASCII,
)
_USUAL_SUFFIXES = frozenset(("fits", "csv", "txt", "dat"))  # spares most names the slower pattern
_SUFFIXES = re.compile(r"(?<=.)(\.[A-Za-z][A-Za-z0-9]{0,7})?(\.(gz|bz2|xz))?$", re.IGNORECASE)


def canonical_id(text: str) -> str:
    """`tic0123` and `TIC-123` give `TIC 123`; any other name only loses the space around it."""
    text = normalize("NFKC", text).strip()
    match = _ID.fullmatch(text.lower())
    if match is None:
        return text
    *prefixes, number = match.groups()
    return next(f"{name} {int(number)}" for name, prefix in zip(_CATALOGUES, prefixes, strict=True) if prefix)


def is_mission_id(star_id: str) -> bool:
    """Whether a canonical id names a star for certain, so that its files belong together."""
    return _CANONICAL.fullmatch(star_id) is not None


def file_name(path: str | os.PathLike[str]) -> str:
    """The last part of a path or URL."""
    return os.fspath(path).partition("::")[0].replace(os.sep, "/").rpartition("/")[2]


def mission_id_in_name(path: str | os.PathLike[str]) -> str | None:
    match = _IN_NAME.search(file_name(path).lower())
    return f"{match.lastgroup} {int(match[match.lastgroup])}" if match and match.lastgroup else None


def id_from_name(path: str | os.PathLike[str]) -> str:
    """The mission id in a file's name, else that name without its suffixes."""
    return mission_id_in_name(path) or stem(os.fspath(path))


def stem(path: str) -> str:
    """A file's name without its suffixes."""
    name = file_name(path)
    start, _, suffix = name.rpartition(".")
    return start if start and suffix in _USUAL_SUFFIXES else _SUFFIXES.sub("", name, count=1)
