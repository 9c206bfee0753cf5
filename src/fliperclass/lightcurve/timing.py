"""Mending a table's times. Left as they are, each of these flaws turns slow variation into false fast peaks."""

from itertools import pairwise
from math import remainder

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.errors import InputError
from fliperclass.lightcurve.statistics import typical_step
from fliperclass.missions import CADENCES_S, mission_with
from fliperclass.robust import quantile, sample
from fliperclass.units import SECONDS_PER_DAY, Floats, Integers, Mask

FEWEST_POINTS_PER_RUN = 100
_MOST_RUNS = 500  # a hundred sectors, each from five pipelines
_LARGEST_CLUSTER = 4  # more points close together are a faster cadence
_STRICT = 0.01  # of a step
_DECIMALS_D = (0.01, 0.001, 0.0001)
_MOST_TICKS = 0.55  # rounding moves a time by half a tick at most
_LONGEST_GAP_STEPS = 100
_SAMPLED_STEPS = 500
_PHASE_WINDOW = np.hanning(101)


def is_as_observed(time: Floats, step: float) -> bool:
    """Whether rising times keep a mission's cadence, in days, but for gaps. Most do, and need nothing from here."""
    return bool(mission_with(step * SECONDS_PER_DAY)) and _steps_off_cadence(time, step) <= 0.002 * len(time)


@kernel
def _steps_off_cadence(time: Floats, step: float) -> int:
    count = 0
    for i in range(1, len(time)):
        steps = (time[i] - time[i - 1]) / step
        count += (steps < 1.9) & (abs(steps - 1) > 2 * _STRICT)
    return count


def without_overlaps(time: Floats) -> Mask | None:
    """Which rows to keep, where products of the same days follow one another, as lightkurve's `stitch` leaves them.

    The shorter cadence wins, then the earlier in the table. None if there is nothing to drop.
    """
    edges = [0, *(np.flatnonzero(np.diff(time) < 0) + 1), len(time)]
    runs = [slice(*ends) for ends in pairwise(edges) if ends[1] - ends[0] >= FEWEST_POINTS_PER_RUN]
    if not 1 < len(runs) <= _MOST_RUNS:
        return None
    runs.sort(key=lambda run: round(3 * np.log(typical_step(time[run]) or 1e-300)))
    keep, taken = np.ones(len(time), np.bool_), time[runs[0]]
    for run in runs[1:]:
        distance = _distance(time[run], taken)
        covered = distance < typical_step(time[run])
        # At the very same times, rows are repeats or other stars, and `moments` tells which.
        if covered.sum() >= FEWEST_POINTS_PER_RUN and np.mean(distance[covered] == 0) < 0.5:
            keep[run] = ~_with_scraps(covered)
        taken = np.sort(np.append(taken, time[run][keep[run]]), kind="stable")
    return None if keep.all() else keep


def _distance(time: Floats, others: Floats) -> Floats:
    """From each time to the nearest of `others`, which rise."""
    after = others.searchsorted(time).clip(1, len(others) - 1)
    return np.minimum(abs(time - others[after - 1]), abs(time - others[after]))


def _with_scraps(covered: Mask) -> Mask:
    """The covered points, and the scraps beside them: those are at another level, or were masked for a reason."""
    stretch = np.cumsum(covered)
    return covered | (np.bincount(stretch, ~covered)[stretch] < max(FEWEST_POINTS_PER_RUN, 0.2 * covered.sum()))


def moments(time: Floats, flux: Floats) -> Integers:
    """Where each group of points at one moment starts, among sorted times. Copies may be rounded differently."""
    steps, changes = np.diff(time), abs(np.diff(flux))
    same, near = steps == 0, _clustered(steps)
    first = np.flatnonzero(np.append(True, ~(same | near)))
    scatter = typical_step(flux[first]) if len(first) > 1 else 0.0
    clashes = np.count_nonzero((same & (changes > 0.1 * scatter)) | (near & (changes > 10 * scatter)))
    if clashes > 0.1 * len(time):  # a few are averaged
        raise InputError(
            f"has {clashes:,} points that share their time with a different flux: the times are rounded too "
            "coarsely (as a Julian date in single precision is), or the table holds several stars or products"
        )
    return first


def _clustered(steps: Floats) -> Mask:
    """The steps within pairs, or slightly larger clusters, of points that all but coincide."""
    if len(steps) < FEWEST_POINTS_PER_RUN:
        return np.zeros(len(steps), np.bool_)
    usual = float(np.quantile(steps, 0.8))
    near = steps < 0.1 * usual
    cluster = np.cumsum(~near)
    by_chance = near.mean() < 0.25 and not _is_strict(steps, usual)  # as among random times
    return near & (np.bincount(cluster, near)[cluster] < _LARGEST_CLUSTER) & (not by_chance)


def _is_strict(steps: Floats, step: float) -> bool:
    return bool(np.mean(abs(steps - step) < _STRICT * step) > 0.5)


def is_crowded(time: Floats) -> bool:
    """A quick look at rising times, for whether some lie closer than the cadence."""
    steps = time[1:] - time[:-1]
    usual = quantile(sample(steps, 50), 0.8) if len(steps) else 0.0
    return bool(np.count_nonzero(steps < 0.9 * usual) > 0.002 * len(steps))


def is_folded(time: Floats) -> bool:
    """Whether times are phases: they fill a range about zero, or from 0 to 1, and keep no cadence."""
    first, last, points = float(time.min()), float(time.max()), len(time)
    if points < FEWEST_POINTS_PER_RUN or not (
        abs(first + last) < 0.01 * last or (0 <= first < 0.01 and 0.99 < last <= 1)
    ):
        return False
    steps = np.diff(np.sort(time))
    if (usual := float(np.median(steps))) * SECONDS_PER_DAY < 0.5 * min(CADENCES_S):
        return True
    off_cadence = abs(steps / usual - np.maximum(np.rint(steps / usual), 1)) > 5 * _STRICT
    return not mission_with(usual * SECONDS_PER_DAY, 0.01) and bool(off_cadence.mean() > 0.05)


def intruders(time: Floats) -> Mask:
    """Points between those of a strict cadence: a slower product of the same days, sorted in among them."""
    step = typical_step(time)
    if len(time) < FEWEST_POINTS_PER_RUN or not _is_strict(np.diff(time), step):
        return np.zeros(len(time), np.bool_)
    in_step = np.minimum(_distance(time - step, time), _distance(time + step, time)) < _STRICT * step
    return ~in_step & (_distance(time, time[in_step]) < 0.9 * step)


def unrounded(time_d: Floats, step_d: float) -> Floats:
    """Times back on their cadence, if they were cut to a few decimals or to single precision, or put in finer bins.

    The beat of the rounding against the cadence is a strict period, at which any slow signal gets an alias.
    """
    if len(time_d) < FEWEST_POINTS_PER_RUN:
        return time_d
    digit_d, bin_d = _grain_d(time_d), _bin_width_d(time_d, step_d)
    if (grain_d := max(digit_d, bin_d)) < 0.05 * step_d:
        return time_d
    stretches = np.split(time_d, np.flatnonzero(np.diff(time_d) > _LONGEST_GAP_STEPS * step_d) + 1)
    return np.concatenate([_on_cadence(stretch, grain_d, digit_d < 0.9 * bin_d) for stretch in stretches])


def _bin_width_d(time_d: Floats, step_d: float) -> float:
    """The width of bins finer than the cadence, if the steps are the multiples of it about a mission's; else zero."""
    steps = np.diff(time_d[:_SAMPLED_STEPS])
    offsets = abs(steps - step_d)
    offsets = offsets[(offsets > 0.02 * step_d) & (offsets < 1.02 * step_d)]
    if len(offsets) < 0.01 * len(steps):
        return 0.0
    width_d = quantile(offsets, 0.3)
    cadence_d = steps[abs(steps - step_d) < 1.1 * width_d].mean()
    if cadence_d < 1.1 * width_d or not mission_with(cadence_d * SECONDS_PER_DAY, tolerance=0.1):
        return 0.0
    steps = np.diff(time_d)
    ticks = steps[steps < 3 * step_d] / width_d
    return float(width_d * ticks.sum() / np.rint(ticks).sum()) if abs(ticks - np.rint(ticks)).mean() < 0.02 else 0.0


def _on_cadence(time_d: Floats, grain_d: float, binned: bool) -> Floats:
    if len(time_d) < len(_PHASE_WINDOW):
        return time_d
    ticks = np.rint((time_d - time_d[0]) / grain_d).astype(np.int64)
    rate = _points_per_tick(ticks)
    if binned and not mission_with(grain_d / rate * SECONDS_PER_DAY):  # regular gaps look the same but for this
        return time_d
    turns = np.exp(2j * np.pi * rate * ticks)
    local = np.convolve(turns, _PHASE_WINDOW, "same")  # follows the barycentric drift
    excess = np.angle(turns * local.conj()) / (2 * np.pi * rate)
    mended_d = time_d - excess.clip(-_MOST_TICKS, _MOST_TICKS) * grain_d
    is_rounding = np.median(abs(local)) > 0.15 * _PHASE_WINDOW.sum() and np.mean(abs(excess) < _MOST_TICKS) > 0.9
    return mended_d if is_rounding and (np.diff(mended_d) > 0).all() else time_d


def _grain_d(time_d: Floats) -> float:
    """The step to which the times were rounded, or zero."""
    some = sample(time_d, 20)
    values = some.tolist()
    if some.astype(np.float32).tolist() == values:
        return float(np.spacing(np.float32(abs(some).max())))
    for grain in _DECIMALS_D:
        if all(abs(remainder(value, grain)) < 1e-3 * grain for value in values):
            return grain
    return 0.0


def _points_per_tick(ticks: Integers) -> float:
    """The peak of the spectral window near the rate that neighbours suggest. Its mirror lies across one half."""
    steps = np.diff(ticks)
    rough = 1 / steps[steps < np.quantile(steps, 0.2) + 1.5].mean()
    size = 4 << int(ticks[-1]).bit_length()
    rates = np.arange(size) / size
    near = (abs(rates / rough - 1) < 0.1) & ((rates - 0.5) * (rough - 0.5) >= 0)
    return float(rates[near][abs(np.fft.fft(np.bincount(ticks), size))[near].argmax()])
