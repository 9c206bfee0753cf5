"""The usual step and the white noise of a column, robustly and quickly."""

import math

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.robust import median
from fliperclass.units import Floats

_NOISE_POINTS, _NOISE_BANDS = 4096, 8


@kernel
def typical_step(values: Floats) -> float:
    """The median distance between neighbours, from a sample of them."""
    stride = len(values) // 200 + 1
    steps = np.empty(max((len(values) - 2) // stride + 1, 0))
    for i in range(len(steps)):
        steps[i] = abs(values[i * stride + 1] - values[i * stride])
    return median(steps)


def white_noise(flux: Floats) -> float:
    """The scatter per point that the quietest part of the spectrum implies. The star's signal adds little to it."""
    steps = np.diff(flux[:_NOISE_POINTS])  # differences keep slow signals from leaking across the gaps
    if len(steps) < 20 * _NOISE_BANDS:
        return typical_step(flux)
    power = np.abs(np.fft.rfft(steps * np.hanning(len(steps)))[1:]) ** 2
    power /= 4 * np.sin(np.pi * np.arange(1, len(power) + 1) / len(steps)) ** 2 * 0.375 * len(steps)
    bands = power[: len(power) // _NOISE_BANDS * _NOISE_BANDS].reshape(_NOISE_BANDS, -1)
    from_spectrum = math.sqrt(np.median(bands, axis=1).min() / math.log(2))
    from_bends = median(np.abs(np.diff(steps))) / (0.6745 * math.sqrt(6))  # less moved by flares and outliers
    return min(from_spectrum, from_bends or math.inf)
