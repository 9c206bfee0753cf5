"""Medians, means and samples that compiled code can call."""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.units import Floats, Mask, Singles

MAD_TO_SIGMA = 1.4826
_MOST_SAMPLES = 255

_PLACES = np.arange(_MOST_SAMPLES) + np.arange(_MOST_SAMPLES) * 0.6180339887 % 1
_LAST_KEY = 2**31 - 1
_RUN = 128  # values that are copied at once if all are kept
_BLOCK = 32  # the values that one turn of a vectorised loop takes


@kernel
def select(values: Floats, rank: int) -> float:
    """The value that sorting would put at `rank`, or one that equals it in single precision.

    It is found by bisection on integers that sort as the values do. Counting vectorises, and partitioning does not.
    """
    if not len(values):
        return np.nan
    keys = np.empty(-(-len(values) // _BLOCK) * _BLOCK, np.int32)
    least, most = np.int32(_LAST_KEY), np.int32(-_LAST_KEY)
    for i in range(len(values)):
        bits = np.float32(values[i]).view(np.int32)
        key = np.int32(bits ^ ((bits >> 31) & _LAST_KEY))
        keys[i], least, most = key, min(least, key), max(most, key)
    for i in range(len(values), len(keys)):
        keys[i] = _LAST_KEY
    low, high, below = np.int64(least), np.int64(most), np.int32(-1)
    while low < high and below != rank:
        middle, below = np.int32((low + high + 1) >> 1), np.int32(0)
        for i in range(len(keys)):
            below = np.int32(below + (keys[i] < middle))
        low, high = (np.int64(middle), high) if below <= rank else (low, np.int64(middle) - 1)
    key, at = np.int32(_LAST_KEY), np.int32(0)
    for i in range(len(keys)):
        key = min(key, keys[i] if keys[i] >= np.int32(low) else np.int32(_LAST_KEY))
    for i in range(len(values)):
        at = max(at, np.int32(i * (keys[i] == key)))
    return values[at]


@kernel
def median(values: Floats) -> float:
    """The upper median."""
    return select(values, len(values) // 2)


@kernel
def quantile(values: Floats, share: float) -> float:
    """The nearest order statistic."""
    return select(values, min(int(share * len(values)), len(values) - 1))


@kernel
def sample(values: Floats | Singles, size: int) -> Floats:
    """Up to `size` values, and never over 255, taken at uneven steps so that no period hides from them."""
    taken = np.empty(min(size, len(values), _MOST_SAMPLES))
    stride = len(values) / max(len(taken), 1)
    for i in range(len(taken)):
        taken[i] = values[np.uint32(np.int32(_PLACES[i] * stride))]
    return taken


@inner
def highest(powers: Floats) -> float:
    """The largest of values that are not negative, or zero. Their bits sort as they do, and integers vectorise."""
    bits, most = powers.view(np.int64), 0
    for i in range(len(bits)):
        most = max(most, bits[i])
    return np.int64(most).view(np.float64)


@kernel
def centre_and_scatter(values: Floats) -> tuple[float, float]:
    """The median, and the standard deviation that the MAD implies, from a sample."""
    taken = sample(values, 255)
    centre = quantile(taken, 0.5)
    for i in range(len(taken)):
        taken[i] = abs(taken[i] - centre)
    return centre, MAD_TO_SIGMA * quantile(taken, 0.5)


@kernel
def mean(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total / max(len(values), 1)


@kernel
def mean_square(values: Floats | Singles) -> float:
    total = 0.0
    for i in range(len(values)):
        total += np.float64(values[i]) ** 2
    return total / max(len(values), 1)


@inner
def singles(values: Floats, level: float) -> Singles:
    """The values less a level near them, which single precision then holds well enough."""
    result = np.empty(len(values), np.float32)
    for i in range(len(values)):
        result[i] = values[i] - level
    return result


@kernel
def compress(values: Floats, keep: Mask) -> Floats:
    """`values[keep]`, but quicker where most are kept."""
    kept, count = np.empty(len(values) + 1), np.uint64(0)
    for start in range(0, len(values), _RUN):
        first, size, wanted = np.uint64(start), np.uint64(min(_RUN, len(values) - start)), np.uint8(0)
        for i in range(size):
            wanted = np.uint8(wanted + keep[first + i])
        if wanted == size:
            for i in range(size):
                kept[count + i] = values[first + i]
            count += size
        else:
            for i in range(first, first + size):
                kept[count] = values[i]
                count += np.uint64(keep[i])
    return kept[:count]
