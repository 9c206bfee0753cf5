"""From a star's segments to its verdict, numax and log g."""

from collections.abc import Sequence
from math import exp, hypot, isfinite, log, nan, sqrt
from typing import NamedTuple

from fliperclass import scaling
from fliperclass.seismology.calibration import Calibration, shipped
from fliperclass.seismology.measurement import Candidate, Measurement, measure
from fliperclass.seismology.search import Fit, by_evidence
from fliperclass.signal import Segment

FALSE_ALARM_LIMIT = 0.01
DEFAULT_TEFF_ERR_K = 170.0  # as in the paper
STAR_LOG_ODDS = 3.0  # from here, granulation alone gives a numax
MODELESS_LOG_ODDS = -2.0  # few stars with granulation have their modes suppressed
LARGEST_ERROR = 0.35  # in log numax: 0.15 dex of log g
HEADROOM = 1.5  # a cadence holds the whole hump if its Nyquist frequency is this many times numax
DWARF_TEFF_K = (5600.0, 7000.0)  # hotter than red giants, and cool enough for convection
DWARF_NUMAX_UHZ = 300.0  # such stars oscillate above this


class Seismic(NamedTuple):
    """What the data cannot tell is NaN."""

    oscillations: str  # "detected", "not_detected" or "out_of_range"
    detection_snr: float = nan  # the hump's power over the background's beneath it
    false_alarm: float = nan  # the share of stars without oscillations that would show as much
    numax: float = nan  # µHz
    numax_err: float = nan
    logg: float = nan  # cgs
    logg_err: float = nan


def analyse(segments: Sequence[Segment], teff_k: float = nan, teff_err_k: float = nan) -> Seismic:
    """Test all of a star's segments together for solar-like oscillations, and measure numax and log g.

    Teff has no part in the test or in numax. It turns numax into log g, and says when a star that shows nothing
    is a dwarf sampled too slowly.
    """
    calibration = shipped()
    return judge(measure(segments, calibration.relations), calibration, teff_k, teff_err_k)


def judge(found: Measurement, calibration: Calibration, teff_k: float = nan, teff_err_k: float = nan) -> Seismic:
    """The verdict on a measurement."""
    star = found.candidate
    if star is None or not calibration.vet(star.description) > 0:
        return Seismic(_undetected(found, nan, teff_k), false_alarm=1.0)
    numax, error = _numax(star, calibration)
    shows_granulation = star.star_log_odds > STAR_LOG_ODDS
    if numax < found.lowest_uhz:
        return Seismic(_undetected(found, numax if shows_granulation else nan, teff_k), false_alarm=1.0)
    verdict, false_alarm = "detected", calibration.false_alarm(star.log_odds, found.is_combined)
    if false_alarm >= FALSE_ALARM_LIMIT:
        error = sqrt(error**2 + calibration.faintness / star.star_log_odds)
        if not (shows_granulation and error < LARGEST_ERROR):
            numax = error = nan
        verdict = _undetected(found, numax, teff_k)
    return Seismic(verdict, star.snr, false_alarm, numax, numax * error, *_gravity(numax, error, teff_k, teff_err_k))


def _numax(found: Candidate, calibration: Calibration) -> tuple[float, float]:
    """The likeliest numax, and its relative error, which takes in the other solutions as far as they are likely."""
    bare = found.granulation
    fits = [*found.solutions, Fit(bare.evidence + MODELESS_LOG_ODDS, *bare[1:])]
    best = max(fits, key=by_evidence)
    total = squares = 0.0
    for fit in fits:
        weight = exp(fit.evidence - best.evidence)
        total += weight
        squares += weight * ((calibration.error_scale * fit.error) ** 2 + (fit.log_numax - best.log_numax) ** 2)
    return exp(best.log_numax), sqrt(squares / total + calibration.error_floor**2)


def _undetected(found: Measurement, numax: float, teff_k: float) -> str:
    if isfinite(numax):
        is_out = not found.lowest_uhz <= numax <= found.nyquist_uhz
    else:
        is_out = DWARF_TEFF_K[0] <= teff_k <= DWARF_TEFF_K[1] and found.nyquist_uhz < DWARF_NUMAX_UHZ
    return "out_of_range" if is_out else "not_detected"


def _gravity(numax: float, relative_error: float, teff_k: float, teff_err_k: float) -> tuple[float, float]:
    if not (isfinite(numax) and teff_k > 0):
        return nan, nan
    teff_error = (teff_err_k if teff_err_k >= 0 else DEFAULT_TEFF_ERR_K) / teff_k
    return float(scaling.logg_from_numax(numax, teff_k)), hypot(relative_error, teff_error / 2) / log(10)
