"""A period with its error, and how it is written."""

from math import floor, isnan, log10, nan
from typing import NamedTuple


class Period(NamedTuple):
    """A star's period. Every number is NaN, and `kind` is empty, where the data cannot tell it.

    Attributes
    ----------
    days, error_d : float
        The period and its standard error, in days.
    kind : str
        `orbit`, `rotation` or `pulsation`.
    epoch_d : float
        The middle of a primary eclipse, on the curve's time scale. NaN for a star without distinct eclipses.

    Examples
    --------
    >>> print(Period(11.12081, 0.00043, "orbit"))
    11.1208 ± 0.0004 d
    """

    days: float = nan
    error_d: float = nan
    kind: str = ""
    epoch_d: float = nan

    def __bool__(self) -> bool:
        return not isnan(self.days)

    def __str__(self) -> str:
        return f"{format_period(self.days, self.error_d, with_error=True)} d" if self else "no period"


NO_PERIOD = Period()


def format_period(days: float, error_d: float, *, with_error: bool = False) -> str:
    """The period, to the first digit of its error, or to the second if the first is 1. Empty for NaN.

    >>> format_period(9.0312, 0.26), format_period(0.514791, 0.00012, with_error=True)
    ('9.0', '0.51479 ± 0.00012')
    """
    if isnan(days):
        return ""
    if not error_d > 0:
        return f"{days:.3g}"
    decimals = max(0, -floor(log10(error_d / 1.95)))
    return f"{days:.{decimals}f}" + f" ± {error_d:.{decimals}f}" * with_error
