"""How the survey model's inputs are named and scaled."""

from collections.abc import Iterable

import numpy as np

from fliperclass.compiled import kernel

Inputs = dict[str, str]  # name -> what it tells, in plain words; inputs that share the words are explained together


def named(words: str, names: Iterable[str]) -> Inputs:
    return dict.fromkeys(names, words)


@kernel
def log_ratio(top: float, bottom: float) -> float:
    """log10(top / bottom), finite for any values that are not negative."""
    return np.log10((max(top, 0.0) + 1e-12) / (max(bottom, 0.0) + 1e-12))


@kernel
def soft(value: float) -> float:
    """Linear near zero and logarithmic far from it, on either side."""
    return np.sign(value) * np.log1p(abs(value))
