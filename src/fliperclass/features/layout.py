"""How features are declared. A group names its fields where it computes them, and its kernel fills them by name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fliperclass.compiled import inner
from fliperclass.units import Integers

Record = Any  # one element of an array with a group's dtype


@dataclass(frozen=True)
class Group:
    """Named features, and the record of float64 that holds them. Groups are joined with `+`."""

    fields: tuple[tuple[Any, ...], ...]  # as numpy.dtype takes them
    meanings: Mapping[str, str]  # name -> plain words, in the order of the record; shared words are explained together

    def __add__(self, other: "Group") -> "Group":
        if twice := self.meanings.keys() & other.meanings.keys():
            raise ValueError(f"features declared twice: {', '.join(sorted(twice))}")
        return Group(self.fields + other.fields, {**self.meanings, **other.meanings})

    def within(self, field: str, prefix: str, words: str = "{}") -> "Group":
        """The whole group as one field of another, so that one kernel can describe several series."""
        meanings = {prefix + name: words.format(meaning) for name, meaning in self.meanings.items()}
        return Group(((field, self.dtype),), meanings)

    @cached_property
    def dtype(self) -> np.dtype[np.void]:
        return np.dtype(list(self.fields))

    @cached_property
    def column(self) -> dict[str, int]:
        """Each feature's place in the record, seen as a vector."""
        return {name: place for place, name in enumerate(self.meanings)}

    def columns(self, names: Iterable[str]) -> Integers:
        return np.array([self.column[name] for name in names], np.int64)


def scalars(meaning: str, *names: str) -> Group:
    """Features that are each a field of their own name."""
    return Group(tuple((name, np.float64) for name in names), dict.fromkeys(names, meaning))


def family(field: str, meanings: Mapping[str, str]) -> Group:
    """Features that a loop fills, as the elements of one field."""
    return Group(((field, np.float64, (len(meanings),)),), meanings)


@inner
def log_ratio(top: float, bottom: float) -> float:
    """log10(top / bottom), finite for any values that are not negative."""
    return np.log10((max(top, 0.0) + 1e-12) / (max(bottom, 0.0) + 1e-12))


@inner
def soft(value: float) -> float:
    """Linear near zero and logarithmic far from it, on either side."""
    return np.sign(value) * np.log1p(abs(value))
