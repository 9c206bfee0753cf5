"""Signals that keep their phase: sums of sinusoids, and a shape that repeats."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass import scaling
from fliperclass.compiled import kernel
from fliperclass.simulation.signals.grid import Grid, Signal, sample_table
from fliperclass.units import Floats


class Modes(NamedTuple):
    """A sum of cosines. Those above the Nyquist frequency alias, as they do in real data."""

    frequency_uhz: Floats
    amplitude_ppm: Floats
    phase_rad: Floats

    def render(self, grid: Grid, rng: Generator) -> Floats:
        smeared = self.amplitude_ppm * scaling.smearing(self.frequency_uhz, grid.cadence_s)
        return sum_cosines(2e-6 * np.pi * grid.cadence_s * self.frequency_uhz, smeared, self.phase_rad, grid.size)


class Cycle(NamedTuple):
    """One period's light curve, repeated. Slow signals may vary its amplitude and its timing."""

    period_d: float
    profile_ppm: Floats  # evenly spaced in phase
    phase: float  # at time zero, in cycles
    swell: Signal | None = None  # ppm of the amplitude
    lag: Signal | None = None  # ppm of a cycle

    def render(self, grid: Grid, rng: Generator) -> Floats:
        cycles = grid.time_d / self.period_d + self.phase
        if self.lag is not None:
            cycles += 1e-6 * self.lag.render(grid, rng)
        size = len(self.profile_ppm)
        flux = sample_table(self.profile_ppm, cycles * size, size * grid.step_d / self.period_d)
        if self.swell is not None:
            flux *= 1 + 1e-6 * self.swell.render(grid, rng)
        return flux


@kernel
def sum_cosines(step_rad: Floats, amplitude: Floats, phase_rad: Floats, size: int) -> Floats:
    """Turn each mode's phasor by its step, which costs four products where a cosine costs some fifty."""
    count = len(step_rad)
    real, imaginary, cosine, sine = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    for k in range(count):
        real[k], imaginary[k] = amplitude[k] * math.cos(phase_rad[k]), amplitude[k] * math.sin(phase_rad[k])
        cosine[k], sine[k] = math.cos(step_rad[k]), math.sin(step_rad[k])
    flux = np.empty(size)
    for i in range(size):
        total = 0.0
        for k in range(count):
            x, y = real[k], imaginary[k]
            total += x
            real[k] = x * cosine[k] - y * sine[k]
            imaginary[k] = x * sine[k] + y * cosine[k]
        flux[i] = total
    return flux
