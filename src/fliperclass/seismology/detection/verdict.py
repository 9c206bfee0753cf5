"""From a star's segments to its verdict and numax."""

from collections.abc import Sequence
from math import exp, isfinite, nan, sqrt

from fliperclass.seismology.detection.calibration import Calibration, shipped
from fliperclass.seismology.detection.measurement import Candidate, Measurement, measure
from fliperclass.seismology.detection.result import Detection, Terms
from fliperclass.seismology.detection.search import Fit, by_evidence
from fliperclass.signal import Segment

FALSE_ALARM_LIMIT = 0.01
STAR_LOG_ODDS = 3.0  # from here, granulation alone gives a numax
MODELESS_LOG_ODDS = -2.0  # few stars with granulation have their modes suppressed
LARGEST_ERROR = 0.35  # in log numax: 0.15 dex of log g
DWARF_TEFF_K = (5600.0, 7000.0)  # hotter than red giants, and cool enough for convection
DWARF_NUMAX_UHZ = 300.0  # such stars oscillate above this


def detect(
    segments: Sequence[Segment], teff_k: float = nan, numax_range: tuple[float, float] | None = None
) -> Detection:
    """Test all of a star's segments together for solar-like oscillations, and measure numax."""
    calibration = shipped()
    found = measure(segments, calibration.relations, numax_range)
    star = found.candidate
    if star is None:
        return Detection(_undetected(found, nan, teff_k))
    if not calibration.vet(star.description) > 0:
        return Detection(_undetected(found, nan, teff_k), "not_solar_like")
    numax, error = _numax(star, calibration)
    shows_granulation = star.star_log_odds > STAR_LOG_ODDS
    if numax < found.lowest_uhz:
        return Detection(_undetected(found, numax if shows_granulation else nan, teff_k))
    verdict, source = "detected", "oscillations"
    false_alarm = calibration.false_alarm(star.log_odds, found.is_combined)
    if false_alarm >= FALSE_ALARM_LIMIT:
        error, source = sqrt(error**2 + calibration.faintness / star.star_log_odds), "granulation"
        if not (shows_granulation and error < LARGEST_ERROR):
            return Detection(_undetected(found, nan, teff_k), "", star.snr, false_alarm)
        verdict = _undetected(found, numax, teff_k)
    terms = star.terms if verdict == "detected" else Terms(nan, nan, nan, nan, *star.terms[4:])
    return Detection(
        verdict, "", star.snr, false_alarm, numax, numax * error, source, nan, terms, star.cleaned, star.noise
    )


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
