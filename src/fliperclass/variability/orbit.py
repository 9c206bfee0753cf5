"""The orbital period of a binary: from the times of its eclipses, or from its tides where those are not distinct."""

from collections.abc import Sequence
from math import cos, exp, log, pi
from statistics import NormalDist

import numpy as np

from fliperclass.lightcurve import LightCurve
from fliperclass.robust import median
from fliperclass.signal.joining import transformed
from fliperclass.signal.segment import Segment
from fliperclass.signal.sinusoid import highest_bin
from fliperclass.signal.systematics import without_drifts, without_transients
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats
from fliperclass.variability.dips import DEPTH, find_dips
from fliperclass.variability.eclipses import Eclipses, find_eclipses
from fliperclass.variability.frequency import Harmonics, common_frequency, harmonics
from fliperclass.variability.result import NO_PERIOD, Period
from fliperclass.variability.series import binned_part, mean_psd, series_of

_SURE_ODDS = 2.0
_FAINTEST_SECONDARY = 0.012  # of the primary; spots and the primary's wings make fainter dips
_CROWDED = 0.09  # dips per bin, beyond which they are not resolved
_SPOTS_PER_DAY = 2.0
_LEAST_SNR = 12.0
_FASTEST_PER_DAY, _SLOW_PER_DAY = 24.0, 0.18
_DRIFTS_UHZ = 1.6
CLOSE_D = 10.0  # tides make closer orbits circular

# These come from tools/fit_orbits.py.
WANDER = 2.4  # spots shift the phase of tides, so their periods scatter by this many formal errors
_TWINS_IF_CLOSE, _TWINS_IF_WIDE = 0.97, 0.22  # the share of binaries, per unit of the ratio of their eclipses, near 1
_RATIO_OVER_DEPTH, _RATIO_SCATTER = 2.11, 1.65  # that ratio is lognormal, and grows with the primary's depth

_SHORTEST_CONTACT_D = 0.18  # contact binaries end near 0.22 d, and hardly any are known below this


def orbital_period(segments: Sequence[Segment]) -> Period:
    series = series_of(*segments)
    table = find_dips(*series)
    eclipses = find_eclipses(series, table) if len(table) < _CROWDED * len(series.time_d) else None
    if eclipses and _is_detached(eclipses, table):
        # What look like brief eclipses may be the sharp minima of a contact binary.
        tides = _from_tides(_tides(segments), 0.2) if eclipses.half_d < 0.05 else NO_PERIOD
        return tides or _from_eclipses(eclipses, segments)
    deepest_ppm = table[:, DEPTH].max(initial=0.0)
    return _from_tides(_tides(segments), 0.5, deepest_ppm) or _from_tides(
        _tides_under_drifts(segments), 0.7, deepest_ppm
    )


def _is_detached(eclipses: Eclipses, table: Floats) -> bool:
    """Whether the dips are distinct, and are not just a few among many as deep."""
    as_deep = int(np.count_nonzero(table[:, DEPTH] > 0.7 * eclipses.depth_ppm))
    widest = 0.25 if eclipses.seen > 2 else 0.1
    return eclipses.half_d < widest * eclipses.interval_d and eclipses.seen > 0.3 * as_deep


def _from_eclipses(eclipses: Eclipses, segments: Sequence[Segment]) -> Period:
    odds = _odds_of_twins(eclipses)
    if 0.003 < odds < 300:
        odds *= _odds_between_eclipses(eclipses, segments)
    # Two dips alone may be a primary and a secondary at any phase.
    enough = eclipses.seen > 2 or (
        eclipses.has_secondary and eclipses.secondary_ratio < 1.3 and not eclipses.alternates
    )
    if not (eclipses.unique and enough) or 1 / _SURE_ODDS < odds < _SURE_ODDS:
        return NO_PERIOD
    cycles = 2 if odds > 1 else 1
    return Period(cycles * eclipses.interval_d, cycles * eclipses.error_d, "orbit", eclipses.epoch_d)


def _odds_of_twins(eclipses: Eclipses) -> float:
    """The odds that the dips are the two eclipses of like stars, against one eclipse per orbit."""
    is_eclipse = eclipses.secondary_ratio > _FAINTEST_SECONDARY
    if eclipses.has_secondary and is_eclipse:
        return 0.0
    depth, close = 1e-6 * eclipses.depth_ppm, eclipses.interval_d < CLOSE_D
    # For each reading: the share of such binaries that would look like this, and the evidence below detection.
    twins = min(3 * eclipses.alternation_error, 0.3) * (_TWINS_IF_CLOSE if close else _TWINS_IF_WIDE)
    twins *= exp(min(0.5 * max(eclipses.alternation - 1.5, 0) ** 2, 50))
    limit = max(eclipses.secondary_ratio, 0) + eclipses.secondary_error + 1e-4
    too_faint = NormalDist(log(_RATIO_OVER_DEPTH * depth), _RATIO_SCATTER).cdf(log(limit))
    single = too_faint + (0.002 if close else 0.05) + 1 - eclipses.coverage  # or it grazes past, or falls in a gap
    single *= exp(0.5 * max(eclipses.secondary - 3, 0) ** 2) if is_eclipse else 1
    return twins / single


def _odds_between_eclipses(eclipses: Eclipses, segments: Sequence[Segment]) -> float:
    """The same odds from the strongest signal outside eclipse: tides lock the spots to a close orbit."""
    psd, step_per_day = mean_psd([segment.masked for segment in segments], 6 / eclipses.interval_d)
    k = highest_bin(psd, int(0.35 / eclipses.interval_d / step_per_day) + 1)
    if k < 3 or psd[k] < 30 * median(psd):
        return 1.0
    for cycles, odds in ((0.5, 8.0), (2.0, 0.05)):
        if abs(k - cycles / eclipses.interval_d / step_per_day) < max(0.6, 0.03 * k):
            return odds
    return 1.0


def _tides(segments: Sequence[Segment]) -> list[Harmonics]:
    """The strongest sinusoid and its harmonics, in each segment."""
    per_day = _strongest_per_day(*mean_psd([segment.spectrum for segment in segments], _FASTEST_PER_DAY))
    return [harmonics(binned_part(segment), per_day, 3) for segment in segments]


def _tides_under_drifts(segments: Sequence[Segment]) -> list[Harmonics]:
    """The same without systematics, whose removal costs time and would weaken slow tides."""
    parts, spectra = [], []
    for time_d, flux_ppm, _, width_d in map(series_of, segments):
        rest_ppm = without_transients(without_drifts(time_d, flux_ppm, _DRIFTS_UHZ, _DRIFTS_UHZ)[0], width_d)
        parts.append((time_d, rest_ppm))
        spectra.append(transformed(LightCurve.from_ppm(time_d, rest_ppm), width_d * SECONDS_PER_DAY))
    per_day = _strongest_per_day(*mean_psd(spectra, _FASTEST_PER_DAY))
    return [harmonics(part, per_day, 3) for part in parts] if per_day * UHZ_PER_CYCLE_A_DAY > 2 * _DRIFTS_UHZ else []


def _strongest_per_day(psd: Floats, step_per_day: float) -> float:
    slow = min(int(_SPOTS_PER_DAY / step_per_day), len(psd))
    psd[:slow] *= np.arange(slow) / slow  # spots and drifts count for less
    return highest_bin(psd, 1) * step_per_day


def _from_tides(fits: Sequence[Harmonics], most_left: float, deepest_ppm: float = 0.0) -> Period:
    """The period, if the fits explain the deepest dip and leave no more than a share of the variance."""
    if not fits:
        return NO_PERIOD
    per_day, error = common_frequency(fits)
    fit = sorted(fits, key=lambda fit: fit.left)[(len(fits) - 1) // 2]
    if per_day < _SLOW_PER_DAY:  # over so few cycles, spots and drifts pass for tides
        most_left = 0.15 * (per_day * len(fits) > _SLOW_PER_DAY)
    in_contact = per_day > 3 and fit.left < 0.3  # then a deeper dip is the instrument's
    explained = fit.left < most_left and (in_contact or deepest_ppm < 2.5 * fit.amplitude_ppm.sum())
    cycles = _cycles_per_orbit(fit)
    if not cycles or not explained or np.linalg.norm(fit.amplitude_ppm[1:] / fit.error_ppm[1:]) < _LEAST_SNR:
        return NO_PERIOD
    return Period(cycles / per_day, cycles * WANDER * error / per_day**2, "orbit")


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
