"""The large separation and the evolutionary state of a star whose oscillations are detected."""

from itertools import compress
from math import exp, hypot, log, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fliperclass.missions import mission_with
from fliperclass.scaling import TESS_AMPLITUDE_RATIO, dnu_from_numax
from fliperclass.seismology.detection import Detection
from fliperclass.seismology.modes import pattern
from fliperclass.seismology.modes.excess import Excess
from fliperclass.seismology.modes.population import (
    GIANT_LIMIT_UHZ,
    PIVOT_NUMAX_UHZ,
    PIVOT_TEFF_K,
    Population,
    dnu_prior,
)
from fliperclass.seismology.modes.posterior import SUBDIVISIONS, highest_peak, log_likelihoods, marginal
from fliperclass.units import Floats

TOLERANCE = 0.03  # a Δν further off than this counts as a rival
ERROR_FLOOR = 0.002  # relative; modes are not evenly spaced, so their mean spacing depends on the weights
# Δν is given at this confidence, which goes with the envelope's largest share of the power. In a sample of weak stars
# most values lie just above the limit, so the limit must be higher there for the sample to be as reliable.
WEAK_SHARE, STRONG_SHARE = 0.45, 0.7
WEAK_CONFIDENCE, STRONG_CONFIDENCE = 0.9, 0.75
OWN_ERROR_SHARE = 0.7  # of the error of numax; the rest is that of catalogues, which the prior already holds
LEAST_STATE_ODDS = 1e-3  # published states disagree for one star in a hundred, so none is surer than this
DILUTION_SCATTER = 0.25  # in log power: crowding is corrected less well in other missions than in Kepler
PATTERNLESS_ODDS = 0.05  # that an envelope holds no regular modes
# A cell whose noise is averaged away still differs from the pattern, as its mode is stronger, weaker or displaced. It
# counts as at most this many independent frequencies, times the inverse square of the envelope's share.
MOST_FREQUENCIES = 0.8


class Trials(NamedTuple):
    """Of log Δν over its typical value."""

    coarse: Floats
    fine: Floats
    step: float  # of the fine ones

    @classmethod
    def within(cls, reach: float, step: float) -> "Trials":
        count = round(reach / step)
        fine = np.arange(-count * SUBDIVISIONS, count * SUBDIVISIONS, dtype=float) * (step / SUBDIVISIONS)
        return cls(np.arange(-count - 1, count + 2, dtype=float) * step, fine, step / SUBDIVISIONS)


# A step moves the outermost modes by about one cell, and the envelope of a dwarf holds twice as many orders.
GIANT_TRIALS, DWARF_TRIALS = Trials.within(0.27, 0.01), Trials.within(0.22, 0.005)


class Modes(NamedTuple):
    """The likeliest Δν, however doubtful."""

    dnu: float  # µHz
    relative_error: float
    confidence: float  # the probability that Δν is within the tolerance
    is_certain: bool  # enough to be given
    epsilon: float
    heb_log_odds: float  # from numax and the modes, before calibration; NaN for a dwarf


def measure(found: Detection, excess: Excess, population: Population) -> Modes:
    """Fit the mode pattern of each kind of star. Teff has no part in it."""
    numax_uhz = found.numax
    is_giant = numax_uhz < GIANT_LIMIT_UHZ
    kinds, trials = (population.giants, GIANT_TRIALS) if is_giant else (population.dwarfs, DWARF_TRIALS)
    parameters, typical_uhz = kinds.at(numax_uhz), excess.typical_dnu_uhz
    relative_error = OWN_ERROR_SHARE * found.numax_err / numax_uhz
    prior = dnu_prior(
        population.mixture, log(numax_uhz), relative_error, _power_offsets(found, population), trials.coarse
    )
    weights, constants = pattern.filters(parameters, excess.contrast, excess.share)
    # Real spectra show that Whittle's likelihood understates the evidence where the modes stand high.
    share = float(excess.share.max())
    scale = kinds.trust * (1 + share) * worth(excess)
    offsets = np.log(prior.take(kinds.states, 0) * parameters[:, :1]) + scale * constants[:, None]
    logs = log_likelihoods(folded(excess, numax_uhz, trials.coarse, kinds.curvature), scale * weights, offsets)
    by_kind, epsilon, log_unit = marginal(logs, parameters, trials.fine, numax_uhz / typical_uhz)

    best, mean, scatter, inside = highest_peak(by_kind.sum(axis=0), trials.fine, round(TOLERANCE / trials.step))
    patternless = PATTERNLESS_ODDS * exp(min(-log_unit, 100)) / trials.step
    totals = by_kind.sum(axis=1).tolist()
    total, heb = sum(totals), sum(compress(totals, kinds.states))
    rgb_prior, heb_prior = (each * SUBDIVISIONS * trials.step for each in prior.sum(axis=1).tolist())
    least = LEAST_STATE_ODDS * (total + patternless)
    odds = (heb + patternless * heb_prior + least) / (total - heb + patternless * rgb_prior + least)
    confidence = inside / (total + patternless)
    strength = min(max((share - WEAK_SHARE) / (STRONG_SHARE - WEAK_SHARE), 0.0), 1.0)
    return Modes(
        typical_uhz * exp(mean),
        hypot(kinds.error_scale * scatter, ERROR_FLOOR),
        confidence,
        confidence >= WEAK_CONFIDENCE + strength * (STRONG_CONFIDENCE - WEAK_CONFIDENCE),
        float(epsilon[best]) + numax_uhz / typical_uhz * (exp(-mean) - exp(-trials.fine[best])),
        log(odds) if is_giant else nan,
    )


def log_power(found: Detection) -> float:
    """The log of the envelope's height times its width, in Kepler's band."""
    gain = 1.0 if _mission(found) in ("Kepler", "K2") else TESS_AMPLITUDE_RATIO**2
    return log(found.terms.envelope_height * found.terms.envelope_width / gain)


def _mission(found: Detection) -> str:
    spectrum = found.cleaned[0].spectrum
    return spectrum.meta.mission or mission_with(spectrum.cadence_s)


def _power_offsets(found: Detection, population: Population) -> Floats:
    """By state: the log power over that expected at the typical Δν, the expected slope against log Δν, and the scatter.

    At one numax, lighter giants have both a larger Δν and stronger modes. For dwarfs, the power is not used.
    """
    if found.numax >= GIANT_LIMIT_UHZ:
        return np.array([[0.0, 0.0, 1.0]] * 2)
    x, power = log(found.numax / PIVOT_NUMAX_UHZ), log_power(found)
    dilution = 0.0 if _mission(found) == "Kepler" else DILUTION_SCATTER
    return np.array(
        [(power - each(x, x * x, 0), each.coefficients[-1], hypot(each.scatter, dilution)) for each in population.power]
    )


def folded(excess: Excess, numax_uhz: float, log_ratios: Floats, curvature: float) -> NDArray[np.float32]:
    """The excess, folded at these trials of log Δν over its typical value."""
    typical_uhz = excess.typical_dnu_uhz
    first, dnus = (excess.first_uhz - numax_uhz) / excess.step_uhz, typical_uhz / excess.step_uhz * np.exp(log_ratios)
    return pattern.folds(
        excess.power, excess.share, first, dnus, curvature * pattern.curvature(numax_uhz / typical_uhz)
    )


def worth(excess: Excess) -> float:
    """The number of independent frequencies that one step of the excess counts for."""
    per_cell = excess.observed_ms * excess.typical_dnu_uhz / pattern.CELLS
    return float(excess.observed_ms * excess.step_uhz / hypot(1, per_cell * excess.share.max() ** 2 / MOST_FREQUENCIES))


def teff_log_odds(population: Population, numax_uhz: float, modes: Modes, teff_k: float, teff_err_k: float) -> float:
    """What Teff adds to the log odds of core helium burning, as such stars are the hotter at one numax and Δν."""
    if not teff_k > 0:
        return 0.0
    x, y = log(numax_uhz / PIVOT_NUMAX_UHZ), log(modes.dnu / dnu_from_numax(numax_uhz))
    logs = []
    for relation in population.teff:
        scatter = hypot(relation.scatter, teff_err_k / teff_k)
        z = (log(teff_k / PIVOT_TEFF_K) - relation(x, x * x, y)) / scatter
        logs.append(-log(scatter) - 4 * log(1 + z * z / 7))  # Student's t, as catalogues hold wrong values
    return logs[1] - logs[0]


def heb_probability(population: Population, numax_uhz: float, modes: Modes, teff_k: float, teff_err_k: float) -> float:
    """The calibrated probability that a giant burns helium in its core. It is NaN for a dwarf."""
    constant, of_modes, of_teff = population.state
    log_odds = constant + of_modes * modes.heb_log_odds
    return 1 / (1 + exp(-log_odds - of_teff * teff_log_odds(population, numax_uhz, modes, teff_k, teff_err_k)))
