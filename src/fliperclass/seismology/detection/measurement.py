"""Fit all of a star's spectra at once, and gather what the verdict rests on."""

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np

from fliperclass.scaling import HARVEY_NORM, dnu_from_numax
from fliperclass.seismology.detection import model
from fliperclass.seismology.detection.binning import binned
from fliperclass.seismology.detection.bridging import bridged_spectrum
from fliperclass.seismology.detection.comb import comb_log_odds
from fliperclass.seismology.detection.joining import joined
from fliperclass.seismology.detection.model import OSCILLATIONS, Relations, set_models
from fliperclass.seismology.detection.records import Record, Records
from fliperclass.seismology.detection.result import Cleaned, Noise, Terms
from fliperclass.seismology.detection.search import Fit, by_evidence, may_be_mirrored, search
from fliperclass.seismology.detection.vetting import TRAITS_OF_FIT, describe
from fliperclass.signal import Segment
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.spectrum import Spectrum
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

LOWEST_CYCLES = 10.0  # numax times the span: with fewer, the hump is under five frequencies wide
LOWEST_UHZ = 2.0  # however long the span, since trends slower than 20 days are gone
JOIN_BELOW_UHZ = 12.0
HOPELESS_LOG_ODDS = -4.0  # no comb is sought beneath a hump as unlikely as this


class Candidate(NamedTuple):
    """The fits to spectra that show more than noise."""

    solutions: list[Fit]  # with oscillations, best first
    granulation: Fit  # without
    log_odds: float  # of oscillations, against granulation or noise alone
    star_log_odds: float  # of granulation, with or without oscillations, against noise alone
    snr: float
    description: Floats  # for vetting
    terms: Terms
    cleaned: list[Cleaned]
    noise: list[Noise]

    @property
    def numax_uhz(self) -> float:
        return exp(self.solutions[0].log_numax)


class Measurement(NamedTuple):
    candidate: Candidate | None
    lowest_uhz: float  # the least numax that the spectra resolve
    nyquist_uhz: float
    is_combined: bool  # of several spectra


def measure(
    segments: Sequence[Segment], relations: Relations, numax_range: tuple[float, float] | None = None
) -> Measurement:
    found = _measure(segments, relations, numax_range)
    if len(segments) > 1 and found.candidate and found.candidate.numax_uhz < JOIN_BELOW_UHZ:
        longer = joined(segments)
        if len(longer) < len(segments):
            return _measure(longer, relations, numax_range)
    return found


def _measure(
    segments: Sequence[Segment], relations: Relations, numax_range: tuple[float, float] | None = None
) -> Measurement:
    """The spectra share one star, and each keeps its own cadence, resolution and noise."""
    spectra = list(map(bridged_spectrum, segments))
    observed_d = longest_d = nyquist_uhz = 0.0
    for spectrum in spectra:
        observed_d += spectrum.span_d * spectrum.duty
        longest_d, nyquist_uhz = max(longest_d, spectrum.span_d), max(nyquist_uhz, spectrum.nyquist_uhz)
    lowest_uhz = max(LOWEST_CYCLES * UHZ_PER_CYCLE_A_DAY / longest_d, LOWEST_UHZ)
    records = binned(spectra, observed_d, relations)
    fits = search(
        records, relations.table, lowest_uhz, nyquist_uhz, max(observed_d / SECTOR_D, len(spectra)), numax_range
    )
    if fits is None:
        return Measurement(None, lowest_uhz, nyquist_uhz, len(spectra) > 1)

    noise, granulation, solutions = fits
    best, description = solutions[0], np.empty(TRAITS_OF_FIT + 6)  # six more are added below
    set_models(records, best.theta, relations.table, OSCILLATIONS)
    terms = _terms(records, best.theta, relations.table)
    noises = [
        _noise(record, spectrum, records["gain"].mean()) for record, spectrum in zip(records, spectra, strict=True)
    ]
    cleaned = [
        Cleaned(spectrum, None if each.curve is None else each.curve.time_d, each.detrended_ppm)
        for spectrum, each in zip(spectra, segments, strict=True)
    ]
    snr = describe(records, best.theta, description)
    log_odds = best.evidence - max(granulation.evidence, noise.evidence)
    star_log_odds = max(best.evidence, granulation.evidence) - noise.evidence
    if log_odds > HOPELESS_LOG_ODDS:
        solutions = _with_combs(solutions, records, spectra, nyquist_uhz)
    comb = solutions[0].evidence - best.evidence
    description[TRAITS_OF_FIT:] = log_odds, comb, star_log_odds, log(nyquist_uhz), log(longest_d), len(spectra)
    candidate = Candidate(
        solutions, granulation, log_odds + comb, star_log_odds, snr, description, terms, cleaned, noises
    )
    return Measurement(candidate, lowest_uhz, nyquist_uhz, len(spectra) > 1)


def _with_combs(fits: list[Fit], records: Records, spectra: Sequence[Spectrum], nyquist_uhz: float) -> list[Fit]:
    """Add the evidence of evenly spaced modes to the best fit, and to its reflection, which expects another Δν."""
    has_mirror = may_be_mirrored(fits[0], nyquist_uhz)
    combed: list[Fit] = []
    for fit in fits:
        comb = 0.0
        if not combed or (has_mirror and may_be_mirrored(fit, nyquist_uhz)):
            comb = comb_log_odds(records, spectra, float(dnu_from_numax(exp(fit.log_numax))))
        combed.append(Fit(fit.evidence + comb, *fit[1:]))
    return sorted(combed, key=by_evidence, reverse=True) if has_mirror else combed


def _noise(record: Record, spectrum: Spectrum, mean_gain: float) -> Noise:
    psd = record["terms"][model.WHITE] + record["terms"][model.SLOW]
    return Noise(spectrum.cadence_s, record["gain"] / mean_gain, record["frequency"][0], psd)


def _terms(records: Records, theta: Floats, table: Floats) -> Terms:
    slopes = records["terms"].astype(float) / records["model"][:, None]
    fisher = np.einsum("rjb,rkb,rb->jk", slopes, slopes, records["count"]) + np.diag(model.PRIOR[model.SPREAD] ** -2)
    covariance, unit = np.linalg.inv(fisher), np.eye(len(theta))
    level_1, knee_1, level_2, knee_2, height, sigma = (model.look_up(row, theta[model.NUMAX]) for row in table)
    gain, power = log(records["gain"].mean()), unit[model.POWER]

    def term(value: float, slope: float, offsets: Floats) -> tuple[float, float]:
        value, gradient = exp(value + offsets @ theta), offsets + slope * unit[model.NUMAX]
        return value, value * float(gradient @ covariance @ gradient) ** 0.5

    def amplitude(level: tuple[float, float], knee: tuple[float, float], offsets: Floats) -> tuple[float, float]:
        return term((level[0] + knee[0] + gain - log(HARVEY_NORM)) / 2, (level[1] + knee[1]) / 2, offsets / 2)

    return Terms(
        *term(height[0] + gain, height[1], power + unit[model.HUMP] - unit[model.WIDTH]),
        *term(sigma[0] + log(model.FWHM_PER_SIGMA), sigma[1], unit[model.WIDTH]),
        *amplitude(level_1, knee_1, power + unit[model.BALANCE]),
        *term(*knee_1, unit[model.KNEE_1]),
        *amplitude(level_2, knee_2, power),
        *term(*knee_2, unit[model.KNEE_2]),
    )
