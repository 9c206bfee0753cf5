"""The one way that loops are compiled here.

A kernel that Python calls is built whole, with a private copy of all that it calls. Left to itself, numba shares such
copies by name, so that rounding depends on which kernel was loaded first, and it makes machine code for each twice.
"""

import gc
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar, cast

from llvmlite.binding import Linkage
from numba.core import config, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.extending import register_jitable

from fliperclass.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS: dict[str, Any] = {
    "nopython": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
}


class _WholeLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _PartLibrary(JITCodeLibrary):
    """Code that is only ever copied into kernels, and so needs no machine code of its own."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(Compiler):
    library: type[JITCodeLibrary] = _PartLibrary

    def compile_extra(self, function: Callable[..., object]) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # the collector would take a tenth of the time
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _WholeCompiler(_PartCompiler):
    library = _WholeLibrary


class _Part(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """One version for all constants, where numba would compile one for each."""
        return super().get_call_template([types.unliteral(arg) for arg in args], kws)


class Kernel(CPUDispatcher):
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function, targetoptions=_OPTIONS | {"nogil": True}, pipeline_class=_WholeCompiler)
        self._cache = KernelCache(function)
        self._part: _Part | None = None

    @property
    def _numba_type_(self) -> types.Type:
        """What another kernel sees in this one's place."""
        if self._part is None:
            options = _OPTIONS | {"no_cpython_wrapper": True}
            self._part = _Part(self.py_func, targetoptions=options, pipeline_class=_PartCompiler)
        return self._part._numba_type_

    def __reduce__(self) -> str:
        """By name, as a function is."""
        return self.py_func.__qualname__


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers, and keep the machine code on disk for later runs.

    Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
    """
    return function if config.DISABLE_JIT else cast(Function, Kernel(function))


# For functions that only kernels call. From Python, they run as Python.
inner = register_jitable(pipeline_class=_PartCompiler, **_OPTIONS)
