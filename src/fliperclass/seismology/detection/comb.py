"""The evidence that a hump is made of evenly spaced modes, which neither granulation nor noise can imitate.

Modes repeat every Δν, and nearly so every Δν/2. The residuals beneath the hump are summed against both periods.
"""

from collections.abc import Sequence

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

from fliperclass.compiled import inner, kernel
from fliperclass.scaling import DNU_SCATTER_DEX
from fliperclass.seismology.detection.model import HUMP
from fliperclass.seismology.detection.records import BINS, Records
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats

TRIALS = 32
_SIGMAS = np.linspace(-2.5, 2.5, TRIALS)
_TRIAL_RATIOS = 10 ** (DNU_SCATTER_DEX * _SIGMAS)  # of the Δν expected at this numax
_TRIAL_WEIGHTS = np.exp(-(_SIGMAS**2) / 2) / np.exp(-(_SIGMAS**2) / 2).sum()

DEPTHS = (0.22, 0.33)  # the hump's Fourier coefficients at the two periods, as in Kepler's giants
COMBED = 0.7  # the share of stars with such a comb: mixed or broad modes hide it in the others
CEILING = single(7.0)  # times the model, so that no single peak makes a comb
MOST_VARIANCE = 150.0  # longer data resolve the modes, and count as no more than this, for the comb is a rough model
SAMPLES_AN_ORDER = 16
LEAST_SHARE = single(0.15)  # of the hump's largest share of a bin


def comb_log_odds(records: Records, spectra: Sequence[Spectrum], dnu_uhz: float) -> float:
    """The log odds of a comb against a smooth hump. The records must hold the fitted model."""
    sums = np.zeros((4, TRIALS), single)
    variance = 0.0
    for index, spectrum in enumerate(spectra):
        variance += _add_sums(records, index, spectrum.psd, spectrum.step_uhz / dnu_uhz, sums)
    return _log_odds(sums, variance)


@kernel
def _add_sums(records: Records, index: int, psd: Floats, step_orders: float, sums: NDArray[single]) -> float:
    """Add the cosine and sine sums at both periods, for each trial Δν. Return their variance in noise."""
    record = records[index]
    largest = single(0)
    for i in range(BINS):
        largest = max(largest, record.terms[HUMP, i] / record.model[i])
    first, last = BINS, 0
    for i in range(BINS):
        if record.count[i] > 0 and record.terms[HUMP, i] >= LEAST_SHARE * largest * record.model[i]:
            first, last = min(first, i), i
    if first == BINS:
        return 0.0
    group = max(int(1 / (SAMPLES_AN_ORDER * step_orders)), 1)
    phasors = _phasors((record.edges[first] + (group - 1) / 2) * step_orders, group * step_orders)
    variance, residual, filled = 0.0, single(0), 0
    for i in range(first, last + 1):
        inverse = single(1) / record.model[i]
        share = record.terms[HUMP, i] * inverse
        weight = share * record.count[i] / single(record.edges[i + 1] - record.edges[i])
        variance += share * share * record.count[i]
        for power in psd[record.edges[i] : record.edges[i + 1]]:
            residual += weight * (min(single(power) * inverse, CEILING) - single(1))
            filled += 1
            if filled == group:
                _add_and_turn(residual, phasors, sums)
                residual, filled = single(0), 0
    return variance


@inner
def _phasors(start_orders: float, step_orders: float) -> NDArray[single]:
    """For each trial, the cosine and sine of the first phase, and of the step."""
    phasors = np.empty((4, TRIALS), single)
    for t in range(TRIALS):
        start, step = 2 * np.pi * start_orders / _TRIAL_RATIOS[t], 2 * np.pi * step_orders / _TRIAL_RATIOS[t]
        phasors[0, t], phasors[1, t] = np.cos(single(start)), np.sin(single(start))
        phasors[2, t], phasors[3, t] = np.cos(single(step)), np.sin(single(step))
    return phasors


@inner
def _add_and_turn(residual: single, phasors: NDArray[single], sums: NDArray[single]) -> None:
    for t in range(sums.shape[1]):
        cos, sin = phasors[0, t], phasors[1, t]
        sums[0, t] += residual * cos
        sums[1, t] += residual * sin
        sums[2, t] += residual * (cos * cos - sin * sin)
        sums[3, t] += residual * single(2) * cos * sin
        phasors[0, t] = cos * phasors[2, t] - sin * phasors[3, t]
        phasors[1, t] = sin * phasors[2, t] + cos * phasors[3, t]


@kernel
def _log_odds(sums: NDArray[single], variance: float) -> float:
    """Average the likelihood ratio over Δν and both phases, so that in noise its mean is 1."""
    odds, trust = 0.0, min(MOST_VARIANCE / variance, 1.0)
    for t in range(TRIALS):
        log_ratio = 0.0
        for m in range(2):
            x = 2 * DEPTHS[m] * trust * np.sqrt(sums[2 * m, t] ** 2 + sums[2 * m + 1, t] ** 2)
            root = np.sqrt(x * x + 2.25)
            log_ratio += (
                root - 1.5 - 0.5 * np.log((root + 0.5) / 2) - DEPTHS[m] ** 2 * variance * trust
            )  # ln I₀(x), nearly
        odds += _TRIAL_WEIGHTS[t] * np.exp(min(log_ratio, 600.0))
    return np.log(1 - COMBED + COMBED * odds)
