"""A second star's envelope, in spectra that one star does not explain."""

from collections.abc import Sequence
from math import exp, log, nan

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.seismology.detection.comb import comb_log_odds
from fliperclass.seismology.detection.model import GRANULATION, NUMAX, OSCILLATIONS, POWER
from fliperclass.seismology.detection.records import BINS, NODE_STEP, NODES, Records
from fliperclass.seismology.detection.result import Cleaned
from fliperclass.seismology.detection.search import Fit, Problem, search

EXCESS_SIGMAS = 3.0  # a second star is sought if the residuals hold such an excess,
EXCESS_REACH = 0.2  # within this of some log frequency
LEAST_RATIO = 1.8  # of the two numax: nearer envelopes merge
LEAST_LOG_ODDS = 5.0  # of each envelope
LOG_POWERS = (-4.0, 1.0)  # over a typical star's


def second_numax_uhz(
    problem: Problem, parts: Sequence[Cleaned], first: Fit, lowest_uhz: float, highest_uhz: float
) -> float:
    """Fit a second star beside the first, then each again beside the other. NaN unless both envelopes stand out.

    The problem's models must be those of the first star, and are overwritten.
    """
    if _largest_excess(problem.spectra, problem.models, first.log_numax) < EXCESS_SIGMAS:
        return nan
    _hold_star(problem)
    fits = search(problem, lowest_uhz, min(highest_uhz, problem.nyquist_uhz))
    if fits is None:
        return nan
    stars, odds = [first, fits.oscillations[0]], []
    for turn in (0, 1, 0, 1):
        if abs(stars[0].log_numax - stars[1].log_numax) < log(LEAST_RATIO):
            return nan
        problem.set_models(stars[1 - turn])
        _hold_star(problem)
        start = stars[turn].theta.copy()
        start[:NUMAX] = stars[1 - turn].theta[:NUMAX]
        stars[turn] = problem.fit(start, OSCILLATIONS)
        comb = comb_log_odds(problem, parts, stars[turn])
        odds.append(stars[turn].evidence + comb - problem.fit(stars[turn].theta, GRANULATION).evidence)
    numax_uhz = exp(stars[1].log_numax)
    is_pulsator = any(abs(f_uhz / numax_uhz - 1) < 0.4 for part in parts for f_uhz, _ in part.removed.sinusoids)
    is_giant = LOG_POWERS[0] < stars[1].theta[POWER] < LOG_POWERS[1] and not is_pulsator
    return numax_uhz if is_giant and min(odds[-2:]) > LEAST_LOG_ODDS else nan


def _hold_star(problem: Problem) -> None:
    """The star that is in the models becomes the fixed neighbour of the next."""
    problem.models["neighbour"] = problem.models["slopes"][:, POWER]


@kernel
def _largest_excess(spectra: Records, models: Records, log_numax: float) -> float:
    """In σ, away from the first envelope."""
    largest = 0.0
    for half_node in range(2 * NODES):
        middle, excess, count = half_node * NODE_STEP / 2, np.float32(0), np.float32(1e-9)
        if abs(middle - log_numax) > 0.8 * np.log(LEAST_RATIO):
            for index in range(len(spectra)):
                data, model = spectra[index], models[index]
                for i in range(BINS):
                    weight = data.count[i] * np.float32(abs(data.log_frequency[i] - np.float32(middle)) < EXCESS_REACH)
                    excess += weight * (data.power[i] / model.psd[i] - np.float32(1))
                    count += weight
            largest = max(largest, excess / np.sqrt(count))
    return largest
