"""Periods, coherent peaks and second signals, for stars that vary in other ways than the Sun."""

from fliperclass.variability.peak_list import Peaks, peaks
from fliperclass.variability.periods import period
from fliperclass.variability.planets import Transits, transits, without_transits
from fliperclass.variability.result import Period, format_period
from fliperclass.variability.second_signals import flags

__all__ = ["Peaks", "Period", "Transits", "flags", "format_period", "peaks", "period", "transits", "without_transits"]
