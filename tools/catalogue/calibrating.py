"""Making the confidence in Δν, its error and the probability of the state mean what they say."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from catalogue.stars import Case
from fliperclass.known import DEFAULT_TEFF_ERROR_K
from fliperclass.seismology.modes import Modes, Population, excess_of, measure
from fliperclass.seismology.modes.excess import Excess
from fliperclass.seismology.modes.measurement import ERROR_FLOOR, LEAST_CONFIDENCE, TOLERANCE, teff_log_odds

TRUSTS = (0.6, 0.75, 0.9, 1.0, 1.1)


def calibrated(population: Population, giants: Sequence[Case], dwarfs: Sequence[Case]) -> Population:
    """All cases must be detected. Too few real dwarfs are at hand, so those are simulated."""
    population, _ = _with_errors(population, "dwarfs", dwarfs)
    population, fits = _with_errors(population, "giants", giants)
    rows = [
        (fit.heb_log_odds, teff_log_odds(population, found.numax, fit, star[teff], DEFAULT_TEFF_ERROR_K), star["state"])
        for (star, found), fit in zip(giants, fits, strict=True)
        for teff in ("teff", "mass_teff")  # two catalogues, so as not to learn the scale of one
    ]
    known = pd.DataFrame(rows, columns=["modes", "teff", "state"]).dropna()
    logistic = LogisticRegression(C=100).fit(known[["modes", "teff"]], known.state == "heb")
    return population._replace(state=(*logistic.intercept_.tolist(), *logistic.coef_[0].tolist()))


def _with_errors(population: Population, name: str, cases: Sequence[Case]) -> tuple[Population, list[Modes]]:
    """The trust under which the confidence is least surprising, and the scale at which errors cover 68%."""
    excesses, truth = [excess_of(case.found) for case in cases], np.array([case.about["dnu"] for case in cases])

    def having(**changes: float) -> Population:
        return population._replace(**{name: getattr(population, name)._replace(**changes)})

    def surprise(trust: float) -> float:
        stars = pd.DataFrame(fits[trust])
        confidence = stars.confidence.clip(0.005, 0.995)  # some published values are wrong
        return float(-np.log(confidence.where(abs(stars.dnu / truth - 1) < TOLERANCE, 1 - confidence)).mean())

    fits = {trust: _fits(cases, excesses, having(trust=trust)) for trust in TRUSTS}
    trust = min(TRUSTS, key=surprise)
    stars = pd.DataFrame(fits[trust])
    needed = ((stars.dnu / truth - 1) ** 2 - ERROR_FLOOR**2) / (stars.relative_error**2 - ERROR_FLOOR**2)
    scale = float(np.sqrt(needed[stars.confidence >= LEAST_CONFIDENCE].quantile(0.683)))
    return having(trust=trust, error_scale=scale), fits[trust]


def _fits(cases: Sequence[Case], excesses: Sequence[Excess], population: Population) -> list[Modes]:
    return [
        measure(excess, found.numax, found.numax_err / found.numax, population)
        for (_, found), excess in zip(cases, excesses, strict=True)
    ]
