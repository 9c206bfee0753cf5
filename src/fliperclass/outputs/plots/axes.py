"""Ticks, numbers and thinning for the panels of a star's figure."""

from collections.abc import Mapping
from math import ceil, floor, isfinite, log10

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullFormatter

from fliperclass.units import Floats, Integers
from fliperclass.variability import format_period

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def fixed_ticks(axis: Axis, labels: Mapping[float, str]) -> None:
    axis.set_major_locator(FixedLocator(list(labels)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: labels.get(value, "")))


def round_ticks(axis: Axis, most: int = 5) -> None:
    """Ticks at round numbers on a linear axis."""
    axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(round(value, 12), digits=6)))


def decades(axis: Axis, low: float, high: float, most: int = 6, plain: bool = False) -> None:
    """Label a logarithmic axis in plain characters, which draw many times faster than mathematics."""
    first, last = ceil(log10(low)), floor(log10(high))
    stride = max(1, ceil((last - first + 1) / most))
    axis.set_major_locator(FixedLocator([10.0**power for power in range(first, last + 1) if power % stride == 0]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}" if plain else _ten_to(round(log10(value)))))
    minor = [digit * 10.0**power for power in range(first - 1, last + 1) for digit in range(2, 10)] if plain else []
    axis.set_minor_locator(FixedLocator([value for value in minor if low <= value <= high]))
    axis.set_minor_formatter(NullFormatter())


def number(value: float, digits: int = 3) -> str:
    """With at most so many significant digits, as a journal would print it."""
    if value and isfinite(value) and not 1e-3 <= abs(value) < 1e5:
        mantissa, power = f"{value:.{digits - 1}e}".split("e")
        return f"{float(mantissa):g}×{_ten_to(int(power))}".replace("-", "−")
    return f"{float(f'{value:.{digits}g}') + 0:g}".replace("-", "−")


def measured(value: float, error: float) -> str:
    """A value with its error, and with only the digits that the error supports."""
    return format_period(value, error, with_error=True)


def extremes(values: Floats, starts: Integers) -> Integers:
    """The places of the lowest and highest value in each run of `values`, so that thinning loses no peak or dip."""
    lengths = np.diff(starts, append=len(values))
    places = []
    for extreme in (np.minimum, np.maximum):
        hits = np.flatnonzero(values == np.repeat(extreme.reduceat(values, starts), lengths))
        places.append(hits[np.searchsorted(hits, starts)])
    return np.union1d(*places)


def _ten_to(power: int) -> str:
    return f"10{str(power).translate(_RAISED)}"
