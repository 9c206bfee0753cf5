"""Random signals, drawn in the Fourier domain from their power spectra."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import fft

from fliperclass import scaling
from fliperclass.compiled import kernel
from fliperclass.simulation.signals.grid import Grid
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats


class Harvey(NamedTuple):
    """Power that is flat below a knee, and falls above it with a slope of 4 (if steep) or 2."""

    rms_ppm: float
    knee_uhz: float
    steep: bool = True


class RedNoise(NamedTuple):
    """Granulation, and any other variation that has a time scale but no period."""

    terms: list[Harvey]

    def render(self, grid: Grid, rng: Generator) -> Floats:
        size = padded_size(grid, min(term.knee_uhz for term in self.terms))
        step_uhz = 1e6 / (size * grid.cadence_s)
        variance = np.zeros(size // 2 + 1)
        for rms, knee, steep in self.terms:
            height = (scaling.HARVEY_NORM if steep else 2 / np.pi) * rms**2 / knee
            add_harvey(variance, size, height * step_uhz, knee / step_uhz, steep)
        variance *= np.sin(np.arange(len(variance)) * (np.pi / size)) ** 2
        return realise(variance, size, rng)[: grid.size]


class DampedModes(NamedTuple):
    """Modes that convection excites and damps: each is a Lorentzian of random power."""

    frequency_uhz: Floats
    rms_ppm: Floats
    fwhm_uhz: Floats

    def render(self, grid: Grid, rng: Generator) -> Floats:
        size = padded_size(grid, 0.1 * self.frequency_uhz.max())
        step_uhz = 1e6 / (size * grid.cadence_s)
        power = (self.rms_ppm * scaling.smearing(self.frequency_uhz, grid.cadence_s)) ** 2
        variance = fold_lorentzians(size, self.frequency_uhz / step_uhz, power, 0.5 * self.fwhm_uhz / step_uhz)
        return realise(variance, size, rng)[: grid.size]


def padded_size(grid: Grid, slowest_uhz: float) -> int:
    """A transform longer than the grid, so that the curve's end is not tied to its start."""
    memory_d = UHZ_PER_CYCLE_A_DAY / slowest_uhz
    return fft.next_fast_len(int(grid.size * (1 + min(max(memory_d / grid.span_d, 0.15), 1.5))) + 2, real=True)


def realise(variance: Floats, size: int, rng: Generator) -> Floats:
    """A Gaussian series of `size` points whose Fourier bins hold these variances, on average."""
    coefficients = rng.standard_normal(2 * len(variance)).view(np.complex128)
    coefficients *= 0.5 * np.sqrt(variance)
    return fft.irfft(coefficients, size, norm="forward")


@kernel
def add_harvey(variance: Floats, size: int, height: float, knee: float, steep: bool) -> None:
    """Add a term and its aliases, with frequencies in bins.

    Each is smeared at its true frequency by (sin x / x)². The sine is the same for all of them, and left to the caller.
    """
    zones = min(1 + int(4 * knee / size), 20)
    for zone in range(-zones, zones + 1):
        for k in range(1, len(variance)):
            frequency = float(k + zone * size)
            ratio = (frequency / knee) ** 2
            x = math.pi * frequency / size
            variance[k] += height / ((1 + (ratio * ratio if steep else ratio)) * x * x)


@kernel
def fold_lorentzians(size: int, centre: Floats, power: Floats, half_width: Floats) -> Floats:
    """Share each mode's power among the bins near it, reflected about the Nyquist frequency."""
    variance = np.zeros(size // 2 + 1)
    for mode in range(len(centre)):
        width = max(half_width[mode], 0.02)
        first, last = int(centre[mode] - 30 * width) - 3, int(centre[mode] + 30 * width) + 4
        total = 0.0
        for k in range(first, last):
            total += 1 / (width**2 + (k - centre[mode]) ** 2)
        for k in range(first, last):
            folded = k % size
            variance[min(folded, size - folded)] += power[mode] / total / (width**2 + (k - centre[mode]) ** 2)
    return variance
