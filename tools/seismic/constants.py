"""Fit what calibration.json holds: the offsets of the scaling relations, the vetting network, errors, false alarms."""

import warnings
from collections.abc import Sequence
from itertools import compress
from math import log, nan
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fliperclass.seismology import analysis, model
from fliperclass.seismology.detection.binning import binned
from fliperclass.seismology.detection.calibration import FALSE_ALARMS, Calibration
from fliperclass.seismology.detection.fitting import fit
from fliperclass.seismology.detection.measurement import Candidate, Measurement, measure
from seismic.cases import Case

MOVED = [model.POWER, model.HUMP]  # moving the knees and the width too does not sharpen numax
HIDDEN_UNITS = 32
REAL_WEIGHT = 3.0  # of a real star in the network's loss, against a simulated one
ONE_SIGMA = 0.683
ERROR_FLOOR = 0.01  # however long the data, a Gaussian is only roughly the hump's shape


def fit_offsets(cases: Sequence[Case]) -> list[list[float]]:
    """Pin numax to its true value, and move the relations until the other parameters scatter about them.

    Kepler's long cadence shows no dwarf's hump, so there the simulated dwarfs count too.
    """
    chosen = [
        case
        for case in cases
        if (case.about["sample"] == "kepler" and case.about["numax_true"] > 0)
        or (case.about["sample"] == "oscillating" and case.about["numax_true"] > 330 and len(case.segments) == 1)
    ]
    spectra = [case.segments[0].calm for case in chosen]
    log_numax = np.log([case.about["numax_true"] for case in chosen])
    knots = np.log(model.KNOTS_UHZ)
    nearness = np.array([np.interp(log_numax, knots, unit) for unit in np.eye(len(knots))])
    thetas = np.tile(model.PRIOR[model.MEAN], (len(chosen), 1))
    thetas[:, model.NUMAX] = log_numax
    offsets = np.zeros((len(knots), len(MOVED)))
    relations = model.Relations(offsets)
    records = [binned([spectrum], spectrum.span_d * spectrum.duty, relations) for spectrum in spectra]
    prior = model.PRIOR.copy()
    prior[model.SPREAD, model.NUMAX] = ERROR_FLOOR
    for _ in range(12):
        table = model.Relations(offsets).table
        for record, theta, pinned in zip(records, thetas, log_numax, strict=True):
            prior[model.MEAN, model.NUMAX] = pinned
            fit(record, theta, table, prior, model.OSCILLATIONS)
        offsets += nearness @ thetas[:, MOVED].clip(-0.8, 0.8) / nearness.sum(axis=1, keepdims=True)
    return offsets.round(3).tolist()


def measure_all(cases: Sequence[Case], offsets: list[list[float]]) -> list[Measurement]:
    relations = model.Relations(offsets)
    return [measure(case.segments, relations) for case in cases]


def fit_rest(about: pd.DataFrame, found: Sequence[Measurement], offsets: list[list[float]]) -> dict[str, Any]:
    """All the constants, given the measurements that the offsets lead to."""
    constants = {"offsets": offsets, "network": _network(about, found)}
    constants |= {"error": [1.0, ERROR_FLOOR, 0.0], "thresholds": [[np.inf]] * 2}
    results = judge_all(about, found, constants)

    # The null is a star whose granulation is seen, since fainter ones pass far more seldom.
    null = results[(results["sample"] == "granulation") & (results.star_log_odds > analysis.STAR_LOG_ODDS)]
    odds = null.log_odds.where(null.detection_snr.notna(), -100.0).groupby(null.is_combined)
    constants["thresholds"] = [_thresholds(each) for _, each in odds]

    results = judge_all(about, found, constants).dropna(subset=["numax", "numax_true"])
    miss, error = np.log(results.numax / results.numax_true) ** 2, (results.numax_err / results.numax) ** 2
    is_giant = (results["sample"] == "kepler") & results.numax_true.between(10, 250)
    scale = np.sqrt(((miss - ERROR_FLOOR**2) / (error - ERROR_FLOOR**2))[is_giant].quantile(ONE_SIGMA))
    is_faint = results["sample"].isin(["oscillating", "granulation"]) & (results.oscillations != "detected")
    faintness = ((miss - scale**2 * error) * results.star_log_odds)[is_faint].quantile(ONE_SIGMA)
    return constants | {"error": [round(float(scale), 3), ERROR_FLOOR, round(float(faintness), 3)]}


def judge_all(about: pd.DataFrame, found: Sequence[Measurement], constants: dict[str, Any]) -> pd.DataFrame:
    calibration = Calibration.of(constants)
    verdicts = [analysis.judge(each, calibration, teff) for each, teff in zip(found, about.teff, strict=True)]
    odds = {key: [getattr(each.candidate, key, nan) for each in found] for key in ("log_odds", "star_log_odds")}
    return about.join(pd.DataFrame(verdicts, about.index)).assign(**odds, is_combined=[m.is_combined for m in found])


def _thresholds(log_odds: pd.Series) -> list[float]:
    """Each is raised by its sampling error, so that the stated rates are more likely too high than too low."""
    rates = np.array(FALSE_ALARMS)
    return log_odds.quantile(1 - rates + np.sqrt(rates / len(log_odds))).round(3).tolist()


def _is_right(about: dict[str, Any], found: Candidate | None) -> float:
    """1 for a solar-like star fitted at its numax, 0 for a fit to something else, NaN where that is not known."""
    if found is None:
        return nan
    theta = found.solutions[0].theta
    if theta[model.POWER] + max(theta[model.HUMP] - 1, 0) > 1.5:  # far more than any star has, so right only by chance
        return 0.0
    if about["numax_true"] > 0:
        miss = abs(log(found.numax_uhz / about["numax_true"]))
        return 1.0 if miss < 0.4 else 0.0 if miss > 0.7 else nan
    return nan if about["label"] == "solar_like" or (about["label"] == "lpv" and found.numax_uhz < 20) else 0.0


def _network(about: pd.DataFrame, found: Sequence[Measurement]) -> list[Any]:
    right = np.array(
        [_is_right(row, each.candidate) for row, each in zip(about.to_dict("records"), found, strict=True)]
    )
    used = np.isfinite(right)
    inputs = np.arcsinh([each.candidate.description for each in compress(found, used)])
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
    network = MLPClassifier((HIDDEN_UNITS,), "tanh", alpha=0.2, learning_rate_init=0.003, max_iter=60, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((inputs - mean) / spread, right[used], np.where(about.length.isna(), REAL_WEIGHT, 1.0)[used])
    weights = network.coefs_[0].T / spread
    parts = weights, network.intercepts_[0] - weights @ mean, network.coefs_[1][:, 0], network.intercepts_[1][0]
    return [np.round(part, 4).tolist() for part in parts]
