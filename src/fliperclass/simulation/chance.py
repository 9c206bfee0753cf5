"""Random draws: simple distributions, and the populations that were fitted to catalogues."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from fliperclass.units import Floats, Mask

Option = TypeVar("Option")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def log_normal(rng: Generator, median: float, dex: float, low: float = 0.0, high: float = math.inf) -> float:
    """Draws outside the limits are made again, so that none pile up there."""
    median = min(max(median, low), high)
    while not low <= (value := median * 10 ** (dex * rng.standard_normal())) <= high:
        pass
    return value


def choose(rng: Generator, weights: Mapping[Option, float]) -> Option:
    left = rng.random() * sum(weights.values())
    for option, weight in weights.items():
        left -= weight
        if left < 0:
            return option
    return option


def phases(rng: Generator, count: int) -> Floats:
    return rng.uniform(0, 2 * np.pi, count)


class Population(NamedTuple):
    """A Gaussian mixture, cut off at the limits of its catalogue. tools/fit_populations.py makes them."""

    columns: list[str]
    weights: dict[int, float]
    logarithmic: Mask
    means: Floats
    factors: Floats  # Cholesky factors of the covariances
    low: Floats
    high: Floats


@cache
def populations() -> dict[str, Population]:
    fits = json.loads(files("fliperclass.simulation").joinpath("populations.json").read_text())
    return {
        name: Population(
            fit["columns"], dict(enumerate(fit["weights"])), *(np.array(fit[key]) for key in Population._fields[2:])
        )
        for name, fit in fits.items()
    }


def draw_near(name: str, rng: Generator, column: str, value: float) -> dict[str, float]:
    """Of a dozen new members of a population, the one in which this column is nearest to the value."""
    return min((draw_from(name, rng) for _ in range(12)), key=lambda row: abs(math.log(row[column] / value)))


def draw_from(name: str, rng: Generator) -> dict[str, float]:
    """The catalogue columns of one new member of a population."""
    population = populations()[name]
    while True:
        k = choose(rng, population.weights)
        values = population.means[k] + population.factors[k] @ rng.standard_normal(len(population.columns))
        if ((values >= population.low) & (values <= population.high)).all():
            values = np.where(population.logarithmic, 10**values, values)
            return dict(zip(population.columns, values.tolist(), strict=True))
