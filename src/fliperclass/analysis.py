"""The analysis of one star. It needs no model; rows, plots, exports and estimators all read it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from math import isnan
from typing import TYPE_CHECKING

from fliperclass import seismology, variability
from fliperclass.errors import InputError
from fliperclass.features import Features, combine, describe
from fliperclass.inputs import check_magnitude
from fliperclass.inputs.selection import Data
from fliperclass.known import KnownParameters
from fliperclass.lightcurve import LightCurve
from fliperclass.signal import Segment, segments
from fliperclass.signal.joining import joined_curve, joined_spectrum
from fliperclass.spectrum import Spectrum

if TYPE_CHECKING:
    import pandas


class Analysis:
    """One star's cleaned segments, and what is measured from them. Each result is computed when it is first read.

    Attributes
    ----------
    star_id : str
    known : KnownParameters
        Teff, magnitude, radius and log g from the caller, the catalogue or the headers.
    data : list of LightCurve or Spectrum
        What was read and could be used, before cleaning.
    unusable : list of (LightCurve or Spectrum, InputError)
        What was read and could not be used, with the cause.
    segments : list of Segment
        The cleaned pieces of about one sector, each with its own spectrum.
    features : list of Features
        The FliPer values and other features of each segment.
    class_name : str
        The star's class, once it has been named. It decides which period is meant.
    """

    class_name = ""

    def __init__(
        self, star_id: str, data: Sequence[Data], known: KnownParameters, numax_range: tuple[float, float] | None = None
    ) -> None:
        self.star_id, self.known, self.numax_range = star_id, known, numax_range
        self.data: list[Data] = []
        self.unusable: list[tuple[Data, InputError]] = []
        self.segments: list[Segment] = []
        self.features: list[Features] = []
        self._periods: dict[str, variability.Period] = {}
        for each in data:
            try:
                if not isnan(known.mag) and known.mag != each.meta.mag:
                    check_magnitude(_with_magnitude(each, known.mag))
                pieces = segments(each)
                self.features += [describe(piece, known.mag) for piece in pieces]
            except InputError as error:
                self.unusable.append((each, error))
            else:
                self.segments += pieces
                self.data.append(each)

    def __repr__(self) -> str:
        return f"<Analysis of {self.star_id or 'a star without an id'}: {len(self.segments)} segment(s)>"

    @property
    def teff(self) -> float:
        """The effective temperature in K, or NaN."""
        return self.known.teff

    @cached_property
    def summary(self) -> Features:
        """The FliPer values and the highest peak of the star as a whole."""
        return combine(self.features)

    @cached_property
    def curve(self) -> LightCurve:
        """The cleaned light curve of all sectors, in ppm. It keeps its eclipses and slow variation."""
        return joined_curve(self.segments)

    @cached_property
    def spectrum(self) -> Spectrum:
        """The power spectral density of all sectors at full resolution, in ppm²/µHz."""
        return joined_spectrum(self.segments)

    @cached_property
    def detection(self) -> seismology.Detection:
        """The test for solar-like oscillations, with the fit behind it."""
        return seismology.detect(self.segments, self.teff, self.numax_range)

    @cached_property
    def seismic(self) -> seismology.Seismic:
        """That test and what follows from it: numax, Δν, the fit, mass and radius."""
        known = self.known
        return seismology.interpret(self.detection, known.teff, known.teff_err, known.radius, known.logg)

    @property
    def periodicity(self) -> variability.Period:
        """The period that goes with `class_name`, with its error, its kind and the epoch of an eclipse."""
        if (name := self.class_name) not in self._periods:
            self._periods[name] = variability.period(self.segments, name)
        return self._periods[name]

    @cached_property
    def transits(self) -> variability.Transits | None:
        """The period, epoch, depth and duration of a planet's transits, if they show singly."""
        return variability.transits(self.segments)

    @property
    def period(self) -> float:
        """In days: orbital for a binary, of rotation for a rotator, of the main mode for a pulsator; else NaN."""
        return self.periodicity.days

    @property
    def period_err(self) -> float:
        """The 1σ error of `period`, in days."""
        return self.periodicity.error_d

    @cached_property
    def peaks(self) -> "pandas.DataFrame":
        """The coherent peaks, strongest first: frequency (µHz), amplitude (ppm), phase, errors and signal-to-noise."""
        import pandas

        return pandas.DataFrame(variability.peaks(self.segments)._asdict())


def _with_magnitude(data: Data, mag: float) -> Data:
    """A copy, since the data may be the caller's own object."""
    data = copy(data)
    data.meta = replace(data.meta, mag=mag)
    return data
