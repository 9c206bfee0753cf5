"""Clean and fit all of a star's data at once, and gather what the verdict rests on."""

from collections.abc import Sequence
from math import exp, inf, log, nan
from typing import NamedTuple

from fliperclass.robust import median
from fliperclass.seismology.detection.binning import binned
from fliperclass.seismology.detection.cleaning import BINARY_SHARE, FAST_UHZ, cleaned, joined
from fliperclass.seismology.detection.comb import comb_log_odds
from fliperclass.seismology.detection.model import POWER, RED, WHITE, Relations
from fliperclass.seismology.detection.neighbour import second_numax_uhz
from fliperclass.seismology.detection.records import blank_models
from fliperclass.seismology.detection.result import Cleaned, Noise, Terms
from fliperclass.seismology.detection.screening import band_sums, shows_excess
from fliperclass.seismology.detection.search import Fit, Problem, by_evidence, search
from fliperclass.seismology.detection.terms import terms_of
from fliperclass.seismology.detection.vetting import describe
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.signal.segment import Segment
from fliperclass.spectrum import Spectrum
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

LOWEST_CYCLES = 10.0  # numax times the span: with fewer, the envelope is under five frequencies wide
LOWEST_UHZ, HIGHEST_UHZ = 2.0, 6000.0
HIGHEST_NYQUISTS = 4.0  # granulation faster than this looks white
JOIN_BELOW_UHZ = 12.0
HOPELESS_LOG_ODDS = -5.0  # no comb is sought beneath an envelope as unlikely as this

LONG_CADENCE_S, LONG_CADENCE_UHZ = 1800.0, 130.0  # this cadence will do where no excess shows above this frequency
NOISY_CADENCE_S, NOISY = 600.0, 60.0  # and this where the white noise, in ppm²/µHz, hides any envelope past 600 µHz


class Solution(NamedTuple):
    evidence: float  # its logarithm
    log_numax: float
    error: float  # of log numax


class Measurement(NamedTuple):
    """The fits to spectra that show more than noise."""

    solutions: list[Solution]  # with oscillations, best first
    granulation: Solution  # without
    log_odds: float  # of oscillations, against granulation or noise alone
    star_log_odds: float  # of granulation, with or without oscillations, against noise alone
    log_power: float  # over a typical star's
    snr: float
    description: Floats  # for vetting
    range_uhz: tuple[float, float]  # the least numax that the spectra resolve, and their Nyquist frequency
    band_uhz: tuple[float, float]  # what no filter has taken
    has_coherent_signal: bool
    second_numax_uhz: float
    terms: Terms
    cleaned: Sequence[Cleaned]
    noise: Sequence[Noise]

    @property
    def numax_uhz(self) -> float:
        return exp(self.solutions[0].log_numax)


def measure(
    segments: Sequence[Segment], relations: Relations, numax_range: tuple[float, float] | None = None
) -> Measurement | None:
    """None where the data show nothing but white noise, red noise and coherent signals."""
    spectra = [segment.masked for segment in segments]
    if not shows_excess(sums := band_sums(spectra)):
        return None
    parts = list(map(cleaned, segments, _cadences_s(spectra, sums)))
    if not shows_excess(band_sums([part.spectrum for part in parts])):
        return None
    found = _measure(parts, relations, numax_range)
    is_large = found is not None and found.numax_uhz < JOIN_BELOW_UHZ
    may_be_large = is_large or all(part.fast_ppm is not part.flux_ppm for part in parts)  # slow variation dominates
    if len(parts) > 1 and may_be_large and len(longer := joined(parts)) < len(parts):
        resolved = _measure(longer, relations, numax_range)
        if is_large or (resolved and resolved.numax_uhz < JOIN_BELOW_UHZ and not (found and found.log_odds > 0)):
            return resolved
    return found


def _cadences_s(spectra: Sequence[Spectrum], sums: Floats) -> list[float]:
    """For each segment, the slowest cadence that loses nothing. Cleaning costs in proportion to the points."""
    if all(spectrum.cadence_s > LONG_CADENCE_S / 2 for spectrum in spectra):
        return [0.0] * len(spectra)
    if not shows_excess(sums, LONG_CADENCE_UHZ):
        return [LONG_CADENCE_S] * len(spectra)
    noisy = log(2) * NOISY * len(spectra) ** 0.5  # as a median
    return [NOISY_CADENCE_S * (median(spectrum.psd[-200:]) > noisy) for spectrum in spectra]


def _measure(parts: list[Cleaned], relations: Relations, numax_range: tuple[float, float] | None) -> Measurement | None:
    """The spectra share one star, and each keeps its own cadence, resolution and noise."""
    observed_d = longest_d = nyquist_uhz = high_uhz = 0.0
    low_uhz = inf
    for part in parts:
        spectrum = part.spectrum
        observed_d += spectrum.span_d * spectrum.duty
        longest_d, nyquist_uhz = max(longest_d, spectrum.span_d), max(nyquist_uhz, spectrum.nyquist_uhz)
        low_uhz, high_uhz = min(low_uhz, part.band_uhz[0]), max(high_uhz, part.band_uhz[1])
    lowest_uhz = max(LOWEST_CYCLES * UHZ_PER_CYCLE_A_DAY / longest_d, LOWEST_UHZ)
    scanned_uhz = 0.75 * max(lowest_uhz, low_uhz), min(HIGHEST_NYQUISTS * nyquist_uhz, HIGHEST_UHZ, 2 * high_uhz)
    sectors = max(observed_d / SECTOR_D, float(len(parts)))
    problem = Problem(
        binned(parts, observed_d, relations), blank_models(len(parts)), relations.table, nyquist_uhz, sectors
    )
    fits = search(problem, *numax_range or scanned_uhz, is_strict=numax_range is not None)
    if fits is None:
        return None

    bare_evidence = max(fits.granulation.evidence, fits.noise.evidence)
    combs = _combs(problem, parts, fits.oscillations, bare_evidence)
    ranked = sorted(zip(fits.oscillations, combs, strict=True), key=lambda pair: -pair[0].evidence - pair[1])
    (best, comb), fits = ranked[0], fits._replace(oscillations=[each for each, _ in ranked])
    problem.set_models(best)
    gains = problem.spectra["gain"].tolist()
    gain = sum(gains) / len(gains)
    terms = terms_of(best, relations.table, gain)
    description, snr = describe(problem, parts, fits, comb, terms)
    slopes, frequencies_uhz = problem.models["slopes"], problem.spectra["frequency"]
    noise = [
        Noise(part.spectrum.cadence_s, gains[k] / gain, frequencies_uhz[k, 0], slopes[k, WHITE] + slopes[k, RED])
        for k, part in enumerate(parts)
    ]
    log_odds = best.evidence + comb - bare_evidence
    return Measurement(
        [Solution(each.evidence + odds, each.log_numax, each.error) for each, odds in ranked],
        Solution(fits.granulation.evidence, fits.granulation.log_numax, fits.granulation.error),
        log_odds,
        max(best.evidence, fits.granulation.evidence) - fits.noise.evidence,
        best.theta[POWER],
        snr,
        description,
        (lowest_uhz, nyquist_uhz),
        (low_uhz, high_uhz),
        any(part.removed.sinusoids or part.removed.masked_share > BINARY_SHARE for part in parts),
        second_numax_uhz(problem, parts, best, *scanned_uhz) if log_odds > 0 else nan,
        terms,
        [part._replace(flux_ppm=part.fast_ppm) for part in parts] if exp(best.log_numax) > 1.5 * FAST_UHZ else parts,
        noise,
    )


def _combs(problem: Problem, parts: Sequence[Cleaned], fits: list[Fit], bare_evidence: float) -> list[float]:
    """The evidence of modes beneath each envelope that might win with it. Each numax expects another Δν."""
    least = max(bare_evidence, max(fits, key=by_evidence).evidence) + HOPELESS_LOG_ODDS
    combs: list[float] = []
    for number, found in enumerate(fits):
        twins = [k for k in range(number) if abs(fits[k].log_numax - found.log_numax) < 0.03]
        if twins or found.evidence < least:
            combs.append(combs[twins[0]] if twins else min([0.0, *combs]))
        else:
            problem.set_models(found)
            combs.append(comb_log_odds(problem, parts, found))
    return combs
