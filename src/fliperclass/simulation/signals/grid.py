"""The exposures on which signals are rendered, and ways to combine signals."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from fliperclass.compiled import kernel
from fliperclass.units import SECONDS_PER_DAY, Floats


class Grid(NamedTuple):
    """Back-to-back exposures. The middle of the first is at time zero."""

    size: int
    cadence_s: float

    @property
    def step_d(self) -> float:
        return self.cadence_s / SECONDS_PER_DAY

    @property
    def span_d(self) -> float:
        return self.size * self.step_d

    @property
    def time_d(self) -> Floats:
        return np.arange(self.size, dtype=np.float64) * self.step_d


class Signal(Protocol):
    def render(self, grid: Grid, rng: Generator) -> Floats:
        """The mean over each exposure, in ppm. A random signal gives a new realisation at every call."""


class Blend(NamedTuple):
    """The sum of several signals."""

    signals: list[Signal]

    def render(self, grid: Grid, rng: Generator) -> Floats:
        return sum((signal.render(grid, rng) for signal in self.signals), np.zeros(grid.size))


class Logarithmic(NamedTuple):
    """A slow signal read as a logarithm: maxima grow sharp, and minima flatten towards `floor_ppm`.

    By default that is darkness, so the flux stays positive however large the swing. A positive value is a ceiling.
    """

    signal: Signal
    floor_ppm: float = -1e6

    def render(self, grid: Grid, rng: Generator) -> Floats:
        logarithm = self.signal.render(grid, rng)
        return -self.floor_ppm * np.expm1((np.median(logarithm) - logarithm) / self.floor_ppm)


@kernel
def sample_table(table: Floats, positions: Floats, width: float) -> Floats:
    """The mean of a periodic table over `width` entries about each position, by cubic interpolation."""
    size = len(table)
    count = max(1, min(math.ceil(2 * width), 12))
    means = np.zeros(len(positions))
    for i in range(len(positions)):
        for k in range(count):
            position = positions[i] + width * ((k + 0.5) / count - 0.5)
            position -= size * math.floor(position / size)
            j = int(position)
            x = position - j
            # Negative indices wrap round, as the table does.
            a, b, c, d = table[j - 1], table[j - size], table[j + 1 - size], table[j + 2 - size]
            means[i] += b + 0.5 * x * (c - a + x * (2 * a - 5 * b + 4 * c - d + x * (3 * (b - c) + d - a)))
        means[i] /= count
    return means
