"""The units that a column's name or label states."""

import re
from functools import lru_cache

from fliperclass.missions import BKJD, BTJD


def meanings(spellings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


TIME_WORDS = meanings(
    {
        "d": "d day days bjd btjd bkjd jd hjd mjd tjd bmjd rjd julian",
        "h": "h hr hrs hour hours",
        "min": "min mins minute minutes",
        "s": "s sec secs second seconds",
    }
)
FLUX_WORDS = meanings(
    {
        "ppm": "ppm",
        "ppt": "ppt ppth",
        "percent": "percent pct %",
        "mmag": "mmag millimag",
        "mag": "mag mags magnitude magnitudes",
        "counts": "electron electrons counts count ct cts adu dn jy mjy",
    }
)
_ORIGINS_JD = {"btjd": BTJD, "tjd": BTJD, "bkjd": BKJD, "mjd": 2400000.5, "bmjd": 2400000.5}
_BAND_MAGNITUDE = re.compile(r"(?:[ubvrijhkgzyt]|kp|kep|tess|d)mag")


def words_of(text: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+|%", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text).lower())
    return ["mag" if _BAND_MAGNITUDE.fullmatch(word) else word for word in words]


@lru_cache(maxsize=1024)
def time_unit(label: str) -> tuple[str | None, float | None]:
    """The unit and the Julian date of time zero, as far as a column's name and unit state them."""
    words = words_of(label)
    units = [TIME_WORDS[word] for word in words if word in TIME_WORDS]
    if re.search(r"(?<![A-Za-z])Ms\b", label):
        return "Ms", None
    offset = re.search(r"(?<![\d.])24\d{5}(\.\d+)?", label.replace(",", ""))
    origin = float(offset[0]) if offset else next((_ORIGINS_JD[w] for w in words if w in _ORIGINS_JD), None)
    return (units[-1] if units else "d" if offset else None), origin


@lru_cache(maxsize=1024)
def flux_unit(label: str) -> str | None:
    """The unit that a column's name and unit state. "Relative" is none: it is said of ppm and fractions alike."""
    if re.search(r"\be-?\s*(/|per)\s*s|[(\[ ]e-", label.lower().replace("_", " ")):
        return "counts"
    stated = {FLUX_WORDS.get(word) for word in words_of(label)}
    return next((unit for unit in FLUX_WORDS.values() if unit in stated), None)
