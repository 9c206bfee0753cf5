"""A light curve, checked once and held in fixed units."""

from math import nan
from typing import Self

from fliperclass.metadata import Metadata
from fliperclass.units import Floats


class LightCurve:
    """The good points of one observation. Arrays are contiguous float64, finite and of one length."""

    __slots__ = ("error_ppm", "flux_ppm", "meta", "raw_ppm", "time_d")

    time_d: Floats  # strictly rising
    flux_ppm: Floats  # about the star's typical brightness
    raw_ppm: Floats | None  # the same points before the archive's corrections (SAP), where the file has them
    error_ppm: float  # the typical stated error of one point; NaN if unknown
    meta: Metadata

    @classmethod
    def from_ppm(
        cls,
        time_d: Floats,
        flux_ppm: Floats,
        meta: Metadata | None = None,
        raw_ppm: Floats | None = None,
        error_ppm: float = nan,
    ) -> Self:
        """Wrap arrays that already meet the rules above, without checking them."""
        curve = cls.__new__(cls)
        curve.time_d, curve.flux_ppm, curve.raw_ppm, curve.error_ppm = time_d, flux_ppm, raw_ppm, error_ppm
        curve.meta = meta or Metadata()
        return curve
