"""A training set for the survey method: one row for each augmented sample of a star."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fliperclass.features import FEATURES
from fliperclass.units import Floats, Integers, Singles

Chances = dict[str, float]  # class -> the chance that a person shown the curve would name it


class Augmented(NamedTuple):
    """One augmented sample: a star's features under some conditions, and what it then shows."""

    vector: Floats
    chances: Chances
    teff_k: float
    star_id: str = ""  # the real star whose data it holds, by which sets are split; empty if it holds none
    weight: float = 1.0
    extra: Sequence[float] = ()
    sector: int = 0  # of the real host whose systematics it holds, by which sets are split too


@dataclass(slots=True)
class Rows:
    vectors: Singles  # (rows, FEATURES)
    chances: Singles  # (rows, classes)
    teff_k: Floats
    extra: Floats
    star_id: NDArray[np.str_]
    weight: Floats
    sector: Integers

    @classmethod
    def of(cls, samples: Sequence[Augmented], classes: Sequence[str]) -> Self:
        return cls(
            np.array([sample.vector for sample in samples], np.float32),
            np.array([[sample.chances.get(name, 0) for name in classes] for sample in samples], np.float32),
            np.array([sample.teff_k for sample in samples], float),
            np.array([sample.extra for sample in samples], float),
            np.array([sample.star_id for sample in samples], str),
            np.array([sample.weight for sample in samples], float),
            np.array([sample.sector for sample in samples], np.int64),
        )

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        columns = zip(*(part._columns() for part in parts if len(part)), strict=True)
        return cls(*map(np.concatenate, columns))

    @property
    def fp07(self) -> Floats:
        """The FliPer value from 0.7 µHz, in ppm²/µHz, but no less than a tenth of the noise."""
        return 10 ** self.vectors[:, FEATURES.column["fp07"]].astype(float)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(*(column[chosen] for column in self._columns()))

    def _columns(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]
