"""From a star's segments to its verdict, numax and log g."""

from bisect import bisect
from collections.abc import Sequence
from math import exp, hypot, isfinite, log, nan, sqrt
from typing import NamedTuple

from fliperclass import scaling
from fliperclass.seismology.calibration import Calibration, shipped
from fliperclass.seismology.measurement import Measurement, measure
from fliperclass.seismology.model import HUMP
from fliperclass.seismology.vetting import is_solar_like
from fliperclass.signal import Segment
from fliperclass.units import Floats

FALSE_ALARM_LIMIT = 0.01
DEFAULT_TEFF_ERR_K = 170.0  # as in the paper
GRANULATION_LOG_ODDS = 4.0  # from here, granulation alone gives a numax
LARGEST_ERROR = 0.35  # in log numax: 0.15 dex of log g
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


def analyse(
    segments: Sequence[Segment], teff_k: float = nan, teff_err_k: float = nan, calibration: Calibration | None = None
) -> Seismic:
    """Test all of a star's segments together for solar-like oscillations, and measure numax and log g.

    Teff has no part in the test or in numax. It turns numax into log g, and says when a star that shows nothing
    is a dwarf sampled too slowly.
    """
    calibration = calibration or shipped()
    found = measure(segments, calibration)
    testable = found.numax_uhz >= found.lowest_uhz
    false_alarm = _false_alarm(found.log_odds, calibration) if testable and is_solar_like(found.hump) else 1.0
    detected = false_alarm < FALSE_ALARM_LIMIT
    numax, error = _numax(found, detected, calibration)
    if detected:
        verdict = "detected"
    elif _out_of_range(found, numax, teff_k):
        verdict = "out_of_range"
    else:
        verdict = "not_detected"
    if not numax >= found.lowest_uhz:
        numax = error = nan
    snr = found.hump.snr if testable and is_solar_like(found.hump) else nan
    return Seismic(verdict, snr, false_alarm, numax, numax * error, *_gravity(numax, error, teff_k, teff_err_k))


def fitted_spectrum(segments: Sequence[Segment]) -> tuple[Floats, Floats, Floats]:
    """For plots: frequencies in µHz, and the fitted PSD without and with the hump, of the segment sampled fastest."""
    records = measure(segments, shipped()).records
    record = records[records["frequency"][:, 0, -1].argmax()]
    used = record["count"] > 0
    total = record["model"][used].astype(float)
    return record["frequency"][0, used].astype(float), total - record["terms"][HUMP, used], total


def _false_alarm(log_odds: float, calibration: Calibration) -> float:
    """Interpolate the simulated rates. Past the last, the rate falls as the odds rise."""
    odds, rates = calibration.log_odds, calibration.false_alarms
    above = bisect(odds, log_odds)
    if above == 0:
        return 1.0
    if above == len(odds):
        return rates[-1] * exp(max(odds[-1] - log_odds, -690.0))
    way = (log_odds - odds[above - 1]) / (odds[above] - odds[above - 1])
    return rates[above - 1] * (rates[above] / rates[above - 1]) ** way


def _numax(found: Measurement, detected: bool, calibration: Calibration) -> tuple[float, float]:
    """numax and its relative error, if oscillations or granulation give one."""
    if not (detected or (is_solar_like(found.hump) and found.granulation_log_odds > GRANULATION_LOG_ODDS)):
        return nan, nan
    error = hypot(calibration.error_scale * found.error, calibration.error_floor)
    error = sqrt(error**2 + found.ambiguity**2)
    return (found.numax_uhz, error) if detected or error < LARGEST_ERROR else (nan, nan)


def _out_of_range(found: Measurement, numax: float, teff_k: float) -> bool:
    if isfinite(numax):
        return not found.lowest_uhz <= numax <= found.nyquist_uhz
    return DWARF_TEFF_K[0] <= teff_k <= DWARF_TEFF_K[1] and found.nyquist_uhz < DWARF_NUMAX_UHZ


def _gravity(numax: float, relative_error: float, teff_k: float, teff_err_k: float) -> tuple[float, float]:
    if not (isfinite(numax) and teff_k > 0):
        return nan, nan
    teff_error = (teff_err_k if teff_err_k >= 0 else DEFAULT_TEFF_ERR_K) / teff_k
    return float(scaling.logg_from_numax(numax, teff_k)), hypot(relative_error, teff_error / 2) / log(10)
