"""Units and array types that everything shares."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

SECONDS_PER_DAY = 86400.0
UHZ_PER_CYCLE_A_DAY = 1e6 / SECONDS_PER_DAY
