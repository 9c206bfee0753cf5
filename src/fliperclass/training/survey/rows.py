"""A training set for the survey method: one row for each view of a star."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fliperclass.features.summary import Features
from fliperclass.models.network import Singles
from fliperclass.units import Floats

Chances = dict[str, float]  # class -> the chance that a person shown the curve would name it


class View(NamedTuple):
    features: Features
    chances: Chances
    teff_k: float
    star_id: str = ""  # the real star whose data it holds, by which sets are split; empty if it holds none
    weight: float = 1.0
    extra: Sequence[float] = ()


@dataclass(slots=True)
class Rows:
    wide: Singles
    chances: Singles  # (rows, classes)
    teff_k: Floats
    extra: Floats
    star_id: NDArray[np.str_]
    weight: Floats
    fp07: Floats

    @classmethod
    def of(cls, views: Sequence[View], classes: Sequence[str]) -> Self:
        return cls(
            np.array([view.features.wide for view in views], np.float32),
            np.array([[view.chances.get(name, 0) for name in classes] for view in views], np.float32),
            np.array([view.teff_k for view in views], float),
            np.array([view.extra for view in views], float),
            np.array([view.star_id for view in views], str),
            np.array([view.weight for view in views], float),
            np.array([view.features.fliper.values[0] for view in views]),
        )

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        columns = zip(*(part._columns() for part in parts if len(part)), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.wide)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(*(column[chosen] for column in self._columns()))

    def _columns(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]
