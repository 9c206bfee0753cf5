"""Times to days since the TESS epoch, and fluxes to ppm. A unit that is not stated is never guessed."""

import math

import numpy as np

from fliperclass.errors import InputError
from fliperclass.inputs.header import MISSION_OF
from fliperclass.inputs.options import DAYS_IN
from fliperclass.inputs.products import BKJD, BTJD
from fliperclass.signal.robust import median
from fliperclass.units import SECONDS_PER_DAY, Floats

CADENCES_S = {20.0: "TESS", 120.0: "TESS", 200.0: "TESS", 600.0: "TESS", 1800.0: "TESS"}
CADENCES_S |= {58.85: "Kepler", 1765.5: "Kepler"}
LONGEST_CADENCE_S = 3700.0  # an hour, however it was rounded
KEPLER_YEARS_BKJD = (100.0, 3600.0)

PPM_IN = {"relative": 1e6, "percent": 1e4, "ppt": 1e3, "ppm": 1.0}
MAGNITUDES_IN = {"mag": 1.0, "mmag": 1e-3}
NOISE_RANGE_PPM = (8.0, 3e5)  # from point to point: the brightest star at 30 minutes, and the faintest worth keeping
FAINTEST_MAG = 25.0
NORMALISED = (0.8, 1.25)  # the median of a flux that was divided by its mean or its maximum


def typical_step(values: Floats) -> float:
    """The median distance between neighbours, from a sample of them."""
    stride = len(values) // 200 + 1
    return median(np.abs(values[1::stride] - values[:-1:stride])) if len(values) > 1 else math.nan


def mission_with(cadence_s: float, tolerance: float = 0.004) -> str:
    return next((name for known, name in CADENCES_S.items() if abs(cadence_s / known - 1) < tolerance), "")


def infer_time_unit(time: Floats) -> str:
    """Days, unless the step between points makes sense only in seconds."""
    step = typical_step(time)
    fits = [unit for unit, days in DAYS_IN.items() if mission_with(step * days * SECONDS_PER_DAY)]
    if "d" in fits or 2.3e6 < time[0] < time[-1] < 2.6e6 and step < 10 or math.isnan(step):  # noqa: RUF021
        return "d"
    if step * SECONDS_PER_DAY <= LONGEST_CADENCE_S and not fits:
        return "d"
    if fits == ["s"] or 60 < step <= LONGEST_CADENCE_S:
        return "s"
    raise InputError(
        f"has points {step:.4g} apart in a time unit that it does not state: give --time-unit ({', '.join(DAYS_IN)})"
    )


def infer_mission(time_d: Floats, star_id: str) -> str:
    """The cadence tells the telescope better than the id does: TESS has observed most Kepler stars."""
    by_id = MISSION_OF.get(star_id.partition(" ")[0], "")
    by_cadence = mission_with(typical_step(time_d) * SECONDS_PER_DAY)
    return "K2" if (by_cadence, by_id) == ("Kepler", "K2") else by_cadence or by_id


def days_to_btjd(first_d: float, origin_jd: float | None, mission: str) -> float:
    """What to add to times in days. Those on no known scale, such as days from zero, stay as they are."""
    if 2.3e6 < first_d < 2.6e6:
        return -BTJD
    if origin_jd is not None:
        return origin_jd - BTJD
    if 50_000 < first_d < 70_000:
        return 2400000.0 - BTJD
    if mission in ("Kepler", "K2") and KEPLER_YEARS_BKJD[0] < first_d < KEPLER_YEARS_BKJD[1]:
        return BKJD - BTJD
    return 0.0


def infer_flux_unit(flux: Floats, named_flux: bool) -> str:
    """`named_flux`: the column is called flux, or the like, and so holds no magnitudes."""
    centre, spread = median(flux), float(flux.std())
    if spread == 0:
        return "counts" if centre > 0 else "ppm"
    if (abs(spread - 1) < 2e-3 and abs(flux.mean()) < 1e-4) or (flux.max() == 1 and flux.min() in (0, -1)):
        raise InputError(
            "has fluxes scaled to a range or scatter of 1, which hides their amplitude: "
            "give the flux as it was before, or --flux-unit if that is chance"
        )
    if abs(centre) < spread and np.count_nonzero(flux < 0) > 0.02 * len(flux):
        return _unit_about_zero(flux, spread, named_flux)
    if centre <= 0 or (not named_flux and centre < FAINTEST_MAG and not NORMALISED[0] < centre < NORMALISED[1]):
        hint = "counts or mag" if centre > 0 else "mag, if they are magnitudes; counts must be above zero"
        raise InputError(f"has fluxes near {centre:.4g} in a unit that it does not state: give --flux-unit ({hint})")
    return "counts"


def _unit_about_zero(flux: Floats, spread: float, named_flux: bool) -> str:
    """A unit is ruled out if it makes the flux negative, or the noise unlike any telescope's."""
    noise, lowest = typical_step(flux), float(np.partition(flux, len(flux) // 500)[len(flux) // 500])
    quietest, noisiest = NOISE_RANGE_PPM
    units = [
        unit
        for unit in ("ppm", "ppt", "relative")
        if lowest * PPM_IN[unit] >= -1e6
        and noise * PPM_IN[unit] <= noisiest
        and max(noise, spread / 30) * PPM_IN[unit] >= quietest
    ]
    if not named_flux:  # magnitudes are of about the same size, but upside down
        units += [alike for unit, alike in (("relative", "mag"), ("ppt", "mmag")) if unit in units]
    if len(units) != 1:
        raise InputError(
            f"has fluxes that scatter by {spread:.3g} around zero, in a unit that it does not state: "
            f"give --flux-unit ({' or '.join(units or PPM_IN)})"
        )
    return units[0]


def to_ppm(flux: Floats, unit: str) -> float:
    """Convert in place. Returns the ppm in one unit of the old flux, for its errors."""
    centre = median(flux)
    if unit in MAGNITUDES_IN:
        slope = 0.4 * math.log(10) * MAGNITUDES_IN[unit]
        np.exp(np.clip((centre - flux) * slope, -50, 50), out=flux)
        return slope * to_ppm(flux, "counts")
    if unit in PPM_IN and centre * PPM_IN[unit] < 5e5:  # else it lies about 1 (or 100%, or a million ppm)
        flux *= PPM_IN[unit]
        return PPM_IN[unit]
    if not centre > 1e-300:
        raise InputError(f"has a median flux of {centre:.4g} counts, which cannot be normalised")
    flux -= centre
    flux *= 1e6 / centre
    return 1e6 / centre
