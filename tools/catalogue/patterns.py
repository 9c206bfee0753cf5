"""The mode patterns of giants, by maximum likelihood on real spectra folded at their published Δν."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from catalogue.stars import Case
from fliperclass import scaling
from fliperclass.seismology.modes import excess_of, pattern
from fliperclass.seismology.modes.measurement import folded, worth
from fliperclass.seismology.modes.pattern import CELLS, EPSILON, EPSILON_SCATTER, EPSILON_SLOPE, PARAMETERS, WEIGHT
from fliperclass.seismology.modes.population import Kinds
from fliperclass.seismology.modes.posterior import phase_prior

KNOTS_UHZ = (4.0, 20.0, 32.0, 50.0, 110.0, 280.0)
STATES = (0, 0, 1)  # the red-giant branch, the same with suppressed dipole modes, and core helium burning
IS_LOGARITHMIC = np.array([not name.endswith(("epsilon", "position", "slope")) for name in PARAMETERS])
FREEDOM = np.where(IS_LOGARITHMIC, 0.5, 0.05)  # the 1σ by which a parameter may leave its starting value
FREEDOM[[EPSILON, EPSILON_SLOPE]] = 0.1
CURVATURES = (1.0, 1.3, 1.6)  # over the published relation's
MEMORY = 1.5  # knots over which such departures are correlated
_CIRCULANT = (np.arange(CELLS)[:, None] + np.arange(CELLS)) % CELLS


def starting_table() -> np.ndarray:
    """The universal pattern of Mosser et al. 2011, with a broader dipole ridge and a lower ε in the red clump."""
    usual = {"weight": 1.0, "epsilon_slope": 0.24, "epsilon_scatter": 0.035, "radial_width": 0.028, "other_power": 0.12}
    usual |= {"quadrupole_power": 0.7, "quadrupole_position": -0.13, "quadrupole_width": 0.04}
    usual |= {"dipole_power": 1.4, "dipole_position": 0.52, "dipole_width": 0.04, "dipole_scatter": 0.04}
    suppressed, clump = {"weight": 0.2, "dipole_power": 0.4}, {"quadrupole_width": 0.08, "dipole_scatter": 0.08}
    table = []
    for numax in KNOTS_UHZ:
        epsilon = 0.634 + 0.546 * np.log10(scaling.dnu_from_numax(numax))
        kinds = ({"epsilon": epsilon}, suppressed | {"epsilon": epsilon}, clump | {"epsilon": epsilon - 0.08})
        table.append([[(usual | kind)[name] for name in PARAMETERS] for kind in kinds])
    return np.array(table)


class Objective:
    """Minus the log posterior of the departures from the starting table, in units of their prior, and its gradient."""

    def __init__(self, cases: Sequence[Case], curvature: float) -> None:
        self.start = starting_table()
        knots = np.arange(len(KNOTS_UHZ))
        self.smoothing = np.linalg.cholesky(np.exp(-abs(knots[:, None] - knots) / MEMORY))
        self.excesses = [excess_of(case.found) for case in cases]
        numax = np.array([case.found.numax for case in cases])
        dnu, typical = np.array([case.about["dnu"] for case in cases]), scaling.dnu_from_numax(numax)
        self.orders, self.log_ratio = numax / dnu, np.log(dnu / typical)
        self.parts = np.transpose([np.interp(np.log(numax), np.log(KNOTS_UHZ), knot) for knot in np.eye(len(knots))])
        self.worth = np.array([worth(excess) for excess in self.excesses])
        folds = [
            folded(*each, curvature)[0] for each in zip(self.excesses, numax, self.log_ratio[:, None], strict=True)
        ]
        self.folds = np.array(folds)[:, :, _CIRCULANT]  # by star, fold, radial mode's cell and cell after it
        other_state = np.array([[case.about["state"] == ("heb", "rgb")[state] for state in STATES] for case in cases])
        self.allowed = ~other_state

    def table(self, departures: np.ndarray) -> np.ndarray:
        shifts = FREEDOM * np.tensordot(self.smoothing, departures.reshape(self.start.shape), 1)
        table = np.where(IS_LOGARITHMIC, self.start * np.exp(shifts), self.start + shifts)
        same_state = np.equal.outer(STATES, STATES)
        table[..., WEIGHT] /= table[..., WEIGHT] @ same_state
        return table

    def __call__(self, departures: np.ndarray) -> tuple[float, np.ndarray]:
        table = self.table(departures)
        kinds = np.tensordot(self.parts, table, 1)
        steps = 1e-3 * FREEDOM * np.where(IS_LOGARITHMIC, kinds, 1)  # by star, kind and parameter
        nudged = kinds[:, None] + np.eye(len(PARAMETERS))[:, None] * steps[:, None]
        variants = np.concatenate([kinds[:, None], nudged], axis=1)  # by star, variant, kind and parameter
        logs = self._log_likelihoods(variants) + self._log_priors(variants)
        top = logs[:, 0].max(axis=(1, 2), keepdims=True)
        chances = np.exp(logs[:, 0] - top) * self.allowed[..., None]
        total = chances.sum(axis=(1, 2), keepdims=True)
        by_star = np.einsum("nkc,npkc->nkp", chances / total, logs[:, 1:] - logs[:, :1]) / steps
        by_table = np.tensordot(self.parts.T, by_star, 1)
        slopes = [np.vdot(self.table(departures + 1e-6 * unit) - table, by_table) for unit in np.eye(len(departures))]
        return departures @ departures / 2 - (np.log(total) + top).sum(), departures - 1e6 * np.array(slopes)

    def _log_likelihoods(self, variants: np.ndarray) -> np.ndarray:
        logs = np.empty((*variants.shape[:3], CELLS))
        for n, (kinds, excess) in enumerate(zip(variants, self.excesses, strict=True)):
            weights, constants = pattern.filters(kinds.reshape(-1, len(PARAMETERS)), excess.contrast, excess.share)
            sums = weights.reshape(-1, 2 * CELLS).astype(float) @ self.folds[n].reshape(-1, CELLS) + constants[:, None]
            logs[n] = self.worth[n] * sums.reshape(logs.shape[1:])
        return logs

    def _log_priors(self, variants: np.ndarray) -> np.ndarray:
        expected = variants[..., EPSILON] + variants[..., EPSILON_SLOPE] * self.log_ratio[:, None, None]
        miss = (self.orders[:, None, None] - expected)[..., None] + np.arange(CELLS) / CELLS
        return np.log(variants[..., WEIGHT, None] * phase_prior(miss, 1 / variants[..., EPSILON_SCATTER, None]))


def fit_kinds(cases: Sequence[Case]) -> Kinds:
    """The folds depend on the curvature, so it is chosen between two rounds of the other parameters."""

    def improved(objective: Objective, start: np.ndarray) -> np.ndarray:
        return minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 20}).x

    trials = [Objective(cases, curvature) for curvature in CURVATURES]
    departures = improved(trials[1], np.zeros(trials[1].start.size))
    square, linear, _ = np.polyfit(CURVATURES, [trial(departures)[0] for trial in trials], 2)
    curvature = float(-linear / (2 * square))
    objective = Objective(cases, curvature)
    return Kinds(KNOTS_UHZ, STATES, objective.table(improved(objective, departures)), curvature)
