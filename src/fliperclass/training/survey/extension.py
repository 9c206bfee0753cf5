"""Adding stars to a model without its training data: it learns them while it repeats its answers on its anchors."""

import numpy as np
from numpy.random import Generator

from fliperclass.features.wide import INPUTS
from fliperclass.models.model import Description
from fliperclass.models.network import Singles, strangeness
from fliperclass.models.survey import Memory, SurveyModel
from fliperclass.training.survey.fitting import Layers, committee, lesson_of, members_of, shaken, taught
from fliperclass.training.survey.memory import MOST_ANCHORS, memory_of
from fliperclass.training.survey.rows import Rows

_PASSES, _RATE = 12, 4e-4
_FEWEST_OWN_ROWS = 1500  # a pass
_UNHEARD_OF = -6.0  # the first logit of a new class


def extended(base: SurveyModel, rows: Rows, description: Description, rng: Generator) -> SurveyModel:
    classes = description.classes
    places = [classes.index(name) for name in base.description.classes]
    own = lesson_of(rows, base.scaling, classes, max(len(rows), _FEWEST_OWN_ROWS))

    def lesson(rng: Generator) -> tuple[Singles, Singles]:
        anchors = shaken(base.anchors(), rng)
        remembered = np.zeros((len(anchors), len(classes)), np.float32)
        remembered[:, places] = base.networks.probabilities(anchors)
        standard, chances = own(rng)
        return np.vstack([anchors, standard]), np.vstack([remembered, chances])

    members = [_widened(layers, places, len(classes)) for layers in members_of(base.networks)]
    networks = committee([taught(layers, lesson, _PASSES, _RATE, rng) for layers in members])
    return SurveyModel(description, base.scaling, networks, _with(base.memory, own(rng)[0], rng))


def _widened(layers: Layers, places: list[int], classes: int) -> Layers:
    weights, biases = layers[-1]
    wider = np.zeros((classes, weights.shape[1]), np.float32), np.full(classes, _UNHEARD_OF, np.float32)
    wider[0][places], wider[1][places] = weights, biases
    return [*layers[:-1], wider]


def _with(memory: Memory, standard: Singles, rng: Generator) -> Memory:
    """The new stars join the anchors, and those that were unfamiliar are so no longer."""
    anchors = np.vstack([memory.anchors, memory_of(standard, rng).anchors[: MOST_ANCHORS // 4]])
    centres, radii = memory.centres, memory.radii
    while len(standard := standard[strangeness(standard, centres, radii) >= 1]):
        centres, radii = np.vstack([centres, standard[:1, : len(INPUTS)]]), np.append(radii, np.median(radii))
    return Memory(centres, radii, rng.permutation(anchors))
