"""Quick fits of only the levels of the white, red and stellar terms: where to start, and how noisy each sector is."""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.elementary import ONE, log
from fliperclass.seismology.detection.fitting import misfit, penalty
from fliperclass.seismology.detection.model import MEAN, NUMAX, POWER, RED, WHITE, set_noise
from fliperclass.seismology.detection.records import BINS, NODE_STEP, PARAMETERS, Records
from fliperclass.units import Floats

RIVAL_WITHIN = 10.0  # of the lowest cost, for each sector of data; a good fit costs 40
SPOTS_UHZ = 10.0  # a star found below this may be the spots of a smaller one, so any rival is tried


@kernel
def scan(spectra: Records, models: Records, prior: Floats, first: int, last: int, sectors: float) -> Floats:
    """Try the typical star of each node from `first` to `last`, and return where to start the full fits.

    The first row holds the parameters of noise alone, the second those of the best star, and any third those of the
    best other local minimum.
    """
    starts = np.empty((3, PARAMETERS))
    for row in range(3):
        for k in range(PARAMETERS):
            starts[row, k] = prior[MEAN, k]
    for index in range(len(spectra)):
        set_noise(spectra[index], models[index], starts[0])
    noise_white, noise_red, _ = _levels(spectra, models, ONE, single(0), 5, False)
    starts[0, WHITE] += log(noise_white)
    starts[0, RED] += log(noise_red)

    tried = np.empty((last + 2, 4))  # the cost, and the logarithms of the three levels
    tried[first - 1, 0] = tried[last + 1, 0] = np.inf
    best = rival = last + 1
    for node in range(first, last + 1):
        white, red, star = _levels(spectra, models, noise_red / single(3), _set_star(spectra, models, node), 3, True)
        tried[node, 1], tried[node, 2], tried[node, 3] = log(white), log(red), log(star)
        cost = penalty(prior[MEAN, RED] + tried[node, 2], prior, RED)[0] + penalty(tried[node, 3], prior, POWER)[0]
        for index in range(len(spectra)):
            model = models[index]
            for i in range(BINS):
                noise = white * model.slopes[WHITE, i] + red * model.slopes[RED, i]
                model.psd[i] = noise + star * model.slopes[POWER, i] + model.neighbour[i]
            cost += misfit(spectra[index], model)
        tried[node, 0] = cost
        if node == first or cost < tried[best, 0]:
            best = node
    within = np.inf if best * NODE_STEP < np.log(SPOTS_UHZ) else RIVAL_WITHIN * sectors
    for node in range(first, last + 1):
        is_dip = node != best and tried[node - 1, 0] > tried[node, 0] <= tried[node + 1, 0]
        if is_dip and tried[node, 0] < min(tried[rival, 0], tried[best, 0] + within):
            rival = node
    rows = 2 if rival > last else 3
    for row in range(1, rows):
        node = best if row == 1 else rival
        starts[row, NUMAX] = node * NODE_STEP
        starts[row, WHITE] += tried[node, 1]
        starts[row, RED] += tried[node, 2]
        starts[row, POWER] += tried[node, 3]
    return starts[:rows]


@inner
def _set_star(spectra: Records, models: Records, node: int) -> single:
    """Put a node's typical star in the models. Return 1, or less if the spectra lack the power: it may be diluted."""
    room = total = single(1e-6)
    for index in range(len(spectra)):
        data, model = spectra[index], models[index]
        for i in range(BINS):
            model.slopes[POWER, i] = data.gain * data.typical[node, i]
            weight = data.count[i] * single(abs(data.log_frequency[i] - single(node * NODE_STEP - 0.3)) < single(0.5))
            room += weight * data.power[i] / model.slopes[POWER, i]
            total += weight
    return min(room / total, ONE)


@kernel
def balance(spectra: Records, models: Records, theta: Floats, star: float) -> None:
    """Give each spectrum the white and red levels that suit it, so that poor sectors weigh less.

    The star's term must be in the models, and counts `star` times. Only the ratios of the spectra's levels change:
    the common levels are for each model to fit.
    """
    white_mean = red_mean = 1.0
    for index in range(len(spectra)):
        model = models[index]
        set_noise(spectra[index], model, theta)
        white, red, _ = _levels(spectra[index : index + 1], models[index : index + 1], ONE, single(star), 12, False)
        model.white *= white
        model.red *= red
        white_mean *= float(white) ** (1 / len(spectra))
        red_mean *= float(red) ** (1 / len(spectra))
    for index in range(len(spectra)):
        models[index].white /= white_mean
        models[index].red /= red_mean


@inner
def _levels(
    spectra: Records, models: Records, red: single, star: single, steps: int, frees_star: bool
) -> tuple[single, single, single]:
    """Scale each term by the ratio of data to model where it rules. The first 1s hold one that rules nowhere."""
    white = ONE
    for _ in range(steps):
        white_up = white_down = red_up = red_down = star_up = star_down = ONE
        for index in range(len(spectra)):
            data, model = spectra[index], models[index]
            for i in range(BINS):
                a, b, c = white * model.slopes[WHITE, i], red * model.slopes[RED, i], star * model.slopes[POWER, i]
                inverse = ONE / (a + b + c + model.neighbour[i])
                a, b, c = a * inverse, b * inverse, c * inverse
                down, up = data.count[i], data.count[i] * data.power[i] * inverse
                white_up, white_down = white_up + up * a * a, white_down + down * a * a
                red_up, red_down = red_up + up * b * b, red_down + down * b * b
                star_up, star_down = star_up + up * c * c, star_down + down * c * c
        white, red = white * white_up / white_down, red * red_up / red_down
        if frees_star:
            star *= star_up / star_down
    return white, red, star
