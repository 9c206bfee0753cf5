"""Fit a star's spectra, and gather what the verdict rests on."""

from collections.abc import Sequence
from math import exp, sqrt
from typing import NamedTuple

from fliperclass.scaling import TESS_AMPLITUDE_RATIO
from fliperclass.seismology.binning import Binned, binned
from fliperclass.seismology.calibration import PRIOR, Calibration
from fliperclass.seismology.model import HUMP, NUMAX, POWER
from fliperclass.seismology.search import ERROR, EVIDENCE, OSCILLATION_FIT, search
from fliperclass.seismology.vetting import inspect_hump
from fliperclass.signal.segment import Segment
from fliperclass.spectrum import Spectrum


class Hump(NamedTuple):
    snr: float
    misfit: float
    clipped: float
    top: float
    slow: float


class Measurement(NamedTuple):
    records: Binned
    theta: list[float]
    numax_uhz: float
    error: float
    ambiguity: float
    log_odds: float
    granulation_log_odds: float
    hump: Hump
    lowest_uhz: float
    nyquist_uhz: float

    @property
    def solar_like(self) -> bool:
        hump = self.hump
        return (
            -2.5 < self.theta[POWER] < 1
            and self.theta[HUMP] < 1.1
            and hump.misfit < 1.1
            and hump.clipped < 0.33
            and hump.top < 0.6
            and hump.slow < 0.25
        )


def measure(segments: Sequence[Segment], calibration: Calibration) -> Measurement:
    spectra = [segment.calm for segment in segments]
    records = binned(spectra, [_gain(spectrum) for spectrum in spectra])
    lowest_uhz = max(4.2 * 27.4 / max(spectrum.span_d for spectrum in spectra), 2.0)
    fits = search(records, calibration.table, PRIOR, 0.7 * lowest_uhz)
    hump = Hump(*inspect_hump(records, fits[OSCILLATION_FIT], calibration.table))
    noise, granulation, best, rival = fits.tolist()
    odds = exp(min(rival[EVIDENCE] - best[EVIDENCE], 0))
    return Measurement(
        records,
        best,
        exp(best[NUMAX]),
        best[ERROR],
        sqrt(odds / (1 + odds)) * abs(rival[NUMAX] - best[NUMAX]),
        best[EVIDENCE] - max(granulation[EVIDENCE], noise[EVIDENCE]),
        granulation[EVIDENCE] - noise[EVIDENCE],
        hump,
        lowest_uhz,
        max(spectrum.nyquist_uhz for spectrum in spectra),
    )


def _gain(spectrum: Spectrum) -> float:
    kepler = spectrum.meta.mission in ("Kepler", "K2") or (
        not spectrum.meta.mission and 1750 < spectrum.cadence_s < 1780
    )
    return 1.0 if kepler else TESS_AMPLITUDE_RATIO**2
