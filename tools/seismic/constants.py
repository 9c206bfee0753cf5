"""Fit what calibration.json holds: the offsets of the scaling relations, the vetting network, errors, false alarms."""

import warnings
from collections.abc import Collection, Iterable
from itertools import product
from math import nan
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
from fliperclass.training.hosts import BRIGHT_GMAG
from seismic.cases import KEPLER, LENGTHS, Case
from seismic.sky import Sky

MOVED = [model.POWER, model.HEIGHT]  # moving the knees and the width too does not sharpen numax
SIMULATED_DWARFS = 60
HIDDEN_UNITS = 32
NETWORKS_A_FOLD = 2
TRAINING = {"alpha": 0.3, "batch_size": 600, "learning_rate_init": 0.003, "max_iter": 60}
REAL_WEIGHT = 1.5  # of a real star in the network's loss, against a simulated one
UNTREATED_WEIGHT = 4.0
HOSTED_WEIGHT = 3.0  # of a giant at the noise of full-frame images: on the sky these far outnumber the impostors
KINDS = ("other", "granulation", "oscillations")
NEAR, FAR = 0.2, 0.45  # in log numax: a fit nearer to the truth has found the envelope, and one further off is wrong
GIANT_LOG_ODDS = 2.0  # a bright host with more may be a giant itself, and is not used
NOTHING = -20.0  # the log odds of a case without a fit
ONE_SIGMA, TWO_SIGMA = 0.683, 0.954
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


def noise_scatter(sky: Sky, relations: model.Relations) -> pd.DataFrame:
    """The median and spread of the noise's parameters in the bright training hosts."""
    thetas = []
    for host in sky.hosts_of(2, faintest=BRIGHT_GMAG - 1):
        part = cleaned(signal.segment(host.curve))
        spectra = binned([part], part.spectrum.span_d * part.spectrum.duty, relations)
        thetas.append(
            fit(spectra, blank_models(1), model.PRIOR[model.MEAN], relations.table, model.PRIOR, model.NOISE)[4]
        )
    return pd.DataFrame(thetas, columns=list(model.PRIORS)).iloc[:, : model.NOISE].agg(["median", "std"])


def measure_all(cases: Iterable[Case], relations: model.Relations) -> pd.DataFrame:
    """A row for each case, with its measurement less the arrays."""
    rows = []
    for case in cases:
        if case.segments:
            found = measure(case.segments, relations)
            rows.append(case._asdict() | {"segments": None, "found": found and found._replace(cleaned=(), noise=())})
    return pd.DataFrame(rows).drop(columns="segments")


def fit_rest(measured: pd.DataFrame, offsets: list[list[float]]) -> dict[str, Any]:
    """All the constants, given the measurements that the offsets lead to.

    Networks are trained without each fold. Their mean is shipped, and the limits are set on what each says of the
    fold that it never saw.
    """
    fitted = measured.dropna(subset="found")
    members, odds = cross_validated(fitted)
    constants = {"offsets": offsets, "network": mean_network(members), "error_scale": 1.0, "error_floor": ERROR_FLOOR}
    return fit_errors(measured, constants | {"thresholds": fit_thresholds(measured, odds), "granulation_error": 0.0})


def fit_thresholds(measured: pd.DataFrame, odds: pd.DataFrame) -> list[float]:
    """The log odds that go with each false-alarm rate, among stars with granulation and no modes.

    Each is the higher of those for one sector and for more, and is raised by its sampling error.
    """
    found = measured.found[odds.index]
    modes = pd.Series(map(verdict.modes_log_odds, found, odds.granulation, odds.oscillations), odds.index)
    null = measured[(measured.kind == "granulation") & ((measured.numax < 400) | ~measured.is_real)]
    groups = modes.reindex(null.index, fill_value=NOTHING).groupby(null["sample"].isin([*LENGTHS[1:], "four years"]))
    rates = np.array(FALSE_ALARMS)
    quantiles = [each.quantile(1 - rates + np.sqrt(rates / len(each))) for _, each in groups]
    return np.max(quantiles, axis=0).round(3).tolist()


def fit_errors(measured: pd.DataFrame, constants: dict[str, Any]) -> dict[str, Any]:
    """The errors cover 68% of Kepler's detected giants, and twice them 95% of the estimates from granulation."""
    results = judge_all(measured[measured.numax > 0], constants).dropna(subset="found_numax")
    miss, error = np.log(results.found_numax / results.numax) ** 2, (results.found_error / results.found_numax) ** 2
    is_giant = (results["sample"] == "as it is") & results.numax.between(10, 250) & results.detected
    scale = np.sqrt(((miss - ERROR_FLOOR**2) / (error - ERROR_FLOOR**2))[is_giant].quantile(ONE_SIGMA))
    lacking = (miss / 4 - scale**2 * error)[~results.detected].quantile(TWO_SIGMA)
    return constants | {"error_scale": round(float(scale), 3), "granulation_error": round(max(lacking, 0) ** 0.5, 3)}


def judge_all(measured: pd.DataFrame, constants: dict[str, Any]) -> pd.DataFrame:
    calibration = Calibration.of(constants)
    verdicts = [verdict.judge(found, calibration) for found in measured.found]
    return measured.assign(
        detected=[each.oscillations == "detected" for each in verdicts],
        refusal=[each.refusal for each in verdicts],
        found_numax=[each.numax for each in verdicts],
        found_error=[each.numax_err for each in verdicts],
    )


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


def cross_validated(fitted: pd.DataFrame) -> tuple[list[list[np.ndarray]], pd.DataFrame]:
    """The weights and biases of networks without each fold, and every case's odds from those that never saw it."""
    truth = np.array([_truth(case) for case in fitted.itertuples()])
    inputs = np.arcsinh([found.description for found in fitted.found])
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
    scaled = ((inputs - mean) / spread).astype(np.float32)
    weight = np.where(fitted["sample"] == "as it is", UNTREATED_WEIGHT, np.where(fitted.is_real, REAL_WEIGHT, 1.0))
    weight[fitted["sample"].isin(["in a host", "in a bright host", "in white noise"]) & (fitted.kind != "other")] = (
        HOSTED_WEIGHT
    )
    weight[fitted["sample"].isin(KEPLER)] = UNTREATED_WEIGHT
    members, odds = [], np.zeros((len(fitted), 2))
    for fold, seed in product(sorted(set(fitted.fold)), range(NETWORKS_A_FOLD)):
        is_left_out = (fitted.fold == fold).to_numpy()
        seen = np.isfinite(truth) & ~is_left_out
        network = MLPClassifier((HIDDEN_UNITS,), "tanh", random_state=fold + 10 * seed, **TRAINING)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(scaled[seen], truth[seen], weight[seen])
        weights, outputs, biases = network.coefs_[0] / spread[:, None], network.coefs_[1].T, network.intercepts_[1]
        member = [weights, network.intercepts_[0] - mean @ weights, outputs[1:] - outputs[0], biases[1:] - biases[0]]
        odds[is_left_out] += np.tanh(inputs[is_left_out] @ member[0] + member[1]) @ member[2].T + member[3]
        members.append(member)
    return members, pd.DataFrame(odds / NETWORKS_A_FOLD, fitted.index, KINDS[1:])


def mean_network(members: list[list[np.ndarray]]) -> dict[str, Any]:
    """Side by side, the members are one wider network."""
    weights, biases, outputs, output_biases = zip(*members, strict=True)

    def rounded(values: np.ndarray) -> list[Any]:
        return values.astype(float).round(4).tolist()

    return {
        "weights": dict(zip(INPUTS, rounded(np.hstack(weights)), strict=True)),
        "biases": rounded(np.hstack(biases)),
        "output_weights": rounded(np.hstack(outputs) / len(members)),
        "output_biases": rounded(np.mean(output_biases, axis=0)),
    }
