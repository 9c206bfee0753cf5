"""Units and array types that everything shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]  # twice as many fit in a vector register
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

SECONDS_PER_DAY = 86400.0
UHZ_PER_CYCLE_A_DAY = 1e6 / SECONDS_PER_DAY


def in_unit(value: Any, unit: str) -> float:
    """A plain number as it is, or an astropy quantity converted to this unit."""
    return float(value.to_value(unit) if hasattr(value, "to_value") else value)
