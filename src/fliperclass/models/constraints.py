"""What physics and the data's history say of a class, whatever the networks make of a curve's shape."""

from collections.abc import Sequence
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from fliperclass.features import FEATURES
from fliperclass.features.vector import SMOOTHING_SCALE_UHZ
from fliperclass.units import Floats, Integers, Mask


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


class _Table(NamedTuple):
    """`RANGES` and the rest, as arrays over one model's classes."""

    teff_k: Floats  # (2, classes)
    per_day: Floats  # log10, likewise
    twin: Integers
    unknown: int
    like_remains: Mask
    is_named: dict[str, Mask]


@cache
def _table(classes: tuple[str, ...]) -> _Table:
    ranges, unknown = [RANGES.get(name, Range()) for name in classes], classes.index("unknown")
    with np.errstate(divide="ignore"):
        per_day = -np.log10([each.period_d[::-1] for each in ranges]).T
    twin = np.array([classes.index(each.twin) if each.twin in classes else unknown for each in ranges])
    is_named = {name: np.equal(classes, name) for name in ("quiet", "solar_like", "rotation", "rr_lyrae", "roap")}
    return _Table(
        np.transpose([each.teff_k for each in ranges]),
        per_day,
        twin,
        unknown,
        np.isin(classes, _LIKE_REMAINS),
        is_named,
    )


def with_detections(probabilities: Floats, classes: Sequence[str], false_alarm: Floats) -> Floats:
    """Weigh in each row's detection of oscillations, which the networks do not see. NaN stands for none."""
    named, detected = _table(tuple(classes)).is_named, np.flatnonzero(false_alarm >= 0)
    if not len(detected) or not named["solar_like"].any():
        return probabilities
    rows, outranked = probabilities[detected], named["quiet"] | named["rotation"]
    solar, others = rows[:, named["solar_like"]], rows[:, outranked].sum(axis=1, keepdims=True)
    weighed = (solar + _OVERLOOKED * others) * _DETECTION_RATE / np.maximum(false_alarm[detected, None], 1e-4)
    kept = (solar + others) / (weighed + others + 1e-300)
    rows[:, outranked] *= kept
    rows[:, named["solar_like"]] = weighed * kept
    probabilities[detected] = rows
    return probabilities


def constrained(
    probabilities: Floats, classes: Sequence[str], vectors: Floats, teff_k: Floats, detected: Mask
) -> Floats:
    """Give the probability of each class that is ruled out to the one that looks the same, or else to `unknown`."""
    table = _table(tuple(classes))
    quiet, solar_like = table.is_named["quiet"], table.is_named["solar_like"]

    def feature(name: str) -> Floats:
        return vectors[:, FEATURES.column[name], None]

    def beyond(values: Floats, limits: Floats) -> Mask:
        return (values < limits[0]) | (values > limits[1])

    if table.is_named["rotation"].any():
        harmonic = np.maximum(feature("harmonic_2_ratio"), feature("corrected_harmonic_2_ratio"))
        slow_sinusoid = (harmonic < np.log10(_LEAST_R21)) & (feature("main_frequency") < -np.log10(_LONGEST_RRC_D))
        spots = slow_sinusoid & table.is_named["rr_lyrae"]
        spots |= (feature("cadence") > np.log10(_SLOWEST_ROAP_CADENCE_S)) & table.is_named["roap"]
        probabilities += (probabilities * spots).sum(axis=1, keepdims=True) * table.is_named["rotation"]
        probabilities *= ~spots
    barred = beyond(teff_k[:, None], table.teff_k)
    barred |= beyond(feature("main_frequency"), table.per_day) & beyond(
        feature("corrected_main_frequency"), table.per_day
    )
    barred |= (feature("erased") > 0) & table.like_remains
    barred |= (feature("main_amplitude") > np.log10(_LARGEST_AMPLITUDE_PPM)) & ~quiet
    deep = feature("dips_depth") > np.log10(1 + _DEEP_DIP_PPM / 100)
    barred |= deep & (feature("dips_contrast") > np.log10(1 + _DEEP_DIP_CONTRAST)) & quiet
    # A filter may have taken the signal, and what it leaves of noise or spots looks like granulation.
    flattened, smoothed = feature("high_pass") > np.log10(1 + HIDING_UHZ), feature("low_pass") > 0
    barred |= (flattened | (feature("low_pass") > np.log10(1 + SMOOTHING_SCALE_UHZ / _FAST_SIGNALS_UHZ))) & quiet
    barred |= (flattened | smoothed) & ~detected[:, None] & solar_like
    rows, columns = np.nonzero(barred)
    heirs = np.where(barred[rows, table.twin[columns]], table.unknown, table.twin[columns])
    lost, probabilities[rows, columns] = probabilities[rows, columns], 0.0
    np.add.at(probabilities, (rows, heirs), lost)
    return probabilities
