"""The period of a pulsator's main mode."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from fliperclass.robust import compress, quantile, sample
from fliperclass.signal.segment import Segment
from fliperclass.signal.sinusoid import highest_bin
from fliperclass.signal.transform import grid_size, periodogram
from fliperclass.signal.trend import SLOWEST_D, detrended
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats
from fliperclass.variability.frequency import common_frequency, harmonics, strongest_peak
from fliperclass.variability.result import NO_PERIOD, Period
from fliperclass.variability.series import Part, in_sequence, mean_psd, parts_of, series_of


class Band(NamedTuple):
    """Where a class has its main mode, in cycles per day."""

    lowest: float
    highest: float
    unmirrored: float = 0.85  # of the Nyquist frequency; a faster peak is as likely to mirror a mode above it
    common_per_day: float = 0.0  # up to here, small main modes are common
    fewest_cycles: float = 1.8


# Somewhat wider than the ranges of Aerts, Christensen-Dalsgaard & Kurtz 2010, Table A.1.
BANDS = {
    "delta_scuti": Band(3.5, 100, common_per_day=60),
    "beta_cephei": Band(2.5, 20),
    "gamma_dor": Band(0.25, 5),
    "spb": Band(0.15, 4),
    "roap": Band(55, 330),
    "sdbv": Band(10, 1100, unmirrored=0.14),
    "rr_lyrae": Band(0.8, 5.5),
    "cepheid": Band(0.005, 4.5),
    "lpv": Band(0.001, 0.3, fewest_cycles=3.5),
}
_LEAST_CONTRAST = 20.0  # power over the median around it, which noise passes once in a million frequencies
_BINNED_PER_DAY = 12.0  # half-hour bins serve for slower modes
_COMMON_PPM = 2000.0  # of simulated δ Scuti stars below this at 30 minutes, a third show an alias
_RED_PER_DAY = 0.4  # a slower peak may be the tail of a drift
_LEAST_EXPLAINED = 0.5  # of the variance, for a slow signal: with few cycles, any drift has a highest peak


def pulsation_period(segments: Sequence[Segment], band: Band) -> Period:
    if band.lowest < 1 / SLOWEST_D:
        return _slow_period(in_sequence(segments), band)
    spectra_only = all(segment.curve is None for segment in segments)
    segments = segments if spectra_only else in_sequence(segments)
    # The fastest cadence says where the mode is; then every segment that resolves it helps to measure it.
    needed = min(max(map(_nyquist_per_day, segments)), band.highest)
    fast = [segment for segment in segments if _nyquist_per_day(segment) > 0.95 * needed]
    psd, step_per_day = mean_psd([segment.masked for segment in fast], band.highest)
    first = int(band.lowest / step_per_day) + 1
    if first >= len(psd) - 2:
        return NO_PERIOD
    k = highest_bin(psd, first)
    if k * step_per_day < _RED_PER_DAY and psd[:first].max() > psd[k]:
        first = int(_RED_PER_DAY / step_per_day)
        k = highest_bin(psd, first)
    per_day, reach = k * step_per_day, max(k // 4, int(2 / step_per_day), 16)
    around = quantile(sample(psd[max(k - reach, 1) : k + reach], 63), 0.5)
    if psd[k] < around * (1 + _LEAST_CONTRAST / sqrt(len(fast))):
        return NO_PERIOD
    error = step_per_day / sqrt(12)
    amplitude_ppm = sqrt(2 * psd[k - 1 : k + 2].sum() * step_per_day * UHZ_PER_CYCLE_A_DAY * fast[0].masked.duty)
    if not spectra_only:
        psd[:first] = 0.0
        per_day = strongest_peak([_part(segment, per_day) for segment in fast], psd, step_per_day)
        usable = [segment for segment in segments if _nyquist_per_day(segment) > per_day] or fast
        per_day, error = common_frequency([harmonics(_part(segment, per_day), per_day, 1) for segment in usable])
    if _may_be_alias(per_day, amplitude_ppm, needed, band):
        return NO_PERIOD
    return Period(1 / per_day, error / per_day**2, "pulsation")


def _may_be_alias(per_day: float, amplitude_ppm: float, nyquist_per_day: float, band: Band) -> bool:
    """Whether the peak may well be the mirror image of a mode above the Nyquist frequency.

    The exposure smears such a mode, so it would have to be larger than the peak by the ratio of their frequencies.
    """
    mirrored_per_day = 2 * nyquist_per_day - per_day
    if mirrored_per_day > band.highest or nyquist_per_day >= band.highest:
        return False
    if per_day > band.unmirrored * nyquist_per_day or nyquist_per_day < 2 * band.lowest:
        return True
    return mirrored_per_day < band.common_per_day and amplitude_ppm * mirrored_per_day / per_day < _COMMON_PPM


def _nyquist_per_day(segment: Segment) -> float:
    return 0.5 * SECONDS_PER_DAY / segment.spectrum.cadence_s


def _part(segment: Segment, per_day: float) -> Part:
    """The detrended curve outside eclipses and flares, in bins if they resolve the frequency."""
    curve, bins = segment.curve, segment.bins
    assert curve is not None and bins is not None and segment.detrended_ppm is not None
    masked, binned = segment.masked is not segment.spectrum, per_day < _BINNED_PER_DAY
    if not masked and (not binned or len(bins.time_d) == len(curve.time_d)):
        return curve.time_d, segment.detrended_ppm
    time_d, flux_ppm = (bins.time_d, bins.flux_ppm) if binned else (curve.time_d, curve.flux_ppm)
    if masked:
        outside = bins.events_ppm == 0 if binned else np.repeat(bins.events_ppm == 0, np.diff(bins.starts))
        time_d, flux_ppm = compress(time_d, outside), compress(flux_ppm, outside)
    return time_d, detrended(time_d, flux_ppm, SLOWEST_D)


def _slow_period(segments: Sequence[Segment], band: Band) -> Period:
    """From the curve with its slow variation, which the segments' own spectra lack."""
    if not segments:
        return NO_PERIOD
    series = series_of(*segments)
    parts: list[Part] = [(time_d, flux - flux.mean()) for time_d, flux in parts_of(*series[:2], np.inf)]
    time_d, flux_ppm = max(parts, key=lambda part: len(part[0]))
    span_d = time_d[-1] - time_d[0]
    size = grid_size(2 * span_d / series.width_d + 2)
    step_per_day = 1 / (size * series.width_d)
    on_grid: Floats = np.rint((time_d - time_d[0]) / series.width_d) * series.width_d
    psd = periodogram(on_grid, flux_ppm, series.width_d, size)[: int(band.highest / step_per_day) + 2]
    per_day = highest_bin(psd, 1) * step_per_day
    fits = [harmonics(part, per_day, 3) for part in parts if (part[0][-1] - part[0][0]) * per_day > band.fewest_cycles]
    fits = [
        fit for fit in fits if fit.left < 1 - _LEAST_EXPLAINED and fit.amplitude_ppm[1] < 0.5 * fit.amplitude_ppm[2]
    ]
    if not fits:
        return NO_PERIOD
    per_day, error = common_frequency(fits)
    return Period(1 / per_day, error / per_day**2, "pulsation") if per_day * span_d > band.fewest_cycles else NO_PERIOD
