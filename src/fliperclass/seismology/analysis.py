"""From a star's segments to its verdict, numax and log g."""

from collections.abc import Sequence
from math import hypot, isfinite, log, nan
from typing import NamedTuple

from fliperclass import scaling
from fliperclass.seismology.detection import FALSE_ALARM_LIMIT, detect
from fliperclass.signal import Segment

__all__ = ["FALSE_ALARM_LIMIT", "Seismic", "analyse"]

DEFAULT_TEFF_ERR_K = 170.0  # as in the paper
HEADROOM = 1.5  # a cadence holds the whole envelope if its Nyquist frequency is this many times numax


class Seismic(NamedTuple):
    """What the data cannot tell is NaN."""

    oscillations: str  # "detected", "not_detected" or "out_of_range"
    detection_snr: float = nan
    false_alarm: float = nan
    numax: float = nan  # µHz
    numax_err: float = nan
    logg: float = nan  # cgs
    logg_err: float = nan


def analyse(segments: Sequence[Segment], teff_k: float = nan, teff_err_k: float = nan) -> Seismic:
    """Test all of a star's segments together for solar-like oscillations, and measure numax and log g."""
    found = detect(segments, teff_k)
    gravity = _gravity(found.numax, found.numax_err / found.numax, teff_k, teff_err_k)
    return Seismic(found.oscillations, found.detection_snr, found.false_alarm, found.numax, found.numax_err, *gravity)


def _gravity(numax: float, relative_error: float, teff_k: float, teff_err_k: float) -> tuple[float, float]:
    if not (isfinite(numax) and teff_k > 0):
        return nan, nan
    teff_error = (teff_err_k if teff_err_k >= 0 else DEFAULT_TEFF_ERR_K) / teff_k
    return float(scaling.logg_from_numax(numax, teff_k)), hypot(relative_error, teff_error / 2) / log(10)
