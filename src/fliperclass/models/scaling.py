"""From a segment's features and a star's catalogue values to the inputs of a network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import kernel
from fliperclass.units import Floats, Integers, Singles


@dataclass(slots=True)
class Scaling:
    """Which features a model reads, and the centre and scale of each, then of log Teff and of each extra column."""

    columns: Integers  # in the vector of `FEATURES`; found by name, and never stored
    centre: Singles
    scale: Singles

    def standard(self, vectors: NDArray[Any], teff_k: Floats, extra: Floats) -> Singles:
        """The networks' inputs. A catalogue value that is missing becomes zero, beside an input that says so."""
        teff_k, extra = np.ascontiguousarray(teff_k, np.float64), np.ascontiguousarray(extra, np.float64)
        return _standard(vectors, teff_k, extra, self.columns, self.centre, self.scale)


@kernel
def _standard(
    vectors: NDArray[Any], teff_k: Floats, extra: Floats, columns: Integers, centre: Singles, scale: Singles
) -> Singles:
    catalogued = 1 + extra.shape[1]
    rows = np.zeros((len(vectors), len(columns) + 2 * catalogued), np.float32)
    for r in range(len(rows)):
        for c in range(len(columns)):
            rows[r, c] = (np.float32(vectors[r, np.uint64(columns[c])]) - centre[c]) / scale[c]
        for k in range(catalogued):
            value, c = np.arcsinh(extra[r, k - 1]) if k else np.log10(teff_k[r]), len(columns) + k
            if abs(value) < np.inf:
                rows[r, c], rows[r, c + catalogued] = (np.float32(value) - centre[c]) / scale[c], 1
    return rows
