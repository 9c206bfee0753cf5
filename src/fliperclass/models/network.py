"""An ensemble of small neural networks. Each row is summed on its own, so that no answer depends on its batch."""

from dataclasses import dataclass, fields

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.units import Floats, Singles

CLIP = 5.0  # standard deviations; no input may push a network further than this
_ROWS = 16  # whose inputs fit in the processor's first cache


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
    result, clipped = np.zeros((len(rows), classes)), np.empty((min(len(rows), _ROWS), rows.shape[1]), np.float32)
    for start in range(0, len(rows), _ROWS):
        some, count = rows[start:], min(_ROWS, len(rows) - start)
        for r in range(count):
            for i in range(rows.shape[1]):
                clipped[r, i] = min(max(some[r, i], np.float32(-CLIP)), np.float32(CLIP))
        for m in range(members):
            hidden = _layer(_layer(clipped[:count], w1[m], b1[m], 0.0), w2[m], b2[m], 0.0)
            logits = _layer(hidden, w3[m], b3[m], -np.inf)
            for r in range(count):
                highest, total = logits[r, 0], 0.0
                for c in range(classes):
                    highest = max(highest, logits[r, c])
                for c in range(classes):
                    total += np.exp(np.float64(logits[r, c] - highest))
                for c in range(classes):
                    result[start + r, c] += np.exp(np.float64(logits[r, c] - highest)) / total / members
    return result


@inner
def _layer(inputs: Singles, weights: Singles, biases: Singles, lowest: float) -> Singles:
    """Four neurons at a time share each load of an input, and their weights stay in the cache for all the rows."""
    outputs, last = np.empty((len(inputs), len(biases)), np.float32), len(biases) - 1
    for o in range(0, len(biases), 4):
        places = (o, min(o + 1, last), min(o + 2, last), min(o + 3, last))
        wa, wb, wc, wd = weights[places[0]], weights[places[1]], weights[places[2]], weights[places[3]]
        for r in range(len(inputs)):
            a = b = c = d = np.float32(0)
            for i in range(inputs.shape[1]):
                x = inputs[r, i]
                a, b, c, d = a + wa[i] * x, b + wb[i] * x, c + wc[i] * x, d + wd[i] * x
            for k, total in enumerate((a, b, c, d)):
                outputs[r, places[k]] = max(total + biases[places[k]], lowest)
    return outputs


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
