"""What is known about an observation, apart from its samples."""

from dataclasses import dataclass
from math import nan

COOLEST_TEFF_K = 500.0  # anything lower is a logarithm, a placeholder or another unit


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
