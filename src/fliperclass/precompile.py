"""Compile the kernels before they are needed, on every core. One after another, as they are met, takes far longer.

`signatures.json`, which tools/list_kernels.py writes, names the types that each kernel is called with. It only saves
time: a kernel that it lacks is compiled when it is first called.
"""

import gc
import json
from contextlib import suppress
from functools import cache, reduce
from importlib import import_module
from typing import Any

from numba import from_dtype
from numba.core import config, types
from numba.core.errors import NumbaError

from fliperclass.kernel_cache import PACKAGE, Receipt, announce_compiling, writable_folder
from fliperclass.parallel import can_start_workers, count_jobs, guarded_map

SIGNATURES = PACKAGE / "signatures.json"
MOST_JOBS = 12  # each takes up to 400 MB, and the slowest kernel sets the pace from here

Entry = list[Any]  # a module's name, a kernel's name, and its arguments' types as the tool spells them


@cache
def compile_usual(jobs: int) -> None:
    """What classifying a survey's files needs, unless it has been done before or there is only one core."""
    if jobs > 1 and can_start_workers() and not config.DISABLE_JIT:
        entries = _entries("usual")
        receipt = Receipt(dict.fromkeys(module for module, *_ in entries))
        if not receipt.exists() and writable_folder():
            announce_compiling()
            _compile(entries, jobs)
            receipt.save()


def compile_all(jobs: int | None = None) -> int:
    """Every listed kernel. Returns how many are now stored."""
    stored = _compile(_entries("usual") + _entries("others"), count_jobs(jobs))
    Receipt(dict.fromkeys(module for module, *_ in _entries("usual"))).save()
    return stored


def decoded(code: Any) -> types.Type:
    match code:
        case ["array", dtype, ndim, layout, readonly, aligned]:
            return types.Array(decoded(dtype), ndim, layout, readonly=readonly, aligned=aligned)
        case ["record", module, name, *fields]:
            return types.BaseTuple.from_types(list(map(decoded, fields)), _named(module, name))
        case ["dtype", module, name]:
            return from_dtype(_named(module, name))
        case ["tuple", *fields]:
            return types.BaseTuple.from_types(list(map(decoded, fields)))
        case ["omitted", value]:
            return types.Omitted(value)
    return getattr(types, code)


def _entries(group: str) -> list[Entry]:
    return json.loads(SIGNATURES.read_bytes())[group]


def _compile(entries: list[Entry], jobs: int) -> int:
    """The entries come slowest first, so that the workers end together."""
    return sum(guarded_map(_compile_one, entries, min(jobs, MOST_JOBS), lambda entry: False, lead=len(entries)))


def _compile_one(entry: Entry) -> bool:
    module, name, arguments = entry
    gc.disable()  # this worker does nothing else, and little of what numba makes is garbage
    with suppress(ImportError, AttributeError, TypeError, NumbaError):  # the source has changed since it was listed
        _named(module, name).compile(tuple(map(decoded, arguments)))
        return True
    return False


def _named(module: str, name: str) -> Any:
    return reduce(getattr, name.split("."), import_module(module))
