"""The posterior of Δν for each kind of star, with the phase of the pattern integrated out."""

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.elementary import ONE, exp
from fliperclass.seismology.modes.pattern import CELLS, EPSILON, EPSILON_SCATTER, EPSILON_SLOPE
from fliperclass.units import Floats

# The likelihood is smooth in Δν at a fixed phase at numax, but the prior on ε is not, so trials are subdivided.
SUBDIVISIONS = 5
ODD_SHARE = 0.01  # of stars whose ε may be anything
NEGLIGIBLE = 13.0  # a log-likelihood this far below the best adds nothing
_PHASES = np.arange(CELLS, dtype=single) / CELLS
_STUDENT_NORM = 0.3796  # of Student's t with five degrees of freedom


@kernel
def log_likelihoods(folded: NDArray[single], weights: NDArray[single], offsets: Floats) -> NDArray[single]:
    """By kind, trial Δν and the cell of the radial mode. `offsets`, by kind and trial, are added."""
    result = np.empty((len(weights), len(folded), CELLS), single)
    twice = np.empty((2, 2 * CELLS), single)
    for t in range(len(folded)):
        for c in range(2 * CELLS):
            twice[0, c], twice[1, c] = folded[t, 0, c % CELLS], folded[t, 1, c % CELLS]
        for k in range(len(weights)):
            for cell in range(CELLS):
                total = single(offsets[k, t])
                for c in range(CELLS):
                    place = np.uint64(cell + c)
                    total += weights[k, 0, c] * twice[0, place] + weights[k, 1, c] * twice[1, place]
                result[k, t, cell] = total
    return result


@kernel
def marginal(logs: NDArray[single], kinds: Floats, log_ratios: Floats, orders: float) -> tuple[Floats, Floats, float]:
    """The posterior by kind at each fine trial, over e to the power of the last result; and the likeliest ε at each.

    `log_ratios` are the fine trials of log Δν over its typical value, at which numax / Δν is `orders`.
    """
    peaks = np.empty(logs.shape[:2])
    top = -np.inf
    for k in range(len(logs)):
        for t in range(logs.shape[1]):
            peak = logs[k, t, 0]
            for c in range(CELLS):
                peak = max(peak, logs[k, t, c])
            peaks[k, t], top = peak, max(top, peak)
    posterior, epsilon = np.zeros((len(logs), len(log_ratios))), np.zeros(len(log_ratios))
    chances = np.empty(CELLS, single)
    for fine in range(len(log_ratios)):
        t, u = fine // SUBDIVISIONS + 1, single(fine % SUBDIVISIONS / SUBDIVISIONS)
        order, best = orders * np.exp(-log_ratios[fine]), single(0)
        w_0, w_3 = single(-0.5) * u * (ONE - u) * (ONE - u), single(-0.5) * u * u * (ONE - u)  # Catmull and Rom's cubic
        w_1, w_2 = ONE - u - single(2) * w_0 + w_3, u + w_0 - single(2) * w_3
        for k in range(len(logs)):
            if max(peaks[k, t], peaks[k, t + 1]) < top - NEGLIGIBLE:
                continue
            expected = kinds[k, EPSILON] + kinds[k, EPSILON_SLOPE] * log_ratios[fine]
            miss, sharpness, total = single(order - expected), single(1 / kinds[k, EPSILON_SCATTER]), single(0)
            for c in range(CELLS):
                log = w_0 * logs[k, t - 1, c] + w_1 * logs[k, t, c] + w_2 * logs[k, t + 1, c] + w_3 * logs[k, t + 2, c]
                chances[c] = exp(log - single(top)) * phase_prior(miss + _PHASES[c], sharpness)
                total += chances[c]
            posterior[k, fine] = total
            if total > best:
                best, cell = total, _place_of_highest(chances)
                epsilon[fine] = expected + (miss + cell / CELLS + 0.5) % 1 - 0.5
    return posterior, epsilon, top


@inner
def _place_of_highest(chances: NDArray[single]) -> int:
    """The place rides in the last bits of each value, so that the search is one vectorised maximum."""
    bits, most = chances.view(np.int32), np.int32(0)
    for c in range(CELLS):
        most = max(most, np.int32(bits[c] & -CELLS | c))
    return int(most & (CELLS - 1))


@kernel
def highest_peak(posterior: Floats, log_ratios: Floats, reach: int) -> tuple[int, float, float, float]:
    """Of the peak that holds the most within `reach` trials: its highest trial, mean, standard deviation and sum."""
    middle, most = 0, -1.0
    for i in range(len(posterior)):
        held = 0.0
        for k in range(max(i - reach, 0), min(i + reach + 1, len(posterior))):
            held += posterior[np.uint64(k)] * np.int32(reach - abs(np.int32(k - i)))
        if held > most:
            middle, most = i, held
    best, total, first, second = middle, 0.0, 0.0, 0.0
    for k in range(max(middle - reach, 0), min(middle + reach + 1, len(posterior))):
        best = k if posterior[k] > posterior[best] else best
        total += posterior[k]
        first += posterior[k] * log_ratios[k]
        second += posterior[k] * log_ratios[k] ** 2
    return best, first / total, np.sqrt(max(second / total - (first / total) ** 2, 0.0)), total


@inner
def phase_prior(miss: single, sharpness: single) -> single:
    """The chance of a cell whose ε misses the expected one by this much, give or take whole orders."""
    z = (miss - np.floor(miss + single(0.5))) * sharpness
    base = ONE + single(0.2) * z * z
    return single((1 - ODD_SHARE) * _STUDENT_NORM / CELLS) * sharpness / (base * base * base) + single(
        ODD_SHARE / CELLS
    )
