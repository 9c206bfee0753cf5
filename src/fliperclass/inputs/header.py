"""From the keywords of a FITS header, or their like in comments and objects, to a star's metadata."""

import math
import re
from collections.abc import Mapping
from typing import Any

from fliperclass.inputs.ids import file_name, id_from_name, mission_id_in_name
from fliperclass.metadata import LOGG_RANGE, MAG_RANGE, PLACEHOLDERS, RADIUS_RANGE_RSUN, TEFF_RANGE_K, Metadata
from fliperclass.missions import MISSION_OF
from fliperclass.star_ids import canonical_id, is_mission_id

Header = Mapping[str, Any]  # keywords in capitals, as in FITS

FIRST_EPIC = 201_000_000  # K2 files hold the EPIC number under Kepler's keyword
_SECTOR_IN_NAME = re.compile(r"[-_]s(?:ector)?[-_]?(\d{1,4})(?![0-9a-z])", re.IGNORECASE)
_ANY, _ID = (-1e300, 1e300), (1.0, 1e300)

# Each in order of preference.
_TIC, _KIC, _NAMES = ("TICID", "TIC_ID", "TIC"), ("KEPLERID", "KIC", "EPIC"), ("OBJECT", "LABEL", "STAR_ID", "NAME")
_SECTOR, _MAG = ("SECTOR", "QUARTER", "CAMPAIGN"), ("TESSMAG", "TMAG", "KEPMAG")
_TEFF, _RADIUS, _LOGG = ("TEFF", "TICTEFF"), ("RADIUS", "TICRAD"), ("LOGG", "TICLOGG")

# All that is taken from a FITS header. The columns of an archive's product say what the last few would.
PRODUCT_KEYWORDS = (
    *(*_TIC, *_KIC, *_NAMES, *_SECTOR, *_MAG, *_TEFF, *_RADIUS, *_LOGG),
    *("TELESCOP", "MISSION", "RA_OBJ", "DEC_OBJ", "CROWDSAP", "CREATOR"),
)
KEYWORDS = (*PRODUCT_KEYWORDS, "ORIGIN", "TIMEUNIT", "BJDREFI", "BJDREFF")


def number(header: Header, keys: tuple[str, ...], limits: tuple[float, float] = _ANY) -> float:
    """The first of these keywords that holds a number within the limits; NaN if there is none."""
    for key in keys:
        value: Any = header.get(key)
        if value is not None:
            try:
                value = value if type(value) is float else float(getattr(value, "value", value))
            except (TypeError, ValueError):
                continue
            if limits[0] <= value <= limits[1]:
                return value
    return math.nan


def stellar_value(header: Header, keys: tuple[str, ...], limits: tuple[float, float]) -> float:
    """As `number`. eleanor, for one, writes zero for "unknown", and others 99999."""
    value = number(header, keys, limits)
    if value == 0 or value in PLACEHOLDERS:
        return stellar_value(header, keys[1:], limits)
    return value


def _mission(header: Header) -> str:
    telescope = str(header.get("TELESCOP") or header.get("MISSION") or "").strip().upper()
    if telescope in ("KEPLER", "K2"):
        is_k2 = telescope == "K2" or header.get("MISSION") == "K2" or header.get("CAMPAIGN") is not None
        return "K2" if is_k2 else "Kepler"
    return "TESS" if telescope == "TESS" else ""


def _star_id(header: Header, mission: str) -> str:
    if (tic := number(header, _TIC, _ID)) > 0:
        return f"TIC {int(tic)}"
    if (kepler := number(header, _KIC, _ID)) > 0 and mission != "TESS":
        return f"{'EPIC' if mission == 'K2' or kepler >= FIRST_EPIC else 'KIC'} {int(kepler)}"
    names = [canonical_id(str(header.get(key) or "")) for key in _NAMES]
    named = next(filter(is_mission_id, names), "")
    # lightkurve writes a bare number, and the mission says whose it is; a longer one is Gaia's.
    if not named and mission and re.fullmatch(r"[0-9]{1,11}", names[0]):
        return next(f"{name} {int(names[0])}" for name, owner in MISSION_OF.items() if owner == mission)
    return named


def _object_name(header: Header) -> str:
    name = canonical_id(str(header.get("OBJECT") or ""))
    return "" if name.lower() in ("none", "unknown", "n/a", "nan") else name


def _sector_in_name(path: str) -> int | None:
    match = _SECTOR_IN_NAME.search(file_name(path))
    return int(match[1]) if match and mission_id_in_name(path) else None


def metadata(header: Header, path: str = "") -> Metadata:
    """The id falls back on the file's name; the mission stays empty unless the header states it."""
    if not header:
        return Metadata(id_from_name(path), path, sector=_sector_in_name(path))
    mission, sector = _mission(header), number(header, _SECTOR, (0, 1e6))
    return Metadata(
        star_id=_star_id(header, mission) or mission_id_in_name(path) or _object_name(header) or id_from_name(path),
        file=path,
        mission=mission,
        sector=int(sector) if sector >= 0 else _sector_in_name(path),
        teff=stellar_value(header, _TEFF, TEFF_RANGE_K),
        mag=stellar_value(header, _MAG[-1:] if mission in ("Kepler", "K2") else _MAG, MAG_RANGE),
        radius=stellar_value(header, _RADIUS, RADIUS_RANGE_RSUN),
        logg=stellar_value(header, _LOGG, LOGG_RANGE),
        ra=number(header, ("RA_OBJ",)),
        dec=number(header, ("DEC_OBJ",)),
        crowdsap=number(header, ("CROWDSAP",)),
    )
