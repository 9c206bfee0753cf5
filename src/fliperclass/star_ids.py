"""One spelling for each star's id."""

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
