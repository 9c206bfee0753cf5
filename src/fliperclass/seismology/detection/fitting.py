"""The most probable parameters under one hypothesis, by Fisher scoring, and its evidence, by Laplace's method."""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.model import HUMP, MEAN, NUMAX, POWER, SPREAD, misfit, set_models
from fliperclass.seismology.detection.records import BINS, PARAMETERS, Record, Records
from fliperclass.units import Floats

TAIL = 1.5  # beyond this many σ below its relation, power grows less likely only exponentially
TOLERANCE = 0.1  # in log probability
MAX_TRIES = 20
SHORTEST_MOVE = 0.01  # of a full step


@inner
def penalty(value: float, prior: Floats, k: int) -> tuple[float, float]:
    """Minus the log prior of one parameter, and the precision of a Gaussian that pulls as hard there.

    Priors are Gaussian, but for long tails towards diluted stars and suppressed modes.
    """
    z = (value - prior[MEAN, k]) / prior[SPREAD, k]
    precision = 1 / prior[SPREAD, k] ** 2
    if z < -TAIL and k == POWER:
        return TAIL**2 * (0.5 + np.log(-z / TAIL)), precision * (TAIL / z) ** 2
    if z < -TAIL and k == HUMP:
        return TAIL * (-z - TAIL / 2), precision * TAIL / -z
    return z * z / 2, precision


@inner
def _accumulate(record: Record, free: int, gradient: Floats, fisher: Floats) -> None:
    """Add one spectrum's score and the lower triangle of its Fisher matrix."""
    for i in range(BINS):
        record.weight[i] = record.count[i] / (record.model[i] * record.model[i])
    for j in range(free):
        score = single(0)
        for i in range(BINS):
            score += record.weight[i] * record.terms[j, i] * (record.power[i] - record.model[i])
        gradient[j] += score
        for k in range(j + 1):
            total = single(0)
            for i in range(BINS):
                total += record.weight[i] * record.terms[j, i] * record.terms[k, i]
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
def _solve(factor: Floats, free: int, vector: Floats) -> float:
    """Replace v by F⁻¹v, and return v·F⁻¹v."""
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
def fit(records: Records, theta: Floats, table: Floats, prior: Floats, hypothesis: int) -> tuple[float, float, float]:
    """Move theta to the nearest maximum, and leave its model in the records.

    Returns the log evidence, log numax and its error.
    """
    fisher = np.empty((PARAMETERS + 1, PARAMETERS))
    step = fisher[PARAMETERS]
    lowest, move = np.inf, 0.0
    for attempt in range(MAX_TRIES + 1):
        cost = 0.0  # minus the log posterior
        set_models(records, theta, table, hypothesis)
        for index in range(len(records)):
            cost += misfit(records[index])
        for k in range(hypothesis):
            cost += penalty(theta[k], prior, k)[0]
        gain, lowest = lowest - cost, min(lowest, cost)
        if gain > 0 or attempt == 0:
            for j in range(hypothesis):
                for k in range(j):
                    fisher[j, k] = 0.0
                fisher[j, j] = penalty(theta[j], prior, j)[1]
                step[j] = (prior[MEAN, j] - theta[j]) * fisher[j, j]
            for index in range(len(records)):
                _accumulate(records[index], hypothesis, step, fisher)
            _factorise(fisher, hypothesis)
            if not (_solve(fisher, hypothesis, step) > 2 * TOLERANCE and gain > TOLERANCE):
                break
            move = 1.0
            for k in range(hypothesis):  # go no further than the model stays near linear
                move = min(move, (0.3 if k == NUMAX else 1.5) / abs(step[k]))
            change = move
        elif move > SHORTEST_MOVE:  # too far: go most of the way back
            change, move = -0.6 * move, 0.4 * move
        else:
            break
        if attempt < MAX_TRIES:
            for k in range(hypothesis):
                theta[k] += change * step[k]
    volume = 1.0  # the posterior's, over the prior's
    for j in range(hypothesis):
        volume *= fisher[j, j] / prior[SPREAD, j]
        step[j] = j == NUMAX
    return np.log(volume) - lowest, theta[NUMAX], np.sqrt(_solve(fisher, hypothesis, step))
