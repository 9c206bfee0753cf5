"""Labelled stars as the paper's forest learns from them: one sector-length piece each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fliperclass.features.summary import Features
from fliperclass.models.paper import inputs_of
from fliperclass.units import Floats


@dataclass(slots=True)
class Example:
    label: str
    features: Features
    teff_k: float
    extra: Sequence[float] = ()
    star_id: str = ""
    simulated: bool = False


class Sample(list[Example]):
    """Examples, with their columns as arrays."""

    @property
    def labels(self) -> list[str]:
        return [example.label for example in self]

    @property
    def teff_k(self) -> Floats:
        return np.array([example.teff_k for example in self], dtype=float)

    @property
    def fliper(self) -> Floats:
        return np.array([example.features.fliper.values for example in self])

    @property
    def rows(self) -> Floats:
        return inputs_of(self.fliper, self.teff_k, np.array([example.extra for example in self], dtype=float))

    def where(self, chosen: Iterable[bool]) -> Self:
        return type(self)(example for example, keep in zip(self, chosen, strict=True) if keep)
