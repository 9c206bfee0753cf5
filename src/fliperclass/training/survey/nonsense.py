"""Curves unlike any star, from which the model learns to answer `unknown`."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from fliperclass.simulation.chance import log_uniform
from fliperclass.units import Floats


def _turns(time_d: Floats, rng: Generator) -> Floats:
    return (time_d / log_uniform(rng, 0.25, 12) + rng.random()) % 1


def _jumps(time_d: Floats, count: int, rng: Generator) -> Floats:
    return np.searchsorted(np.sort(rng.uniform(0.08, 0.92, count)) * time_d[-1], time_d).astype(float)


def steps(time_d: Floats, rng: Generator) -> Floats:
    count = int(log_uniform(rng, 1, 25))
    heights = rng.choice([-1, 1], count + 1) * rng.uniform(0.7, 2, count + 1)
    return np.cumsum(heights)[_jumps(time_d, count, rng).astype(int)]


def telegraph(time_d: Floats, rng: Generator) -> Floats:
    return 2 * (_jumps(time_d, int(log_uniform(rng, 4, 100)), rng) % 2)


def square_wave(time_d: Floats, rng: Generator) -> Floats:
    return np.where(_turns(time_d, rng) < (0.5 if rng.random() < 0.5 else rng.uniform(0.1, 0.7)), 2.0, 0.0)


def sawtooth(time_d: Floats, rng: Generator) -> Floats:
    return rng.choice([-3, 3]) * _turns(time_d, rng)


def chirp(time_d: Floats, rng: Generator) -> Floats:
    per_day = log_uniform(rng, 0.2, 4) * np.geomspace(1, log_uniform(rng, 2.5, 10), len(time_d))
    return np.sin(2 * np.pi * np.cumsum(per_day[:: rng.choice([-1, 1])] * np.gradient(time_d).clip(max=0.05)))


def lost_pointing(time_d: Floats, rng: Generator) -> Floats:
    """The star wanders out of its aperture for days at a time."""
    knots = np.arange(0, time_d[-1] + 1, log_uniform(rng, 0.02, 0.15))
    wobble = np.interp(time_d, knots, rng.standard_normal(len(knots)))
    start = rng.uniform(0, 0.6) * time_d[-1]
    return -3 * wobble**2 * ((time_d > start) & (time_d < start + rng.uniform(0.2, 0.5) * time_d[-1]))


SHAPES: tuple[Callable[[Floats, Generator], Floats], ...] = (
    steps,
    telegraph,
    square_wave,
    sawtooth,
    chirp,
    lost_pointing,
)
