"""From labelled stars to a sample, by way of one random sector-length piece of each."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import numpy as np

from fliperclass.errors import InputError, UsageError
from fliperclass.features import measure
from fliperclass.lightcurve import LightCurve
from fliperclass.parallel import ordered_map
from fliperclass.signal import random_piece, segments
from fliperclass.signal.segment import Segment
from fliperclass.spectrum import Spectrum
from fliperclass.training.labelled import LabelledStar, warn_left_out
from fliperclass.training.sample import Example, Sample
from fliperclass.training.splits import generator_of

Result = TypeVar("Result")


def sample_of(stars: Iterable[LabelledStar], seed: int, jobs: int | None = 1) -> Sample:
    """One example per star, so that no star is on both sides of a split or of a tree's bag."""
    return Sample(measured_stars(partial(_example, seed), stars, jobs))


def measured_stars(
    function: Callable[[LabelledStar], Result], stars: Iterable[LabelledStar], jobs: int | None
) -> list[Result]:
    """The function's results in the order of the stars' ids. Warns of the stars on which it raises InputError."""
    outcomes = sorted(ordered_map(partial(_attempt, function), stars, jobs), key=lambda outcome: outcome[0])
    failures = [f"{star_id}: {result}" for star_id, result in outcomes if isinstance(result, InputError)]
    if failures and len(failures) == len(outcomes):
        raise UsageError(f"none of the labelled stars can be used; {failures[0]}")
    warn_left_out("stars that could not be measured", failures)
    return [result for _, result in outcomes if not isinstance(result, InputError)]


def _attempt(function: Callable[[LabelledStar], Result], star: LabelledStar) -> tuple[str, Result | InputError]:
    try:
        return star.star_id, function(star)
    except InputError as error:
        return star.star_id, error


def _example(seed: int, star: LabelledStar) -> Example:
    return Example(star.label, measure(random_segment(star, seed)), star.teff, tuple(star.extra), star.star_id)


def random_segment(star: LabelledStar, seed: int) -> Segment:
    """Other files are tried where one is of no use."""
    rng = generator_of(star.star_id, seed)
    *others, last = (star.data[k] for k in rng.permutation(len(star.data)))
    for item in others:
        try:
            return _segment_of(item, rng)
        except InputError:
            continue
    return _segment_of(last, rng)


def _segment_of(item: LightCurve | Spectrum, rng: np.random.Generator) -> Segment:
    return segments(random_piece(item, rng) if isinstance(item, LightCurve) else item)[0]
