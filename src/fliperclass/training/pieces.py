"""From labelled stars to a sample, by way of one random sector-length piece of each."""

from collections.abc import Iterable

import numpy as np

from fliperclass.errors import InputError, UsageError
from fliperclass.features import measure
from fliperclass.lightcurve import LightCurve
from fliperclass.signal import random_piece, segments
from fliperclass.signal.segment import Segment
from fliperclass.spectrum import Spectrum
from fliperclass.training.labelled import LabelledStar, warn_left_out
from fliperclass.training.sample import Example, Sample
from fliperclass.training.splits import generator_of


def sample_of(stars: Iterable[LabelledStar], seed: int) -> Sample:
    """One example a star, so that no star is on both sides of a split or of a tree's bag."""
    examples, failures = [], []
    for star in stars:
        try:
            features = measure(random_segment(star, seed))
            examples.append(Example(star.label, features, star.teff, tuple(star.extra), star.star_id))
        except InputError as error:
            failures.append(f"{star.star_id}: {error}")
    if not examples and failures:
        raise UsageError(f"none of the labelled stars can be used; {failures[0]}")
    warn_left_out("stars that could not be measured", failures)
    return Sample(sorted(examples, key=lambda example: example.star_id))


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
