"""The curve in time: its spread, lopsidedness and steadiness at scales from half an hour to days.

Differences of neighbouring means never reach across a gap, so unlike a spectrum they leak nothing.
"""

import numpy as np

from fliperclass.compiled import inner
from fliperclass.features.layout import Group, Record, family, log_ratio, scalars, soft
from fliperclass.robust import mean_square, quantile
from fliperclass.signal.sampling import LONG_GAP_D, stretches
from fliperclass.units import Floats, Singles

_SCALES = 7  # boxes of 1, 2, 4 ... bins
_PARTS = 8
_EDGE_D = 1.0
_SIGN_BIT = -(2**31)


def _by_scale(part: str, meaning: str) -> Group:
    names = {f"{part}_{2**scale / 2:g}h": "hours" if scale < 4 else "days" for scale in range(_SCALES)}
    return family(part, {name: meaning.format(over) for name, over in names.items()})


SCALES = (
    _by_scale("bend", "the variation over {}")
    + _by_scale("slope", "the variation over {}")
    + _by_scale("burstiness", "how much of the variation comes in bursts")
    + _by_scale("bend_skew", "whether minima or maxima are sharper")
    + _by_scale("slope_skew", "whether the flux rises or falls faster")
)
SPREAD = scalars("", "rms", "skew", "kurtosis", "lowest", "highest", "loudest_part", "stillest_part", "edges")


@inner
def white_ppm(floor: float, width_d: float) -> float:
    """The scatter of bins whose spectrum has this level."""
    return np.sqrt(floor / (2 * 0.0864 * width_d))


@inner
def scales(time_d: Floats, flux: Floats, width_d: float, floor: float, out: Record) -> None:
    first_d, per_day = time_d[0], 1 / width_d
    size = int((time_d[-1] - first_d) * per_day + 0.5) + 1
    sums, counts = np.zeros(size + 1), np.zeros(size + 1)
    for i in range(len(flux)):
        place = np.uint64(int((time_d[i] - first_d) * per_day + 0.5))
        sums[place] += flux[i]
        counts[place] += 1
    means, full = np.empty(size), np.empty(size)
    stride = 1  # coarse scales are thinned, since overlapping boxes add little
    for scale in range(_SCALES):
        box, lag = 2**scale, 2**scale // stride
        for i in range(size):
            means[i], full[i] = sums[i] / max(counts[i], 1.0), counts[i] >= 0.7 * box
        _differences(means[:size], full[:size], lag, white_ppm(floor, box * width_d), scale, out)
        thin = 2 if lag >= 2 else 1
        size, stride = max(size - lag, 0) // thin, stride * thin
        for i in range(size):
            sums[i], counts[i] = sums[thin * i] + sums[thin * i + lag], counts[thin * i] + counts[thin * i + lag]


@inner
def _differences(means: Floats, full: Floats, lag: int, noise_ppm: float, scale: int, out: Record) -> None:
    middle, last, middle_full, last_full = means[lag:], means[2 * lag :], full[lag:], full[2 * lag :]
    count = roots = bend2 = bend3 = slope2 = slope3 = 0.0
    for i in range(len(last)):
        usable = full[i] * middle_full[i] * last_full[i]
        bend, slope = usable * (2 * middle[i] - means[i] - last[i]), usable * (middle[i] - means[i])
        count += usable
        roots += np.sqrt(abs(bend))
        bend2, bend3, slope2, slope3 = bend2 + bend**2, bend3 + bend**3, slope2 + slope**2, slope3 + slope**3
    if count < 3 or bend2 == 0 or slope2 == 0:
        return
    usual = (roots / count / 0.8222) ** 2  # equal to the standard deviation for Gaussian values
    bend, slope = np.sqrt(bend2 / count), np.sqrt(slope2 / count)
    out.bend[scale] = log_ratio(usual + 0.5 * noise_ppm, np.sqrt(6) * noise_ppm)
    out.slope[scale] = log_ratio(slope, bend)
    out.burstiness[scale] = soft(10 * log_ratio(bend, usual))
    out.bend_skew[scale] = soft(3 * bend3 / count / bend**3)
    out.slope_skew[scale] = soft(3 * slope3 / count / slope**3)


@inner
def spread(time_d: Floats, flux: Singles, out: Record) -> None:
    """Moments and extremes of a series with a mean of zero, and how evenly its variance is shared out in time."""
    rms = np.sqrt(mean_square(flux)) + 1e-9
    third, fourth, below, above = 0.0, 0.0, np.int32(0), np.int32(0)
    for i in range(len(flux)):
        value = np.float64(flux[i])
        third, fourth = third + value**3, fourth + value**4
        bits = np.float32(flux[i]).view(np.int32)  # they vectorise, and sort as the sizes of values of one sign do
        below, above = max(below, np.int32(bits ^ _SIGN_BIT)), max(above, bits)
    lowest, highest = -np.int32(below).view(np.float32), np.int32(above).view(np.float32)
    out.rms, out.skew = np.log10(rms + 0.1), soft(3 * third / len(flux) / rms**3)
    out.kurtosis = np.log10(fourth / len(flux) / rms**4 + 0.1)
    out.lowest, out.highest = np.log10(0.1 - lowest / rms), np.log10(0.1 + highest / rms)
    parts = np.empty(_PARTS)
    for p in range(_PARTS):
        parts[p] = mean_square(flux[p * len(flux) // _PARTS : (p + 1) * len(flux) // _PARTS]) + 1e-4 * rms**2
    usual = quantile(parts, 0.5)
    out.loudest_part, out.stillest_part = log_ratio(quantile(parts, 1.0), usual), log_ratio(quantile(parts, 0.0), usual)
    out.edges = _edge_excess(time_d, flux, rms)


@inner
def _edge_excess(time_d: Floats, flux: Singles, rms: float) -> float:
    """The variance beside gaps, where scattered light is worst, over the variance elsewhere."""
    edges = stretches(time_d, LONG_GAP_D)
    beside = count = 0.0
    for s in range(len(edges) - 1):
        times, values = time_d[edges[s] : edges[s + 1]], flux[edges[s] : edges[s + 1]]
        for i in range(len(times)):
            near = min(times[i] - times[0], times[-1] - times[i]) < _EDGE_D
            beside, count = beside + near * np.float64(values[i]) ** 2, count + near
    elsewhere = (rms**2 * len(flux) - beside + rms**2) / (len(flux) - count + 1)
    return log_ratio(beside / count + 0.01 * rms**2, elsewhere + 0.01 * rms**2)
