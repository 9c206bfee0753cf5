"""What is known of a star before its light curve is analysed, and which source wins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isnan, nan
from typing import Any, Self

from fliperclass.errors import UsageError
from fliperclass.metadata import TEFF_RANGE_K, Metadata
from fliperclass.units import in_unit

DEFAULT_TEFF_ERROR_K = 170.0  # the figure of Bugnet et al. (2019) for the TIC; used where no error is given
_IN_HEADERS = ("ra", "dec", "mag", "radius", "logg", "teff")
CATALOG_COLUMNS = ("teff", "teff_err", "mag", "bp_rp", "radius", "logg")


@dataclass(slots=True)
class KnownParameters:
    """A star's parameters from sources other than its variability. An unknown number is NaN."""

    teff: float = nan  # K
    teff_err: float = nan
    teff_source: str = ""  # "given", "catalog", "header" or empty
    mag: float = nan  # in the mission's band
    bp_rp: float = nan
    radius: float = nan  # solar radii
    logg: float = nan  # cgs
    ra: float = nan  # degrees
    dec: float = nan

    @classmethod
    def of(cls, headers: Sequence[Metadata], catalogued: Mapping[str, float], teff_k: float = nan) -> Self:
        """A Teff that the caller gives wins over the catalogue, and the catalogue over the earliest header."""
        known = cls()
        for meta in reversed(headers):
            for name in _IN_HEADERS:
                if not isnan(value := getattr(meta, name)):
                    setattr(known, name, value)
            if not isnan(meta.teff):
                known.teff_source = meta.teff_source
        if catalogued:
            for name in CATALOG_COLUMNS:
                if not isnan(value := catalogued.get(name, nan)):
                    setattr(known, name, value)
            if isnan(catalogued.get("teff", nan)):
                known.teff_err = nan
            else:
                known.teff_source = "catalog"
        if not isnan(teff_k):
            known.teff, known.teff_err, known.teff_source = teff_k, nan, "given"
        return known


def checked_teff(teff: Any) -> float:
    """A caller's `teff=` in K. None and NaN both mean that none is given."""
    try:
        teff_k = nan if teff is None else in_unit(teff, "K")
    except (TypeError, ValueError) as error:
        raise UsageError(f"teff must be one temperature in K, not {teff!r}; for many, give a catalog") from error
    if not (isnan(teff_k) or TEFF_RANGE_K[0] <= teff_k <= TEFF_RANGE_K[1]):
        raise UsageError(f"teff must lie between {TEFF_RANGE_K[0]:g} and {TEFF_RANGE_K[1]:g} K, not {teff_k:g}")
    return teff_k
