"""Making the confidence in Δν, its error and the probability of the state mean what they say."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from catalogue.stars import Case
from fliperclass.known import DEFAULT_TEFF_ERROR_K
from fliperclass.seismology.modes import Modes, Population, excess_of, measure
from fliperclass.seismology.modes.measurement import ERROR_FLOOR, TOLERANCE, teff_log_odds

TRUSTS = (0.5, 0.65, 0.8, 0.9, 1.0)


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
    """The trust that gives the best accuracy less Brier score, and the scale at which errors cover 68%."""
    excesses, truth = [excess_of(case.found) for case in cases], np.array([case.about["dnu"] for case in cases])

    def having(**changes: float) -> Population:
        return population._replace(**{name: getattr(population, name)._replace(**changes)})

    def score(trust: float) -> float:
        stars = pd.DataFrame(fits[trust])
        return float((stars.confidence * (2 * (abs(stars.dnu / truth - 1) < TOLERANCE) - stars.confidence)).mean())

    fits = {
        trust: [measure(case.found, excess, having(trust=trust)) for case, excess in zip(cases, excesses, strict=True)]
        for trust in TRUSTS
    }
    trust = max(TRUSTS, key=score)
    stars = pd.DataFrame(fits[trust])
    needed = ((stars.dnu / truth - 1) ** 2 - ERROR_FLOOR**2) / (stars.relative_error**2 - ERROR_FLOOR**2)
    scale = float(np.sqrt(needed[stars.is_certain].quantile(0.683)))
    return having(trust=trust, error_scale=scale), fits[trust]
