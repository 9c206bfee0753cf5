"""The most probable parameters of one model, by Fisher scoring, and its evidence, by Laplace's method."""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.elementary import ONE, log
from fliperclass.seismology.detection.model import BEND, HEIGHT, MEAN, NUMAX, POWER, SLOPE, SPREAD, TILT, set_models
from fliperclass.seismology.detection.records import BINS, PARAMETERS, Record, Records
from fliperclass.units import Floats

TAIL = 1.5  # in σ: where the long tails of the priors start
OUTLYING = single(4.0)  # a bin's misfit counts in full up to about this, and then only as its square root
TOLERANCE = 0.1  # in log probability
MAX_TRIES = 20
SHORTEST_MOVE = 0.01  # of a full step

_LONG_TAILS = np.zeros(PARAMETERS)  # the side on which a prior falls only as a power law
_LONG_TAILS[[POWER, BEND]], _LONG_TAILS[[TILT, SLOPE]] = -1, 1


@inner
def penalty(value: float, prior: Floats, k: int) -> tuple[float, float]:
    """Minus the log prior of one parameter, and the precision of a Gaussian that pulls as hard there.

    Priors are Gaussian, but for long tails towards diluted stars, suppressed modes, strong jitter and spots.
    """
    z = (value - prior[MEAN, k]) / prior[SPREAD, k]
    precision = 1 / prior[SPREAD, k] ** 2
    if z * _LONG_TAILS[k] > TAIL:
        return TAIL**2 * (0.5 + np.log(abs(z) / TAIL)), precision * (TAIL / z) ** 2
    if z < -TAIL and k == HEIGHT:
        return TAIL * (-z - TAIL / 2), precision * TAIL / -z
    return z * z / 2, precision


@inner
def softening(count: single, ratio: single) -> single:
    """The factor by which a bin's weight falls, where its power is `ratio` times the model's (a pseudo-Huber loss)."""
    return np.sqrt(ONE + max(count * (ratio - ONE - log(ratio)), single(0)) / OUTLYING)


@inner
def misfit(data: Record, model: Record) -> float:
    """Minus the softened Whittle log-likelihood, counted from a perfect fit: about a half per bin of a good one."""
    total = single(0)
    for i in range(BINS):
        total += softening(data.count[i], data.power[i] / model.psd[i]) - ONE
    return 2 * float(OUTLYING * total)


@inner
def _accumulate(data: Record, model: Record, free: int, gradient: Floats, fisher: Floats) -> None:
    """Add one spectrum's score and the lower triangle of its Fisher matrix."""
    weight = np.empty(BINS, single)
    for i in range(BINS):
        inverse = ONE / model.psd[i]
        weight[i] = data.count[i] * inverse * inverse / softening(data.count[i], data.power[i] * inverse)
    for j in range(free):
        score = single(0)
        for i in range(BINS):
            score += weight[i] * model.slopes[j, i] * (data.power[i] - model.psd[i])
        gradient[j] += score
        for k in range(j + 1):
            total = single(0)
            for i in range(BINS):
                total += weight[i] * model.slopes[j, i] * model.slopes[k, i]
            fisher[j, k] += total


@inner
def _factorise(matrix: Floats, free: int) -> None:
    """Replace a lower triangle by its Cholesky factor, with the diagonal inverted."""
    for j in range(free):
        for k in range(j + 1):
            rest = matrix[j, k]
            for m in range(k):
                rest -= matrix[j, m] * matrix[k, m]
            matrix[j, k] = rest * matrix[k, k] if k < j else 1 / np.sqrt(max(rest, 1e-3))


@inner
def solve(factor: Floats, free: int, vector: Floats) -> float:
    """Replace v by F⁻¹v, and return v·F⁻¹v: the variance of a quantity whose gradient is v."""
    norm = 0.0
    for j in range(free):
        for k in range(j):
            vector[j] -= factor[j, k] * vector[k]
        vector[j] *= factor[j, j]
        norm += vector[j] ** 2
    for j in range(free - 1, -1, -1):
        for k in range(j + 1, free):
            vector[j] -= factor[k, j] * vector[k]
        vector[j] *= factor[j, j]
    return norm


@kernel
def fit(
    spectra: Records, models: Records, start: Floats, table: Floats, prior: Floats, free: int
) -> tuple[float, float, float, float, Floats, Floats]:
    """Move the first `free` parameters from `start` to the nearest maximum, and leave its model in `models`.

    Returns the log evidence, the misfit, log numax and its error, the parameters and their Fisher matrix's factor.
    """
    theta, fisher, step = start.copy(), np.empty((PARAMETERS, PARAMETERS)), np.empty(PARAMETERS)
    lowest, move, data_cost = np.inf, 0.0, 0.0
    for attempt in range(MAX_TRIES + 1):
        data_cost = 0.0
        set_models(spectra, models, theta, table, free)
        for index in range(len(spectra)):
            data_cost += misfit(spectra[index], models[index])
        cost = data_cost  # minus the log posterior
        for k in range(free):
            cost += penalty(theta[k], prior, k)[0]
        gain, lowest = lowest - cost, min(lowest, cost)
        if gain > 0 or attempt == 0:
            for j in range(free):
                for k in range(j):
                    fisher[j, k] = 0.0
                fisher[j, j] = penalty(theta[j], prior, j)[1]
                step[j] = (prior[MEAN, j] - theta[j]) * fisher[j, j]
            for index in range(len(spectra)):
                _accumulate(spectra[index], models[index], free, step, fisher)
            _factorise(fisher, free)
            if not (solve(fisher, free, step) > 2 * TOLERANCE and gain > TOLERANCE):
                break
            move = 1.0
            for k in range(free):  # go no further than the model stays near linear
                move = min(move, (0.3 if k == NUMAX else 1.5) / abs(step[k]))
            change = move
        elif move > SHORTEST_MOVE:  # too far: go most of the way back
            change, move = -0.6 * move, 0.4 * move
        else:
            break
        if attempt < MAX_TRIES:
            for k in range(free):
                theta[k] += change * step[k]
    volume = 1.0  # the posterior's, over the prior's
    for j in range(free):
        volume *= fisher[j, j] / prior[SPREAD, j]
        step[j] = j == NUMAX
    return np.log(volume) - lowest, data_cost, theta[NUMAX], np.sqrt(solve(fisher, free, step)), theta, fisher
