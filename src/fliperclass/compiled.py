"""The one way that loops are compiled here."""

import mmap
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from fliperclass.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers, and keep the machine code on disk for later runs.

    Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
    """
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


# For functions that only kernels call. They need no entry from Python, which takes a third of the time to compile.
inner = register_jitable(**_OPTIONS)


class _Notice(event.Listener):
    """Tells someone at a terminal why the first run is slow."""

    given = mmap.mmap(-1, 1)  # one byte that forked workers share, so that only one of them speaks

    def on_start(self, compiling: event.Event) -> None:
        ours = compiling.data["dispatcher"].py_func.__module__.startswith("fliperclass.")
        if ours and not self.given[0] and sys.stderr and sys.stderr.isatty():
            self.given[0] = 1
            print("\rCompiling for this machine. It takes up to a minute, and happens once.", file=sys.stderr)

    def on_end(self, compiled: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
