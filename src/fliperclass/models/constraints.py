"""What physics and the data's history say of a class, whatever the networks make of a curve's shape."""

from collections.abc import Sequence
from functools import cache
from math import inf, log10
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import inner, kernel
from fliperclass.features.layout import Record
from fliperclass.features.vector import SMOOTHING_SCALE_UHZ, named
from fliperclass.units import Floats, Integers


class Range(NamedTuple):
    """Limits far outside a class's own (Aerts et al. 2010; Kurtz 2022), since catalogues err by 1,000 K and more."""

    teff_k: tuple[float, float] = (0.0, inf)
    period_d: tuple[float, float] = (0.0, inf)  # of the highest peak
    twin: str = "unknown"  # the class that looks the same, and is the answer outside these limits if it can be


RANGES = {
    "solar_like": Range((2500, 8000)),
    "delta_scuti": Range((4800, 13_000), twin="beta_cephei"),
    "gamma_dor": Range((4800, 11_000), twin="spb"),
    "beta_cephei": Range((8000, inf), twin="delta_scuti"),  # reddening makes hot stars look far cooler
    "spb": Range((7500, inf), twin="gamma_dor"),
    "roap": Range((5000, 12_000), twin="sdbv"),
    "sdbv": Range((8000, inf)),
    "rr_lyrae": Range((4400, 10_500), (0.15, 1.5)),
    "cepheid": Range((3500, 9000), (0.7, inf)),
    "lpv": Range((0, 5800), (1.0, inf)),
}
_LIKE_REMAINS = ("quiet", "solar_like", "gamma_dor", "spb")  # what is left of a slow variation that was erased
HIDING_UHZ = 10.0  # a filter that reaches higher may have taken a star's whole signal
_FAST_SIGNALS_UHZ = 250.0  # and so may a smoothing that reaches lower
_SLOWEST_ROAP_CADENCE_S = 1000.0  # slower data show an roAp star's spots, and at most aliases of its modes
_DEEP_DIP_PPM, _DEEP_DIP_CONTRAST = 35_000.0, 20.0  # over the rms; no planet does that, but lost pointing may
# Slower RR Lyrae stars are far from sinusoidal: in OGLE-III, 18 of 6,548 have a weaker first harmonic. Spots need none.
_LONGEST_RRC_D, _LEAST_R21 = 0.5, 0.1
_LARGEST_AMPLITUDE_PPM = 1e6  # no flux goes below zero: more means that too much background was subtracted

_OVERLOOKED = 0.02  # the share of quiet and spotted stars that oscillate, however sure the networks are
_DETECTION_RATE = 0.5  # among solar-like stars; over the false-alarm probability, it is the weight of a detection

# The classes that a rule names. Their places in a model's list are looked up once, with -1 for any that it lacks.
_NAMED = ("unknown", "quiet", "solar_like", "rotation", "rr_lyrae", "roap")
_UNKNOWN, _QUIET, _SOLAR_LIKE, _ROTATION, _RR_LYRAE, _ROAP = range(len(_NAMED))
_LIMITS = np.dtype([("teff_k", float, 2), ("log_per_day", float, 2), ("twin", np.int64), ("like_remains", np.int64)])


@cache
def _table(classes: tuple[str, ...]) -> tuple[NDArray[np.void], Integers]:
    """`RANGES` for one model's classes, and the places of those in `_NAMED`."""
    places, limits = {name: place for place, name in enumerate(classes)}, np.zeros(len(classes), _LIMITS)
    for name, place in places.items():
        teff_k, period_d, twin = RANGES.get(name, Range())
        with np.errstate(divide="ignore"):
            log_per_day = -np.log10(period_d[::-1])
        limits[place] = teff_k, log_per_day, places.get(twin, places["unknown"]), name in _LIKE_REMAINS
    return limits, np.array([places.get(name, -1) for name in _NAMED])


def constrained(
    probabilities: Floats, classes: Sequence[str], vectors: Floats, teff_k: Floats, false_alarm: Floats
) -> Floats:
    """Weigh in each row's detection of oscillations, which the networks do not see; then rule out what cannot be.

    A `false_alarm` of NaN stands for no detection. The probability of a class that is ruled out goes to the one that
    looks the same, or else to `unknown`.
    """
    vectors, teff_k, false_alarm = (np.ascontiguousarray(each, np.float64) for each in (vectors, teff_k, false_alarm))
    _constrain(probabilities, vectors, teff_k, false_alarm, *_table(tuple(classes)))
    return probabilities


@kernel
def _constrain(
    probabilities: Floats,
    vectors: Floats,
    teff_k: Floats,
    false_alarm: Floats,
    limits: NDArray[np.void],
    places: Integers,
) -> None:
    barred = np.empty(len(limits), np.bool_)
    for r in range(len(probabilities)):
        chances, star, is_detected = probabilities[r], named(vectors[r]), false_alarm[r] >= 0
        if is_detected and places[_SOLAR_LIKE] >= 0:
            _weigh_detection(chances, places, false_alarm[r])
        for c in range(len(chances)):
            if places[_ROTATION] >= 0 and _is_spots(c, places, star):
                _move(chances, c, places[_ROTATION])
            barred[c] = _is_beyond(limits[c], star, teff_k[r]) or _is_untrusted(c, places, star, is_detected)
        for c in range(len(chances)):
            if barred[c]:
                _move(chances, c, places[_UNKNOWN] if barred[limits[c].twin] else limits[c].twin)


@inner
def _move(chances: Floats, loser: int, heir: int) -> None:
    lost, chances[loser] = chances[loser], 0.0
    chances[heir] += lost


@inner
def _weigh_detection(chances: Floats, places: Integers, false_alarm: float) -> None:
    """Oscillations outrank being quiet or spotted, and no other class."""
    solar, others, outranked = chances[places[_SOLAR_LIKE]], 0.0, (places[_QUIET], places[_ROTATION])
    for c in outranked:
        others += chances[c] * (c >= 0)
    weighed = (solar + _OVERLOOKED * others) * _DETECTION_RATE / max(false_alarm, 1e-4)
    kept = (solar + others) / (weighed + others + 1e-300)
    for c in outranked:
        chances[c] *= kept if c >= 0 else 1.0
    chances[places[_SOLAR_LIKE]] = weighed * kept


@inner
def _is_spots(c: int, places: Integers, star: Record) -> bool:
    if c == places[_RR_LYRAE]:
        harmonic = max(star.main.harmonic_ratio[0], star.corrected.harmonic_ratio[0])
        return harmonic < log10(_LEAST_R21) and star.main.main_frequency < -log10(_LONGEST_RRC_D)
    return c == places[_ROAP] and star.cadence > log10(_SLOWEST_ROAP_CADENCE_S)


@inner
def _is_beyond(limits: Record, star: Record, teff_k: float) -> bool:
    """Whether the star lies outside a class's range, or has lost a variation whose remains would look like it."""
    is_mistimed = _outside(star.main.main_frequency, limits.log_per_day)
    is_mistimed &= _outside(star.corrected.main_frequency, limits.log_per_day)
    return is_mistimed or _outside(teff_k, limits.teff_k) or (star.erased > 0 and limits.like_remains > 0)


@inner
def _outside(value: float, limits: Floats) -> bool:
    return value < limits[0] or value > limits[1]


@inner
def _is_untrusted(c: int, places: Integers, star: Record, is_detected: bool) -> bool:
    """A filter may have taken the signal, and what it leaves of noise or spots looks like granulation."""
    is_flattened = star.high_pass > log10(1 + HIDING_UHZ)
    if c == places[_QUIET]:
        is_deep = star.dips.depth > log10(1 + _DEEP_DIP_PPM / 100)
        is_deep &= star.dips.contrast > log10(1 + _DEEP_DIP_CONTRAST)
        return is_deep or is_flattened or star.low_pass > log10(1 + SMOOTHING_SCALE_UHZ / _FAST_SIGNALS_UHZ)
    if c == places[_SOLAR_LIKE] and not is_detected and (is_flattened or star.low_pass > 0):
        return True
    return star.main.main_amplitude > log10(_LARGEST_AMPLITUDE_PPM)
