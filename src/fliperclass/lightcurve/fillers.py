"""Values that stand in for a gap, and were never measured."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.lightcurve.statistics import typical_step
from fliperclass.units import Floats, Mask

PLACEHOLDERS = frozenset(
    {0.0, -1.0, -99.0, -99.9, -99.99, -999.0, -9999.0, -99999.0, 99.0, 99.9, 99.99, 99.999, 9999.0}
)
_SHORTEST_LINE = 6  # points
_MOST_LINES = 100  # more are not gaps


def measured_points(flux: Floats) -> Mask | None:
    """Which points are no placeholder, padding or interpolation. None if all are real."""
    if len(flux) <= _SHORTEST_LINE:
        return None
    straight_within = 1e-4 * typical_step(flux)
    lowest, highest, zeros, longest_line = _signs_of_filling(flux, straight_within)
    placeholders = PLACEHOLDERS.intersection((lowest, highest))
    if not placeholders and zeros < _SHORTEST_LINE and longest_line < _SHORTEST_LINE:
        return None
    filled = _ruled(flux, straight_within) | _zeroed(flux)
    for value in placeholders:
        others = flux[flux != value]
        if len(others) and np.abs(others - value).min() > 3 * others.std():
            filled |= flux == value
    return ~filled if 0 < np.count_nonzero(filled) < len(flux) else None


@kernel
def _signs_of_filling(flux: Floats, straight_within: float) -> tuple[float, float, int, int]:
    """The extremes, the number of zeros, and the most points on one straight line. Most curves need no more."""
    lowest, highest, zeros, line, longest = flux[0], flux[0], 0, 2, 2
    for i in range(len(flux)):
        lowest, highest, zeros = min(lowest, flux[i]), max(highest, flux[i]), zeros + (flux[i] == 0)
        line = (
            line + 1 if i > 1 and abs((flux[i] - flux[i - 1]) - (flux[i - 1] - flux[i - 2])) <= straight_within else 2
        )
        longest = max(longest, line)
    return lowest, highest, zeros, longest


def _zeroed(flux: Floats) -> Mask:
    """Zeros, where they are far commoner than any other of many values."""
    zero = flux == 0
    if np.count_nonzero(zero) < _SHORTEST_LINE:
        return np.zeros_like(zero)
    counts = np.unique(flux[~zero], return_counts=True)[1]
    return zero & (len(counts) > 100 and np.count_nonzero(zero) > 3 * counts.max())


def _ruled(flux: Floats, straight_within: float) -> Mask:
    """Stretches without any noise, level or sloping, in a flux that is written too finely to have them by chance."""
    ruled = np.zeros(len(flux), np.bool_)
    steps = np.diff(flux)
    straight = np.abs(np.diff(steps)) <= straight_within
    line = np.cumsum(~straight)
    ruled[1:-1] = straight & (np.bincount(line, straight)[line] >= _SHORTEST_LINE - 2)
    if np.count_nonzero(straight & ~ruled[1:-1]) > 0.03 * np.count_nonzero(~ruled):
        return np.zeros_like(ruled)
    padding = np.isin(flux, np.unique(flux[1:][ruled[1:] & (steps == 0)]))  # of the short gaps too
    if ruled.mean() > 0.99 or (padding.mean() > 0.5 and flux[padding].any()):  # a model without noise
        return np.zeros_like(ruled)
    if (ruled & ~padding).mean() > 0.5 and np.count_nonzero(ruled[1:] > ruled[:-1]) > _MOST_LINES:
        return np.zeros_like(ruled)  # interpolated throughout, which `signal.passband` recognises
    return ruled | padding
