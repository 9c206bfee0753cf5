"""Removing what is slower than 20 days."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.units import Floats

SLOWEST_D = 20.0  # as in the paper: a cubic in one sector


@kernel
def detrended(time_d: Floats, flux: Floats, slowest_d: float = SLOWEST_D) -> Floats:
    """The flux less a least-squares polynomial with two degrees for every `slowest_d` days.

    The polynomials are made orthogonal on the points themselves (Forsythe 1957), so gaps do no harm.
    """
    count = len(flux)
    span_d = time_d[-1] - time_d[0]
    scale, middle = 4 / span_d, time_d[0] + 0.5 * span_d  # on (-2, 2) the polynomials keep their size
    residual, current, previous = np.empty(count), np.empty(count), np.empty(count)
    norm, previous_norm, overlap, moment = float(count), 1.0, 0.0, 0.0
    for i in range(count):
        residual[i], current[i], previous[i] = flux[i], 1.0, 0.0
        overlap, moment = overlap + flux[i], moment + scale * (time_d[i] - middle)
    for _ in range(max(1, int(2 * span_d / slowest_d + 0.5))):
        weight, shift, ratio = overlap / norm, moment / norm, norm / previous_norm
        previous_norm, norm, overlap, moment = norm, 0.0, 0.0, 0.0
        for i in range(count):
            x = scale * (time_d[i] - middle)
            left, new = residual[i] - weight * current[i], (x - shift) * current[i] - ratio * previous[i]
            residual[i], previous[i] = left, new
            norm, overlap, moment = norm + new * new, overlap + new * left, moment + new * new * x
        current, previous = previous, current
    for k in range(np.uint64(count)):
        residual[k] -= overlap / norm * current[k]
    return residual
