"""A model's answers for analysed stars."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fliperclass import variability
from fliperclass.analysis import Analysis
from fliperclass.features import Features, describe
from fliperclass.models import Model
from fliperclass.models.rules import answers
from fliperclass.units import Floats

_MISTAKEN_FOR_TRANSITS = ("eclipsing", "unknown")  # a planet's host is classified again, without its transits


class Answer(NamedTuple):
    class_name: str
    probability: float
    second_class: str
    probabilities: list[float]  # in the order of the model's classes
    flags: list[str]
    features: list[Features]  # what the model was given: for a planet's host, those of the curve without transits
    false_alarm: float  # of the detection that it was told of, or NaN


def answers_for(stars: Sequence[Analysis], model: Model, extra: Floats | None = None) -> list[Answer]:
    """Ask the model once for all stars. `extra` is (stars, the catalogue columns that the model reads)."""
    found = _asked(stars, [star.features for star in stars], model, extra)
    for number, (star, answer) in enumerate(zip(stars, found, strict=True)):
        if answer.class_name in _MISTAKEN_FOR_TRANSITS and (transits := star.transits):
            host = [describe(piece, star.known.mag) for piece in variability.without_transits(star.segments, transits)]
            found[number] = _asked([star], [host], model, None if extra is None else extra[number, None])[0]
    return found


def _asked(
    stars: Sequence[Analysis], features: list[list[Features]], model: Model, extra: Floats | None
) -> list[Answer]:
    false_alarm = [star.seismic.false_alarm if star.seismic.oscillations == "detected" else np.nan for star in stars]
    prediction = model.predict(features, np.array([star.teff for star in stars]), extra, np.array(false_alarm))
    best, probability, second = answers(prediction.probabilities, model.description.classes)
    probabilities = prediction.probabilities.tolist()
    return list(map(Answer, best, probability.tolist(), second, probabilities, prediction.flags, features, false_alarm))
