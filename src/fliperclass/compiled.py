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
from numba.core.targetconfig import ConfigStack

from fliperclass.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS: dict[str, Any] = {
    "nopython": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
}
# For closures, `with` blocks and expressions of whole arrays, which kernels do without.
_UNUSED_PASSES = ("inline_closure_likes", "inline_inlinables", "inline_overloads", "with_lifting", "nopython_rewrites")


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """A light first pass, since the whole kernel gets a thorough one. Mere declarations need none."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager(opt=1)
                passes.run(function, builder)


class _WholeLibrary(_Library):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        # With SLP, short loops of fixed length are vectorised too. Level 3 would only take longer.
        passes, builder = self._codegen._module_pass_manager(opt=2, slp_vectorize=True)
        passes.run(self._final_module, builder)


class _PartLibrary(_Library):
    """Code that is only ever copied into kernels, and so needs no machine code of its own."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(Compiler):
    library: type[JITCodeLibrary] = _PartLibrary

    def define_pipelines(self) -> Any:
        flags = ConfigStack().top()  # numba compiles its own functions again for callers whose flags differ in any way
        flags.no_cpython_wrapper, flags.release_gil = True, False
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [(step, about) for step, about in pipeline.passes if step.name() not in _UNUSED_PASSES]
        return pipelines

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
    def __init__(self, function: Callable[..., object]) -> None:
        options = _OPTIONS | {"no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_PartCompiler)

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
            self._part = _Part(self.py_func)
        return self._part._numba_type_

    def __reduce__(self) -> str:
        """By name, as a function is."""
        return self.py_func.__qualname__


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers, and keep the machine code on disk for later runs.

    Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
    """
    return function if config.DISABLE_JIT else cast(Function, Kernel(function))


def inner(function: Function) -> Function:
    """For functions that only kernels call. From Python, they run as Python."""
    part = _Part(function)
    vars(function).update(_numba_type_=part._numba_type_, _part=part)  # the type holds no reference to it
    return function
