"""Fitting the networks, with scikit-learn, on inputs that are shaken afresh for every pass."""

import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from fliperclass.features.wide import INPUTS
from fliperclass.models.network import CLIP, Networks, Singles
from fliperclass.models.survey import Scaling
from fliperclass.training.survey.rows import Rows
from fliperclass.units import Floats

Layers = list[tuple[Singles, Singles]]  # of one network: weights (outputs, inputs) and biases
Lesson = Callable[[Generator], tuple[Singles, Singles]]  # one pass: standardised inputs, and chances of each class

HIDDEN = (192, 96)
_SMALLEST_SCALE = 0.1  # inputs are logarithms and shares; one that hardly varies in training is not magnified
_INPUT_NOISE = 0.1  # standard deviations
_BATCH = 256
_DECAY = 0.1
_HIDDEN_SHARE = 0.35  # of catalogue values
# Without Teff these look like their cool and far more common twins, which should then be the answer.
_HIDDEN_SHARE_OF = {"beta_cephei": 0.06, "spb": 0.06, "sdbv": 0.15}


def scaling_of(rows: Rows) -> Scaling:
    catalogue = np.ma.masked_invalid(np.column_stack([np.log10(rows.teff_k), np.arcsinh(rows.extra)]))
    centre = np.r_[rows.wide.mean(axis=0, dtype=float), catalogue.mean(axis=0).filled(0)]
    spread = 0.4 * catalogue.std(axis=0).filled(0)  # magnified, to be heard among hundreds of inputs
    scale = np.r_[rows.wide.std(axis=0, dtype=float).clip(_SMALLEST_SCALE), np.where(spread > 0, spread, 1)]
    scale[len(INPUTS)] = _SMALLEST_SCALE  # log Teff: δ Scuti and γ Doradus stars differ by less than this
    return Scaling(centre.astype(np.float32), scale.astype(np.float32))


def lesson_of(rows: Rows, scaling: Scaling, classes: Sequence[str], size: int, noise: float = _INPUT_NOISE) -> Lesson:
    """Passes of `size` rows drawn by weight, whose catalogue values are blurred and often hidden."""
    hidden_share = rows.chances @ np.array([_HIDDEN_SHARE_OF.get(name, _HIDDEN_SHARE) for name in classes])
    ends = np.cumsum(rows.weight)

    def draw(rng: Generator) -> tuple[Singles, Singles]:
        chosen = np.searchsorted(ends, (np.arange(size) + rng.random(size)) * (ends[-1] / size))
        teff_k = np.where(rng.random(size) < hidden_share[chosen], np.nan, _blurred(rows.teff_k[chosen], rng))
        extra = np.where(rng.random(rows.extra[chosen].shape) < 0.5 * _HIDDEN_SHARE, np.nan, rows.extra[chosen])
        return shaken(scaling.standard(rows.wide[chosen], teff_k, extra), rng, noise), rows.chances[chosen]

    return draw


def shaken(standard: Singles, rng: Generator, noise: float = _INPUT_NOISE) -> Singles:
    uniform = rng.random((len(standard), len(INPUTS)), np.float32) - np.float32(0.5)
    standard[:, : len(INPUTS)] += np.float32(noise * 12**0.5) * uniform
    return standard


def _blurred(teff_k: Floats, rng: Generator) -> Floats:
    """Catalogues are mostly right to 2%, sometimes out by 1,000 K, and now and then describe another star."""
    luck, count = rng.random(len(teff_k)), len(teff_k)
    blurred = teff_k * rng.lognormal(0, 0.02, count) + (luck < 0.1) * rng.uniform(-1400, 1400, count)
    return np.where(luck > 0.99, rng.permutation(teff_k), blurred.clip(2000))


def fresh_layers(inputs: int, classes: int, rng: Generator) -> Layers:
    sizes = (inputs, *HIDDEN, classes)
    return [
        (rng.normal(0, before**-0.5, (after, before)).astype(np.float32), np.zeros(after, np.float32))
        for before, after in pairwise(sizes)
    ]


def taught(layers: Layers, lesson: Lesson, passes: int, highest_rate: float, rng: Generator) -> Layers:
    """One network after more training, at a rate that falls to nothing."""
    inputs, classes = layers[0][0].shape[1], len(layers[-1][1])
    hidden = [len(biases) for _, biases in layers[:-1]]
    network = MLPClassifier(hidden, alpha=0, batch_size=_BATCH, max_iter=1, warm_start=True, shuffle=False)
    one_of_each = np.zeros((_BATCH, inputs), np.float32), np.arange(_BATCH) % classes
    # One thread, since the order of sums, and so the model, would depend on their number.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(*one_of_each)  # gives it its shape; the weights are replaced
        network.coefs_, network.intercepts_ = [w.T.copy() for w, _ in layers], [b.copy() for _, b in layers]
        for done in range(passes):
            standard, chances = lesson(rng)
            answers = (chances.cumsum(axis=1) < rng.random((len(chances), 1))).sum(axis=1).clip(max=classes - 1)
            # scikit-learn wants every class in every pass.
            standard, answers = np.vstack([standard, one_of_each[0][:classes]]), np.r_[answers, :classes]
            order = rng.permutation(len(answers))
            rate = highest_rate * np.cos(0.5 * np.pi * (done + 0.5) / passes) ** 2
            network.set_params(learning_rate_init=rate).fit(standard[order].clip(-CLIP, CLIP), answers[order])
            # Decay is applied here, as in AdamW: `alpha` drives idle weights to subnormal numbers, which are very slow.
            for weights in network.coefs_:
                weights *= np.exp(-_DECAY * rate * len(answers) / _BATCH)
    return [(weights.T, biases) for weights, biases in zip(network.coefs_, network.intercepts_, strict=True)]


def committee(members: Sequence[Layers]) -> Networks:
    arrays = zip(*([array for layer in member for array in layer] for member in members), strict=True)
    return Networks(*(np.ascontiguousarray(stack, np.float32) for stack in arrays))


def members_of(networks: Networks) -> list[Layers]:
    return [[(weights[m], biases[m]) for weights, biases in networks.layers()] for m in range(len(networks.weights_1))]
