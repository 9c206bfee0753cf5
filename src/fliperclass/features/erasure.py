"""Large slow variations that the archive's corrected flux (PDCSAP) has lost and its raw flux (SAP) still shows."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.robust import centre_and_scatter, quantile, sample
from fliperclass.signal.sampling import BIN_D, steps_of
from fliperclass.units import Floats

# Raw flux always drifts: by under 1% in bright stars, and by some 20 times the half-hour noise in faint ones.
_SMALLEST_PPM = 12_000.0
_OVER_NOISE = 70.0
_OVER_CORRECTED = 3.0


@kernel
def erased_ppm(flux: Floats, raw: Floats, step_d: float) -> float:
    """The range of the raw flux if it is beyond what the instrument does and the corrected flux lacks it; else 0."""
    raw_range = _range(raw)
    if raw_range < _SMALLEST_PPM or raw_range < _OVER_CORRECTED * _range(flux):
        return 0.0
    noise_ppm = centre_and_scatter(steps_of(raw))[1] * np.sqrt(0.5 * step_d / BIN_D)
    return raw_range if raw_range > _OVER_NOISE * noise_ppm else 0.0


@kernel
def _range(flux: Floats) -> float:
    taken = sample(flux, 128)
    return quantile(taken, 0.95) - quantile(taken, 0.05)
