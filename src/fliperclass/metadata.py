"""What is known about an observation, apart from its samples."""

from dataclasses import dataclass
from math import nan

# What a star can have. Anything else is a placeholder, such as 0, -999 or 99999, a logarithm, or in another unit.
TEFF_RANGE_K = (500.0, 250_000.0)
RADIUS_RANGE_RSUN = (0.003, 3000.0)
LOGG_RANGE = (-1.0, 9.7)
MAG_RANGE = (-2.0, 30.0)
PLACEHOLDERS = (999.0, 9999.0, 99999.0, 99999.9, 99999.99)  # those that lie within a range


@dataclass(slots=True)
class Metadata:
    """Unknown text is empty, and an unknown number is NaN."""

    star_id: str = ""
    file: str = ""
    product: str = ""
    mission: str = ""  # "TESS", "Kepler" or "K2"
    sector: int | None = None  # or quarter, or campaign
    flux_column: str = ""
    teff: float = nan  # K
    teff_source: str = "header"  # or "catalog", for the TIC's value that came with a download
    mag: float = nan  # in the mission's band
    ra: float = nan  # degrees
    dec: float = nan
    crowdsap: float = nan  # the share of the aperture's light that is this star's
    radius: float = nan  # solar radii
    logg: float = nan  # cgs
    flux_unit: str = ""  # the unit in which the flux was read; "psd" for a spectrum
    unit_assumed: bool = False  # the flux lies around zero, and nothing states its unit
