"""What stars are like at a given numax: the fitted constants of `tools/fit_modes.py`, and their meaning."""

import json
from bisect import bisect
from collections.abc import Sequence
from functools import cache
from math import log
from operator import mul
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.scaling import DNU_SLOPE
from fliperclass.seismology.modes.pattern import PARAMETERS
from fliperclass.units import Floats

FILE = Path(__file__).with_name("population.json")
GIANT_LIMIT_UHZ = 300.0
ODD_SHARE, ODD_SCATTER = 0.02, 0.13  # stars of unusual mass, and their scatter in log Δν
ODD_POWER = 0.1  # a floor to its likelihood, so that the power of a diluted or magnetic star says nothing
PIVOT_NUMAX_UHZ, PIVOT_TEFF_K = 50.0, 4800.0


class Kinds(NamedTuple):
    """The mode patterns of giants or of dwarfs."""

    numax_uhz: Sequence[float]  # the knots, between which parameters are linear in log numax
    states: Sequence[int]  # of each kind: 1 for core helium burning, else 0
    table: Floats  # by knot, kind and parameter
    curvature: float = 1.0  # over the published relation's
    trust: float = 1.0  # multiplies the log-likelihood
    error_scale: float = 1.0

    def at(self, numax_uhz: float) -> Floats:
        """The parameters of each kind."""
        knots = self.numax_uhz
        k = min(max(bisect(knots, numax_uhz), 1), len(knots) - 1)
        part = min(max(log(numax_uhz / knots[k - 1]) / log(knots[k] / knots[k - 1]), 0.0), 1.0)
        return (1 - part) * self.table[k - 1] + part * self.table[k]


class Relation(NamedTuple):
    """A logarithm as a linear function of others, with the scatter about it."""

    coefficients: Sequence[float]  # the constant comes first
    scatter: float

    def __call__(self, *terms: float) -> float:
        return sum(map(mul, self.coefficients, (1.0, *terms)))


class Population(NamedTuple):
    """Pairs are by state: first the red-giant branch with the stars before it, then core helium burning."""

    giants: Kinds
    dwarfs: Kinds
    mixture: Floats  # Gaussians in x = log numax and y = log Δν over typical: state, weight, means, xx, xy, yy
    teff: Sequence[Relation]  # log Teff from x, x² and y, about the pivots
    power: Sequence[Relation]  # log of the envelope's height times its width, in Kepler's band, from the same
    dnu_correction: Sequence[Relation]  # log of Δν over the root of density, from x
    state: Sequence[float] = (0.0, 1.0, 1.0)  # log odds of `heb`: a constant, and weights of the modes' odds and Teff's

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        for name in ("giants", "dwarfs"):
            table = np.transpose([stored[name]["table"][parameter] for parameter in PARAMETERS]).copy()
            stored[name] = Kinds(**stored[name] | {"table": table})
        for name in ("teff", "power", "dnu_correction"):
            stored[name] = [Relation(*each) for each in stored[name]]
        return cls(**stored | {"mixture": np.array(stored["mixture"])})

    def to_json(self) -> str:
        stored = self._asdict() | {"mixture": self.mixture.tolist()}
        for name, kinds in (("giants", self.giants), ("dwarfs", self.dwarfs)):
            stored[name] = kinds._asdict() | {"table": dict(zip(PARAMETERS, kinds.table.T.tolist(), strict=True))}
        return json.dumps(json.loads(json.dumps(stored), parse_float=lambda text: float(f"{float(text):.4g}"))) + "\n"


@cache
def shipped() -> Population:
    return Population.from_json(FILE.read_text(encoding="ascii"))


@kernel
def dnu_prior(mixture: Floats, log_numax: float, relative_error: float, power: Floats, log_ratios: Floats) -> Floats:
    """The joint density of the state and of log Δν over its typical value, given numax and the envelope's power.

    `power` holds, by state, its offset in log at the typical Δν, its expected slope against log Δν, and its scatter.
    """
    density, total, blur = np.zeros((2, len(log_ratios))), 0.0, relative_error**2
    for i in range(len(mixture)):
        xx, xy = mixture[i, 4] + blur, mixture[i, 5] - DNU_SLOPE * blur
        offset = log_numax - mixture[i, 2]
        weight = mixture[i, 1] * np.exp(-0.5 * offset * offset / xx) / np.sqrt(xx)
        total += weight
        if weight < 1e-6 * total:
            continue
        mean, scatter = mixture[i, 3] + xy / xx * offset, np.sqrt(mixture[i, 6] + DNU_SLOPE**2 * blur - xy * xy / xx)
        for t in range(len(log_ratios)):
            usual = np.exp(-0.5 * ((log_ratios[t] - mean) / scatter) ** 2) / scatter
            odd = 1 / (1 + (log_ratios[t] / ODD_SCATTER) ** 2 / 4) ** 2 / ODD_SCATTER
            density[int(mixture[i, 0]), t] += weight * ((1 - ODD_SHARE) * usual + ODD_SHARE * odd)
    total = 0.0
    for state in range(2):
        for t in range(len(log_ratios)):
            z = (power[state, 0] - power[state, 1] * log_ratios[t]) / power[state, 2]
            density[state, t] *= np.exp(-0.5 * z * z) / power[state, 2] + ODD_POWER
            total += density[state, t] * (log_ratios[1] - log_ratios[0])
    for state in range(2):
        for t in range(len(log_ratios)):
            density[state, t] = density[state, t] / total + 1e-12
    return density
