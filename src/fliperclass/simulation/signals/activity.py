"""Magnetic activity: spots that grow and fade as the star turns, and flares."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass.compiled import kernel
from fliperclass.simulation.signals.grid import Grid, sample_table
from fliperclass.units import Floats

STEPS_PER_TURN = 40


class Spots(NamedTuple):
    """Spots at random places on an inclined, limb-darkened star that turns faster at its equator.

    Up to half are bright: a gap among many dark spots, or a patch of faculae, acts as a bright spot does.
    """

    period_d: float
    range_ppm: float  # from the 5th to the 95th percentile, as rotation catalogues give it
    lifetime_turns: float  # from a spot's birth to its end
    at_a_time: float  # how many there are
    shear: float = 0.0  # the share by which the poles turn more slowly

    def render(self, grid: Grid, rng: Generator) -> Floats:
        # The range is a property of many turns, even where the grid covers less than one.
        steps = int(STEPS_PER_TURN * max(grid.span_d / self.period_d + 1, 4))
        life = self.lifetime_turns * STEPS_PER_TURN
        count = math.ceil(self.at_a_time * (steps + life) / life)
        peak = (np.arange(count) + rng.random(count)) * ((steps + life) / count) - life / 2
        sin_latitude = rng.uniform(-0.5, 0.9, count)
        cos_inclination = rng.uniform(0, 0.9)
        flux = spot_flux(
            steps,
            peak,
            0.5 * life * rng.uniform(0.7, 1.4, count),
            rng.lognormal(0, 0.6, count) * np.where(rng.random(count) < rng.uniform(0, 0.55), -1, 1),
            rng.uniform(0, 2 * np.pi, count),
            2 * np.pi / STEPS_PER_TURN * (1 - self.shear * (sin_latitude**2 - 0.2)),
            sin_latitude * cos_inclination,
            np.sqrt((1 - sin_latitude**2) * (1 - cos_inclination**2)),
        )
        low, middle, high = np.sort(flux)[[steps // 20, steps // 2, -1 - steps // 20]]
        if high == low:  # every spot was on the hidden side
            return self.render(grid, rng)
        flux = (flux - middle) * (self.range_ppm / max(high - low, 0.4 * np.ptp(flux)))
        steps_a_day = STEPS_PER_TURN / self.period_d
        return sample_table(flux, STEPS_PER_TURN / 2 + grid.time_d * steps_a_day, grid.step_d * steps_a_day)


class Flares(NamedTuple):
    """Flares at random times, with a power law of heights."""

    per_day: float
    smallest_ppm: float

    def render(self, grid: Grid, rng: Generator) -> Floats:
        count = rng.poisson(self.per_day * grid.span_d)
        size = np.minimum(1 + rng.pareto(1.1, count), 100)
        decay_s = 400 * size**0.35 * rng.lognormal(0, 0.5, count)
        start = rng.uniform(0, grid.size, count)
        return flare_flux(grid.size, start, np.minimum(self.smallest_ppm * size, 2e6), decay_s / grid.cadence_s)


@kernel
def spot_flux(
    steps: int, peak: Floats, reach: Floats, area: Floats, longitude: Floats, spin: Floats, level: Floats, swing: Floats
) -> Floats:
    """The light lost to spots. The cosine of a spot's angle from the disc's centre is level + swing cos(longitude)."""
    flux = np.zeros(steps)
    for k in range(len(peak)):
        first, last = max(0, math.ceil(peak[k] - reach[k])), min(steps, math.ceil(peak[k] + reach[k]))
        x, y = math.cos(longitude[k]), math.sin(longitude[k])
        cosine, sine = math.cos(spin[k]), math.sin(spin[k])
        for i in range(first, last):
            mu = level[k] + swing[k] * x
            mu = 0.5 * (mu + math.sqrt(mu * mu + 0.02))  # a spot of some size sets gradually
            growth = 1 - ((i - peak[k]) / reach[k]) ** 2
            flux[i] -= area[k] * growth * growth * mu * (0.45 + 0.55 * mu)
            x, y = x * cosine - y * sine, x * sine + y * cosine
    return flux


@kernel
def flare_flux(size: int, start: Floats, height: Floats, decay: Floats) -> Floats:
    """A quick rise, then a fast and a slow decay, each an exponential integrated over the exposures."""
    flux = np.zeros(size)
    for k in range(len(start)):
        for share, scale in ((-1.3, 0.15), (0.95, 0.7), (0.35, 3.6)):
            time = scale * decay[k]
            for i in range(int(start[k]), min(size, int(start[k] + 9 * time) + 1)):
                lost = math.exp(-max(i - start[k], 0.0) / time) - math.exp(-(i + 1 - start[k]) / time)
                flux[i] += height[k] * share * time * lost
    return flux
