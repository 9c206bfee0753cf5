"""Training one network by gradient descent: cross-entropy with soft labels, and AdamW (Loshchilov & Hutter 2019)."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy import float32 as single
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from fliperclass.compiled import kernel
from fliperclass.models.network import CLIP, Networks
from fliperclass.units import Singles

Layers = list[tuple[Singles, Singles]]  # of one network: weights (outputs, inputs) and biases
Epoch = Callable[[Generator], tuple[Singles, Singles]]  # draws standardised inputs, and the chance of each class

HIDDEN = (192, 96)
_BATCH = 256
_WEIGHT_DECAY = 0.1
_MOMENTUM, _SECOND_MOMENTUM = 0.9, 0.999


def fresh_layers(sizes: Sequence[int], rng: Generator) -> Layers:
    """Random weights, for so many inputs, units in each hidden layer, and classes."""
    return [
        (rng.normal(0, before**-0.5, (after, before)).astype(np.float32), np.zeros(after, np.float32))
        for before, after in pairwise(sizes)
    ]


def trained(start: Layers, epoch: Epoch, epochs: int, highest_rate: float, rng: Generator) -> Layers:
    """The network after more training, at a learning rate that falls to nothing."""
    layers = [(weights.copy(), biases.copy()) for weights, biases in start]
    parameters = [array.reshape(-1) for layer in layers for array in layer]
    moments = [np.zeros((2, array.size), np.float32) for array in parameters]
    steps = 0
    with threadpool_limits(1):  # the order of sums, and so the model, would depend on the number of threads
        for done in range(epochs):
            inputs, chances = epoch(rng)
            batches = np.array_split(rng.permutation(len(inputs)), max(len(inputs) // _BATCH, 1))
            for number, batch in enumerate(batches):
                steps += 1
                rate = highest_rate * np.cos(0.5 * np.pi * (done + number / len(batches)) / epochs) ** 2
                unbiased = rate * (1 - _SECOND_MOMENTUM**steps) ** 0.5 / (1 - _MOMENTUM**steps)
                slopes = gradients(layers, inputs[batch].clip(-CLIP, CLIP), chances[batch])
                for parameter, slope, moment in zip(parameters, slopes, moments, strict=True):
                    _adam_step(parameter, slope.reshape(-1), moment, unbiased, rate * _WEIGHT_DECAY * (slope.ndim - 1))
    return layers


def gradients(layers: Layers, inputs: Singles, chances: Singles) -> list[Singles]:
    """Of the mean cross-entropy, by the weights and the biases of each layer in turn."""
    activations = [inputs]
    for weights, biases in layers[:-1]:
        activations.append(np.maximum(activations[-1] @ weights.T + biases, 0))
    logits = activations[-1] @ layers[-1][0].T + layers[-1][1]
    odds = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(-30))  # subnormal numbers are very slow
    error = (odds / odds.sum(axis=1, keepdims=True) - chances) / np.float32(len(inputs))
    slopes: list[Singles] = []
    for depth in reversed(range(len(layers))):
        slopes[:0] = error.T @ activations[depth], error.sum(axis=0)
        if depth:
            error = error @ layers[depth][0] * (activations[depth] > 0)
    return slopes


@kernel
def _adam_step(parameter: Singles, slope: Singles, moments: Singles, rate: float, decay: float) -> None:
    mean, square = moments[0], moments[1]
    for i in range(len(parameter)):
        gradient = slope[i] + single(1e-15)  # keeps the moments of idle units from becoming subnormal
        mean[i] += single(1 - _MOMENTUM) * (gradient - mean[i])
        square[i] += single(1 - _SECOND_MOMENTUM) * (gradient * gradient - square[i])
        parameter[i] -= single(decay) * parameter[i] + single(rate) * mean[i] / (np.sqrt(square[i]) + single(1e-8))


def ensemble(members: Sequence[Layers]) -> Networks:
    arrays = zip(*([array for layer in member for array in layer] for member in members), strict=True)
    return Networks(*(np.ascontiguousarray(stack, np.float32) for stack in arrays))


def members_of(networks: Networks) -> list[Layers]:
    return [[(weights[m], biases[m]) for weights, biases in networks.layers()] for m in range(len(networks.weights_1))]
