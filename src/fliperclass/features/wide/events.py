"""Eclipses and flares: how many, how strong, how long and how regular."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.features.wide.inputs import named
from fliperclass.signal.robust import quantile
from fliperclass.units import Floats

_PARTS = ("count", "share", "depth", "contrast", "hours", "second", "weakest", "flatness", "lean", "regular", "spacing")
INPUTS = named("its dips", [f"dips_{p}" for p in _PARTS]) | named("its flares", [f"flares_{p}" for p in _PARTS])


@kernel
def describe_events(time_d: Floats, events: Floats, side: float, calm_ppm: float, out: Floats) -> float:
    """Describe the dips (side -1) or flares (+1). Returns the period of the strong ones, or NaN."""
    when, depths, lengths = np.empty(len(events)), np.empty(len(events)), np.empty(len(events))
    count, inside, i = 0, 0, 0
    flatness = lean = weight = 0.0
    while i < len(events):
        first, depth, total, moment = i, 0.0, 0.0, 0.0
        while i < len(events) and side * events[i] > 0 and (i == first or time_d[i] - time_d[i - 1] < 0.2):
            depth, total = max(depth, side * events[i]), total + side * events[i]
            moment += side * events[i] * (time_d[i] - time_d[first])
            i += 1
        if i == first:
            i += 1
            continue
        when[count], depths[count], lengths[count] = time_d[first] + moment / total, depth, i - first
        count, inside, weight = count + 1, inside + i - first, weight + depth
        flatness += total / (i - first)
        lean += depth * (moment / total + 1e-3) / (time_d[i - 1] - time_d[first] + 2e-3)
    for p in range(len(_PARTS)):
        out[p] = 0.0
    if count == 0:
        return np.nan
    ranked = depths[:count].copy()
    deepest = quantile(ranked, 1.0)
    out[0], out[1] = np.log10(1 + count), np.sqrt(inside / len(events))
    out[2], out[3] = np.log10(1 + deepest / 100), np.log10(1 + deepest / calm_ppm)
    out[4] = np.log10(1 + 0.5 * quantile(lengths[:count], 0.75))
    out[5] = quantile(ranked, (count - 1.5) / count) / deepest if count > 1 else 0.0
    out[6], out[7], out[8] = quantile(ranked, 0.25) / deepest, flatness / weight, lean / weight - 0.5
    strong = 0
    for e in range(count):
        if depths[e] > 0.7 * deepest:
            when[strong] = when[e]
            strong += 1
    out[9], period_d = _regularity(when[:strong])
    out[10] = np.log10(1 + 10 * period_d)
    return period_d if out[9] > 0.7 else np.nan


@kernel
def _regularity(when_d: Floats) -> tuple[float, float]:
    """The share of the intervals that are whole multiples of the usual one, and that interval."""
    if len(when_d) < 2:
        return 0.0, 0.0
    intervals = np.empty(len(when_d) - 1)
    for e in range(len(intervals)):
        intervals[e] = when_d[e + 1] - when_d[e]
    usual = quantile(intervals, 0.4)
    whole = days = cycles = 0.0
    for interval in intervals:
        multiple = np.rint(interval / usual)
        if multiple >= 1 and abs(interval - multiple * usual) < 0.03 * multiple:
            whole, days, cycles = whole + 1, days + interval, cycles + multiple
    return (whole - 0.5) / len(intervals), days / cycles
