"""Find the best fit of each hypothesis: noise alone, with granulation, and with granulation and oscillations."""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import kernel
from fliperclass.seismology.binning import BINS, PARAMETERS, Binned
from fliperclass.seismology.elementary import ONE
from fliperclass.seismology.fitting import MEAN, fit, penalty
from fliperclass.seismology.model import (
    GRANULATION,
    NOISE,
    NUMAX,
    OSCILLATIONS,
    PIVOT_UHZ,
    POWER,
    SLOPE,
    SLOW,
    WHITE,
    misfit,
    set_model,
)
from fliperclass.units import Floats

# A fit is a row: the parameters, then these two. A search gives four rows; the rival is the second best numax.
EVIDENCE, ERROR = PARAMETERS, PARAMETERS + 1
NOISE_FIT, GRANULATION_FIT, OSCILLATION_FIT, RIVAL_FIT = range(4)

SCAN_STEP = 0.2  # in log numax: little over the hump's σ
HIGHEST_UHZ = 6000.0
RIVAL_WITHIN = 15.0  # of the scan's lowest cost
STEEPEST_START = 2.5  # a steeper slow term is usually a giant's granulation


@kernel
def search(records: Binned, table: Floats, prior: Floats, lowest_uhz: float, highest_uhz: float) -> Floats:
    """Scan numax, then refine the two best places, and the best again without its hump."""
    fits = np.empty((4, PARAMETERS + 2))
    noise, granulation, best, rival = fits[0], fits[1], fits[2], fits[3]
    _copy(prior[MEAN], noise)
    noise[SLOW] = _slow_start(records)
    _refine(records, noise, table, prior, np.int64(NOISE))

    points = int(np.log(highest_uhz / lowest_uhz) / SCAN_STEP) + 1
    starts, costs = np.empty((points, PARAMETERS)), np.empty(points)
    for point in range(points):
        theta = starts[point]
        _copy(prior[MEAN], theta)
        theta[SLOW], theta[SLOPE] = noise[SLOW] - 1, min(noise[SLOPE], STEEPEST_START)
        theta[NUMAX] = np.log(lowest_uhz) + point * SCAN_STEP
        costs[point] = _fit_levels(records, theta, table, prior)
    first, second = _two_lowest_dips(costs)

    _copy(starts[first], best)
    _refine(records, best, table, prior, np.int64(OSCILLATIONS))
    _copy(starts[second], rival)
    rival[EVIDENCE] = rival[ERROR] = -np.inf
    if second != first and costs[second] < costs[first] + RIVAL_WITHIN:
        _refine(records, rival, table, prior, np.int64(OSCILLATIONS))
    if rival[EVIDENCE] > best[EVIDENCE]:
        for k in range(len(best)):
            best[k], rival[k] = rival[k], best[k]
    _copy(best, granulation)
    _refine(records, granulation, table, prior, np.int64(GRANULATION))
    return fits


@kernel
def balance_noise(records: Binned, theta: Floats, table: Floats) -> None:
    """Give each spectrum the white and slow levels that suit it beneath this star, so that poor sectors weigh less."""
    for index in range(len(records)):
        record = records[index]
        set_model(record, theta, table, np.int64(OSCILLATIONS))
        white = slow = ONE
        for _ in range(12):
            white_step, slow_step, _star_step = _level_steps(records[index : index + 1], white, slow, ONE)
            white, slow = white * white_step, slow * slow_step
        record.white *= white
        record.slow *= slow


@kernel
def _slow_start(records: Binned) -> float:
    total = 0.0
    for index in range(len(records)):
        record = records[index]
        for i in range(12):
            total += record.power[i] * (record.frequency[0, i] / PIVOT_UHZ) ** 2 / record.slow
    return np.log(total / (12 * len(records)))


@kernel
def _fit_levels(records: Binned, theta: Floats, table: Floats, prior: Floats) -> float:
    """Fit only the levels of the white, slow and stellar terms, roughly, and return the cost."""
    for index in range(len(records)):
        set_model(records[index], theta, table, np.int64(OSCILLATIONS))
    white = slow = star = ONE
    for _ in range(3):
        white_step, slow_step, star_step = _level_steps(records, white, slow, star)
        white, slow, star = white * white_step, slow * slow_step, star * star_step
    theta[WHITE] += np.log(white)
    theta[SLOW] += np.log(slow)
    theta[POWER] += np.log(star)
    total = penalty(theta, prior, np.int64(SLOW))[0] + penalty(theta, prior, np.int64(POWER))[0]
    for index in range(len(records)):
        record = records[index]
        terms = record.terms
        for i in range(BINS):
            record.model[i] = white * terms[WHITE, i] + slow * terms[SLOW, i] + star * terms[POWER, i]
        total += misfit(record)
    return total


@kernel
def _level_steps(records: Binned, white: single, slow: single, star: single) -> tuple[single, single, single]:
    """For each term, the ratio of data to model where it rules. The first 1s hold still a term that rules nowhere."""
    white_up = white_down = slow_up = slow_down = star_up = star_down = ONE
    for index in range(len(records)):
        record = records[index]
        for i in range(BINS):
            a, b, c = white * record.terms[WHITE, i], slow * record.terms[SLOW, i], star * record.terms[POWER, i]
            inverse = ONE / (a + b + c)
            a, b, c = (a * inverse) ** 2, (b * inverse) ** 2, (c * inverse) ** 2
            down, up = record.count[i], record.count[i] * record.power[i] * inverse
            white_up, white_down = white_up + up * a, white_down + down * a
            slow_up, slow_down = slow_up + up * b, slow_down + down * b
            star_up, star_down = star_up + up * c, star_down + down * c
    return white_up / white_down, slow_up / slow_down, star_up / star_down


@kernel
def _two_lowest_dips(costs: Floats) -> tuple[int, int]:
    """The lowest point, and the lowest other local minimum if there is one."""
    first = 0
    for point in range(len(costs)):
        if costs[point] < costs[first]:
            first = point
    second = first
    for point in range(1, len(costs) - 1):
        is_dip = point != first and costs[point - 1] > costs[point] <= costs[point + 1]
        if is_dip and (second == first or costs[point] < costs[second]):
            second = point
    return first, second


@kernel
def _refine(records: Binned, row: Floats, table: Floats, prior: Floats, hypothesis: int) -> None:
    row[EVIDENCE], row[ERROR] = fit(records, row, table, prior, hypothesis)


@kernel
def _copy(source: Floats, target: Floats) -> None:
    for k in range(PARAMETERS):
        target[k] = source[k]
