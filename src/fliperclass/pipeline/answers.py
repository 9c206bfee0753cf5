"""A model's answers for analysed stars."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fliperclass.analysis import Analysis
from fliperclass.models import Model
from fliperclass.models.rules import answers
from fliperclass.units import Floats


class Answer(NamedTuple):
    class_name: str
    probability: float
    second_class: str
    probabilities: list[float]  # in the order of the model's classes
    flags: list[str]


def answers_for(stars: Sequence[Analysis], model: Model, extra: Floats | None = None) -> list[Answer]:
    """Ask the model once for all stars. `extra` is (stars, the catalogue columns that the model reads)."""
    prediction = model.predict([star.features for star in stars], np.array([star.teff for star in stars]), extra)
    best, probability, second = answers(prediction.probabilities, model.description.classes)
    return list(map(Answer, best, probability.tolist(), second, prediction.probabilities.tolist(), prediction.flags))
