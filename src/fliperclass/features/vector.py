"""All of a segment's features, as one vector whose elements are known by name."""

from math import log10

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.features.bands import HIGH_BANDS, LOW_POWER, high_bands, low_power
from fliperclass.features.corrected import CORRECTED, describe_corrected
from fliperclass.features.erasure import erased_ppm
from fliperclass.features.events import EVENTS, describe_events
from fliperclass.features.fliper import FLIPER_NAMES, Fliper, log_fliper
from fliperclass.features.hybrid import has_both_kinds_of_mode
from fliperclass.features.layout import Record, family, log_ratio, scalars
from fliperclass.features.prewhitened import PREWHITENED, describe_prewhitened
from fliperclass.features.surrogate import surrogate
from fliperclass.features.texture import SCALES, SPREAD, scales, spread
from fliperclass.robust import compress, mean, mean_square, singles
from fliperclass.signal.segment import Segment, segment
from fliperclass.signal.transform import grid_size
from fliperclass.signal.trend import SLOWEST_D, detrended
from fliperclass.units import SECONDS_PER_DAY, Floats

# The cheap features, which are enough to show that a star is quiet.
OUTLINE = (
    family("fliper", dict.fromkeys(FLIPER_NAMES, "the FliPer values"))
    + scalars("the noise level", "noise")
    + scalars("", "cadence", "span", "duty", "from_spectrum", "high_pass", "low_pass")  # these never explain a class
    + scalars("a slow variation in the raw flux", "erased")
    + scalars("the slow trend", "trend", "trend_over_rest")
    + EVENTS
    + LOW_POWER.within("low", "")
    + HIGH_BANDS
)
FEATURES = OUTLINE + SPREAD.within("whole", "whole_", "the spread of the flux") + SCALES + PREWHITENED + CORRECTED
_RECORD = np.dtype((np.record, FEATURES.dtype))

SMOOTHING_SCALE_UHZ = 5000.0  # `low_pass` is log10(1 + this / the band's top), and so zero for an unfiltered curve
_LOWEST_FLOOR = 1e-6  # ppm²/µHz; keeps a curve without any noise finite


class SurveyFeatures:
    """What the survey method reads of one segment. Nothing is measured until it is asked for."""

    __slots__ = ("_fliper", "_given", "_is_complete", "_piece", "_vector")

    def __init__(self, given: Segment, fliper: Fliper) -> None:
        self._given, self._fliper, self._is_complete = given, fliper, False
        self._vector: Floats | None = None

    @property
    def outline(self) -> Floats:
        """A vector in the order of `FEATURES`, in which only those of `OUTLINE` need be filled."""
        if self._vector is None:
            given, fliper = self._given, self._fliper
            self._piece = piece = given if given.curve else segment(surrogate(given.spectrum))
            curve, masked, bins = piece.curve, piece.masked, piece.bins
            assert curve and bins
            step_d = masked.cadence_s / SECONDS_PER_DAY
            erased = 0.0 if curve.raw_ppm is None else erased_ppm(curve.flux_ppm, curve.raw_ppm, step_d)
            self._vector = np.zeros(len(FEATURES.column))
            data = masked.cadence_s, masked.span_d, masked.duty, float(piece is not given), *given.passband, erased
            noise = fliper.values, fliper.noise, max(fliper.floor, _LOWEST_FLOOR)
            _outline(*bins[:3], masked.psd, masked.step_uhz, *noise, *data, self._vector)
        return self._vector

    @property
    def vector(self) -> Floats:
        """All the features, in the order of `FEATURES`."""
        vector = self.outline
        if not self._is_complete:
            masked, bins = self._piece.masked, self._piece.bins
            assert bins
            floor, size = max(self._fliper.floor, _LOWEST_FLOOR), grid_size(masked.span_d / bins.width_d + 3)
            _complete(*bins[:3], bins.width_d, size, masked.psd, masked.step_uhz, floor, vector)
            self._is_complete = True
        return vector

    @property
    def hybrid(self) -> bool:
        """Whether peaks stand among both the gravity and the pressure modes."""
        return has_both_kinds_of_mode(self._given.masked.psd, self._given.masked.step_uhz)


@kernel
def _outline(
    all_time_d: Floats,
    all_flux: Floats,
    events_ppm: Floats,
    psd: Floats,
    step_uhz: float,
    fliper_values: Floats,
    noise: float,
    floor: float,
    cadence_s: float,
    span_d: float,
    duty: float,
    from_spectrum: float,
    low_uhz: float,
    high_uhz: float,
    erased_ppm: float,
    vector: Floats,
) -> None:
    out = named(vector)
    for b in range(len(fliper_values)):
        out.fliper[b] = log_fliper(fliper_values[b] + noise, floor)
    out.noise = log10(floor)
    low_power(psd, step_uhz, floor, out.low)
    high_bands(psd, step_uhz, floor, out)
    out.cadence, out.span, out.duty, out.from_spectrum = log10(cadence_s), log10(span_d), duty, from_spectrum
    out.high_pass, out.low_pass = log10(1 + low_uhz), log10(1 + SMOOTHING_SCALE_UHZ / high_uhz)
    out.erased = log10(1 + erased_ppm / 1000)
    _, flux, rest = _outside_events(all_time_d, all_flux, events_ppm)
    level, trend = mean(flux), 0.0
    for b in range(len(flux)):
        trend += (flux[b] - level - rest[b]) ** 2 / len(flux)
    rms_ppm = np.sqrt(mean_square(rest)) + 1e-3
    out.trend, out.trend_over_rest = 0.5 * np.log10(trend + 1), log_ratio(np.sqrt(trend) + 0.01 * rms_ppm, rms_ppm)
    describe_events(all_time_d, events_ppm, -1.0, rms_ppm, out.dips)
    describe_events(all_time_d, events_ppm, 1.0, rms_ppm, out.flares)


@kernel
def _complete(
    all_time_d: Floats,
    all_flux: Floats,
    events_ppm: Floats,
    width_d: float,
    size: int,
    psd: Floats,
    step_uhz: float,
    floor: float,
    vector: Floats,
) -> None:
    out = named(vector)
    time_d, flux, rest = _outside_events(all_time_d, all_flux, events_ppm)
    whole = rest if len(time_d) == len(all_time_d) else detrended(all_time_d, all_flux, SLOWEST_D)
    spread(all_time_d, singles(whole, 0.0), out.whole)
    scales(time_d, flux, width_d, floor, out)
    describe_prewhitened(time_d, singles(rest, 0.0), width_d, size, psd, step_uhz, floor, out)
    describe_corrected(time_d, flux, width_d, size, out)


@inner
def named(vector: Floats) -> Record:
    """The features of a vector, as attributes."""
    return vector.view(_RECORD)[0]


@inner
def _outside_events(time_d: Floats, flux: Floats, events_ppm: Floats) -> tuple[Floats, Floats, Floats]:
    """The times of the bins outside eclipses and flares, their flux, and their flux less the slow trend."""
    outside, count = np.empty(len(flux), np.bool_), 0
    for b in range(len(flux)):
        outside[b] = events_ppm[b] == 0
        count += outside[b]
    if len(flux) <= 4 * count < 4 * len(flux):
        time_d, flux = compress(time_d, outside), compress(flux, outside)
    return time_d, flux, detrended(time_d, flux, SLOWEST_D)
