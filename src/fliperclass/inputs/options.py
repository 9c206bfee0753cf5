"""What a user may say about files that do not say it themselves."""

from dataclasses import dataclass

from fliperclass.errors import InputError, UsageError
from fliperclass.lightcurve import fluxes
from fliperclass.lightcurve.times import DAYS_IN
from fliperclass.units import UHZ_PER_CYCLE_A_DAY

FLUX_UNITS = (*fluxes.FLUX_UNITS, "psd")
UHZ_IN = {"uHz": 1.0, "mHz": 1e3, "Hz": 1e6, "c/d": UHZ_PER_CYCLE_A_DAY}
TIME_UNITS = (*DAYS_IN, *UHZ_IN)


class NotALightCurve(InputError):
    """The file is plainly something else, such as a README or a catalogue. In a folder, it is skipped."""


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """A column is a name or a position from 1. A unit counts only where the file states none, or an impossible one."""

    time_column: str | None = None
    flux_column: str | None = None
    flux_unit: str | None = None
    time_unit: str | None = None

    def __post_init__(self) -> None:
        for what, unit, units in (("flux", self.flux_unit, FLUX_UNITS), ("time", self.time_unit, TIME_UNITS)):
            if unit is not None and unit not in units:
                raise UsageError(f"{unit!r} is not a {what} unit: choose from {', '.join(units)}")


NO_OPTIONS = ReadOptions()
