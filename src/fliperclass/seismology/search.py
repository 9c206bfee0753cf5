"""Find the best fit of each hypothesis: noise alone, with granulation, and with granulation and oscillations."""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import kernel
from fliperclass.seismology.binning import BINS, PARAMETERS, Binned
from fliperclass.seismology.elementary import ONE
from fliperclass.seismology.fitting import MEAN, cost, fit, penalty
from fliperclass.seismology.model import (
    GRANULATION,
    NOISE,
    NUMAX,
    OSCILLATIONS,
    PIVOT_UHZ,
    POWER,
    SLOW,
    WHITE,
    misfit,
    set_model,
)
from fliperclass.units import Floats

# A fit is a row: the parameters, then these. The rows of a result are the fits below.
EVIDENCE, ERROR = PARAMETERS, PARAMETERS + 1
NOISE_FIT, GRANULATION_FIT, OSCILLATION_FIT, RIVAL_FIT = range(4)

SCAN_STEP = 0.2  # in log numax: little over the hump's σ
HIGHEST_UHZ = 6000.0
WORTH_FITTING = 1.0  # the least gain over noise, in log probability, that the scan must show


@kernel
def _rescale(records: Binned, theta: Floats, table: Floats, prior: Floats) -> float:
    """Fit only the levels of the white, slow and stellar terms, roughly, and return the cost."""
    for index in range(len(records)):
        set_model(records[index], theta, table, OSCILLATIONS)
    white = slow = star = ONE
    for _ in range(3):
        # Each level is multiplied by the ratio of data to model where it rules. The 1s hold a term that rules nowhere.
        white_up = white_down = slow_up = slow_down = star_up = star_down = ONE
        for index in range(len(records)):
            record = records[index]
            for i in range(BINS):
                a, b, c = white * record.terms[WHITE, i], slow * record.terms[SLOW, i], star * record.terms[POWER, i]
                inverse = ONE / (a + b + c)
                down = record.count[i] * inverse * inverse
                up = down * record.power[i] * inverse
                white_up, white_down = white_up + up * a * a, white_down + down * a * a
                slow_up, slow_down = slow_up + up * b * b, slow_down + down * b * b
                star_up, star_down = star_up + up * c * c, star_down + down * c * c
        white, slow, star = white * white_up / white_down, slow * slow_up / slow_down, star * star_up / star_down
    theta[WHITE] += np.log(white)
    theta[SLOW] += np.log(slow)
    theta[POWER] += np.log(star)
    total = penalty(theta, prior, SLOW)[0] + penalty(theta, prior, POWER)[0]
    for index in range(len(records)):
        record = records[index]
        for i in range(BINS):
            record.model[i] = (
                white * record.terms[WHITE, i] + slow * record.terms[SLOW, i] + star * record.terms[POWER, i]
            )
        total += misfit(record)
    return total


@kernel
def _copy(source: Floats, target: Floats) -> None:
    for k in range(len(source)):
        target[k] = source[k]


@kernel
def _refine(records: Binned, row: Floats, table: Floats, prior: Floats, hypothesis: int) -> None:
    row[EVIDENCE], row[ERROR] = fit(records, row, table, prior, hypothesis)


@kernel
def search(records: Binned, table: Floats, shared_prior: Floats, lowest_uhz: float) -> Floats:
    prior = shared_prior.copy()
    first = records[0]
    last = BINS - 1
    while last > 1 and first.count[last] == 0:
        last -= 1
    floor = np.log(min(first.power[last], first.power[last - 1]) / first.white[0])
    prior[MEAN, WHITE] += floor
    prior[MEAN, SLOW] += floor
    fits = np.zeros((4, PARAMETERS + 2))
    for row in range(4):
        _copy(prior[MEAN], fits[row])
        fits[row, EVIDENCE] = -np.inf
    noise = fits[NOISE_FIT]
    low = 0.0
    for i in range(12):
        low += first.power[i] * (first.frequency[0, i] / PIVOT_UHZ) ** 2 / 12
    noise[WHITE], noise[SLOW] = floor, np.log(low / first.slow[0])
    _refine(records, noise, table, prior, NOISE)

    points = int(np.log(HIGHEST_UHZ / lowest_uhz) / SCAN_STEP) + 1
    scan, costs = np.empty((points, PARAMETERS)), np.empty(points)
    for point in range(points):
        theta = scan[point]
        _copy(prior[MEAN], theta)
        theta[WHITE], theta[SLOW], theta[2] = floor, noise[SLOW] - 1, min(noise[2], 2.5)
        theta[NUMAX] = np.log(lowest_uhz) + point * SCAN_STEP
        costs[point] = _rescale(records, theta, table, prior)
    best = rival = 0
    for point in range(points):
        if costs[point] < costs[best]:
            best = point
    rival = -1
    for point in range(1, points - 1):
        if (
            point != best
            and costs[point - 1] > costs[point] <= costs[point + 1]
            and (rival < 0 or costs[point] < costs[rival])
        ):
            rival = point
    _copy(scan[best], fits[OSCILLATION_FIT])
    _refine(records, fits[OSCILLATION_FIT], table, prior, OSCILLATIONS)
    if rival >= 0 and costs[rival] < costs[best] + 15:
        _copy(scan[rival], fits[RIVAL_FIT])
        _refine(records, fits[RIVAL_FIT], table, prior, OSCILLATIONS)
        if fits[RIVAL_FIT, EVIDENCE] > fits[OSCILLATION_FIT, EVIDENCE]:
            for k in range(PARAMETERS + 2):
                fits[RIVAL_FIT, k], fits[OSCILLATION_FIT, k] = fits[OSCILLATION_FIT, k], fits[RIVAL_FIT, k]
    _copy(fits[OSCILLATION_FIT], fits[GRANULATION_FIT])
    _refine(records, fits[GRANULATION_FIT], table, prior, GRANULATION)
    cost(records, fits[OSCILLATION_FIT], table, prior, OSCILLATIONS)
    return fits
