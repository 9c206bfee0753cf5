"""All of a segment's features, as one vector whose elements are known by name."""

from functools import cached_property
from math import log10

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import kernel
from fliperclass.features.bands import HIGH_BANDS, high_bands
from fliperclass.features.erasure import erased_ppm
from fliperclass.features.events import EVENTS, describe_events
from fliperclass.features.fliper import FLIPER_NAMES, Fliper, log_fliper
from fliperclass.features.hybrid import has_both_kinds_of_mode
from fliperclass.features.layout import family, log_ratio, scalars
from fliperclass.features.series import SERIES, describe_series, white_ppm
from fliperclass.features.surrogate import surrogate
from fliperclass.features.texture import SCALES, SPREAD, scales, spread
from fliperclass.signal.robust import compress, mean, mean_square
from fliperclass.signal.segment import Segment, segment
from fliperclass.signal.transform import grid_size
from fliperclass.signal.trend import detrended
from fliperclass.units import SECONDS_PER_DAY, Floats

FEATURES = (
    family("fliper", dict.fromkeys(FLIPER_NAMES, "the FliPer values"))
    + scalars("the noise level", "noise")
    + scalars("", "cadence", "span", "duty", "from_spectrum")  # no words: they never explain a class
    + scalars("a slow variation in the raw flux", "erased")
    + scalars("the slow trend", "trend", "trend_over_rest")
    + SPREAD.within("whole", "whole_", "the spread of the flux")
    + SCALES
    + EVENTS
    + HIGH_BANDS
    + SERIES.within("masked", "")
)
_LOWEST_FLOOR = 1e-6  # ppm²/µHz; keeps a curve without any noise finite


class SurveyFeatures:
    """What the survey method reads of one segment. Nothing is measured until it is asked for."""

    def __init__(self, given: Segment, fliper: Fliper) -> None:
        self._given, self._fliper = given, fliper

    @cached_property
    def vector(self) -> Floats:
        """The features in the order of `FEATURES`."""
        given, fliper = self._given, self._fliper
        piece = given if given.curve else segment(surrogate(given.spectrum))
        curve, masked, bins = piece.curve, piece.calm, piece.bins
        assert curve and bins
        step_d = masked.cadence_s / SECONDS_PER_DAY
        erased = 0.0 if curve.raw_ppm is None else erased_ppm(curve.flux_ppm, curve.raw_ppm, step_d)
        floor = max(fliper.floor, _LOWEST_FLOOR)
        records = np.zeros(1, FEATURES.dtype)
        sampling = masked.cadence_s, masked.span_d, masked.duty, piece is not given
        _describe_spectrum(masked.psd, masked.step_uhz, fliper.values + fliper.noise, floor, *sampling, erased, records)
        time_d, rest = _describe_curve(bins.time_d, bins.flux_ppm, bins.events_ppm, bins.width_d, floor, records)
        size = grid_size(masked.span_d / bins.width_d + 3)
        describe_series(time_d, rest, bins.width_d, size, masked.psd, masked.step_uhz, floor, records["masked"])
        return records.view(np.float64)

    @property
    def hybrid(self) -> bool:
        """Whether peaks stand among both the gravity and the pressure modes."""
        return has_both_kinds_of_mode(self._given.calm.psd, self._given.calm.step_uhz)


@kernel
def _describe_spectrum(
    psd: Floats,
    step_uhz: float,
    band_means: Floats,
    floor: float,
    cadence_s: float,
    span_d: float,
    duty: float,
    from_spectrum: bool,
    erased_ppm: float,
    records: NDArray[np.void],
) -> None:
    out = records[0]
    for b in range(len(band_means)):
        out.fliper[b] = log_fliper(band_means[b], floor)
    out.noise, out.cadence, out.span, out.duty = log10(floor), log10(cadence_s), log10(span_d), duty
    out.from_spectrum, out.erased = from_spectrum, log10(1 + erased_ppm / 1000)
    high_bands(psd, step_uhz, floor, out)


@kernel
def _describe_curve(
    all_time_d: Floats, all_flux: Floats, events_ppm: Floats, width_d: float, floor: float, records: NDArray[np.void]
) -> tuple[Floats, Floats]:
    """Describe the half-hour bins in time. Returns those outside eclipses and flares, less the slow trend."""
    out = records[0]
    outside = np.empty(len(events_ppm), np.bool_)
    for b in range(len(outside)):
        outside[b] = events_ppm[b] == 0
    time_d, flux = compress(all_time_d, outside), compress(all_flux, outside)
    if 4 * len(time_d) < len(all_time_d):
        time_d, flux = all_time_d, all_flux
    rest, level, trend = detrended(time_d, flux), mean(flux), 0.0
    for b in range(len(flux)):
        trend += (flux[b] - level - rest[b]) ** 2 / len(flux)
    rms_ppm = np.sqrt(mean_square(rest)) + 1e-3
    out.trend, out.trend_over_rest = 0.5 * np.log10(trend + 1), log_ratio(np.sqrt(trend) + 0.01 * rms_ppm, rms_ppm)
    spread(all_time_d, rest if len(time_d) == len(all_time_d) else detrended(all_time_d, all_flux), out.whole)
    scales(time_d, flux, width_d, white_ppm(floor, width_d), out)
    describe_events(all_time_d, events_ppm, -1.0, rms_ppm, out.dips)
    describe_events(all_time_d, events_ppm, 1.0, rms_ppm, out.flares)
    return time_d, rest
