"""The analysis of one star. It needs no model; rows, plots, exports and estimators all read it."""

from collections.abc import Sequence
from functools import cached_property

from fliperclass import seismology
from fliperclass.errors import InputError
from fliperclass.features import Features, combine, describe
from fliperclass.known import KnownParameters
from fliperclass.lightcurve import LightCurve
from fliperclass.signal import Segment, segments
from fliperclass.signal.joining import joined_curve, joined_spectrum
from fliperclass.spectrum import Spectrum

Data = LightCurve | Spectrum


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
        for each in data:
            try:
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
    def seismic(self) -> seismology.Seismic:
        """The test for solar-like oscillations and what follows from it: numax, Δν, the fit, mass and radius."""
        known = self.known
        return seismology.analyse(
            self.segments,
            known.teff,
            known.teff_err,
            radius_rsun=known.radius,
            logg=known.logg,
            numax_range=self.numax_range,
        )
