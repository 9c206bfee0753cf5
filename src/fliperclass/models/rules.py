"""Rules that hold for every method: naming the answer, weighing segments, and drawing from the errors."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from fliperclass.known import DEFAULT_TEFF_ERROR_K
from fliperclass.models.model import Star
from fliperclass.units import Floats, Integers, Mask

DISSENT_SHARE = 0.2  # of the observed time; less than this is one odd sector among many


class Answers(NamedTuple):
    class_name: list[str]
    probability: Floats
    second_class: list[str]  # empty where no other class has any probability


def answers(probabilities: Floats, classes: Sequence[str]) -> Answers:
    """Each row's class and runner-up. Of equal probabilities, the class listed first wins."""
    order = (-probabilities).argsort(axis=1, kind="stable")[:, :2].tolist()
    second = [classes[k] if row[k] > 0 else "" for (_, k), row in zip(order, probabilities, strict=True)]
    return Answers([classes[k] for k, _ in order], probabilities.max(axis=1), second)


class Grouping(NamedTuple):
    """How the segments of a batch, laid end to end, belong to its stars."""

    star: Integers  # a segment: the index of its star
    first: Integers  # a star: the index of its first segment
    weight: Floats  # a segment: its share of its star's observed time

    @classmethod
    def of(cls, stars: Sequence[Star]) -> Self:
        counts = np.array([len(star) for star in stars], dtype=np.int64)
        owner = np.arange(len(stars)).repeat(counts)
        days = np.array([segment.observed_d for star in stars for segment in star], dtype=float)
        return cls(owner, counts.cumsum() - counts, days / np.bincount(owner, days)[owner])

    def mean(self, values: Floats) -> Floats:
        """From (segments, columns) to (stars, columns), weighted by observed time."""
        return np.add.reduceat(values * self.weight[:, None], self.first)

    def segments_disagree(self, segment_probabilities: Floats, star_probabilities: Floats) -> Mask:
        """For each star, whether a fair part of its data, taken alone, gives another class."""
        dissent = segment_probabilities.argmax(axis=1) != star_probabilities.argmax(axis=1)[self.star]
        return np.bincount(self.star, self.weight * dissent) > DISSENT_SHARE


def draw_generator() -> np.random.Generator:
    """Every star's draws start from one seed, so that its stability depends on no other star."""
    return np.random.default_rng(0)


def draw_teff(teff_k: float, teff_err_k: float, draws: int, rng: np.random.Generator) -> Floats:
    """Temperatures from the error of section 5.2 of the paper. An unknown Teff stays unknown."""
    error_k = teff_err_k if teff_err_k >= 0 else DEFAULT_TEFF_ERROR_K
    return np.maximum(teff_k + error_k * rng.standard_normal(draws), 1.0)
