"""Fit all of a star's spectra at once, and gather what the verdict rests on."""

from collections.abc import Sequence
from math import exp, sqrt
from typing import NamedTuple

from fliperclass.scaling import TESS_AMPLITUDE_RATIO, dnu_from_numax
from fliperclass.seismology.binning import Binned, binned
from fliperclass.seismology.calibration import PRIOR, Calibration
from fliperclass.seismology.comb import comb_log_odds
from fliperclass.seismology.joining import joined_spectra
from fliperclass.seismology.model import NUMAX
from fliperclass.seismology.search import ERROR, EVIDENCE, OSCILLATION_FIT, balance_noise, search
from fliperclass.seismology.vetting import Hump, inspect_hump
from fliperclass.signal import Segment
from fliperclass.spectrum import Spectrum

LOWEST_CYCLES = 10.0  # numax times the span: with fewer, the hump is under five frequencies wide
LOWEST_UHZ = 2.0  # however long the span, since trends slower than 20 days are gone
HIGHEST_UHZ = 6000.0
JOIN_BELOW_UHZ = 12.0
HOPELESS_LOG_ODDS = -8.0  # no comb is sought beneath a hump as unlikely as this
KEPLER_CADENCES_S = (58.85, 1765.5)


class Measurement(NamedTuple):
    records: Binned  # with the fitted model
    numax_uhz: float
    error: float  # of log numax, about the best fit
    ambiguity: float  # what a second solution, such as the reflection about Nyquist, adds to that in quadrature
    log_odds: float  # of oscillations, against granulation or noise alone
    comb_log_odds: float  # the part of those odds that comes from the spacing of the modes
    granulation_log_odds: float  # against noise alone
    hump: Hump
    lowest_uhz: float  # the least numax that these spectra resolve
    nyquist_uhz: float


def measure(segments: Sequence[Segment], calibration: Calibration) -> Measurement:
    found = measure_spectra([segment.calm for segment in segments], calibration)
    if len(segments) > 1 and found.numax_uhz < JOIN_BELOW_UHZ and found.granulation_log_odds > 0:
        spectra = joined_spectra(segments)
        if len(spectra) < len(segments):
            return measure_spectra(spectra, calibration)
    return found


def measure_spectra(spectra: Sequence[Spectrum], calibration: Calibration) -> Measurement:
    """The spectra share one star, and each keeps its own cadence, resolution and noise."""
    table = calibration.table
    records = binned(spectra, [gain(spectrum) for spectrum in spectra])
    lowest_uhz = max(LOWEST_CYCLES / (0.0864 * max(spectrum.span_d for spectrum in spectra)), LOWEST_UHZ)
    start_uhz = min(0.7 * lowest_uhz, HIGHEST_UHZ)
    fits = search(records, table, PRIOR, start_uhz, HIGHEST_UHZ)
    if len(spectra) > 1:
        balance_noise(records, fits[OSCILLATION_FIT], table)
        fits = search(records, table, PRIOR, start_uhz, HIGHEST_UHZ)
    hump = Hump(*inspect_hump(records, fits[OSCILLATION_FIT], table))
    noise, granulation, best, rival = fits.tolist()
    numax_uhz = exp(best[NUMAX])
    log_odds = best[EVIDENCE] - max(granulation[EVIDENCE], noise[EVIDENCE])
    comb = comb_log_odds(records, spectra, float(dnu_from_numax(numax_uhz))) if log_odds > HOPELESS_LOG_ODDS else 0.0
    rival_odds = exp(rival[EVIDENCE] - best[EVIDENCE])
    return Measurement(
        records,
        numax_uhz,
        best[ERROR],
        sqrt(rival_odds / (1 + rival_odds)) * abs(rival[NUMAX] - best[NUMAX]),
        log_odds + comb,
        comb,
        granulation[EVIDENCE] - noise[EVIDENCE],
        hump,
        lowest_uhz,
        max(spectrum.nyquist_uhz for spectrum in spectra),
    )


def gain(spectrum: Spectrum) -> float:
    """The star's power in this spectrum, over its power in Kepler's band and with no neighbours' light."""
    meta = spectrum.meta
    if meta.mission:
        is_kepler = meta.mission != "TESS"
    else:
        is_kepler = any(abs(spectrum.cadence_s / cadence_s - 1) < 0.005 for cadence_s in KEPLER_CADENCES_S)
    amplitude = 1.0 if is_kepler else TESS_AMPLITUDE_RATIO
    if meta.flux_column.upper() == "SAP_FLUX" and 0 < meta.crowdsap <= 1:  # PDCSAP is corrected for crowding already
        amplitude *= meta.crowdsap
    return amplitude**2
