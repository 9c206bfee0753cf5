"""The marks that filters leave on a spectrum and on a curve, as inputs for the two networks.

A high-pass filter is looked for in bands of fixed frequency, and smoothing in bands that scale with the cadence.
"""

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import inner, kernel
from fliperclass.robust import quantile, sample
from fliperclass.units import Floats, Singles

_SLOW_EDGES_UHZ = np.array([0.3, 1.0, *(2 * 2 ** (np.arange(-1, 22) / 2)), 5000.0])
_FAST_EDGES = np.array([*(2 ** (np.arange(-16.0, -8, 2) / 2)), *(2 ** (np.arange(-8, -4) / 2)), *np.arange(4, 17) / 16])
_SLOW_BANDS, _FAST_BANDS = len(_SLOW_EDGES_UHZ) - 1, len(_FAST_EDGES) - 1
_SCALES, _LONGEST_SCALE_S = 11, 4 * 86400.0
_TEXTURES = 18
_COMMON = 5
SLOW_FEATURES = _COMMON + 2 * _SLOW_BANDS + _SCALES + 1
FAST_FEATURES = _COMMON + 2 * _FAST_BANDS + _TEXTURES

_MOST_POINTS, _FEWEST_POINTS, _WIDEST, _BLOCKS = 1024, 100, 128, 12
_WHITE_BENDS = -0.41  # white noise gives -0.465, and a running mean -1/3


@kernel
def filter_features(
    psd: Floats, step_uhz: float, cadence_s: float, duty: float, flux: Floats
) -> tuple[Singles, Singles]:
    """The inputs that show a high-pass filter, and those that show smoothing. `flux` is empty for a mere spectrum."""
    slow, fast = np.zeros(SLOW_FEATURES, np.float32), np.zeros(FAST_FEATURES, np.float32)
    bits = psd.view(np.int64)
    floor = _mean_log2(bits[len(psd) // 2 :])
    has_curve = len(flux) >= _FEWEST_POINTS
    slow[0], slow[1], slow[2] = np.log2(cadence_s / 600), np.log2(step_uhz / 0.4), np.log2(1.02 - duty) * has_curve
    slow[3], slow[4] = floor, has_curve
    slow[1], slow[3] = max(slow[1], -1.0), min(max(slow[3], -5.0), 22.0)  # beyond the range of the fit
    for i in range(_COMMON):
        fast[i] = slow[i]
    _band_levels(psd, bits, _SLOW_EDGES_UHZ, 1 / step_uhz, floor, slow[_COMMON:])
    _band_levels(psd, bits, _FAST_EDGES, float(len(psd)), floor, fast[_COMMON:])
    if has_curve:
        _wandering(flux, cadence_s, slow[_COMMON + 2 * _SLOW_BANDS :])
        _texture(flux[max(len(flux) // 2 - _MOST_POINTS, 0) :][:_MOST_POINTS], fast[_COMMON + 2 * _FAST_BANDS :])
    return slow, fast


@inner
def _mean_log2(bits: NDArray[np.int64]) -> float:
    """The bits of a positive float, read as an integer, are its logarithm to within 0.09."""
    total = 0
    for i in range(len(bits)):
        total += bits[i] >> 32
    return total / (len(bits) * 2.0**20) - 1023


@inner
def _band_levels(psd: Floats, bits: NDArray[np.int64], edges: Floats, scale: float, floor: float, out: Singles) -> None:
    """For each band, the typical power over the floor, and the excess of the mean over it, which peaks raise."""
    for band in range(len(edges) - 1):
        start = max(int(edges[band] * scale + 0.5), 1)
        end = min(max(int(edges[band + 1] * scale + 0.5), start + 1), len(psd))
        if start < end:
            part, total = psd[start:end], 0.0
            for i in range(len(part)):
                total += part[i]
            typical = _mean_log2(bits[start:end])
            out[2 * band] = np.arcsinh(0.5 * min(max(typical - floor, -20.0), 40.0))
            out[2 * band + 1] = min(np.log2(total / len(part) + 1e-300) - typical, 8.0) - 0.9


@inner
def _wandering(flux: Floats, cadence_s: float, out: Singles) -> None:
    """How much the clipped flux wanders on each time scale, as against white noise.

    Running medians and biweights leave slow noise of their own in the flux, but not in its signs.
    """
    taken = sample(flux, 47)
    low, high = quantile(taken, 0.25), quantile(taken, 0.75)
    centre, reach = 0.5 * (low + high), 0.3 * (high - low) + 1e-30
    total = squares = inside = 0.0
    for i in range(len(flux)):
        total += min(max(flux[i] - centre, -reach), reach)
        inside += abs(flux[i] - centre) < reach
    centre += min(max(total / max(inside, 1.0), -reach), reach)
    sums, total = np.empty(len(flux) + 1), 0.0
    for i in range(len(flux)):
        sums[i] = min(max(flux[i] - centre, -reach), reach)
        squares += sums[i] * sums[i]
    for i in range(0, len(flux) - 1, 2):  # in pairs, which halves the wait for the running sum
        first, pair = sums[np.uint64(i)], sums[np.uint64(i)] + sums[np.uint64(i + 1)]
        sums[np.uint64(i)], sums[np.uint64(i + 1)], total = total, total + first, total + pair
    if len(flux) % 2:
        sums[-2], total = total, total + sums[-2]
    sums[-1] = total
    for scale in range(_SCALES):
        points = min(max(int(_LONGEST_SCALE_S / 2**scale / cadence_s + 0.5), 1), len(flux) // 3)
        count, variance = 24 + 4 * scale, 0.0
        stride, expected = (len(flux) - points) / count, total * points / len(flux)
        for i in range(count):
            start = np.uint64((i + 0.5) * stride)
            variance += (sums[start + np.uint64(points)] - sums[start] - expected) ** 2
        out[scale] = np.log2(variance * len(flux) / (count * points * squares + 1e-300) + 1e-4)
    out[_SCALES] = inside / len(flux)


@inner
def _texture(flux: Floats, out: Singles) -> None:
    """How neighbouring points go together. Only signs are used, so that outliers and eclipses weigh little."""
    count = len(flux) - 4
    slopes, bends, kinks = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.float32)
    ties = straight = 0
    for i in range(count):
        slope, bend = flux[i + 1] - flux[i], flux[i] - 2 * flux[i + 1] + flux[i + 2]
        kink = flux[i] - 4 * flux[i + 1] + 6 * flux[i + 2] - 4 * flux[i + 3] + flux[i + 4]
        slopes[i], bends[i], kinks[i] = (slope > 0) - (slope < 0), (bend > 0) - (bend < 0), (kink > 0) - (kink < 0)
        ties += slope == 0
        straight += abs(bend) < 0.02 * abs(slope)
    out[0], out[1] = np.sqrt(ties / count), np.sqrt(straight / count)
    for lag in range(1, 4):
        out[1 + lag], out[4 + lag], out[7 + lag] = _likeness(slopes, lag), _likeness(bends, lag), _likeness(kinks, lag)
    # Interpolation to a grid of about the same step smooths in some places and not in others.
    total = squares = 0.0
    for block in range(_BLOCKS):
        part = _likeness(bends[block * count // _BLOCKS : (block + 1) * count // _BLOCKS], 1)
        total, squares = total + part, squares + part * part
    out[16], out[17] = (
        np.sqrt(max(squares - total * total / _BLOCKS, 0.0) * count) / _BLOCKS,
        np.log2(len(flux) / _MOST_POINTS),
    )
    if out[5] < _WHITE_BENDS:
        return
    # A point enters a running average and leaves it a width later, so that its bend comes back at that one lag.
    # A star's own signal repeats at many lags, or fades with the lag.
    likeness = np.zeros(min(_WIDEST, count // 3) + 2)
    width = 3
    for lag in range(1, len(likeness)):
        likeness[lag] = _likeness(bends, lag)
        if 3 < lag < len(likeness) - 1 and abs(likeness[lag]) > abs(likeness[width]):
            width = lag
    others = 0.0
    for lag in range(3, len(likeness)):
        others += likeness[lag] ** 2 * (abs(lag - width) > 1)
    out[11], out[12], out[13] = likeness[width], likeness[width - 1] + likeness[width + 1], abs(likeness[width])
    out[14], out[15] = np.log2(width) * (abs(likeness[width]) > 0.16), np.sqrt(others / len(likeness))


@inner
def _likeness(signs: Singles, lag: int) -> float:
    later, total = signs[lag:], np.float32(0)
    for i in range(len(later)):
        total += signs[i] * later[i]
    return np.float64(total) / len(later)
