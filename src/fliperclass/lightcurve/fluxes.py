"""Fluxes to ppm, and which unit they can be in where nothing states it."""

import math
from typing import Literal

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.errors import InputError
from fliperclass.lightcurve.statistics import white_noise
from fliperclass.metadata import Metadata
from fliperclass.photon_noise import expected_noise_ppm
from fliperclass.robust import median, quantile, sample
from fliperclass.units import Floats

PPM_IN = {"relative": 1e6, "percent": 1e4, "ppt": 1e3, "ppm": 1.0}
MAGNITUDES_IN = {"mag": 1.0, "mmag": 1e-3}
FLUX_UNITS = ("counts", "relative", "ppm", "ppt", "percent", "mag", "mmag")

LEAST_SCATTER_PPM = 1.0  # no telescope has measured a star to be steadier
NORMALISED = (0.8, 1.25)  # the median of a flux that was divided by its mean or its maximum
_APPARENT_MAGS = (2.0, 25.0)

# White noise in 30 minutes, in ppm: of the brightest stars that a telescope observes, and of the faintest.
_QUIETEST_PPM = {"TESS": 12.0, "": 8.0}
_NOISIEST_PPM = 1e5
# At a million e-/s, photon noise in 30 minutes is 25 e-/s and also 25 ppm. Nearly all stars are fainter, so their
# noise is a smaller number than this in e-/s, and a larger one in ppm. TESS's sky and jitter add to both.
_COUNTS_OR_PPM = {"TESS": 40.0, "": 28.0}
_LEAST_COUNTS = 0.1  # e-/s: the sky's own noise
# How far the noise may lie from what the magnitude implies. Neighbours in the aperture can lower it much.
_ASSUMED_LEEWAY, _STATED_LEEWAY = (0.2, 30.0), (0.02, math.inf)
_ADD_IT_BACK = ": if its level was subtracted, add it back; if it was divided out too, give --flux-unit"

# What a column's name implies. One that is called just "flux" is also where lightkurve keeps magnitudes.
Naming = Literal["linear", "flux", "other"]


class UnitError(InputError):
    """The values cannot be in the unit in which they were read."""


def infer_unit(flux: Floats, error: float, cadence_s: float, meta: Metadata, name: Naming) -> str:
    """The one believable unit."""
    centre, mean = median(flux), float(flux.sum()) / len(flux)
    offsets = flux - mean
    spread = math.sqrt(offsets @ offsets / len(flux))
    if spread <= 1e-14 * abs(mean):
        return "counts" if centre > 0 else "ppm"
    if (abs(spread - 1) < 2e-3 and abs(mean) < 1e-4) or (flux.max() == 1 and flux.min() in (0, -1)):
        raise InputError(
            "has fluxes scaled to a range or scatter of 1, which hides their amplitude: "
            "give the flux as it was before, or --flux-unit if that is chance"
        )
    if abs(centre) < spread and np.count_nonzero(flux < 0) > 0.02 * len(flux):
        units = _units_about_zero(flux, error, spread, cadence_s, meta, name != "other")
        if units in (["ppm"], ["relative"]) and min(abs(centre), abs(mean)) < 0.5 * spread:
            return units[0]
        raise InputError(_which_unit(units, spread))
    if centre <= 0:
        raise InputError(_unstated(centre, "mag, if they are magnitudes; counts must be above zero"))
    brightest, faintest = _APPARENT_MAGS
    could_be_mag = {"linear": False, "flux": centre > brightest, "other": not NORMALISED[0] < centre < NORMALISED[1]}
    if centre < faintest and could_be_mag[name]:
        raise InputError(_unstated(centre, "counts or mag"))
    return "counts"


def _unstated(centre: float, hint: str) -> str:
    return f"has fluxes near {centre:.4g} in a unit that it does not state: give --flux-unit ({hint})"


def _units_about_zero(
    flux: Floats, error: float, spread: float, cadence_s: float, meta: Metadata, named_flux: bool
) -> list[str]:
    """A unit is ruled out if it makes the flux negative, or the noise or the errors unlike any telescope's."""
    if error > 30 * spread:  # the errors are still in counts
        return []
    noise = min(white_noise(flux), error if error > 0 else math.inf) * math.sqrt(cadence_s / 1800)
    mission = "TESS" if meta.mission == "TESS" else ""
    quietest = np.fmax(_QUIETEST_PPM[mission], _ASSUMED_LEEWAY[0] * expected_noise_ppm(meta.mission, meta.mag, 1800))
    lowest = quantile(flux, 0.002)
    units = [
        unit
        for unit, ppm in PPM_IN.items()
        if lowest * ppm >= -1e6 and noise * ppm <= _NOISIEST_PPM and (noise * ppm >= quietest or unit == "relative")
    ]
    if not named_flux:  # magnitudes are of about the same size, but upside down
        units += [alike for unit, alike in (("relative", "mag"), ("ppt", "mmag")) if unit in units]
    if _LEAST_COUNTS < noise < _COUNTS_OR_PPM[mission] or _has_steps_of_bright_counts(flux):
        units.append("counts")
    return units


def _has_steps_of_bright_counts(flux: Floats) -> bool:
    """The archives keep single precision, whose steps are an eighth or more above a million e-/s."""
    steps = np.diff(flux[:200])
    return not (steps % 0.125).any() and bool((steps % 1).any())


def _which_unit(units: list[str], spread: float) -> str:
    offered = [unit for unit in units if unit != "counts"] or list(PPM_IN)
    return (
        f"has fluxes that scatter by {spread:.3g} around zero, in a unit that it does not state: "
        f"give --flux-unit ({' or '.join(offered)}); if they are counts less their median, add it back"
    )


def to_ppm(flux: Floats, unit: str) -> float:
    """Convert in place. Returns the ppm in one unit of the old flux, for its errors."""
    centre = median(flux)
    if unit in MAGNITUDES_IN:
        if abs(centre) * MAGNITUDES_IN[unit] > 40:
            raise UnitError(f"has fluxes near {centre:.4g}, which cannot be in {unit}: check --flux-unit")
        slope = 0.4 * math.log(10) * MAGNITUDES_IN[unit]
        np.exp(np.clip((centre - flux) * slope, -50, 50), out=flux)
        return slope * to_ppm(flux, "counts")
    if unit in PPM_IN and centre * PPM_IN[unit] < 5e5:  # else it lies about 1 (or 100%, or a million ppm)
        centre, scale = 0.0, PPM_IN[unit]
    elif centre > 1e-300:
        scale = 1e6 / centre
    else:
        raise UnitError(f"has a median flux of {centre:.4g} counts, which cannot be normalised{_ADD_IT_BACK}")
    if rescale(flux, centre, scale) > 0.2:
        advice = _ADD_IT_BACK if unit == "counts" else ": check --flux-unit"
        raise UnitError(f"has fluxes that are negative in over a fifth of its points, if read as {unit}{advice}")
    return scale


@kernel
def rescale(flux: Floats, centre: float, scale: float) -> float:
    """In place. Returns the share of the points that end below -100%."""
    negative = 0
    for i in range(len(flux)):
        flux[i] = (flux[i] - centre) * scale
        negative += flux[i] < -1e6
    return negative / len(flux)


@kernel
def raw_to_ppm(raw: Floats) -> bool:
    """In place, if it can be. Only the slow changes of a raw flux are used, so the median of a sample will do."""
    level = median(sample(raw, 255))
    if level > 0:
        rescale(raw, level, 1e6 / level)
    return level > 0


def check_scatter(flux_ppm: Floats, unit: str) -> None:
    """A constant flux passes, since no unit would mend it."""
    some = flux_ppm[:: len(flux_ppm) // 4 + 1].tolist()
    if (
        max(some) - min(some) < 10 * LEAST_SCATTER_PPM
        and 0 < (scatter := (flux_ppm - some[0]).std()) < LEAST_SCATTER_PPM
    ):
        raise UnitError(
            f"scatters by only {scatter:.2g} ppm if read as {unit}, which is below any telescope's noise: "
            "give the right unit with --flux-unit"
        )


def check_noise(flux_ppm: Floats, cadence_s: float, meta: Metadata) -> None:
    """Refuse a unit that the star's magnitude contradicts. One that was only assumed gets less leeway."""
    expected_ppm = expected_noise_ppm(meta.mission, meta.mag, cadence_s)
    if math.isnan(expected_ppm):
        return
    noise_ppm = white_noise(flux_ppm) if meta.unit_assumed else float(flux_ppm.std())
    least, most = _ASSUMED_LEEWAY if meta.unit_assumed else _STATED_LEEWAY
    if noise_ppm > 0 and not least < noise_ppm / expected_ppm < most:
        raise InputError(
            f"scatters by {noise_ppm:.3g} ppm if read as {meta.flux_unit}, but a star of magnitude {meta.mag:.1f} has "
            f"a noise of about {expected_ppm:.0f} ppm: check the magnitude, and give the right unit with --flux-unit"
        )
