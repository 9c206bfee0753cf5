"""How the best fit looks and where it fails: the inputs of the network that vets it (see `Calibration.weigh`)."""

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.elementary import ONE
from fliperclass.seismology.detection.elementary import log as quick_log
from fliperclass.seismology.detection.model import BALANCE, HEIGHT, POWER, PRIORS, RED, SLOPE, WHITE
from fliperclass.seismology.detection.records import BINS, Record, Records
from fliperclass.seismology.detection.result import Cleaned, Terms
from fliperclass.seismology.detection.search import Fits, Problem
from fliperclass.units import Floats

# The spectrum is judged in the zones where each term rules.
ZONES = ("white", "red", "slow_granulation", "fast_granulation", "envelope")
TRAITS = ("size", "overlap", "misfit", "residual", "clipped", "peaks", "bin_residual", "bin_misfit")


class Context(NamedTuple):
    """The inputs that are neither parameters nor traits of a zone. Ratios are given as logarithms."""

    envelope_log_odds: float  # against granulation alone
    comb_log_odds: float
    star_log_odds: float  # against noise alone
    rival_log_odds: float  # against the best other numax
    misfit_a_sector: float
    modeless_shift: float  # of log numax, when the envelope is left out
    modeless_power: float
    starless_slope: float  # of the red noise, when the star is left out
    numax_error: float
    over_nyquist: float  # numax over each of these
    over_lowest: float
    over_highest: float
    cycles: float  # numax times the span
    spectra: float
    sinusoids: float  # their number
    sinusoids_near: float  # the variance of those beneath the envelope, over the envelope's
    sinusoids_below: float  # and of the others, likewise
    sinusoids_above: float
    masked_share: float
    transient_share: float
    skewness: float
    kurtosis: float


INPUTS = (*PRIORS, *(f"{zone}_{trait}" for zone in ZONES for trait in TRAITS), *Context._fields)
_ZONES, _TRAITS = len(ZONES), len(TRAITS)


def describe(problem: Problem, parts: Sequence[Cleaned], fits: Fits, comb: float, terms: Terms) -> tuple[Floats, float]:
    """The value of each of INPUTS, and the envelope's power over the background's beneath it.

    The problem's models must be those of the best fit, whose evidence must not hold the comb's.
    """
    best, bare = fits.oscillations[0], fits.granulation
    numax_uhz, envelope_ppm2 = exp(best.log_numax), terms.envelope_height * terms.envelope_width + 1e-30
    rivals = [each.evidence for each in fits.oscillations if abs(each.log_numax - best.log_numax) > 0.2]
    part = parts[0] if len(parts) == 1 else sorted(parts, key=lambda p: len(p.removed.sinusoids))[len(parts) // 2]
    removed, sinusoids = part.removed, [0.0, 0.0, 0.0]
    for frequency_uhz, amplitude_ppm in removed.sinusoids:
        side = 0 if abs(frequency_uhz - numax_uhz) < terms.envelope_width else 1 if frequency_uhz < numax_uhz else 2
        sinusoids[side] += amplitude_ppm**2 / 2 / envelope_ppm2
    context = Context(
        best.evidence - bare.evidence,
        comb,
        best.evidence - fits.noise.evidence,
        min(best.evidence - max(rivals, default=-np.inf), 20.0),
        best.misfit / problem.sectors / 10,
        10 * (bare.log_numax - best.log_numax),
        bare.theta[POWER],
        fits.noise.theta[SLOPE],
        10 * best.error,
        log(numax_uhz / problem.nyquist_uhz),
        min(log(numax_uhz / max(part.band_uhz[0], 1.0)), 2.5),
        max(log(numax_uhz / min(part.band_uhz[1], 1e6)), -2.0),
        log(numax_uhz * part.spectrum.span_d / 100),
        log(problem.sectors),
        len(removed.sinusoids),
        sinusoids[0],
        sinusoids[1],
        sinusoids[2],
        10 * removed.masked_share,
        10 * removed.transient_share,
        3 * removed.skewness,
        3 * removed.kurtosis,
    )
    traits, snr = _zones(problem.spectra, problem.models)
    return np.concatenate([best.theta, traits, context]), snr


@kernel
def _zones(spectra: Records, models: Records) -> tuple[Floats, float]:
    """Every zone's traits, averaged over the spectra, and the envelope's power over the background's."""
    out, shares = np.zeros(_ZONES * _TRAITS), np.empty((_ZONES, BINS), single)
    ratios, residuals = np.empty(BINS, single), np.empty(BINS, single)
    signal = background = single(1e-9)
    for index in range(len(spectra)):
        data, model = spectra[index], models[index]
        for i in range(BINS):
            inverse = ONE / model.psd[i]
            envelope, slow = model.slopes[HEIGHT, i] * inverse, model.slopes[BALANCE, i] * inverse
            shares[0, i], shares[1, i] = model.slopes[WHITE, i] * inverse, model.slopes[RED, i] * inverse
            shares[2, i], shares[3, i], shares[4, i] = (
                slow,
                model.slopes[POWER, i] * inverse - envelope - slow,
                envelope,
            )
            ratios[i] = quick_log(data.power[i] * inverse)
            residuals[i] = data.mean_log[i] + quick_log(inverse) + single(np.euler_gamma)
            signal += data.count[i] * envelope * envelope
            background += data.count[i] * envelope * (ONE - envelope)
        for zone in range(_ZONES):
            traits = _traits(data, model, shares[zone], shares[_ZONES - 1], ratios, residuals)
            for k in range(_TRAITS):
                out[zone * _TRAITS + k] += traits[k] / len(spectra)
    return out, float(signal / background)


@inner
def _traits(
    data: Record, model: Record, shares: np.ndarray, envelope: np.ndarray, log_ratios: np.ndarray, residuals: np.ndarray
) -> tuple[single, ...]:
    """A zone's TRAITS: frequency by frequency, then bin by bin, in which the lowest frequencies count for more."""
    size = overlap = misfit = residual = clipped = peaks = bins = bin_residual = bin_misfit = single(0)
    for i in range(BINS):
        share, inverse, count = shares[i], ONE / model.psd[i], data.count[i]
        weight, bin_weight = count * share * share, min(count, ONE) * share * share
        excess, peak = data.power[i] * inverse - ONE, min(data.highest[i] * inverse, single(1e6))
        size += weight
        overlap += count * share * envelope[i]
        misfit += weight * (excess - residuals[i])
        residual += weight * residuals[i]
        clipped += weight * (data.raw[i] - data.power[i]) * inverse
        peaks += bin_weight * peak * peak
        bins += bin_weight
        bin_residual += bin_weight * log_ratios[i]
        bin_misfit += bin_weight * count * (excess - log_ratios[i])
    mean, bin_mean = single(4) / (size + ONE), single(4) / (bins + ONE)  # 4 brings the usual values near 1
    by_frequency = misfit * mean, residual * mean, clipped * mean, peaks * mean
    return size, overlap, *by_frequency, bin_residual * bin_mean, bin_misfit * bin_mean
