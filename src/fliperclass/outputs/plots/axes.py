"""Ticks, numbers and thinning for the panels of a star's figure."""

from math import ceil, floor, log10

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, NullFormatter

from fliperclass.units import Floats, Integers

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def title(axes: Axes, text: str) -> None:
    axes.set_title(text, y=1.0, pad=6)  # with `y` given, matplotlib does not measure every tick to place it


def decades(axis: Axis, low: float, high: float, most: int = 6, plain: bool = False) -> None:
    """Label a logarithmic axis in plain characters, which draw many times faster than mathematics."""
    first, last = ceil(log10(low)), floor(log10(high))
    stride = max(1, ceil((last - first + 1) / most))
    axis.set_major_locator(FixedLocator([10.0**power for power in range(first, last + 1) if power % stride == 0]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}" if plain else _ten_to(round(log10(value)))))
    minor = [digit * 10.0**power for power in range(first - 1, last + 1) for digit in range(2, 10)] if plain else []
    axis.set_minor_locator(FixedLocator([value for value in minor if low <= value <= high]))
    axis.set_minor_formatter(NullFormatter())


def number(value: float) -> str:
    """Three significant digits, as a journal would print them."""
    if value and not 1e-3 <= abs(value) < 1e5:
        mantissa, power = f"{value:.2e}".split("e")
        return f"{mantissa}×{_ten_to(int(power))}".replace("-", "−")
    return f"{float(f'{value:.3g}'):g}".replace("-", "−")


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
