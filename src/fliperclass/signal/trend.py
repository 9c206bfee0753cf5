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
    residual, current, previous = flux.copy(), np.ones(count), np.zeros(count)
    previous_norm = 1.0
    for _ in range(max(1, int(2 * span_d / slowest_d + 0.5)) + 1):
        norm = overlap = moment = 0.0
        for i in range(count):
            norm += current[i] * current[i]
            overlap += current[i] * residual[i]
            moment += current[i] * current[i] * (time_d[i] - middle)
        weight, shift, ratio = overlap / norm, moment / norm, norm / previous_norm
        for i in range(count):
            residual[i] -= weight * current[i]
            previous[i] = scale * (time_d[i] - middle - shift) * current[i] - ratio * previous[i]
        current, previous, previous_norm = previous, current, norm
    return residual
