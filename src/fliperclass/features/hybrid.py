"""Whether a pulsator shows both gravity and pressure modes."""

from fliperclass.compiled import kernel
from fliperclass.features.bands import band, levels
from fliperclass.units import Floats

_GRAVITY_UHZ = (6.0, 40.0)  # above most instrumental power
_PRESSURE_UHZ = (58.0, 1000.0)
_CONTRAST = 20.0  # over the range's own background: an amplitude S/N of about 5
_WEAKEST = 0.004  # of the stronger range's peak power: harmonics, combinations and leakage seldom reach it


@kernel
def has_both_kinds_of_mode(psd: Floats, step_uhz: float) -> bool:
    _, slow_level, slow_peak = levels(band(psd, step_uhz, *_GRAVITY_UHZ))
    _, fast_level, fast_peak = levels(band(psd, step_uhz, *_PRESSURE_UHZ))
    clear = slow_peak > _CONTRAST * slow_level and fast_peak > _CONTRAST * fast_level
    return clear and min(slow_peak, fast_peak) > _WEAKEST * max(slow_peak, fast_peak)
