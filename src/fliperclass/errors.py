"""The two faults that users can cause. Both are shown as a message, never as a traceback."""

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
        raise UsageError(
            f'this needs {module}: in the fliperclass source folder, run  pip install ".[{extra}]"'
        ) from error
