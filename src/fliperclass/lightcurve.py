"""A light curve, checked once and held in fixed units."""

from math import nan
from typing import Any, Self

from fliperclass.metadata import Metadata
from fliperclass.units import Floats


class LightCurve:
    """The good points of one observation. Arrays are contiguous float64, finite and of one length."""

    __slots__ = ("error_ppm", "flux_ppm", "meta", "raw_ppm", "time_d")

    time_d: Floats  # strictly rising; BJD - 2457000, where the source's time system is known
    flux_ppm: Floats  # about the star's typical brightness
    raw_ppm: Floats | None  # the same points before the archive's corrections (SAP), where the file has them
    error_ppm: float  # the typical stated error of one point; NaN if unknown
    meta: Metadata

    def __init__(
        self,
        time: Any,
        flux: Any,
        flux_err: Any = None,
        *,
        teff: Any = None,
        mag: Any = None,
        star_id: str = "",
        mission: str = "",
        flux_unit: str | None = None,
        time_unit: str | None = None,
        raw_flux: Any = None,
    ) -> None:
        """Check and convert a curve given as arrays, lists, masked arrays, quantities or an astropy Time.

        Masked and non-finite points are dropped, the rest are sorted, and those at one time are averaged.
        Units are those of `fliperclass.read`, and are needed only where the InputError says so.
        `teff` is in K, `mag` is in the mission's band, and `raw_flux` is the flux before correction (SAP_FLUX).
        """
        from fliperclass.inputs.arrays import checked_curve

        star = {"teff": teff, "mag": mag, "star_id": star_id, "mission": mission}
        curve = checked_curve(time, flux, flux_err, raw_flux, time_unit, flux_unit, **star)
        for name in self.__slots__:
            setattr(self, name, getattr(curve, name))

    def __repr__(self) -> str:
        days = self.time_d[-1] - self.time_d[0] if len(self.time_d) else 0.0
        return f"<LightCurve {self.meta.star_id or 'without an id'}: {len(self.time_d):,} points over {days:.1f} d>"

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
