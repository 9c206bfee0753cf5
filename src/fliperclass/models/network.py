"""An ensemble of small neural networks, run one row at a time so that no answer depends on its batch."""

from dataclasses import dataclass, fields

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.units import Floats, Singles

CLIP = 5.0  # standard deviations; no input may push a network further than this


@dataclass(slots=True)
class Networks:
    """Two rectified hidden layers and a softmax. Weights are (members, outputs, inputs), biases (members, outputs)."""

    weights_1: Singles
    biases_1: Singles
    weights_2: Singles
    biases_2: Singles
    weights_3: Singles
    biases_3: Singles

    def arrays(self) -> dict[str, Singles]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def layers(self) -> list[tuple[Singles, Singles]]:
        arrays = list(self.arrays().values())
        return list(zip(arrays[::2], arrays[1::2], strict=True))

    def check(self, inputs: int, classes: int) -> None:
        """Kernels do not check bounds, so shapes from a file are checked here."""
        members = len(self.weights_1)
        for weights, biases in self.layers():
            if biases.ndim != 2 or weights.shape != (members, biases.shape[1], inputs) or len(biases) != members:
                raise ValueError("the layers of its networks do not fit together")
            inputs = biases.shape[1]
        if inputs != classes or not members:
            raise ValueError("its networks do not fit its classes")

    def probabilities(self, standard: Singles) -> Floats:
        """From (rows, standardised inputs) to (rows, classes): the mean of the members' probabilities."""
        return _run(standard, *self.arrays().values())


@kernel
def _run(rows: Singles, w1: Singles, b1: Singles, w2: Singles, b2: Singles, w3: Singles, b3: Singles) -> Floats:
    members, classes = b3.shape
    result = np.zeros((len(rows), classes))
    clipped, first = np.empty(rows.shape[1], np.float32), np.empty(b1.shape[1], np.float32)
    second, logits = np.empty(b2.shape[1], np.float32), np.empty(classes, np.float32)
    for m in range(members):  # outermost, so that one member's weights stay in the cache
        for r in range(len(rows)):
            for i in range(len(clipped)):
                clipped[i] = min(max(rows[r, i], -CLIP), CLIP)
            _layer(clipped, w1[m], b1[m], 0.0, first)
            _layer(first, w2[m], b2[m], 0.0, second)
            _layer(second, w3[m], b3[m], -np.inf, logits)
            highest, total = logits[0], 0.0
            for c in range(classes):
                highest = max(highest, logits[c])
            for c in range(classes):
                total += np.exp(np.float64(logits[c] - highest))
            for c in range(classes):
                result[r, c] += np.exp(np.float64(logits[c] - highest)) / total / members
    return result


@kernel
def _layer(inputs: Singles, weights: Singles, biases: Singles, lowest: float, outputs: Singles) -> None:
    last = len(outputs) - 1
    for o in range(0, len(outputs), 4):  # four sums at once share each load of an input
        places = (o, min(o + 1, last), min(o + 2, last), min(o + 3, last))
        wa, wb, wc, wd = weights[places[0]], weights[places[1]], weights[places[2]], weights[places[3]]
        a = b = c = d = np.float32(0)
        for i in range(len(inputs)):
            a, b, c, d = a + wa[i] * inputs[i], b + wb[i] * inputs[i], c + wc[i] * inputs[i], d + wd[i] * inputs[i]
        for k, total in enumerate((a, b, c, d)):
            outputs[places[k]] = max(total + biases[places[k]], lowest)


@kernel
def distance_from_clusters(rows: Singles, centres: Singles, radii: Singles) -> Floats:
    """Each row's distance from the nearest cluster, in that cluster's radii; some value under 1 if inside any."""
    result = np.empty(len(rows))
    for r in range(len(rows)):
        nearest, row = np.inf, rows[r]
        for k in range(len(centres)):
            squares, centre = np.float32(0), centres[k]
            for i in range(len(centre)):
                squares += (row[i] - centre[i]) * (row[i] - centre[i])
            nearest = min(nearest, np.sqrt(squares) / radii[k])
            if nearest < 1:
                break
        result[r] = nearest
    return result
