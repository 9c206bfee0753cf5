"""The flux that holds the star, in products where no one column always does."""

import numpy as np

from fliperclass.inputs.choice import Choice
from fliperclass.inputs.tables.base import Columns
from fliperclass.units import Floats

_LARGE_AMPLITUDE = 0.05  # of one sinusoid; an RR Lyrae star's is 0.1 to 0.4
_DAMPED = 0.8
_PULSATION_PER_DAY = (0.3, 3.9)  # faster than the drifts, and slower than the thrusters, which fire 4.1 times a day
_LONGEST_D = 100.0  # a K2 campaign


def star_flux(choice: Choice, columns: Columns) -> tuple[str, Floats]:
    """How the flux was made from the columns, and the flux."""
    name, flux = choice.flux, columns[choice.flux]
    if choice.trends:
        return _k2sc(name, flux, choice.trends, columns)
    # eleanor's PCA can lose the star's level, and with it the scale of every amplitude. Others leave a column blank.
    if choice.spare and level(flux) <= 0.5 * max(level(columns[choice.spare]), 0):
        name, flux = choice.spare, columns[choice.spare]
    if choice.uncorrected and _is_damped(columns[choice.time], columns[choice.uncorrected], flux):
        return choice.uncorrected, columns[choice.uncorrected]
    return name, flux


def _k2sc(name: str, flux: Floats, trends: tuple[str, ...], columns: Columns) -> tuple[str, Floats]:
    """The archive's flux is what remains without both trends; the k2sc command's still has both.

    The two have the same columns, and copies lose their headers, so the values must tell.
    """
    star, roll = trends
    if not 0.5 * level(flux) < level(columns[star]) < 2 * level(flux):  # the user has made another flux of it
        return name, flux
    own, rolling = (columns[trend] - level(columns[trend]) for trend in trends)
    if _scatter(flux - own - rolling) < _scatter(flux):
        return f"{name}-{roll}+median({roll})", flux - rolling
    return f"{name}+{star}-median({star})", flux + own


def level(values: Floats) -> float:
    """The median of the finite values, or zero."""
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else 0.0


def _scatter(values: Floats) -> float:
    return level(abs(values - level(values)))


def _is_damped(time_d: Floats, before: Floats, after: Floats) -> bool:
    """Whether the correction took a large pulsation for the spacecraft's roll."""
    good = np.isfinite(time_d) & np.isfinite(before) & np.isfinite(after)
    if min(level(before), level(after)) <= 0 or not good.any() or np.ptp(time_d[good]) > _LONGEST_D:
        return False
    half_hours = np.rint((time_d[good] - time_d[good].min()) * 48).astype(np.int64)
    size = round(4 * 48 * _LONGEST_D)
    band = slice(*(round(per_day * size / 48) for per_day in _PULSATION_PER_DAY))
    raw, corrected = (
        abs(np.fft.rfft(np.bincount(half_hours, flux[good] / flux[good].mean() - 1), size)[band]) * 2 / good.sum()
        for flux in (before, after)
    )
    return bool(raw.max() > _LARGE_AMPLITUDE and corrected[raw.argmax()] < _DAMPED * raw.max())
