"""Medians, means and samples for compiled code."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.units import Floats

MAD_TO_SIGMA = 1.4826


@kernel
def select(values: Floats, rank: int) -> float:
    """The value that sorting would put at `rank`. Reorders `values`, with smaller ones before that place."""
    low, high = 0, len(values)
    while high - low > 1:
        a, b, c = values[low], values[(low + high) // 2], values[high - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        below = _gather(values, low, high, pivot)
        if rank < below:
            high = below
        elif below > low:
            low = below
        else:  # the pivot is the smallest: step over all its equals
            low = _gather(values, low, high, np.nextafter(pivot, np.inf))
            if rank < low or low == below:
                break
    return values[rank]


@kernel
def _gather(values: Floats, low: int, high: int, limit: float) -> int:
    """Move the values under `limit` to the front of the range. No branch, since none could be predicted."""
    front = np.uint64(low)
    for i in range(np.uint64(low), np.uint64(high)):
        value = values[i]
        values[i] = values[front]
        values[front] = value
        front += np.uint64(value < limit)
    return int(np.int64(front))


@kernel
def median(values: Floats) -> float:
    """The upper median. Leaves `values` as they are."""
    return select(values.copy(), len(values) // 2)


@kernel
def quantile(values: Floats, share: float) -> float:
    """The nearest order statistic. Reorders `values`."""
    return select(values, min(int(share * len(values)), len(values) - 1))


@kernel
def sample(values: Floats, size: int) -> Floats:
    """At most `size` values from all along the array, taken at uneven steps so that no period hides from them."""
    if len(values) <= size:
        return values.copy()
    taken = np.empty(size)
    stride = len(values) / size
    for i in range(size):
        jitter = i * 0.6180339887
        taken[i] = values[int((i + jitter - int(jitter)) * stride)]
    return taken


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
def mean_square(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i] * values[i]
    return total / max(len(values), 1)


@kernel
def compress(values: Floats, keep: np.ndarray) -> Floats:
    """`values[keep]`, without numpy's compile time."""
    kept = np.empty(len(values) + 1)
    count = np.uint64(0)
    for i in range(len(values)):
        kept[count] = values[i]
        count += np.uint64(keep[i])
    return kept[:count]
