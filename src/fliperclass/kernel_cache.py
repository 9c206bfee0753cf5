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
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult
from numba.misc.appdirs import user_cache_dir

PACKAGE = Path(__file__).parent
KEPT_VERSIONS = 2  # of one module, so that two installs can share a folder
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
        context.refresh()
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
                self._prune(folder)
                self._file(folder, signature, compiled.codegen).save(0, compiled._reduce())
                return

    def _file(self, folder: Path, signature: Any, codegen: Any) -> IndexDataCacheFile:
        """A file for each signature and processor, so that processes which save at once cannot mix them up."""
        tools = sys.implementation.cache_tag, numba.__version__, np.__version__, numba.config.BOUNDSCHECK
        variant = _digest(repr((signature, codegen.magic_tuple(), tools)).encode())
        return IndexDataCacheFile(str(folder), f"{self._module}-{self._source}-{self._name}-{variant}", self._source)

    def _prune(self, folder: Path) -> None:
        """Delete the code of this module's older sources."""
        with suppress(FileNotFoundError):  # another process is at it
            saved = sorted(((path.stat().st_mtime, path) for path in folder.glob(f"{self._module}-*")), reverse=True)
            kept = list(dict.fromkeys([self._source, *(path.name.split("-")[1] for _, path in saved)]))[:KEPT_VERSIONS]
            for saved_s, path in saved:
                if path.name.split("-")[1] not in kept and saved_s < time.time() - SPARED_S:
                    path.unlink()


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
