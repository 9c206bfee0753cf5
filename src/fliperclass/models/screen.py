"""A small network that recognises plainly quiet stars from the cheap features, so that they need no others."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fliperclass.features import FEATURES
from fliperclass.features.vector import OUTLINE
from fliperclass.models.network import Networks
from fliperclass.models.scaling import Scaling
from fliperclass.units import Floats, Mask

PREFIX = "screen_"
SURE = 0.9  # its answer stands from this probability of `quiet`; the ensemble then differs on under 0.1% of all curves
_SHORTEST_D = 10.0  # shorter segments are rare in training, and go to the networks that can answer `unknown`


@dataclass(slots=True)
class Screen:
    scaling: Scaling
    networks: Networks

    @classmethod
    def from_arrays(cls, features: list[str], classes: list[str], arrays: dict[str, NDArray[Any]]) -> Self:
        """`features` are the model's, among which the screen's are stored by their places."""
        names = [features[place] for place in arrays[PREFIX + "features"].astype(int).tolist()]
        scaling = Scaling(FEATURES.columns(names), arrays[PREFIX + "centre"], arrays[PREFIX + "scale"])
        networks = Networks(*(arrays[PREFIX + field.name] for field in fields(Networks)))
        networks.check(len(names) + 2, len(classes))
        fits = scaling.centre.shape == scaling.scale.shape == (len(names) + 1,) and scaling.scale.min() > 0
        if not (fits and "quiet" in classes and OUTLINE.meanings.keys() >= set(names)):
            raise ValueError("its screen does not fit its features and classes")
        return cls(scaling, networks)

    def to_arrays(self, model: Scaling) -> dict[str, NDArray[Any]]:
        places = np.argmax(self.scaling.columns[:, None] == model.columns, axis=1).astype(np.float32)
        arrays = {"features": places, "centre": self.scaling.centre, "scale": self.scaling.scale}
        return {PREFIX + name: array for name, array in (arrays | self.networks.arrays()).items()}

    def answer(self, outlines: Floats, teff_k: Floats, quiet: int) -> tuple[Floats, Mask]:
        """The probabilities of each row, and whether they stand."""
        probabilities = self.networks.probabilities(self.scaling.standard(outlines, teff_k, outlines[:, :0]))
        long_enough = outlines[:, FEATURES.column["span"]] > np.log10(_SHORTEST_D)
        return probabilities, (probabilities[:, quiet] > SURE) & long_enough
