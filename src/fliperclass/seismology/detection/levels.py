"""Quick fits of only the levels of the white, slow and stellar terms: where to start, and how noisy each sector is."""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.elementary import ONE, log
from fliperclass.seismology.detection.fitting import penalty
from fliperclass.seismology.detection.model import MEAN, NUMAX, POWER, SLOW, WHITE, misfit, set_noise
from fliperclass.seismology.detection.records import BINS, NODE_STEP, PARAMETERS, Records
from fliperclass.units import Floats

# Costs for each sector of data. A good fit costs 45.
RIVAL_WITHIN = 10.0  # of the lowest
HOPELESS_COST = 250.0  # coherent peaks rule the spectrum


@kernel
def scan(records: Records, prior: Floats, first: int, last: int, sectors: float, starts: Floats) -> int:
    """Try the typical star of each node from `first` to `last`, and return how many are worth a full fit.

    The first row of `starts` gets the parameters of noise alone, the second those of the best star, and the third
    those of the best other local minimum.
    """
    for row in range(3):
        for k in range(PARAMETERS):
            starts[row, k] = prior[MEAN, k]
    for index in range(len(records)):
        set_noise(records[index], starts[0])
    _, noise_slow, _ = _levels(records, ONE, single(0), 4, False)
    starts[0, SLOW] += log(noise_slow)

    tried = np.empty((last + 2, 4))  # the cost, and the logarithms of the three levels
    tried[first - 1, 0] = tried[last + 1, 0] = np.inf
    best = rival = last + 1
    for node in range(first, last + 1):
        for index in range(len(records)):
            record = records[index]
            for i in range(BINS):
                record.terms[POWER, i] = record.gain * record.typical[node, i]
        white, slow, star = _levels(records, noise_slow / single(3), ONE, 3, True)
        tried[node, 1], tried[node, 2], tried[node, 3] = log(white), log(slow), log(star)
        cost = penalty(prior[MEAN, SLOW] + tried[node, 2], prior, SLOW)[0] + penalty(tried[node, 3], prior, POWER)[0]
        for index in range(len(records)):
            record = records[index]
            terms = record.terms
            for i in range(BINS):
                record.model[i] = white * terms[WHITE, i] + slow * terms[SLOW, i] + star * terms[POWER, i]
            cost += misfit(record)
        tried[node, 0] = cost
        if node == first or cost < tried[best, 0]:
            best = node
    for node in range(first, last + 1):
        is_dip = node != best and tried[node - 1, 0] > tried[node, 0] <= tried[node + 1, 0]
        if is_dip and tried[node, 0] < min(tried[rival, 0], tried[best, 0] + RIVAL_WITHIN * sectors):
            rival = node
    count = 0 if tried[best, 0] > HOPELESS_COST * sectors else 1 if rival > last else 2
    for row in range(1, count + 1):
        node = best if row == 1 else rival
        starts[row, NUMAX] = node * NODE_STEP
        starts[row, WHITE] += tried[node, 1]
        starts[row, SLOW] += tried[node, 2]
        starts[row, POWER] += tried[node, 3]
    return count


@kernel
def balance(records: Records, theta: Floats, star: float) -> None:
    """Give each spectrum the white and slow levels that suit it, so that poor sectors weigh less.

    The star's term must be in the records, and counts `star` times. Only the ratios of the spectra's levels change:
    the common levels are for each hypothesis to fit.
    """
    white_mean = slow_mean = 1.0
    for index in range(len(records)):
        record = records[index]
        set_noise(record, theta)
        white, slow, _ = _levels(records[index : index + 1], ONE, single(star), 12, False)
        record.white *= white
        record.slow *= slow
        white_mean *= float(white) ** (1 / len(records))
        slow_mean *= float(slow) ** (1 / len(records))
    for index in range(len(records)):
        records[index].white /= white_mean
        records[index].slow /= slow_mean


@inner
def _levels(
    records: Records, slow: single, star: single, steps: int, frees_star: bool
) -> tuple[single, single, single]:
    """Scale each term by the ratio of data to model where it rules. The first 1s hold one that rules nowhere."""
    white = ONE
    for _ in range(steps):
        white_up = white_down = slow_up = slow_down = star_up = star_down = ONE
        for index in range(len(records)):
            record = records[index]
            for i in range(BINS):
                a, b, c = white * record.terms[WHITE, i], slow * record.terms[SLOW, i], star * record.terms[POWER, i]
                inverse = ONE / (a + b + c)
                a, b, c = a * inverse, b * inverse, c * inverse
                down, up = record.count[i], record.count[i] * record.power[i] * inverse
                white_up, white_down = white_up + up * a * a, white_down + down * a * a
                slow_up, slow_down = slow_up + up * b * b, slow_down + down * b * b
                star_up, star_down = star_up + up * c * c, star_down + down * c * c
        white, slow = white * white_up / white_down, slow * slow_up / slow_down
        if frees_star:
            star *= star_up / star_down
    return white, slow, star
