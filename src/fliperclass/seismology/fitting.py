"""The most probable parameters under one hypothesis, by Fisher scoring, and its evidence, by Laplace's method."""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import kernel
from fliperclass.seismology.binning import BINS, PARAMETERS, Binned
from fliperclass.seismology.model import HUMP, NUMAX, POWER, Record, misfit, set_model
from fliperclass.units import Floats

MEAN, SPREAD = 0, 1  # the rows of a prior
TAIL = 1.5  # beyond this many σ below its relation, power grows less likely only exponentially
TOLERANCE = 0.03  # in log probability
MAX_STEPS = 25


@kernel
def penalty(theta: Floats, prior: Floats, k: int) -> tuple[float, float]:
    """Minus the log prior of one parameter, and the precision of a Gaussian that pulls as hard there.

    Priors are Gaussian, but for long tails towards diluted stars and suppressed modes.
    """
    z = (theta[k] - prior[MEAN, k]) / prior[SPREAD, k]
    precision = 1 / prior[SPREAD, k] ** 2
    if z < -TAIL and k == POWER:
        return TAIL**2 * (0.5 + np.log(-z / TAIL)), precision * (TAIL / z) ** 2
    if z < -TAIL and k == HUMP:
        return TAIL * (-z - TAIL / 2), precision * TAIL / -z
    return z * z / 2, precision


@kernel
def _accumulate(record: Record, free: int, gradient: Floats, fisher: Floats) -> None:
    """Add one spectrum's score and the lower triangle of its Fisher matrix."""
    for j in range(free):
        score = single(0)
        for i in range(BINS):
            record.terms[j, i] /= record.model[i]
            score += record.count[i] * record.terms[j, i] * (record.power[i] / record.model[i] - single(1))
        gradient[j] += score
        for k in range(j + 1):
            total = single(0)
            for i in range(BINS):
                total += record.count[i] * record.terms[j, i] * record.terms[k, i]
            fisher[j, k] += total


@kernel
def _factorise(matrix: Floats, free: int) -> None:
    """Replace a lower triangle by its Cholesky factor."""
    for j in range(free):
        for k in range(j + 1):
            rest = matrix[j, k]
            for m in range(k):
                rest -= matrix[j, m] * matrix[k, m]
            matrix[j, k] = rest / matrix[k, k] if k < j else np.sqrt(max(rest, 1e-3))


@kernel
def _solve(factor: Floats, free: int, vector: Floats) -> float:
    """Replace v by F⁻¹v, and return v·F⁻¹v."""
    norm = 0.0
    for j in range(free):
        for k in range(j):
            vector[j] -= factor[j, k] * vector[k]
        vector[j] /= factor[j, j]
        norm += vector[j] ** 2
    for j in range(free - 1, -1, -1):
        for k in range(j + 1, free):
            vector[j] -= factor[k, j] * vector[k]
        vector[j] /= factor[j, j]
    return norm


@kernel
def cost(records: Binned, theta: Floats, table: Floats, prior: Floats, hypothesis: int) -> float:
    """Minus the log posterior. It leaves the model in the records."""
    total = 0.0
    for index in range(len(records)):
        set_model(records[index], theta, table, hypothesis)
        total += misfit(records[index])
    for k in range(hypothesis):
        total += penalty(theta, prior, k)[0]
    return total


@kernel
def fit(records: Binned, theta: Floats, table: Floats, prior: Floats, hypothesis: int) -> tuple[float, float]:
    """Move theta to the nearest maximum. Return the log evidence, and the error of log numax."""
    step, fisher = np.empty(PARAMETERS), np.empty((PARAMETERS, PARAMETERS))
    current = cost(records, theta, table, prior, hypothesis)
    for _ in range(MAX_STEPS):
        for j in range(hypothesis):
            for k in range(j):
                fisher[j, k] = 0.0
            fisher[j, j] = penalty(theta, prior, j)[1]
            step[j] = (prior[MEAN, j] - theta[j]) * fisher[j, j]
        for index in range(len(records)):
            _accumulate(records[index], hypothesis, step, fisher)
        _factorise(fisher, hypothesis)
        if not _solve(fisher, hypothesis, step) > 2 * TOLERANCE:
            break
        before, current = current, _descend(records, theta, step, table, prior, hypothesis, current)
        if not before - current > TOLERANCE:
            break
    evidence = -current
    for j in range(hypothesis):
        evidence -= np.log(fisher[j, j] * prior[SPREAD, j])
        step[j] = j == NUMAX
    return evidence, np.sqrt(_solve(fisher, hypothesis, step))


@kernel
def _descend(
    records: Binned, theta: Floats, step: Floats, table: Floats, prior: Floats, hypothesis: int, before: float
) -> float:
    """Go along the step, no further than the model stays near linear, and back off until the cost falls."""
    longest = 1.0
    for k in range(hypothesis):
        longest = max(longest, abs(step[k]) / (0.3 if k == NUMAX else 1.5))
    move = 1 / longest
    after = before
    for attempt in range(5):
        for k in range(hypothesis):
            theta[k] += move * step[k]
        after = cost(records, theta, table, prior, hypothesis)
        if after < before:
            break
        move = -0.6 * move if attempt == 0 else 0.4 * move
    return after
