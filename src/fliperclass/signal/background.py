"""The level of the noise beneath the peaks of a spectrum."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.robust import median, sample
from fliperclass.units import Floats

_NOISE_BINS = 32  # the noise is a median over this many independent frequencies, or
_NOISE_REACH = 0.2  # over this share of the frequency, if that is more
_MEAN_AMPLITUDE = 1.0645  # over the median amplitude, in Gaussian noise: sqrt(π / (4 ln 2))


@kernel
def noise_power(power: Floats, resolution_bins: float) -> Floats:
    """The square of the noise's mean amplitude at each bin, from medians in overlapping windows."""
    noise = np.empty(len(power))
    last = len(power) - 1
    previous, previous_level, node = 0, 0.0, 0
    while True:
        widest = min(_NOISE_BINS * resolution_bins, 0.5 * _NOISE_BINS * resolution_bins + node)  # red noise is steep
        reach = int(0.5 * max(widest, _NOISE_REACH * node)) + 1
        low = max(min(node - reach, last - 2 * reach), min(1, last))
        level = _MEAN_AMPLITUDE**2 * median(sample(power[low : node + reach], 127))
        slope, part = (level - previous_level) / max(node - previous, 1), noise[previous : node + 1]
        for k in range(len(part)):
            part[k] = level - slope * np.int32(node - previous - k)
        if node == last:
            return noise
        previous, previous_level, node = node, level, min(node + reach, last)


def noise_at(bins: Floats, noise: Floats, resolution_bins: float) -> Floats:
    """The noise's mean amplitude at fitted peaks, with what their fits took from it.

    Each takes three of the degrees of freedom around it, of which an independent frequency has two.
    """
    reach, ordered = 0.5 * np.maximum(_NOISE_BINS * resolution_bins, _NOISE_REACH * bins), np.sort(bins)
    centre = np.maximum(bins, reach)
    near = ordered.searchsorted(centre + reach) - ordered.searchsorted(centre - reach)
    free = np.maximum(1 - 1.5 * near * resolution_bins / (2 * reach), 0.2)
    return np.sqrt(noise.take(np.rint(bins).astype(np.int64), mode="clip") / free**1.5)
