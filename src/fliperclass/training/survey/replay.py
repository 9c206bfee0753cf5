"""Adding stars to a model without its training data: it learns them while it repeats its answers on replay samples."""

import numpy as np
from numpy.random import Generator

from fliperclass.models.model import Description
from fliperclass.models.network import distance_from_clusters
from fliperclass.models.survey import Memory, SurveyModel
from fliperclass.training.survey.descent import Layers, ensemble, members_of, trained
from fliperclass.training.survey.epochs import epoch_of, with_input_noise
from fliperclass.training.survey.memory import MOST_REPLAYED, memory_of
from fliperclass.training.survey.rows import Rows
from fliperclass.units import Singles

_EPOCHS, _RATE = 12, 4e-4
_FEWEST_OWN_ROWS = 1500  # per epoch
_UNHEARD_OF = -6.0  # the first logit of a new class


def extended(base: SurveyModel, rows: Rows, description: Description, rng: Generator) -> SurveyModel:
    classes = description.classes
    places = [classes.index(name) for name in base.description.classes]
    own = epoch_of(rows, base.scaling, classes, max(len(rows), _FEWEST_OWN_ROWS))

    def epoch(rng: Generator) -> tuple[Singles, Singles]:
        replayed = with_input_noise(base.replay_samples(), len(base.scaling.columns), rng)
        remembered = np.zeros((len(replayed), len(classes)), np.float32)
        remembered[:, places] = base.networks.probabilities(replayed)
        standard, chances = own(rng)
        return np.vstack([replayed, standard]), np.vstack([remembered, chances])

    members = [_widened(layers, places, len(classes)) for layers in members_of(base.networks)]
    networks = ensemble([trained(layers, epoch, _EPOCHS, _RATE, rng) for layers in members])
    return SurveyModel(description, base.scaling, networks, _with(base.memory, own(rng)[0], rng))


def _widened(layers: Layers, places: list[int], classes: int) -> Layers:
    weights, biases = layers[-1]
    wider = np.zeros((classes, weights.shape[1]), np.float32), np.full(classes, _UNHEARD_OF, np.float32)
    wider[0][places], wider[1][places] = weights, biases
    return [*layers[:-1], wider]


def _with(memory: Memory, standard: Singles, rng: Generator) -> Memory:
    """The new stars join the replay samples, and those that were unfamiliar are so no longer."""
    features = memory.centres.shape[1]
    anchors = np.vstack([memory.anchors, memory_of(standard, features, rng).anchors[: MOST_REPLAYED // 4]])
    centres, radii = memory.centres, memory.radii
    while len(standard := standard[distance_from_clusters(standard, centres, radii) >= 1]):
        centres, radii = np.vstack([centres, standard[:1, :features]]), np.append(radii, np.median(radii))
    return Memory(centres, radii, rng.permutation(anchors))
