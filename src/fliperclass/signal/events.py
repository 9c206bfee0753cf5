"""Eclipses, transits and flares: brief departures to one side of a star's usual variation."""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.robust import quantile, sample
from fliperclass.signal.sampling import LONG_GAP_D, stretches
from fliperclass.units import Floats

_WINDOWS = (30, 240)  # bins: 15 hours for eclipses on a spotted star, 5 days for a giant's
_SAMPLES_A_WINDOW = 15
_SIGMAS = 4.5
_LOPSIDED = 2.5  # an event goes this many times further than the star usually goes the other way
_MOST_FLARING = 0.06  # a larger share of "flares" is the sharp maxima of a pulsator


@kernel
def departures(time_d: Floats, flux: Floats) -> Floats:
    """For half-hour bins: the flux less its baseline inside events, and exactly zero outside them."""
    events = np.zeros(len(flux))
    edges = stretches(time_d, LONG_GAP_D)
    residual = np.empty(len(flux))
    for window in _WINDOWS:
        for s in range(len(edges) - 1):
            _subtract_baseline(flux[edges[s] : edges[s + 1]], window, residual[edges[s] : edges[s + 1]])
        taken = sample(residual, 255)
        one_sigma = min(quantile(taken, 0.841), -quantile(taken, 0.159))  # events widen one side only
        reach_up, reach_down = quantile(taken, 0.96), -quantile(taken, 0.04)
        dip = max(_SIGMAS * one_sigma, _LOPSIDED * reach_up)
        if window == _WINDOWS[1]:
            _mark(residual, -1.0, 2 * dip, 0.5, events)  # twice, or the minima of spotted stars would pass
        else:
            _mark(residual, -1.0, dip, 0.5, events)
            _mark(residual, 1.0, max(_SIGMAS * one_sigma, _LOPSIDED * reach_down), _MOST_FLARING, events)
    return events


@inner
def _subtract_baseline(flux: Floats, window: int, residual: Floats) -> None:
    """The baseline joins the medians of overlapping windows, which narrow toward the ends."""
    last, step = len(flux) - 1, window // 3
    taken = np.empty((_SAMPLES_A_WINDOW, (last + step - 1) // step + 1))
    for column in range(taken.shape[1]):
        node = min(column * step, last)
        reach = min(window // 2, max(min(node, last - node), window // 6))
        low, high = max(node - reach, 0), min(node + reach, last)
        stride = (high - low) / (_SAMPLES_A_WINDOW - 1)
        for i in range(_SAMPLES_A_WINDOW):
            taken[i, column] = flux[np.uint64(low + int(i * stride + 0.5))]
    levels, previous = _medians(taken), 0
    for column in range(len(levels)):
        node, level = min(column * step, last), levels[column]
        slope = (level - levels[max(column - 1, 0)]) / max(node - previous, 1)
        for i in range(previous, node + 1):
            residual[np.uint64(i)] = flux[np.uint64(i)] - level + slope * (node - i)
        previous = node


@inner
def _medians(rows: Floats) -> Floats:
    """Of each column. Half of a bubble sort does all columns at once, without a branch."""
    for end in range(len(rows) - 1, len(rows) // 2 - 1, -1):
        for row in range(end):
            lower, upper = rows[row], rows[row + 1]
            for i in range(len(lower)):
                a, b = lower[i], upper[i]
                lower[i], upper[i] = min(a, b), max(a, b)
    return rows[len(rows) // 2]


@kernel
def _mark(residual: Floats, side: float, threshold: float, largest_share: float, events: Floats) -> None:
    """Copy the runs that pass the threshold into `events`, with their wings."""
    beyond = 0
    for i in range(len(residual)):
        beyond += side * residual[i] > threshold
    if threshold <= 0 or beyond == 0 or beyond > 0.5 * largest_share * len(residual):
        return
    wing = 0.25 * threshold
    i = 0
    while i < len(residual):
        if side * residual[i] > threshold:
            while i > 0 and side * residual[i - 1] > wing:
                i -= 1
            while i < len(residual) and side * residual[i] > wing:
                if abs(residual[i]) > abs(events[i]):
                    events[i] = residual[i]
                i += 1
        i += 1
