"""The FliPer values of Bugnet et al. (2018, 2019): mean power in four bands, less the photon noise."""

from dataclasses import dataclass
from math import ceil, isnan, log, nan, sqrt

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.errors import InputError
from fliperclass.photon_noise import expected_noise_ppm
from fliperclass.robust import mean, median
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats

FLIPER_NAMES = ("fp07", "fp7", "fp20", "fp50")
BAND_STARTS_UHZ = (0.7, 7.0, 20.0, 50.0)
BAND_END_UHZ = 277.0
_REBIN = 50
_MOST_POWER = 1e26  # ppm²/µHz; not far above it, single precision overflows
_TOP_SHARE = 0.25  # of the spectrum, from which the noise is taken
# How far the top of the spectrum may lie above the expected noise. Magnitude is the rougher guide.
_ABOVE_ERRORS, _ABOVE_MAGNITUDE = 2.0, 4.0


@dataclass(slots=True)
class Fliper:
    """FliPer values from 0.7, 7, 20 and 50 µHz, their errors and the photon noise, in ppm²/µHz."""

    values: Floats
    errors: Floats
    noise: float
    noise_estimated: bool  # signal fills the top of the spectrum, so the noise is from flux errors or magnitude
    noise_dominated: bool  # no band stands clear of the noise
    floor: float = float("nan")  # the level at the top of the spectrum; `noise` itself unless that is estimated


def fliper(spectrum: Spectrum, mag: float = nan) -> Fliper:
    """The four FliPer values of a spectrum, with their errors and its photon noise. `mag` overrides the header's."""
    if (len(spectrum.psd) - 1) * spectrum.step_uhz < 2 * BAND_STARTS_UHZ[-1]:
        raise InputError(f"the spectrum ends below {2 * BAND_STARTS_UHZ[-1]:g} µHz, too low for the FliPer bands")
    values, errors, floor, white, featureless = _measure(spectrum.psd, spectrum.step_uhz)
    if not values[0] + floor < _MOST_POWER:
        raise InputError("the flux varies by far more than any star's can: check for placeholders such as 1e20")
    noise = floor if white else _noise_under_signal(spectrum, floor, mag)
    if noise != floor:
        values += floor - noise
    return Fliper(values, errors, noise, noise != floor, featureless, floor)


@kernel
def log_fliper(band_mean: float, floor: float) -> float:
    """A FliPer value as a feature: over the measured floor, so that no magnitude reaches the model."""
    return np.log10(max(band_mean - floor, 0.0) + 0.1 * max(floor, 1e-6))


def _noise_under_signal(spectrum: Spectrum, floor: float, mag: float) -> float:
    """The expected noise, if the floor is so far above it that signal must fill the top of the spectrum."""
    noise_ppm, margin = spectrum.error_ppm, _ABOVE_ERRORS
    if isnan(noise_ppm) or noise_ppm <= 0:
        meta = spectrum.meta
        mag = meta.mag if isnan(mag) else mag
        noise_ppm, margin = expected_noise_ppm(meta.mission, mag, spectrum.cadence_s), _ABOVE_MAGNITUDE
    expected = 2e-6 * noise_ppm**2 * spectrum.cadence_s
    return expected if floor > margin * expected else floor


@kernel
def _measure(psd: Floats, step_uhz: float) -> tuple[Floats, Floats, float, bool, bool]:
    """Values, errors, the floor at the top of the spectrum, whether it is about flat, and whether it is all noise."""
    top = psd[int((1 - _TOP_SHARE) * len(psd)) :]
    floor = median(top) / log(2)  # the median of χ² with two degrees of freedom, over its mean
    end = min(int(BAND_END_UHZ / step_uhz) + 1, len(psd))
    values, errors = np.empty(4), np.empty(4)
    featureless = True
    for b, start_uhz in enumerate(BAND_STARTS_UHZ):
        band = psd[ceil(start_uhz / step_uhz) : end]
        values[b], errors[b] = mean(band) - floor, _error(band)
        chance = floor * sqrt(1 / max(len(band), 1) + 1 / (log(2) ** 2 * len(top)))
        featureless &= values[b] < 3.5 * chance
    peaks = 0
    for k in range(len(psd)):
        peaks += psd[k] > floor * (log(len(psd)) + 10)
    return values, errors, floor, -0.35 * floor < values[0] < 0.5 * floor, featureless and peaks == 0


@kernel
def _error(band: Floats) -> float:
    """The paper's δFp, from the power summed in groups of 50 bins."""
    squares = 0.0
    for start in range(0, len(band), _REBIN):
        group = band[start : start + _REBIN]
        squares += (mean(group) * len(group)) ** 2 / len(group)
    return sqrt(squares) / max(len(band), 1)
