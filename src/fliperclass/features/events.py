"""Eclipses and flares: how many, how strong, how long and how regular."""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.features.layout import Record, scalars
from fliperclass.robust import quantile
from fliperclass.units import Floats

_EVENTS = scalars(
    "", "count", "share", "depth", "contrast", "hours", "second", "weakest", "flatness", "lean", "regular", "spacing"
)
EVENTS = _EVENTS.within("dips", "dips_", "the dips") + _EVENTS.within("flares", "flares_", "the flares")


@kernel
def describe_events(time_d: Floats, events: Floats, side: float, masked_rms_ppm: float, out: Record) -> None:
    """Describe the dips (side -1) or flares (+1). Without any, the features stay zero."""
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
    if count == 0:
        return
    ranked = depths[:count].copy()
    deepest = quantile(ranked, 1.0)
    out.count, out.share = np.log10(1 + count), np.sqrt(inside / len(events))
    out.depth, out.contrast = np.log10(1 + deepest / 100), np.log10(1 + deepest / masked_rms_ppm)
    out.hours = np.log10(1 + 0.5 * quantile(lengths[:count], 0.75))
    out.second = quantile(ranked, (count - 1.5) / count) / deepest if count > 1 else 0.0
    out.weakest, out.flatness, out.lean = quantile(ranked, 0.25) / deepest, flatness / weight, lean / weight - 0.5
    strong = 0
    for e in range(count):
        if depths[e] > 0.7 * deepest:
            when[strong] = when[e]
            strong += 1
    out.regular, period_d = _regularity(when[:strong])
    out.spacing = np.log10(1 + 10 * period_d)


@inner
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
