"""A fit's parameters as the heights, amplitudes and frequencies that a catalogue prints."""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.scaling import HARVEY_NORM
from fliperclass.seismology.detection import model
from fliperclass.seismology.detection.fitting import solve
from fliperclass.seismology.detection.model import BALANCE, HEIGHT, KNEE_1, KNEE_2, NUMAX, POWER, WIDTH
from fliperclass.seismology.detection.records import PARAMETERS
from fliperclass.seismology.detection.result import Terms
from fliperclass.seismology.detection.search import Fit
from fliperclass.units import Floats

# The logarithm of each term is a sum of relations, of parameters, of the gain's logarithm and of a constant.
_SUMS: dict[str, tuple[dict[int, float], dict[int, float], float, float]] = {
    "envelope_height": ({model.HEIGHT_AT: 1}, {POWER: 1, HEIGHT: 1, WIDTH: -1}, 1, 1),
    "envelope_width": ({model.SIGMA_AT: 1}, {WIDTH: 1}, 0, model.FWHM_PER_SIGMA),
    "granulation_amplitude_1": (
        {model.LEVEL_1_AT: 0.5, model.KNEE_1_AT: 0.5},
        {POWER: 0.5, BALANCE: 0.5},
        0.5,
        HARVEY_NORM**-0.5,
    ),
    "granulation_frequency_1": ({model.KNEE_1_AT: 1}, {KNEE_1: 1}, 0, 1),
    "granulation_amplitude_2": ({model.LEVEL_2_AT: 0.5, model.KNEE_2_AT: 0.5}, {POWER: 0.5}, 0.5, HARVEY_NORM**-0.5),
    "granulation_frequency_2": ({model.KNEE_2_AT: 1}, {KNEE_2: 1}, 0, 1),
}
_ROWS = [_SUMS[name] for name in Terms._fields[::2]]
_OF_RELATIONS = np.array([[row[0].get(k, 0) for k in range(model.SIGMA_AT + 1)] for row in _ROWS], float)
_OF_PARAMETERS = np.array([[row[1].get(k, 0) for k in range(PARAMETERS)] for row in _ROWS], float)
_OF_GAIN, _FACTORS = np.array([row[2] for row in _ROWS], float), np.array([row[3] for row in _ROWS], float)


def terms_of(found: Fit, table: Floats, gain: float) -> Terms:
    """The terms of a fit with an envelope, as they show in spectra of this gain."""
    return Terms(*_values_and_errors(found.theta, found.factor, table, gain).tolist())


@kernel
def _values_and_errors(theta: Floats, factor: Floats, table: Floats, gain: float) -> Floats:
    out, gradient = np.empty(2 * len(_FACTORS)), np.empty(PARAMETERS)
    for term in range(len(_FACTORS)):
        value = _FACTORS[term] * np.exp(_logarithm(term, theta, table, gradient) + _OF_GAIN[term] * np.log(gain))
        out[2 * term], out[2 * term + 1] = value, value * np.sqrt(solve(factor, PARAMETERS, gradient))
    return out


@inner
def _logarithm(term: int, theta: Floats, table: Floats, gradient: Floats) -> float:
    total = 0.0
    for k in range(PARAMETERS):
        total += _OF_PARAMETERS[term, k] * theta[k]
        gradient[k] = _OF_PARAMETERS[term, k]
    for row in range(len(table)):
        value, slope = model.look_up(table[row], theta[NUMAX])
        total += _OF_RELATIONS[term, row] * value
        gradient[NUMAX] += _OF_RELATIONS[term, row] * slope
    return total
