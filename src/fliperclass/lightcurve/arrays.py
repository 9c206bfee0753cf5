"""Numbers and their unit, from lists, masked arrays, quantities and astropy times."""

from typing import Any

import numpy as np

from fliperclass.errors import InputError
from fliperclass.missions import BTJD
from fliperclass.units import Floats

UNIX_EPOCH_JD = 2440587.5


def _is_time(values: Any) -> bool:
    return hasattr(values, "jd1")  # astropy's Time and TimeDelta


def unit_of(values: Any) -> str | None:
    """The unit of what `to_floats` gives."""
    if _is_time(values):
        return "BTJD" if hasattr(values, "isot") else "d"
    if getattr(getattr(values, "dtype", None), "kind", "") in ("M", "m"):
        return "d"
    return str(getattr(values, "unit", None) or "") or None


def to_floats(values: Any, name: str) -> Floats:
    """One dimension of native float64, with NaN where values are masked."""
    if _is_time(values):
        values = (values.jd1 - (BTJD if hasattr(values, "isot") else 0.0)) + values.jd2
    mask = getattr(values, "mask", None)
    try:
        array = np.asarray(getattr(values, "unmasked", values))
        if array.dtype.kind in "Mm":
            days = (array - np.datetime64(0, "s") if array.dtype.kind == "M" else array) / np.timedelta64(1, "D")
            array = days + UNIX_EPOCH_JD * (array.dtype.kind == "M")
        array = array.astype(np.float64, casting="same_kind" if array.dtype.kind == "c" else "unsafe")
    except (TypeError, ValueError) as error:
        raise InputError(f"has no numbers in its {name} column ({error})") from error
    if array.ndim != 1:
        raise InputError(f"has the shape {array.shape} for its {name}, which must have one dimension")
    if isinstance(mask, np.ndarray | np.bool_):
        array[np.broadcast_to(mask, array.shape)] = np.nan
    return array


def check_lengths(columns: Any) -> None:
    if len(lengths := {len(column) for column in columns}) > 1:
        raise InputError(f"has columns of different lengths: {' and '.join(map(str, sorted(lengths)))}")
