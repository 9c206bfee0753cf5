"""Making the confidence in Δν, its error and the probability of the state mean what they say."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from catalogue.stars import Case
from fliperclass.known import DEFAULT_TEFF_ERROR_K
from fliperclass.seismology.modes import Population, excess_of, measure
from fliperclass.seismology.modes.measurement import TOLERANCE, teff_log_odds
from fliperclass.seismology.modes.population import Calibration

TRUSTS = (1.0, 1.2, 1.35, 1.5, 1.7)
FLOORS = np.arange(0.001, 0.0036, 0.00025)  # on the error, as a mean spacing depends on how the orders are weighted


def calibrated(population: Population, cases: Sequence[Case]) -> Population:
    """The cases must be detected."""
    excesses = [excess_of(case.found) for case in cases]

    def fits(trust: float) -> pd.DataFrame:
        trial, rows = replace(population, calibration=Calibration(trust)), []
        for (star, found), excess in zip(cases, excesses, strict=True):
            fit = measure(excess, found.numax, found.numax_err / found.numax, trial)
            teff = teff_log_odds(population, found.numax, fit, star.get("teff", nan), DEFAULT_TEFF_ERROR_K)
            rows.append(fit._asdict() | {"miss": abs(fit.dnu / star["dnu"] - 1), "teff": teff, "state": star["state"]})
            rows[-1]["is_certain"] = fit.is_certain
        return pd.DataFrame(rows)

    trust, stars = min(((trust, fits(trust)) for trust in TRUSTS), key=lambda pair: _surprise(pair[1]))
    given, known = stars[stars.is_certain], stars.dropna(subset=["state", "heb_log_odds"])
    _, scale, floor = min(_errors(given, floor) for floor in FLOORS)
    logistic = LogisticRegression(C=100).fit(known[["heb_log_odds", "teff"]], known.state == "heb")
    state = (*logistic.intercept_.tolist(), *logistic.coef_[0].tolist())
    return replace(population, calibration=Calibration(trust, scale, floor, state))


def _surprise(stars: pd.DataFrame) -> float:
    """The cross-entropy of the confidence, allowing for published values that are wrong."""
    confidence = stars.confidence.clip(0.005, 0.995)
    return float(-np.log(confidence.where(stars.miss < TOLERANCE, 1 - confidence)).mean())


def _errors(stars: pd.DataFrame, floor: float) -> tuple[float, float, float]:
    """The misfit of the errors with this floor, the scale at which they cover 68%, and the floor."""
    scale = brentq(lambda k: (stars.miss < np.hypot(k * stars.relative_error, floor)).mean() - 0.683, 0, 9)
    errors = np.hypot(scale * stars.relative_error, floor)
    return float((np.log(errors) + 2 * np.log1p((stars.miss / errors) ** 2 / 3)).sum()), scale, float(floor)
