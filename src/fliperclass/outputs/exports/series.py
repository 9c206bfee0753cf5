"""All of a star's segments as one curve of one cadence, and its spectrum at full resolution."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fliperclass.errors import InputError
from fliperclass.scaling import HEADROOM
from fliperclass.signal import Segment
from fliperclass.signal.transform import periodogram
from fliperclass.signal.trend import detrended
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats

MOST_STEPS = 30_000_000  # 19 years at 20 s


class Series(NamedTuple):
    curve: Floats | None  # (2, points): days and ppm; None if only a spectrum was given
    spectrum: Floats  # (2, frequencies): µHz and ppm²/µHz


def whole_series(segments: Sequence[Segment], numax_uhz: float, finest_uhz: float) -> Series:
    """Use the slowest cadence that holds the hump. Faster data are averaged to it, and slower data left out.

    The spectrum is oversampled, up to five times, if that is needed for a step of `finest_uhz`.
    """
    fastest_uhz = max(segment.calm.nyquist_uhz for segment in segments)
    if numax_uhz >= fastest_uhz:
        raise InputError(f"its numax of {numax_uhz:.0f} µHz is above the Nyquist frequency of {fastest_uhz:.0f} µHz")
    needed_uhz = np.fmin(HEADROOM * numax_uhz, 0.99 * fastest_uhz)
    usable = [segment for segment in segments if segment.calm.nyquist_uhz >= needed_uhz]
    timed = [segment for segment in usable if segment.curve is not None]
    if not timed:
        longest = max((segment.calm for segment in usable), key=lambda spectrum: spectrum.span_d)
        return Series(None, np.array([longest.frequency_uhz[1:], longest.psd[1:]]))
    cadence_s = max(segment.calm.cadence_s for segment in timed)
    curve = np.hstack([_averaged(_calm_curve(segment), segment.calm.cadence_s, cadence_s) for segment in timed])
    curve = curve[:, np.unique(curve[0], return_index=True)[1]]
    resolution_uhz = UHZ_PER_CYCLE_A_DAY / (curve[0, -1] - curve[0, 0])
    oversampling = int(np.clip(np.ceil(resolution_uhz / finest_uhz), 1, 5))
    return Series(curve, _spectrum(curve[0], curve[1], cadence_s / SECONDS_PER_DAY, oversampling))


def _calm_curve(segment: Segment) -> Floats:
    """The points from which `segment.calm` was made."""
    assert segment.curve is not None and segment.bins is not None
    time_d, flux_ppm = segment.curve.time_d, segment.curve.flux_ppm
    if segment.calm is not segment.spectrum:
        calm = np.repeat(segment.bins.events_ppm == 0, np.diff(segment.bins.starts))
        time_d, flux_ppm = time_d[calm], flux_ppm[calm]
    return np.array([time_d, detrended(time_d, flux_ppm)])


def _averaged(curve: Floats, own_cadence_s: float, cadence_s: float) -> Floats:
    """Means over the new cadence, where at least half of it was observed."""
    if own_cadence_s > 0.9 * cadence_s:
        return curve
    elapsed_s = (curve[0] - curve[0, 0]) * SECONDS_PER_DAY + own_cadence_s / 2
    _, starts, counts = np.unique(elapsed_s // cadence_s, return_index=True, return_counts=True)
    return (np.add.reduceat(curve, starts, axis=1) / counts)[:, 2 * counts * own_cadence_s >= cadence_s]


def _spectrum(time_d: Floats, flux_ppm: Floats, step_d: float, oversampling: int) -> Floats:
    """The step is a hair over 1 / (oversampling × span), since pySYD rounds the oversampling that it infers up."""
    places = (time_d - time_d[0]) / step_d
    size = int(oversampling * places[-1] - 0.5) // 4 * 4
    if size > MOST_STEPS:
        raise InputError(f"its spectrum would have {size // 2:,} frequencies, and the limit is {MOST_STEPS // 2:,}")
    kept = places < size - 0.6  # all but the last few, when there is no oversampling
    psd = periodogram(time_d[kept], flux_ppm[kept] - flux_ppm[kept].mean(), step_d, size)
    return np.array([np.arange(1, len(psd)) * (UHZ_PER_CYCLE_A_DAY / (size * step_d)), psd[1:]])
