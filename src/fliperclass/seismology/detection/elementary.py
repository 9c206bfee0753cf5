"""Single-precision log and exp, good to a few parts in a million.

numba calls the C library for its own, one number at a time. These are plain arithmetic, so loops over them vectorise.
"""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner

_LN2 = single(np.log(2.0))
_LOG2E = single(1 / np.log(2.0))
_ROOT_HALF_BITS = 0x3F3504F3
ONE = single(1.0)


@inner
def log(x: single) -> single:
    """For positive x, from its binary exponent and the series of artanh."""
    bits = single(x).view(np.int32)
    exponent = np.int32(np.int32(bits - _ROOT_HALF_BITS) >> 23)
    mantissa = np.int32(bits - (exponent << 23)).view(single)
    s = (mantissa - ONE) / (mantissa + ONE)
    q = s * s
    return single(exponent) * _LN2 + s * (single(2) + q * (single(2 / 3) + q * (single(2 / 5) + q * single(2 / 7))))


@inner
def exp(x: single) -> single:
    """A power of two times a Taylor series. x is held between -40 and 60, so that no product turns subnormal."""
    x = min(max(x, single(-40)), single(60))
    whole = np.floor(x * _LOG2E + single(0.5))
    r = x - whole * _LN2
    series = ONE + r * (ONE + r * (single(1 / 2) + r * (single(1 / 6) + r * (single(1 / 24) + r * single(1 / 120)))))
    return series * np.int32((np.int32(whole) + 127) << 23).view(single)
