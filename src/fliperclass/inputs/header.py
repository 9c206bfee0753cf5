"""From the keywords of a FITS header, or their like in comments and objects, to a star's metadata."""

import math
import re
from typing import Any, Protocol

from fliperclass.inputs.ids import canonical_id, file_name, id_from_name, is_mission_id, mission_id_in_name
from fliperclass.metadata import LOGG_RANGE, MAG_RANGE, PLACEHOLDERS, RADIUS_RANGE_RSUN, TEFF_RANGE_K, Metadata

MISSION_OF = {"TIC": "TESS", "KIC": "Kepler", "EPIC": "K2"}
FIRST_EPIC = 201_000_000  # K2 files hold the EPIC number under Kepler's keyword
_SECTOR_IN_NAME = re.compile(r"[-_]s(?:ector)?[-_]?(\d{1,4})(?![0-9a-z])", re.IGNORECASE)


class Header(Protocol):
    def get(self, key: str, /) -> Any: ...


def number(header: Header, *keys: str) -> float:
    """The first of these keywords that holds a finite number; NaN if they are blank or absent."""
    for key in keys:
        value = header.get(key)
        if value is not None:
            try:
                value = float(getattr(value, "value", value))
            except (TypeError, ValueError):
                continue
            if math.isfinite(value):
                return value
    return math.nan


def _positive(header: Header, *keys: str) -> float:
    """eleanor, for one, writes zero for "unknown"."""
    for key in keys:
        if (value := number(header, key)) > 0:
            return value
    return math.nan


def within(header: Header, limits: tuple[float, float], *keys: str) -> float:
    """The first of these keywords that holds a possible value. Zero stands for "unknown" in all of them."""
    for key in keys:
        if limits[0] <= (value := number(header, key)) <= limits[1] and value and value not in PLACEHOLDERS:
            return value
    return math.nan


def _mission(header: Header) -> str:
    telescope = str(header.get("TELESCOP") or header.get("MISSION") or "").strip().upper()
    if telescope in ("KEPLER", "K2"):
        is_k2 = telescope == "K2" or header.get("MISSION") == "K2" or header.get("CAMPAIGN") is not None
        return "K2" if is_k2 else "Kepler"
    return "TESS" if telescope == "TESS" else ""


def _star_id(header: Header, mission: str) -> str:
    tic = _positive(header, "TICID", "TIC_ID", "TIC")
    if tic > 0:
        return f"TIC {int(tic)}"
    kepler = _positive(header, "KEPLERID", "KIC", "EPIC")
    if kepler > 0 and mission != "TESS":
        return f"{'EPIC' if mission == 'K2' or kepler >= FIRST_EPIC else 'KIC'} {int(kepler)}"
    names = [canonical_id(str(header.get(key) or "")) for key in ("OBJECT", "LABEL", "STAR_ID", "NAME")]
    named = next(filter(is_mission_id, names), "")
    # lightkurve writes a bare number, and the mission says whose it is; a longer one is Gaia's.
    if not named and mission and re.fullmatch(r"[0-9]{1,11}", names[0]):
        return next(f"{name} {int(names[0])}" for name, owner in MISSION_OF.items() if owner == mission)
    return named


def _object_name(header: Header) -> str:
    name = canonical_id(str(header.get("OBJECT") or ""))
    return "" if name.lower() in ("none", "unknown", "n/a", "nan") else name


def metadata(header: Header, path: str = "") -> Metadata:
    """The id falls back on the file's name; the mission stays empty unless the header states it."""
    mission = _mission(header)
    sector = number(header, "SECTOR", "QUARTER", "CAMPAIGN")
    if math.isnan(sector) and mission_id_in_name(path) and (match := _SECTOR_IN_NAME.search(file_name(path))):
        sector = int(match[1])
    magnitudes = ("KEPMAG",) if mission in ("Kepler", "K2") else ("TESSMAG", "TMAG", "KEPMAG")
    return Metadata(
        star_id=_star_id(header, mission) or mission_id_in_name(path) or _object_name(header) or id_from_name(path),
        file=path,
        mission=mission,
        sector=None if math.isnan(sector) else int(sector),
        teff=within(header, TEFF_RANGE_K, "TEFF", "TICTEFF"),
        mag=within(header, MAG_RANGE, *magnitudes),
        radius=within(header, RADIUS_RANGE_RSUN, "RADIUS", "TICRAD"),
        logg=within(header, LOGG_RANGE, "LOGG", "TICLOGG"),
        ra=number(header, "RA_OBJ"),
        dec=number(header, "DEC_OBJ"),
    )
