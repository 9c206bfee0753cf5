"""From a segment's features and a star's catalogue values to the inputs of a network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fliperclass.units import Floats, Integers, Singles


@dataclass(slots=True)
class Scaling:
    """Which features a model reads, and the centre and scale of each, then of log Teff and of each extra column."""

    columns: Integers  # in the vector of `FEATURES`; found by name, and never stored
    centre: Singles
    scale: Singles

    def standard(self, vectors: NDArray[Any], teff_k: Floats, extra: Floats) -> Singles:
        """The networks' inputs. A catalogue value that is missing becomes zero, beside an input that says so."""
        with np.errstate(divide="ignore", invalid="ignore"):
            catalogue = np.column_stack([np.log10(teff_k), np.arcsinh(extra)])
        known = np.isfinite(catalogue)
        filled = np.where(known, catalogue, self.centre[len(self.columns) :])
        values = np.hstack([vectors.take(self.columns, axis=1), filled], dtype=np.float32)
        return np.hstack([(values - self.centre) / self.scale, known], dtype=np.float32)
