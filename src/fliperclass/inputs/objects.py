"""Python objects as light curves. lightkurve's are known by what they hold, so it is never imported."""

from typing import Any

import numpy as np

from fliperclass.errors import UsageError
from fliperclass.inputs.interpret import interpret
from fliperclass.inputs.options import NO_OPTIONS, ReadOptions
from fliperclass.inputs.tables.memory import MemoryTable, is_table
from fliperclass.lightcurve import LightCurve
from fliperclass.spectrum import Spectrum


def as_data(given: Any, options: ReadOptions = NO_OPTIONS) -> LightCurve | Spectrum:
    """One of our own types, a table, a periodogram or a `(time, flux)` pair."""
    if isinstance(given, LightCurve | Spectrum):
        return given
    if is_table(given):
        return from_table(given, options)
    if hasattr(given, "frequency") and hasattr(given, "power"):
        return from_table({"frequency": given.frequency, "power": given.power}, options, getattr(given, "meta", {}))
    if isinstance(given, np.ndarray) and given.ndim == 2 and len(given) > 3:  # one row per point, as `loadtxt` gives
        given = given.T
    if getattr(getattr(given, "index", None), "name", None) and _is_column(given):  # a pandas series
        return from_table(given.to_frame(given.name or "flux"), options)
    if isinstance(given, tuple | list | np.ndarray) and len(given) in (2, 3) and all(map(_is_column, given)):
        return from_table(dict(zip(("time", "flux", "flux_err"), given, strict=False)), options)
    raise UsageError(
        f"a {type(given).__name__} is not a light curve: give paths, a table with time and flux, "
        "a lightkurve light curve, or fliperclass.LightCurve(time, flux)"
    )


def from_table(given: Any, options: ReadOptions, keywords: Any = None) -> LightCurve | Spectrum:
    table = MemoryTable(given, keywords)
    data = interpret(table, "", options)
    data.meta.star_id = data.meta.star_id or str(table.header.get("LABEL") or "")
    return data


def _is_column(given: Any) -> bool:
    if isinstance(given, list | tuple):
        return len(given) > 3 and isinstance(given[0], int | float)
    return getattr(given, "ndim", None) == 1 and not is_table(given)
