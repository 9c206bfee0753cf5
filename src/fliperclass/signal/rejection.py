"""Rejecting the points that systematics have spoilt. Each rule is scaled to the star's own variation."""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.robust import centre_and_scatter, mean, quantile, sample
from fliperclass.signal.sampling import BIN_D, LONG_GAP_D, binned, steps_of, stretches
from fliperclass.units import Floats, Mask

_SPIKE_STEPS = 5.0  # a spike stands this many usual steps beyond both its neighbours
_RECURRING_DIPS = 8  # this many one-point dips at long cadence may be brief eclipses
_JITTER_STEPS = 3.0
_JITTER_SHARE = 0.18
_JITTER_BLOCK_D = 0.1
_JITTER_PATH = 0.15  # zigzags make up 0.3 of the path that noise takes, and far less of an eclipse's
_MOST_SPELLS = 3  # more, at long cadence, are the beats of modes near the Nyquist frequency
_RAMP_SIGMAS = 4.0
_LONGEST_RAMP_D = 2.0
_INGRESS_BINS = 3  # an eclipse goes half of its depth in this time, and scattered light does not


@kernel
def sound_points(time_d: Floats, flux: Floats, step_d: float) -> Mask:
    """False at outliers, in spells of bad pointing, and on ramps of scattered light beside gaps."""
    keep = np.ones(len(flux), np.bool_)
    steps = steps_of(flux)
    sizes = sample(steps, 255)
    for i in range(len(sizes)):
        sizes[i] = abs(sizes[i])
    usual_step = quantile(sizes, 0.5)
    if usual_step > 0:  # else the flux is too coarsely rounded, or too flat, to have a scale
        long_cadence = step_d > 0.5 * BIN_D
        spells = _mark_jitter(steps, usual_step, max(16, int(_JITTER_BLOCK_D / step_d)), keep)
        if long_cadence and spells > _MOST_SPELLS:
            keep = np.ones(len(flux), np.bool_)
        _mark_spikes(steps, usual_step, long_cadence, keep)
        _mark_ramps(time_d, flux, step_d, keep)
    return keep


@inner
def _zigzag(before: float, after: float) -> float:
    """How far a point stands beyond the nearer of its two neighbours; zero on a slope."""
    return max(min(before, -after), min(-before, after), 0.0)


@inner
def _mark_spikes(steps: Floats, usual_step: float, long_cadence: bool, keep: Mask) -> None:
    """One point far off an otherwise smooth curve. The floor of an eclipse has steep neighbours, and stays."""
    dips, count = np.empty(_RECURRING_DIPS, np.int64), 0
    last = len(steps) - 1
    for i in range(last):
        excess = _zigzag(steps[i], steps[i + 1])
        if excess > _SPIKE_STEPS * usual_step:
            before, after = abs(steps[i - 1]) if i > 0 else 0.0, abs(steps[i + 2]) if i + 2 <= last else 0.0
            if excess > 2 * max(before, after, abs(steps[i] + steps[i + 1])):
                if steps[i] > 0 or not long_cadence:
                    keep[i + 1] = False
                else:
                    dips[min(count, _RECURRING_DIPS - 1)] = i + 1
                    count += 1
    if count < _RECURRING_DIPS:
        for i in range(count):
            keep[dips[i]] = False
    keep[0] &= abs(steps[0]) < 2 * _SPIKE_STEPS * max(usual_step, abs(steps[1]))
    keep[-1] &= abs(steps[last]) < 2 * _SPIKE_STEPS * max(usual_step, abs(steps[last - 1]))


@inner
def _mark_jitter(steps: Floats, usual_step: float, block: int, keep: Mask) -> int:
    """Blocks where the flux jumps up and down far more than elsewhere. Returns the number of separate spells."""
    spells = 0
    for start in range(0, len(steps) - block // 2, block // 2):
        part = steps[start : start + block]
        jumps = 0
        for i in range(len(part) - 1):
            jumps += _zigzag(part[i], part[i + 1]) > _JITTER_STEPS * usual_step
        if jumps > max(_JITTER_SHARE * len(part), 3) and _is_erratic(part):
            spells += keep[max(start - 1, 0)]
            for i in range(start, start + len(part) + 1):
                keep[i] = False
    return spells


@inner
def _is_erratic(steps: Floats) -> bool:
    zigzags = path = 0.0
    for i in range(len(steps) - 1):
        zigzags += _zigzag(steps[i], steps[i + 1])
        path += abs(steps[i])
    return zigzags > _JITTER_PATH * path


@inner
def _mark_ramps(time_d: Floats, flux: Floats, step_d: float, keep: Mask) -> None:
    """Excursions that touch a gap, are over within two days, and go far beyond the star's usual range."""
    patched = flux.copy()
    for i in range(1, len(flux)):
        if not keep[i]:  # an outlier near a gap is no ramp
            patched[i] = patched[i - 1]
    times, means, starts, _ = binned(time_d, patched, step_d)
    smooth = np.empty(len(means))
    edges = stretches(times, LONG_GAP_D)
    for s in range(len(edges) - 1):
        _smooth(means[edges[s] : edges[s + 1]], smooth[edges[s] : edges[s + 1]])
    centre, scatter = centre_and_scatter(smooth)
    for s in range(len(edges) - 1):
        for edge, inward in ((edges[s], 1), (edges[s + 1] - 1, -1)):
            side = 1.0 if smooth[edge] > centre else -1.0
            i, furthest = edge, 0.0
            while edges[s] <= i < edges[s + 1] and side * (smooth[i] - centre) > scatter:
                furthest = max(furthest, side * (smooth[i] - centre))
                i += inward
            whole_eclipse = side < 0 and centre - smooth[edge] < 0.25 * furthest
            if whole_eclipse or furthest <= _RAMP_SIGMAS * scatter:
                continue
            low, high = min(edge, i + 1), max(edge + 1, i)
            near = slice(max(low - 1, edges[s]), min(high + 1, edges[s + 1]))
            if side < 0 and (
                _is_steep(means[near], smooth[near], furthest) or _dips(smooth, centre - furthest / 2) > 3
            ):
                continue  # part of an eclipse
            if abs(times[i - inward] - times[edge]) < _LONGEST_RAMP_D:
                for point in range(starts[low], starts[high]):
                    keep[point] = False


@inner
def _is_steep(means: Floats, smooth: Floats, depth: float) -> bool:
    for i in range(len(means) - _INGRESS_BINS):
        later = i + _INGRESS_BINS
        if abs(means[later] - means[i]) > 0.5 * depth and abs(smooth[later] - smooth[i]) > 0.25 * depth:
            return True
    return False


@inner
def _dips(smooth: Floats, level: float) -> int:
    """How often the flux falls through a level."""
    count = 0
    for i in range(1, len(smooth)):
        count += smooth[i - 1] >= level > smooth[i]
    return count


@inner
def _smooth(values: Floats, smooth: Floats) -> None:
    """The mean of five neighbours, held level at the two ends."""
    middle = smooth[2:]
    for i in range(len(values) - 4):
        middle[i] = 0.2 * (values[i] + values[i + 1] + values[i + 2] + values[i + 3] + values[i + 4])
    for i in range(min(2, len(values))):
        smooth[i], smooth[-1 - i] = mean(values[:5]), mean(values[-5:])
