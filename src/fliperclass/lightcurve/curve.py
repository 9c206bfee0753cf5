"""A light curve, checked once and held in fixed units."""

from math import nan
from typing import Any, Self

import numpy as np

from fliperclass.errors import InputError, UsageError
from fliperclass.lightcurve import labels
from fliperclass.lightcurve.arrays import check_lengths, to_floats, unit_of
from fliperclass.lightcurve.fluxes import FLUX_UNITS
from fliperclass.lightcurve.samples import Samples, checked
from fliperclass.lightcurve.times import DAYS_IN
from fliperclass.metadata import PLACEHOLDERS, TEFF_RANGE_K, Metadata
from fliperclass.missions import QUALITY_MASKS
from fliperclass.star_ids import canonical_id
from fliperclass.units import Floats


class LightCurve:
    """The good points of one observation.

    Masked and non-finite points are dropped, the rest are sorted, and those at one time are averaged.
    The arrays that result are contiguous float64, finite and of one length.

    Parameters
    ----------
    time, flux : array_like
        Lists, masked arrays or quantities. `time` may be an astropy Time.
    flux_err : float or array_like, optional
        In the unit of `flux`.
    teff, mag : float, optional
        The effective temperature in K, and the magnitude in the mission's band.
    star_id, mission : str, optional
        Such as "TIC 261136679" and "TESS".
    flux_unit, time_unit : str, optional
        As in `fliperclass.read`. They are needed only where the InputError says so.
    raw_flux : array_like, optional
        The flux before the archive's corrections (SAP_FLUX).

    Examples
    --------
    >>> time = np.arange(0, 27, 1 / 48)
    >>> LightCurve(time, np.random.default_rng(0).normal(1, 3e-4, time.size), teff=4800)
    <LightCurve without an id: 1,296 points over 27.0 d>
    """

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
        if flux_unit not in (None, *FLUX_UNITS) or time_unit not in (None, *DAYS_IN):
            raise UsageError(
                f"a light curve's flux unit is one of {', '.join(FLUX_UNITS)}, and its time unit one of "
                f"{', '.join(DAYS_IN)}: not {flux_unit!r} and {time_unit!r}"
            )
        self.meta = _metadata(teff, mag, star_id, mission)
        try:
            samples = _samples(time, flux, flux_err, raw_flux)
            samples.time_unit, samples.users_flux_unit = samples.time_unit or time_unit, flux_unit
            self.time_d, self.flux_ppm, self.raw_ppm, self.error_ppm = checked(samples, self.meta)
        except InputError as error:
            cause = str(error).replace("--flux-unit", "flux_unit").replace("--time-unit", "time_unit")
            raise InputError(f"the light curve {cause}") from error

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


def _samples(time: Any, flux: Any, flux_err: Any, raw_flux: Any) -> Samples:
    if time is None or flux is None:
        raise InputError("needs both time and flux")
    if flux_err is not None and np.ndim(flux_err) == 0:  # one for all points
        flux_err = flux_err * np.ones(np.shape(flux))
    given = {"time": time, "flux": flux, "flux_err": flux_err, "raw_flux": raw_flux}
    columns = {name: to_floats(values, name) for name, values in given.items() if values is not None}
    check_lengths(columns.values())
    samples = Samples(columns["time"], columns["flux"], columns.get("raw_flux"), columns.get("flux_err"))
    samples.time_unit, samples.origin_jd = labels.time_unit(f"time ({unit_of(time)})")
    samples.flux_unit = labels.flux_unit(f"flux ({unit_of(flux)})")
    return samples


def _metadata(teff: Any, mag: Any, star_id: str, mission: str) -> Metadata:
    missions = {name.lower(): name for name in (*QUALITY_MASKS, "")}
    if mission.lower() not in missions:
        raise UsageError(f"{mission!r} is not a mission: choose from {', '.join(QUALITY_MASKS)}")
    teff = _scalar(teff.to("K") if hasattr(teff, "to") else teff, "teff")
    if 0 < teff < TEFF_RANGE_K[0]:
        raise UsageError(f"teff is {teff:g}, but must be in kelvin")
    return Metadata(
        star_id=canonical_id(str(star_id)),
        product="arrays",
        mission=missions[mission.lower()],
        flux_column="flux",
        teff=teff if 0 < teff <= TEFF_RANGE_K[1] and teff not in PLACEHOLDERS else nan,
        mag=_scalar(mag, "mag"),
    )


def _scalar(value: Any, name: str) -> float:
    if value is None or getattr(value, "mask", False):
        return nan
    try:
        return float(getattr(value, "value", value))
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must be one number, not {value!r}") from error
