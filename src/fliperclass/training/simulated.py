"""Samples of simulated stars. Each star has a seed of its own, so the number of processes changes nothing."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from fliperclass.features import measure
from fliperclass.parallel import ordered_map
from fliperclass.signal import segment
from fliperclass.simulation import LABELS, draw_observation, draw_star, observe
from fliperclass.spectrum import Spectrum
from fliperclass.training.sample import Example, Sample

Conditions = Sequence[Mapping[str, Any]]  # what to fix in an observation; stars take the entries in turn
_STARS_PER_TASK = 250


def simulated_sample(counts: Mapping[str, int], conditions: Conditions, seed: int, jobs: int | None = 1) -> Sample:
    stars = [(label, number) for label, count in counts.items() for number in range(count)]
    tasks = [stars[start : start + _STARS_PER_TASK] for start in range(0, len(stars), _STARS_PER_TASK)]
    return Sample(chain.from_iterable(ordered_map(partial(_examples, conditions, seed), tasks, jobs)))


def simulated_star(label: str, number: int, conditions: Conditions, seed: int) -> tuple[Example, Spectrum]:
    """A class's star of this number, at a magnitude at which such stars are studied unless the conditions say."""
    rng = np.random.default_rng([seed, LABELS.index(label), number])
    star = draw_star(label, rng)
    observation = draw_observation(rng, **{"tmag": star.tmag, **conditions[number % len(conditions)]})
    piece = segment(observe(star, observation, rng).curve)
    return Example(label, measure(piece), star.catalog_teff, simulated=True), piece.spectrum


def _examples(conditions: Conditions, seed: int, stars: Sequence[tuple[str, int]]) -> list[Example]:
    return [simulated_star(label, number, conditions, seed)[0] for label, number in stars]
