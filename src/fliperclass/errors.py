"""The two faults that users can cause. Both are shown as a message, never as a traceback."""

import shlex
import sys
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """One light curve or spectrum cannot be used. It costs that star its answer; the run goes on."""

    star_id: str = ""  # whose file it was, where the header could still be read


class UsageError(ValueError):
    """The call itself is wrong: a bad option, catalogue or model, or nothing to work on."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise UsageError(f"this needs the {extra} extra. To install it, run:  {_install_command(extra)}") from error


def _install_command(extra: str) -> str:
    """For this very environment. It names what the extra holds, since fliperclass itself is on no index."""
    from importlib.metadata import requires
    from importlib.util import find_spec

    declared = [line.partition(";") for line in requires("fliperclass") or ()]
    wanted = [requirement for requirement, _, marker in declared if extra in shlex.split(marker)]
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *wanted])  # uv's environments have no pip
