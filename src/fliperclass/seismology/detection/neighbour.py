"""A second star's envelope, in spectra that one star does not explain."""

from collections.abc import Sequence
from math import exp, log, nan

from fliperclass.seismology.detection.comb import comb_log_odds
from fliperclass.seismology.detection.model import GRANULATION, NUMAX, OSCILLATIONS, POWER
from fliperclass.seismology.detection.result import Cleaned
from fliperclass.seismology.detection.search import Fit, Problem, search

POOR_MISFIT = 48.0  # for each sector
LEAST_RATIO = 1.8  # of the two numax: nearer envelopes merge
LEAST_LOG_ODDS = 8.0  # of each envelope


def second_numax_uhz(
    problem: Problem, parts: Sequence[Cleaned], first: Fit, lowest_uhz: float, highest_uhz: float
) -> float:
    """Fit a second star beside the first, then each again beside the other. NaN unless both envelopes stand out.

    The problem's models must be those of the first star, and are overwritten.
    """
    if first.misfit < POOR_MISFIT * problem.sectors**0.5:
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
    return exp(stars[1].log_numax) if min(odds[-2:]) > LEAST_LOG_ODDS else nan


def _hold_star(problem: Problem) -> None:
    """The star that is in the models becomes the fixed neighbour of the next."""
    problem.models["neighbour"] = problem.models["slopes"][:, POWER]
