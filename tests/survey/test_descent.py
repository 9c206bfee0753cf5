import numpy as np
import pytest
from scipy.special import log_softmax

from fliperclass.training.survey.descent import ensemble, fresh_layers, gradients, trained


def cross_entropy(layers, inputs, chances):
    for weights, biases in layers[:-1]:
        inputs = np.maximum(inputs @ weights.T + biases, 0)
    return -(chances * log_softmax(inputs @ layers[-1][0].T + layers[-1][1], axis=1)).sum(axis=1).mean()


def test_gradients_are_those_of_finite_differences():
    rng = np.random.default_rng(0)
    layers = [(w.astype(float), rng.normal(0, 0.1, len(b))) for w, b in fresh_layers((4, 5, 3, 3), rng)]
    data = rng.normal(size=(7, 4)), rng.dirichlet(np.ones(3), 7)
    for array, slope in zip([array for layer in layers for array in layer], gradients(layers, *data), strict=True):
        for place in np.ndindex(array.shape):
            before = cross_entropy(layers, *data)
            array[place] += 1e-7
            assert (cross_entropy(layers, *data) - before) / 1e-7 == pytest.approx(slope[place], abs=1e-5)


def test_training_learns_soft_labels():
    def epoch(rng):
        inputs = rng.choice([-1, 1], (5000, 2)).astype(np.float32)
        return inputs, np.where(inputs[:, :1] == inputs[:, 1:], [0.8, 0.2], [0.1, 0.9]).astype(np.float32)

    rng = np.random.default_rng(0)
    networks = ensemble([trained(fresh_layers((2, 16, 16, 2), rng), epoch, 20, 1e-2, rng)])
    assert networks.probabilities(np.float32([[1, 1], [1, -1]]))[:, 0] == pytest.approx([0.8, 0.1], abs=0.01)
