"""A sector-length piece of a star's data, cleaned and transformed."""

from dataclasses import dataclass

from fliperclass.lightcurve import LightCurve
from fliperclass.spectrum import Spectrum


@dataclass(slots=True)
class Segment:
    curve: LightCurve | None  # without instrumental faults, but with eclipses and slow trends; None for a spectrum
    spectrum: Spectrum  # of `curve`, less the trends slower than 20 days
    calm: Spectrum  # the same without eclipses, transits and flares; `spectrum` itself where there are none
