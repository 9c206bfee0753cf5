"""Fit what calibration.json holds: the offsets of the scaling relations, the vetting network, errors, false alarms."""

import warnings
from collections.abc import Collection, Iterable
from math import inf, nan
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fliperclass import signal, simulation
from fliperclass.seismology.detection import model, verdict
from fliperclass.seismology.detection.binning import binned
from fliperclass.seismology.detection.calibration import FALSE_ALARMS, Calibration
from fliperclass.seismology.detection.cleaning import cleaned
from fliperclass.seismology.detection.fitting import fit
from fliperclass.seismology.detection.measurement import measure
from fliperclass.seismology.detection.records import blank_models
from fliperclass.seismology.detection.vetting import INPUTS
from fliperclass.simulation.chance import log_uniform
from seismic.cases import Case
from seismic.sky import Sky

MOVED = [model.POWER, model.HEIGHT]  # moving the knees and the width too does not sharpen numax
SIMULATED_DWARFS = 60
HIDDEN_UNITS = 48
REAL_WEIGHT = 1.5  # of a real star in the network's loss, against a simulated one
UNTREATED_WEIGHT = 4.0
KINDS = ("other", "granulation", "oscillations")
NEAR, FAR = 0.2, 0.45  # in log numax: a fit nearer to the truth has found the envelope, and one further off is wrong
GIANT_LOG_ODDS = 2.0  # a bright host with more may be a giant itself, and is not used
IMPOSTORS_PASSED = 0.002  # the share of the real stars of other classes, in all treatments, that may be detected
ONE_SIGMA = 0.683
ERROR_FLOOR = 0.01  # however long the data, a Gaussian is only roughly the envelope's shape


def fit_offsets(sky: Sky, folds: Collection[int]) -> tuple[list[list[float]], pd.Series]:
    """Pin numax to its true value, and move the relations until the other parameters scatter about them.

    Kepler's long cadence shows no dwarf's envelope, so there simulated dwarfs count too. Also returns the scatter.
    """
    stars = [(s.curves[0], s.numax) for s in sky.stars if s.group == "kepler" and s.numax > 0 and s.fold in folds]
    rng = np.random.default_rng(0)
    for _ in range(SIMULATED_DWARFS):
        dwarf = simulation.star_from_numax(log_uniform(rng, 330, 3500), rng)
        stars.append((simulation.observe(dwarf, simulation.Observation(120.0, tmag=3), rng).curve, dwarf.numax))
    parts = [cleaned(signal.segment(curve)) for curve, _ in stars]
    log_numax, knots = np.log([numax for _, numax in stars]), np.log(model.KNOTS_UHZ)
    nearness = np.array([np.interp(log_numax, knots, unit) for unit in np.eye(len(knots))])
    thetas = np.tile(model.PRIOR[model.MEAN], (len(stars), 1))
    thetas[:, model.NUMAX] = log_numax
    offsets = np.zeros((len(knots), len(MOVED)))
    relations = model.Relations(offsets)
    spectra = [binned([part], part.spectrum.span_d * part.spectrum.duty, relations) for part in parts]
    prior, models = model.PRIOR.copy(), blank_models(1)
    prior[model.SPREAD, model.NUMAX] = ERROR_FLOOR
    for _ in range(12):
        table = model.Relations(offsets).table
        for spectrum, theta, pinned in zip(spectra, thetas, log_numax, strict=True):
            prior[model.MEAN, model.NUMAX] = pinned
            theta[:] = fit(spectrum, models, theta, table, prior, model.OSCILLATIONS)[4]
        offsets += nearness @ thetas[:, MOVED].clip(-0.8, 0.8) / nearness.sum(axis=1, keepdims=True)
    return offsets.round(3).tolist(), pd.DataFrame(thetas, columns=list(model.PRIORS)).iloc[:, model.POWER :].std()


def measure_all(cases: Iterable[Case], relations: model.Relations) -> pd.DataFrame:
    """A row for each case, with its measurement less the arrays."""
    rows = []
    for case in cases:
        if case.segments:
            found = measure(case.segments, relations)
            rows.append(case._asdict() | {"segments": None, "found": found and found._replace(cleaned=(), noise=())})
    return pd.DataFrame(rows).drop(columns="segments")


def fit_rest(measured: pd.DataFrame, offsets: list[list[float]]) -> dict[str, Any]:
    """All the constants, given the measurements that the offsets lead to."""
    constants = {"offsets": offsets, "network": _network(measured), "least_trust": -inf, "thresholds": [[inf]] * 2}
    constants |= {"error_scale": 1.0, "error_floor": ERROR_FLOOR, "faintness": 0.0}
    return fit_errors(measured, fit_thresholds(measured, constants))


def fit_thresholds(measured: pd.DataFrame, constants: dict[str, Any]) -> dict[str, Any]:
    calibration, fitted = Calibration.of(constants), measured.dropna(subset="found")
    odds = [calibration.weigh(found.description) for found in fitted.found]
    fitted = fitted.assign(
        trust=[oscillations for _, oscillations in odds],
        modes=[verdict.modes_log_odds(found, *each) for found, each in zip(fitted.found, odds, strict=True)],
        is_combined=[found.is_combined for found in fitted.found],
    )
    # The null is a star whose granulation is seen, since fainter ones pass far more seldom.
    null = fitted[
        (fitted.kind == "granulation") & (fitted.numax < 400) | (fitted.kind == "granulation") & ~fitted.is_real
    ]
    null = null[[found.star_log_odds > 0 for found in null.found]]
    thresholds = [_thresholds(each) for _, each in null.modes.where(null.trust > 0, -100.0).groupby(null.is_combined)]
    limit = np.array(thresholds)[fitted.is_combined.astype(int), FALSE_ALARMS.index(verdict.FALSE_ALARM_LIMIT)]
    is_impostor = (measured.kind == "other") & measured.is_real & ~measured["sample"].str.contains("host|noise$")
    trust = fitted.trust.where(fitted.modes > limit).reindex(measured.index).fillna(-100.0)[is_impostor]
    return constants | {"thresholds": thresholds, "least_trust": round(max(trust.quantile(1 - IMPOSTORS_PASSED), 0), 3)}


def fit_errors(measured: pd.DataFrame, constants: dict[str, Any]) -> dict[str, Any]:
    results = judge_all(measured[measured.numax > 0], constants).dropna(subset="found_numax")
    miss, error = np.log(results.found_numax / results.numax) ** 2, (results.found_error / results.found_numax) ** 2
    is_giant = (results["sample"] == "as it is") & results.numax.between(10, 250) & results.detected
    scale = np.sqrt(((miss - ERROR_FLOOR**2) / (error - ERROR_FLOOR**2))[is_giant].quantile(ONE_SIGMA))
    star_log_odds = np.array([found.star_log_odds for found in results.found])
    faintness = ((miss - scale**2 * error) * star_log_odds)[~results.detected].quantile(ONE_SIGMA)
    return constants | {"error_scale": round(float(scale), 3), "faintness": round(max(float(faintness), 0), 3)}


def judge_all(measured: pd.DataFrame, constants: dict[str, Any]) -> pd.DataFrame:
    calibration = Calibration.of(constants)
    verdicts = [verdict.judge(found, calibration) for found in measured.found]
    return measured.assign(
        detected=[each.oscillations == "detected" for each in verdicts],
        refusal=[each.refusal for each in verdicts],
        found_numax=[each.numax for each in verdicts],
        found_error=[each.numax_err for each in verdicts],
    )


def _thresholds(log_odds: pd.Series) -> list[float]:
    """Each is raised by its sampling error, so that the stated rates are more likely too high than too low."""
    rates = np.array(FALSE_ALARMS)
    return log_odds.quantile(1 - rates + np.sqrt(rates / len(log_odds))).round(3).tolist()


def _truth(case: Any) -> float:
    """What a fit is of, as a place in KINDS; NaN where that is not known."""
    found = case.found
    if case.kind == "unsure":
        return nan if found.log_odds > GIANT_LOG_ODDS and case.sample == "host" else 0
    if case.kind == "other" or found.log_power > verdict.LARGEST_LOG_POWER:  # so strong a fit is right only by chance
        return 0
    miss = np.nanmin(abs(np.log(np.array([case.numax, case.second_numax]) / found.numax_uhz)))
    if miss > FAR + 0.15 * (case.kind == "granulation"):
        return 0
    return 2 if case.kind == "oscillations" and miss < max(NEAR, min(2 * found.solutions[0].error, 0.3)) else 1


def _network(measured: pd.DataFrame) -> dict[str, Any]:
    fitted = measured.dropna(subset="found")
    truth = np.array([_truth(case) for case in fitted.itertuples()])
    fitted, truth = fitted[np.isfinite(truth)], truth[np.isfinite(truth)]
    inputs = np.arcsinh([found.description for found in fitted.found])
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
    weight = np.where(fitted["sample"] == "as it is", UNTREATED_WEIGHT, np.where(fitted.is_real, REAL_WEIGHT, 1.0))
    network = MLPClassifier(
        (HIDDEN_UNITS,), "tanh", alpha=0.15, batch_size=500, learning_rate_init=0.004, max_iter=70, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(((inputs - mean) / spread).astype(np.float32), truth, weight)
    weights = network.coefs_[0] / spread[:, None]
    outputs, biases = network.coefs_[1].T.astype(float), network.intercepts_[1].astype(float)
    return {
        "weights": dict(zip(INPUTS, weights.round(4).tolist(), strict=True)),
        "biases": (network.intercepts_[0] - mean @ weights).round(4).tolist(),
        "output_weights": (outputs[1:] - outputs[0]).round(4).tolist(),
        "output_biases": (biases[1:] - biases[0]).round(4).tolist(),
    }
