"""Which exposures reach the archive."""

import numpy as np
from numpy.random import Generator

from fliperclass.simulation.instrument.observation import SECTOR_D, Observation
from fliperclass.simulation.signals import Grid
from fliperclass.units import Mask

ORBIT_D = SECTOR_D / 2


def gaps_of_orbit(observation: Observation, rng: Generator) -> list[tuple[float, float]]:
    """From and to, in days from the orbit's start."""
    end = ORBIT_D - rng.uniform(0.9, 1.5)
    gaps = [(end, ORBIT_D)]  # the downlink at perigee
    if observation.cadence_s == 200:  # the cadence of the years in which data are also sent from apogee
        gaps.append((6.5, 6.72))
    lost = observation.lost_d * rng.uniform(0.6, 1.2)
    if lost and rng.random() < 0.25:
        gaps.append((0, lost))
    elif lost:  # the Earth may set again shortly before the downlink
        gaps.append((end - lost, end - min(lost, rng.uniform(0.3, 1.6) * (rng.random() < 0.35))))
    if rng.random() < 0.1:  # a safe mode, or a spell of bad pointing that was flagged
        start = rng.uniform(1, 10)
        gaps.append((start, start + rng.uniform(0.1, 2)))
    return gaps


def window(grid: Grid, observation: Observation, rng: Generator) -> Mask:
    """A curve shorter than a sector starts anywhere in an orbit, and keeps the span that was asked for."""
    kept = np.ones(grid.size, bool)
    if not observation.gaps:
        return kept
    partial = grid.span_d < SECTOR_D - 1.5
    for start in np.arange(-rng.uniform(0, ORBIT_D) * partial, grid.span_d - 0.1, ORBIT_D):
        for begin, end in gaps_of_orbit(observation, rng):
            if not partial or (start + begin > 0.5 and start + end < grid.span_d - 0.5):
                kept[int((start + begin) / grid.step_d) : int((start + end) / grid.step_d) + 3] = False
    kept[rng.integers(1, grid.size - 1, int(grid.size * rng.uniform(0.002, 0.02)))] = False  # flagged exposures
    return kept
