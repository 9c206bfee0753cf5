"""A stand-in light curve for a ready-made spectrum."""

import numpy as np

from fliperclass.lightcurve import LightCurve
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.spectrum import Spectrum
from fliperclass.units import UHZ_PER_CYCLE_A_DAY


def surrogate(spectrum: Spectrum) -> LightCurve:
    """One sector of a curve with this spectrum and random phases, so that the same inputs can be measured on it.

    It holds what the spectrum holds and no more: shapes in time are lost, and the model is told so.
    """
    size = 2 * (len(spectrum.psd) - 1)
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(spectrum.psd)))
    flux_ppm = np.fft.irfft(size * np.sqrt(0.5 * spectrum.psd * spectrum.step_uhz) * phases, size)
    time_d = np.arange(size, dtype=float) * (UHZ_PER_CYCLE_A_DAY / (size * spectrum.step_uhz))
    end = np.searchsorted(time_d, min(SECTOR_D, spectrum.span_d))
    return LightCurve.from_ppm(time_d[:end], flux_ppm[:end], spectrum.meta)
