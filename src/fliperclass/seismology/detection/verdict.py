"""From a star's segments to its verdict and numax."""

from collections.abc import Sequence
from math import exp, hypot, log1p, nan, sqrt

import numpy as np

from fliperclass.seismology.detection.calibration import Calibration, shipped
from fliperclass.seismology.detection.measurement import Measurement, Solution, measure
from fliperclass.seismology.detection.result import Detection, Terms
from fliperclass.signal.segment import Segment

FALSE_ALARM_LIMIT = 0.01
STAR_LOG_ODDS = 3.0  # against noise alone: from here something is seen, and a fit that is not used says why
SOUND_LOG_ODDS = 2.0  # against an impostor: from here, granulation alone gives a numax
IMPOSTOR_LOG_WEIGHT = 1.0  # a detected impostor counts for more than a giant detected by its granulation
MODELESS_LOG_ODDS = -2.0  # few stars with granulation have their modes suppressed
CERTAIN_LOG_ODDS = 12.0  # the network cannot rank stronger detections, so the fit's own odds go on from here
LARGEST_ERROR = 0.35  # in log numax: 0.15 dex of log g
LARGEST_LOG_POWER = 1.5  # no Kepler giant has 4.5 times the typical power
INSIDE_BAND = 1.3  # an envelope that is nearer to the edge of a filter may be that edge

# No star hotter than this has convection cells of this size: the red edge of the instability strip, with a margin.
GRANULATION_NUMAX_UHZ, HOTTEST_TEFF_K = (100.0, 600.0), (5900.0, 7200.0)

_NOTHING = Detection("not_detected")


def detect(
    segments: Sequence[Segment], teff_k: float = nan, numax_range: tuple[float, float] | None = None
) -> Detection:
    """Test all of a star's segments together for solar-like oscillations, and measure numax.

    Parameters
    ----------
    segments
        From `fliperclass.signal.segments`, at any mix of cadences.
    teff_k
        Has no part in the test or in numax. It only withholds a numax from granulation where the star is too hot.
    numax_range
        The lowest and highest numax to consider, in µHz.

    Examples
    --------
    >>> found = detect(signal.segments(fliperclass.read("giant.fits")))  # doctest: +SKIP
    >>> found.oscillations, round(found.numax)  # doctest: +SKIP
    ('detected', 45)
    """
    calibration = shipped()
    return judge(measure(segments, calibration.relations, numax_range), calibration, teff_k)


def judge(found: Measurement | None, calibration: Calibration, teff_k: float = nan) -> Detection:
    """The verdict on a measurement."""
    if found is None:
        return _NOTHING
    granulation_odds, oscillation_odds = calibration.weigh(found.description)
    false_alarm = calibration.false_alarm(modes_log_odds(found, granulation_odds, oscillation_odds))
    is_detected = false_alarm < FALSE_ALARM_LIMIT
    trust = max(granulation_odds, oscillation_odds)
    is_seen = is_detected or found.star_log_odds > STAR_LOG_ODDS
    numax, error = _numax(found, calibration, is_detected)
    if refusal := _refusal(found, numax, trust > 0):
        return Detection("not_detected", refusal) if is_seen else _NOTHING
    lowest_uhz, nyquist_uhz = found.range_uhz
    if numax < lowest_uhz:
        return Detection("out_of_range") if is_seen and trust > SOUND_LOG_ODDS else _NOTHING
    if is_detected:
        verdict, source, second, terms = "detected", "oscillations", found.second_numax_uhz, found.terms
    else:
        error = hypot(error, calibration.granulation_error)
        if not (is_seen and trust > SOUND_LOG_ODDS and error < LARGEST_ERROR):
            return Detection("not_detected", "", found.snr, false_alarm)
        if teff_k > np.interp(numax, GRANULATION_NUMAX_UHZ, HOTTEST_TEFF_K):
            return Detection("not_detected", "too_hot", found.snr, false_alarm)
        verdict = "out_of_range" if numax > nyquist_uhz else "not_detected"
        source, second, terms = "granulation", nan, Terms(nan, nan, nan, nan, *found.terms[4:])
    return Detection(
        verdict, "", found.snr, false_alarm, numax, numax * error, source, second, terms, found.cleaned, found.noise
    )


def modes_log_odds(found: Measurement, granulation_odds: float, oscillation_odds: float) -> float:
    """The statistic of the test: the log odds of oscillations against granulation alone or an impostor."""
    rival = max(granulation_odds, IMPOSTOR_LOG_WEIGHT) + log1p(exp(-abs(granulation_odds - IMPOSTOR_LOG_WEIGHT)))
    is_trusted = oscillation_odds > IMPOSTOR_LOG_WEIGHT + STAR_LOG_ODDS
    return oscillation_odds - rival + is_trusted * max(found.log_odds - CERTAIN_LOG_ODDS, 0.0)


def _refusal(found: Measurement, numax: float, is_star: bool) -> str:
    low_uhz, high_uhz = found.band_uhz
    if not INSIDE_BAND * low_uhz < numax < high_uhz / INSIDE_BAND and numax > found.range_uhz[0]:
        return "filtered"
    if is_star and found.log_power < LARGEST_LOG_POWER:
        return ""
    if found.has_coherent_signal:
        return "coherent_signal"
    return "red_noise" if found.log_power < LARGEST_LOG_POWER else "too_strong"


def _numax(found: Measurement, calibration: Calibration, is_detected: bool) -> tuple[float, float]:
    """The likeliest numax, and its relative error, which takes in the other solutions as far as they are likely."""
    bare, fits = found.granulation, found.solutions
    if not is_detected:
        fits = [*fits, Solution(bare.evidence + MODELESS_LOG_ODDS, *bare[1:])]
    best = max(fits)
    total = squares = 0.0
    for fit in fits:
        weight = exp(fit.evidence - best.evidence)
        total += weight
        squares += weight * ((calibration.error_scale * fit.error) ** 2 + (fit.log_numax - best.log_numax) ** 2)
    return exp(best.log_numax), sqrt(squares / total + calibration.error_floor**2)
