"""Recognising a curve that was smoothed before it came to us. Its noise looks like granulation."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.units import Floats

_WIDEST, _FEWEST_POINTS, _MOST_POINTS = 101, 900, 2000
_NARROWEST = 5  # a mean of three points looks like a giant that oscillates near 200 µHz
_LEEWAY = 0.14


@kernel
def running_mean_width(flux: Floats) -> int:
    """The points in the running mean that made this flux, or 0.

    A point enters such a mean and leaves it a width later, so each bend comes back inverted at that one lag.
    A star's own signal repeats at many lags, or fades with the lag.
    """
    if len(flux) < _FEWEST_POINTS:
        return 0
    bends = np.empty(min(len(flux), _MOST_POINTS) - 2, np.float32)
    for i in range(len(bends)):  # signs, so that outliers and eclipses weigh little
        bends[i] = np.sign(flux[i] - 2 * flux[i + 1] + flux[i + 2])
    likeness = np.zeros(_WIDEST + 40)
    for lag in range(1, len(likeness)):
        later, total = bends[lag:], np.float32(0)
        for i in range(len(later)):
            total += bends[i] * later[i]
        likeness[lag] = total / len(later)
    width = _NARROWEST + np.argmin(likeness[_NARROWEST : _WIDEST + 1])
    if likeness[width] > -0.27:  # chance gives down to about -0.17
        return 0
    # Smoothed noise gives -1/3 at a lag of one, and 1/6, -1/3, 1/6 about the width.
    likeness[1] += 1 / 3
    likeness[width - 1] -= 1 / 6
    likeness[width] += 1 / 3
    likeness[width + 1] -= 1 / 6
    for lag in range(1, len(likeness)):
        if abs(likeness[lag]) > _LEEWAY:
            return 0
    return int(width)
