"""The orbital period of a binary: from the times of its eclipses, or from its tides where those are not distinct."""

from collections.abc import Sequence
from math import cos, exp, log, pi
from statistics import NormalDist

import numpy as np

from fliperclass.signal.robust import median
from fliperclass.signal.segment import Segment
from fliperclass.signal.sinusoid import highest_bin
from fliperclass.variability.dips import DEPTH, find_dips
from fliperclass.variability.eclipses import Eclipses, find_eclipses
from fliperclass.variability.frequency import Harmonics, common_frequency, harmonics
from fliperclass.variability.result import NO_PERIOD, Period
from fliperclass.variability.series import binned_part, mean_psd, series_of

_SURE_ODDS = 2.0
_CROWDED = 0.09  # dips per bin, beyond which they are not resolved
_SPOTS_PER_DAY = 2.0
_LEAST_SNR = 12.0
_SHORTEST_CONTACT_D = 0.18  # main-sequence stars cannot orbit faster (Rucinski 1992 finds the cutoff at 0.22 d)


def orbital_period(segments: Sequence[Segment]) -> Period:
    series = series_of(*segments)
    table = find_dips(*series)
    eclipses = find_eclipses(series, table) if len(table) < _CROWDED * len(series.time_d) else None
    if eclipses and eclipses.half_d < 0.25 * eclipses.interval_d and eclipses.count > 0.3 * len(table):
        # What look like brief eclipses may be the sharp minima of a contact binary.
        tides = _from_tides(segments, 0.0, 0.2) if eclipses.half_d < 0.05 else NO_PERIOD
        return tides or _from_eclipses(eclipses, segments)
    return _from_tides(segments, table[:, DEPTH].max(initial=0.0), 0.75)


def _from_eclipses(eclipses: Eclipses, segments: Sequence[Segment]) -> Period:
    odds = _odds_of_twins(eclipses)
    if 0.003 < odds < 300:
        odds *= _odds_between_eclipses(eclipses, segments)
    # Two dips alone may be a primary and a secondary at any phase.
    enough = eclipses.count > 2 or (eclipses.has_secondary and not eclipses.alternates)
    if not (eclipses.unique and enough) or 1 / _SURE_ODDS < odds < _SURE_ODDS:
        return NO_PERIOD
    cycles = 2 if odds > 1 else 1
    return Period(cycles * eclipses.interval_d, cycles * eclipses.error_d, "orbit", eclipses.epoch_d)


def _odds_of_twins(eclipses: Eclipses) -> float:
    """The odds that the dips are the two eclipses of like stars, against one eclipse per orbit."""
    if eclipses.has_secondary and eclipses.secondary_ratio > 0.012:
        return 0.0
    depth, close = 1e-6 * eclipses.depth_ppm, eclipses.interval_d < 10
    twins = min(3 * eclipses.alternation_error, 0.3) * (1.2 if close else 0.4) * (2 if depth > 0.25 else 1)
    twins *= exp(min(0.5 * max(eclipses.alternation - 1.5, 0) ** 2, 50))
    limit = max(eclipses.secondary_ratio, 0) + eclipses.secondary_error + 1e-4
    hidden = NormalDist(log(1.2 * depth), 1.3).cdf(log(limit)) + (0.003 if close else 0.05) + 1 - eclipses.coverage
    return twins / (hidden * exp(0.5 * max(eclipses.secondary - 3, 0) ** 2 * (eclipses.secondary_ratio > 0.012)))


def _odds_between_eclipses(eclipses: Eclipses, segments: Sequence[Segment]) -> float:
    """The same odds from the strongest signal outside eclipse: tides lock the spots to a close orbit."""
    psd, step_per_day = mean_psd([segment.calm for segment in segments], 6 / eclipses.interval_d)
    k = highest_bin(psd, int(0.35 / eclipses.interval_d / step_per_day) + 1)
    if k < 3 or psd[k] < 30 * median(psd):
        return 1.0
    for cycles, odds in ((0.5, 8.0), (2.0, 0.05)):
        if abs(k - cycles / eclipses.interval_d / step_per_day) < max(0.6, 0.03 * k):
            return odds
    return 1.0


def _from_tides(segments: Sequence[Segment], deepest_ppm: float, most_left: float) -> Period:
    """From the strongest sinusoid, if it explains the dips and leaves no more than a share of the variance."""
    psd, step_per_day = mean_psd([segment.spectrum for segment in segments], 24.0)
    slow = int(_SPOTS_PER_DAY / step_per_day)
    psd[:slow] *= np.arange(slow) / slow  # spots and drifts count for less
    per_day = highest_bin(psd, 1) * step_per_day
    fits = [harmonics(binned_part(segment), per_day, 3) for segment in segments]
    per_day, error = common_frequency(fits)
    fit = sorted(fits, key=lambda fit: fit.left)[(len(fits) - 1) // 2]
    cycles = _cycles_per_orbit(fit)
    if per_day < 5 * step_per_day:  # over so few cycles, spots and drifts pass for tides
        most_left = 0.1
    explained = fit.left < most_left and deepest_ppm < 2.5 * fit.amplitude_ppm.sum()
    if not cycles or not explained or np.linalg.norm(fit.amplitude_ppm[1:] / fit.error_ppm[1:]) < _LEAST_SNR:
        return NO_PERIOD
    return Period(cycles / per_day, cycles * error / per_day**2, "orbit")


def _cycles_per_orbit(fit: Harmonics) -> int:
    """Tides make two cycles of the strongest sinusoid in an orbit; reflection and spots make one. Zero if unsure."""
    amplitudes, snr = fit.amplitude_ppm.tolist(), (fit.amplitude_ppm / (fit.error_ppm + 1e-9)).tolist()
    if max(snr[1], snr[3]) > 4.5:  # alternate cycles differ
        return 2
    round_minima = cos(2 * pi * (fit.phase[4] - 2 * fit.phase[2])) > -0.3
    if snr[4] > 5 and amplitudes[4] > 0.03 * amplitudes[2] and round_minima:
        return 1
    if snr[6] > 5 and amplitudes[6] > max(0.7 * amplitudes[4], 0.05 * amplitudes[2]) and fit.per_day > 2:
        return 1  # reflection with a brief eclipse, as in HW Vir
    return 2 if 2 / fit.per_day > _SHORTEST_CONTACT_D else 0
