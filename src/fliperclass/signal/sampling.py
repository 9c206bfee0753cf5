"""How a curve is sampled: its cadence, its grid, its gaps, and its means over half an hour."""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.robust import quantile, sample
from fliperclass.units import SECONDS_PER_DAY, Floats, Integers

BIN_D = 1800 / SECONDS_PER_DAY
LONG_GAP_D = 0.3
_FURTHEST_FROM_GRID = 0.125  # steps: costs at most 3% of an amplitude at the Nyquist frequency


@kernel
def steps_of(values: Floats) -> Floats:
    steps = np.empty(len(values) - 1)
    for i in range(len(steps)):
        steps[i] = values[i + 1] - values[i]
    return steps


@kernel
def cadence_d(time_d: Floats) -> float:
    """The usual step between points, exact enough to count cadences across a gap."""
    later_d = time_d[1:]
    taken, before = sample(later_d, 101), sample(time_d[:-1], 101)
    for i in range(len(taken)):
        taken[i] -= before[i]
    short, usual = quantile(taken, 0.15), quantile(taken, 0.5)
    multiple = usual / short
    if multiple > 1.5 and abs(multiple - np.rint(multiple)) < 0.03:  # a grid with most of its points missing
        usual = short
    total, count, leeway = 0.0, 0, 0.6 * usual
    for i in range(len(later_d)):
        step = later_d[i] - time_d[i]
        single = abs(step - usual) < leeway
        total += step * single
        count += single
    return total / count


@kernel
def grid_places(time_d: Floats, step_d: float) -> tuple[Floats, int]:
    """Each point's place on an even grid, and how many points lie too far from theirs for an FFT."""
    places, first_d, per_day = np.empty(len(time_d)), time_d[0], 1 / step_d
    offset = 0.0
    for i in range(len(time_d)):
        steps = (time_d[i] - first_d) * per_day
        places[i] = np.rint(steps)
        offset += steps - np.rint(steps)
    offset /= len(time_d)
    strays = 0
    for i in range(len(time_d)):
        strays += abs((time_d[i] - first_d) * per_day - places[i] - offset) > _FURTHEST_FROM_GRID
    return places, strays


@kernel
def binned(time_d: Floats, flux: Floats, step_d: float) -> tuple[Floats, Floats, Integers, float]:
    """Mean times and fluxes in bins of about 30 minutes, where each bin starts (and the last ends), and the width.

    Every cadence looks alike in these bins, so what is found in them holds for all.
    """
    usual = max(1, int(np.rint(BIN_D / step_d)))
    origin_d, width_d = time_d[0] - 0.5 * step_d, step_d * usual
    if usual == 1 and _lie_apart(time_d, origin_d, width_d):
        starts = np.empty(len(time_d) + 1, np.int64)
        for i in range(len(starts)):
            starts[i] = i
        return time_d.copy(), flux.copy(), starts, width_d
    starts = _bin_starts(time_d, origin_d, width_d, usual)
    count = len(starts) - 1
    times, means = np.empty(count), np.empty(count)
    fewest, full = 0.6 * len(time_d) / count, 0
    for b in range(count):
        first, end = starts[b], starts[b + 1]
        if end - first >= fewest:  # a bin with few points would look like an outlier; they go with the bin before
            time_sum = flux_sum = 0.0
            for i in range(np.uint64(first), np.uint64(end)):
                time_sum += time_d[i]
                flux_sum += flux[i]
            times[full], means[full], starts[full] = time_sum / (end - first), flux_sum / (end - first), first
            full += 1
    starts[0], starts[full] = 0, len(time_d)
    return times[:full], means[:full], starts[: full + 1], width_d


@inner
def _lie_apart(time_d: Floats, origin_d: float, width_d: float) -> bool:
    later_d, per_day, shared = time_d[1:], 1 / width_d, 0
    for i in range(len(later_d)):
        shared += np.floor((later_d[i] - origin_d) * per_day) == np.floor((time_d[i] - origin_d) * per_day)
    return shared == 0


@inner
def _bin_starts(time_d: Floats, origin_d: float, width_d: float, usual: int) -> Integers:
    """Most bins hold the usual number of points, so the search for each end begins there."""
    last, per_day = len(time_d) - 1, 1 / width_d
    starts = np.empty(min(len(time_d), int((time_d[last] - time_d[0]) * per_day) + 2) + 1, np.int64)
    count = i = 0
    while i <= last:
        starts[np.uint64(count)] = first = i
        count += 1
        end_d = origin_d + (np.floor((time_d[np.uint64(i)] - origin_d) * per_day) + 1) * width_d
        i = min(i + usual, last + 1)
        while i - 1 > first and time_d[np.uint64(i - 1)] >= end_d:
            i -= 1
        while i <= last and time_d[np.uint64(i)] < end_d:
            i += 1
    starts[count] = len(time_d)
    return starts[: count + 1]


@kernel
def stretches(time_d: Floats, gap_d: float) -> Integers:
    """Where each run of points between longer gaps starts, and where the last ends."""
    later_d, gaps = time_d[1:], 0
    for i in range(len(later_d)):
        gaps += later_d[i] - time_d[i] > gap_d
    starts, at = np.zeros(gaps + 2, np.int64), np.uint64(0)
    for gap in range(gaps):
        while not later_d[at] - time_d[at] > gap_d:
            at += np.uint64(1)
        at += np.uint64(1)
        starts[gap + 1] = at
    starts[gaps + 1] = len(time_d)
    return starts
