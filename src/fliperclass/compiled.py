"""The one way that loops are compiled here."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers, and keep the machine code on disk for later runs.

    Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
    """
    options = {"reassoc", "contract", "arcp", "nsz"}
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=options)(function))
