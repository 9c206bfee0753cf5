"""What a user may say about files that do not say it themselves."""

from dataclasses import dataclass

from fliperclass.errors import InputError, UsageError
from fliperclass.units import UHZ_PER_CYCLE_A_DAY

CURVE_UNITS = ("counts", "relative", "ppm", "ppt", "percent", "mag", "mmag")
FLUX_UNITS = (*CURVE_UNITS, "psd")
DAYS_IN = {"d": 1.0, "h": 1 / 24, "min": 1 / 1440, "s": 1 / 86400, "Ms": 1e6 / 86400}
UHZ_IN = {"uHz": 1.0, "mHz": 1e3, "Hz": 1e6, "c/d": UHZ_PER_CYCLE_A_DAY}
TIME_UNITS = (*DAYS_IN, *UHZ_IN)


class NotALightCurve(InputError):
    """The file is plainly something else, such as a README or a catalogue. In a folder, it is skipped."""


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """A column is a name or a position from 1. A unit counts only where the file states none."""

    time_column: str | None = None
    flux_column: str | None = None
    flux_unit: str | None = None
    time_unit: str | None = None

    def __post_init__(self) -> None:
        for what, unit, units in (("flux", self.flux_unit, FLUX_UNITS), ("time", self.time_unit, TIME_UNITS)):
            if unit is not None and unit not in units:
                raise UsageError(f"{unit!r} is not a {what} unit: choose from {', '.join(units)}")


NO_OPTIONS = ReadOptions()
