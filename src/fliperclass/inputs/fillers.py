"""Values that stand in for a gap, and were never measured."""

import numpy as np

from fliperclass.errors import InputError
from fliperclass.signal.robust import median, sample
from fliperclass.units import Floats, Mask

PLACEHOLDERS = frozenset(
    {0.0, -1.0, -99.0, -99.9, -99.99, -999.0, -9999.0, -99999.0, 99.0, 99.9, 99.99, 99.999, 9999.0}
)
_SHORTEST_LINE = 6  # points
_MOST_LINES = 100  # more are not gaps


def measured_points(flux: Floats) -> Mask | None:
    """Which points are no placeholder, padding or interpolation. None if all are real."""
    filled = _ruled(flux) | _zeroed(flux)
    for value in PLACEHOLDERS.intersection((float(flux.min()), float(flux.max()))):
        others = flux[flux != value]
        if len(others) and np.abs(others - value).min() > 3 * others.std():
            filled |= flux == value
    return ~filled if 0 < np.count_nonzero(filled) < len(flux) else None


def _zeroed(flux: Floats) -> Mask:
    """Zeros, where they are far commoner than any other of many values."""
    zero = flux == 0
    if np.count_nonzero(zero) < _SHORTEST_LINE:
        return np.zeros_like(zero)
    counts = np.unique(flux[~zero], return_counts=True)[1]
    return zero & (len(counts) > 100 and np.count_nonzero(zero) > 3 * counts.max())


def _ruled(flux: Floats) -> Mask:
    """Stretches without any noise, level or sloping, in a flux that is written too finely to have them by chance."""
    ruled = np.zeros(len(flux), np.bool_)
    steps = np.diff(flux)
    bends = np.abs(np.diff(steps))
    if len(bends) < _SHORTEST_LINE:
        return ruled
    straight = bends <= 1e-4 * median(np.abs(sample(steps, 50)))
    if not (straight[1:] & straight[:-1]).any():
        return ruled
    line = np.cumsum(~straight)
    ruled[1:-1] = straight & (np.bincount(line, straight)[line] >= _SHORTEST_LINE - 2)
    if np.count_nonzero(straight & ~ruled[1:-1]) > 0.03 * np.count_nonzero(~ruled):
        return np.zeros_like(ruled)
    padding = np.isin(flux, np.unique(flux[1:][ruled[1:] & (steps == 0)]))  # of the short gaps too
    if ruled.mean() > 0.99 or (padding.mean() > 0.5 and flux[padding].any()):  # a model without noise
        return np.zeros_like(ruled)
    if (ruled & ~padding).mean() > 0.5 and np.count_nonzero(ruled[1:] > ruled[:-1]) > _MOST_LINES:
        raise InputError(
            "was interpolated to a finer cadence, which makes noise look like granulation: give it as observed"
        )
    return ruled | padding
