"""How a curve is sampled: its cadence, its grid, its gaps, and its means over half an hour."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.signal.robust import quantile, sample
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
    steps = steps_of(time_d)
    taken = sample(steps, 101)
    short, usual = quantile(taken, 0.15), quantile(taken, 0.5)
    multiple = usual / short
    if multiple > 1.5 and abs(multiple - np.rint(multiple)) < 0.03:  # a grid with most of its points missing
        usual = short
    total, count = 0.0, 0.0
    for i in range(len(steps)):
        single = abs(steps[i] - usual) < 0.6 * usual
        total += steps[i] * single
        count += single
    return total / count


@kernel
def grid_places(time_d: Floats, step_d: float) -> tuple[Floats, int]:
    """Each point's place on an even grid, and how many points lie too far from theirs for an FFT."""
    places = np.empty(len(time_d))
    offset = 0.0
    for i in range(len(time_d)):
        places[i] = np.rint((time_d[i] - time_d[0]) / step_d)
        offset += ((time_d[i] - time_d[0]) / step_d - places[i]) / len(time_d)
    strays = 0
    for i in range(len(time_d)):
        strays += abs((time_d[i] - time_d[0]) / step_d - places[i] - offset) > _FURTHEST_FROM_GRID
    return places, strays


@kernel
def binned(time_d: Floats, flux: Floats, step_d: float) -> tuple[Floats, Floats, Integers, float]:
    """Mean times and fluxes in bins of about 30 minutes, where each bin starts (and the last ends), and the width.

    Every cadence looks alike in these bins, so what is found in them holds for all.
    """
    width_d = step_d * max(1.0, np.rint(BIN_D / step_d))
    size = min(len(time_d), int((time_d[-1] - time_d[0]) / width_d) + 2)
    times, means, starts = np.empty(size), np.empty(size), np.empty(size + 1, np.int64)
    origin = time_d[0] - 0.5 * step_d
    count, i = 0, 0
    while i < len(time_d):
        end_d = origin + (np.floor((time_d[i] - origin) / width_d) + 1) * width_d
        first, time_sum, flux_sum = i, time_d[i], flux[i]
        i += 1
        while i < len(time_d) and time_d[i] < end_d:
            time_sum += time_d[i]
            flux_sum += flux[i]
            i += 1
        times[count], means[count], starts[count] = time_sum / (i - first), flux_sum / (i - first), first
        count += 1
    starts[count] = len(time_d)
    fewest, full = 0.6 * len(time_d) / count, 0
    for b in range(count):  # a bin with few points would look like an outlier; they go with the bin before
        if starts[b + 1] - starts[b] >= fewest:
            times[full], means[full], starts[full] = times[b], means[b], starts[b]
            full += 1
    starts[0], starts[full] = 0, len(time_d)
    return times[:full], means[:full], starts[: full + 1], width_d


@kernel
def stretches(time_d: Floats) -> Integers:
    """Where each run of points between long gaps starts, and where the last ends."""
    starts = np.zeros(len(time_d) + 1, np.int64)
    count = 1
    for i in range(1, len(time_d)):
        if time_d[i] - time_d[i - 1] > LONG_GAP_D:
            starts[count] = i
            count += 1
    starts[count] = len(time_d)
    return starts[: count + 1]
