"""Machine code on disk, filed under the source that it was made from.

numba's own cache looks at a kernel's file alone, and so keeps the old code of any function or constant from another.
"""

import hashlib
import mmap
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import rocket_fft  # lets kernels call numpy.fft; stored code needs its library to be loaded
from llvmlite.binding import get_host_cpu_name, parse_assembly
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

PACKAGE = Path(__file__).parent
KEPT_VERSIONS = 2  # of one module, so that two installs can share a folder
_TRIAL_BYTES = 2**16  # a full disk still takes an empty file
SPARED_S = 3600  # code this new may belong to a run that is still starting

# An import inside a function cannot reach a kernel, so only those at the margin count.
_IMPORT = re.compile(rb"^(?:from (fliperclass[\w.]*) import (\([^)]*\)|.*)|import (fliperclass[\w.]*))", re.MULTILINE)
_DATA_FILE = re.compile(rb'"([\w./-]+\.(?:json|npz))"')
_announced = mmap.mmap(-1, 1)  # one byte that forked workers share, so that only one of them speaks


class KernelCache(NullCache):
    """One kernel's cache. Code is taken from any of `folders`, and saved in the first that has room."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._module, self._name = function.__module__, function.__qualname__
        self._source = source_key(Path(function.__code__.co_filename))  # now, since the files may change under a run

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        rtsys.initialize(context)  # all that stored code needs; readying the compiler would take a third of a second
        for folder in folders():
            with suppress(Exception):  # an unreadable or damaged file is compiled again
                if payload := self._file(folder, signature, context.codegen()).load(0):
                    return CompileResult._rebuild(context, *payload)
        announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: CompileResult) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold for this process alone
            return
        for folder in folders():
            with suppress(OSError):  # with nowhere to save it, each run compiles for itself
                folder.mkdir(parents=True, exist_ok=True)
                _prune(folder, self._module, self._source)
                self._file(folder, signature, compiled.codegen).save(0, _payload(compiled))
                return

    def _file(self, folder: Path, signature: Any, codegen: Any) -> IndexDataCacheFile:
        """A file for each signature and processor, so that processes which save at once cannot mix them up."""
        variant = _digest(repr((signature, codegen.magic_tuple(), _tools())).encode())
        return IndexDataCacheFile(str(folder), f"{self._module}-{self._source}-{self._name}-{variant}", self._source)


class Receipt:
    """A note that the kernels of some modules, as they are now, have been compiled for this machine."""

    def __init__(self, modules: Iterable[str]) -> None:
        files = [PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py") for module in modules]
        self._source = _digest("".join(source_key(file) for file in files if file.is_file()).encode())
        processor = numba.config.CPU_NAME or get_host_cpu_name(), numba.config.CPU_FEATURES
        self._name = f"receipt-{self._source}-{_digest(repr((processor, _tools())).encode())}"

    def exists(self) -> bool:
        return any(os.path.exists(folder / self._name) for folder in folders())  # noqa: PTH110

    def save(self) -> None:
        if folder := writable_folder():
            with suppress(OSError):
                _prune(folder, "receipt", self._source)
                (folder / self._name).touch()


def _payload(compiled: CompileResult) -> tuple[Any, ...]:
    """What numba would store, less the code for copying into other kernels, which takes half the time to load."""
    (name, kind, (machine_code, _)), *rest = compiled._reduce()
    entry = parse_assembly(f'define void @"{compiled.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}')
    return (name, kind, (machine_code, entry.as_bitcode())), *rest  # numba takes the names of entry points from this


def _tools() -> tuple[object, ...]:
    libraries = numba, np, rocket_fft
    return sys.implementation.cache_tag, numba.config.BOUNDSCHECK, *(each.__version__ for each in libraries)


def _prune(folder: Path, module: str, source: str) -> None:
    """Delete the code of a module's older sources."""
    with suppress(FileNotFoundError, PermissionError):  # another process is at it, or they are another user's
        saved = sorted(((path.stat().st_mtime, path) for path in folder.glob(f"{module}-*")), reverse=True)
        kept = list(dict.fromkeys([source, *(path.name.split("-")[1] for _, path in saved)]))[:KEPT_VERSIONS]
        for saved_s, path in saved:
            if path.name.split("-")[1] not in kept and saved_s < time.time() - SPARED_S:
                path.unlink()


def writable_folder() -> Path | None:
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
                file.write(bytes(_TRIAL_BYTES))
            return folder
    return None


def announce_compiling() -> None:
    """Tell someone at a terminal why the first run is slow."""
    if not _announced[0] and sys.stderr and sys.stderr.isatty():
        _announced[0] = 1
        print("\rCompiling for this machine. It takes up to a minute, and happens once.", file=sys.stderr)


def folders() -> Iterator[Path]:
    """Where machine code may be: the folder that the user chose, or else the install, the home and the scratch disk."""
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR, "fliperclass")
    else:
        yield PACKAGE / "__pycache__"
        if (home := Path(user_cache_dir("fliperclass", False))).is_absolute():  # "~" stays as it is without a home
            yield home
    if sys.platform != "win32":
        with suppress(OSError):
            scratch = Path(tempfile.gettempdir(), f"fliperclass-{os.getuid()}")
            scratch.mkdir(mode=0o700, exist_ok=True)
            status = scratch.lstat()
            if (
                status.st_uid == os.getuid() and not status.st_mode & 0o077
            ):  # never run what others could have put there
                yield scratch


def source_key(module_file: Path) -> str:
    """A digest of a module, and of every module and data file of the package that it draws on."""
    return _digest("".join(sorted(_scan(path)[0] for path in sources_of(module_file))).encode())


@cache
def sources_of(module_file: Path) -> frozenset[Path]:
    found, due = set(), [module_file]
    while due:
        if (path := due.pop()) not in found:
            found.add(path)
            due += _scan(path)[1]
    return frozenset(found - {Path(__file__)})  # how code is filed does not change it


@cache
def _scan(path: Path) -> tuple[str, list[Path]]:
    """A file's digest, and the files that it names."""
    content = path.read_bytes()
    if path.suffix != ".py":
        return _digest(content), []
    named = [path.parent / name.decode() for name in _DATA_FILE.findall(content)]
    for origin, names, whole in _IMPORT.findall(content):
        module = PACKAGE.joinpath(*(origin or whole).decode().split(".")[1:])
        named += [module.with_suffix(".py"), module / "__init__.py"]
        if module.is_dir():  # the names may be modules
            for name in re.findall(r"\w+", names.decode()):
                named += [module / f"{name}.py", module / name / "__init__.py"]
    return _digest(content), [path for path in named if path.is_file()]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
