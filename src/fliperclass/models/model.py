"""What every model offers, whatever its method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from fliperclass.features.summary import Features
from fliperclass.units import Floats

Star = Sequence[Features]  # one entry per segment


@dataclass(slots=True)
class Prediction:
    """The answers for a batch of stars."""

    probabilities: Floats  # (stars, classes); each row sums to 1
    flags: list[list[str]]


@dataclass(slots=True)
class Description:
    """The readable half of a model file."""

    name: str
    version: str
    classes: list[str]
    features: list[str]
    extra_columns: list[str]  # catalogue columns that are inputs too
    training: dict[str, Any]
    scores: dict[str, Any]
    plane: dict[str, list[list[float]]]  # class -> a sample of its training stars, as [Teff in K, fp07]


class Model(ABC):
    method: ClassVar[str]
    reads_raw_flux: ClassVar[bool]
    description: Description

    @classmethod
    @abstractmethod
    def from_arrays(cls, description: Description, arrays: dict[str, NDArray[Any]]) -> Self:
        """Rebuild a stored model. Raises ValueError or KeyError if the arrays do not fit together."""

    @abstractmethod
    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """The numerical half of a model file."""

    @abstractmethod
    def predict(
        self, stars: Sequence[Star], teff_k: Floats, extra: Floats | None = None, false_alarm: Floats | None = None
    ) -> Prediction:
        """Classify a batch. Unknown Teff and `extra` (stars, extra columns) are NaN. Rows are independent.

        `false_alarm` is that of each star's solar-like oscillations where they were detected, and NaN elsewhere.
        """

    @abstractmethod
    def stability(
        self, star: Star, teff_k: float, teff_err_k: float, extra: Floats | None, draws: int, false_alarm: float = nan
    ) -> float:
        """The share of seeded Monte Carlo draws from the errors that keep the star's class."""

    @abstractmethod
    def explain(self, star: Star, teff_k: float, extra: Floats | None = None, false_alarm: float = nan) -> list[str]:
        """The inputs that weighed most for this star's class, strongest first, in plain words."""

    def _extra(self, extra: Floats | None, stars: int) -> Floats:
        """A row of the catalogue columns that this model reads for each star, with NaN if none are given."""
        shape = (stars, len(self.description.extra_columns))
        return np.full(shape, np.nan) if extra is None or not shape[1] else np.reshape(extra, shape)
