"""All of the survey model's inputs for one segment, in one vector."""

from itertools import accumulate
from math import log10

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from fliperclass.compiled import kernel
from fliperclass.features.summary import Fliper
from fliperclass.features.wide import bands, events, main_peak, other_peaks, texture
from fliperclass.features.wide.bands import high_bands, low_bands
from fliperclass.features.wide.erasure import erased_ppm
from fliperclass.features.wide.events import describe_events
from fliperclass.features.wide.hybrid import has_both_kinds_of_mode
from fliperclass.features.wide.inputs import Inputs, log_ratio, named
from fliperclass.features.wide.main_peak import remove_main_peak
from fliperclass.features.wide.other_peaks import PEAKS_A_ROUND, ROUNDS, describe_peaks, power_of, remove_peaks
from fliperclass.features.wide.surrogate import surrogate
from fliperclass.features.wide.texture import scales, spread
from fliperclass.signal import Segment, segment
from fliperclass.signal.robust import compress, mean, mean_square
from fliperclass.signal.sinusoid import highest_bin, refine
from fliperclass.signal.transform import grid_size
from fliperclass.signal.trend import detrended
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats

_GROUPS: tuple[Inputs, ...] = (
    named("the FliPer values", ("fp07", "fp7", "fp20", "fp50"))
    | named("the noise level", ["noise"])
    | named("the sampling", ("cadence", "span", "duty", "from_spectrum"))
    | named("a slow variation in the raw flux", ["erased"]),
    named("its slow trend", ("trend", "trend_over_rest")),
    texture.spread_inputs("whole", "the spread of the flux"),
    texture.spread_inputs("calm", "the spread of the flux"),
    texture.spread_inputs("rest", "what the strongest peaks leave"),
    texture.SCALE_INPUTS,
    events.INPUTS,
    main_peak.INPUTS,
    other_peaks.INPUTS,
    bands.LOW_INPUTS,
    bands.HIGH_INPUTS,
)
INPUTS: Inputs = {name: words for group in _GROUPS for name, words in group.items()}
COLUMN = {name: column for column, name in enumerate(INPUTS)}
_TREND, _WHOLE, _CALM, _REST, _SCALES, _DIPS, _MAIN, _OTHERS, _LOW, _HIGH, _COUNT = accumulate(map(len, _GROUPS))
_FLARES = _DIPS + len(events.INPUTS) // 2
_LOWEST_FLOOR = 1e-6  # ppm²/µHz; keeps a curve without any noise finite
_FOLDS_WELL = -0.3  # log10 of the share of the variance that the main peak and its harmonics leave
_LEFT = COLUMN["left_by_harmonics"]


def wide_inputs(given: Segment, fliper: Fliper) -> tuple[Floats, float, bool]:
    """The inputs in the order of `INPUTS`; the period at which the curve folds well, or NaN; and if it is a hybrid."""
    piece = given if given.curve else segment(surrogate(given.spectrum))
    curve, calm, bins = piece.curve, piece.calm, piece.bins
    assert curve and bins
    step_d = calm.cadence_s / SECONDS_PER_DAY
    erased = 0.0 if curve.raw_ppm is None else erased_ppm(curve.flux_ppm, curve.raw_ppm, step_d)
    floor = max(fliper.floor, _LOWEST_FLOOR)
    out = np.empty(_COUNT)
    out[:4] = fliper_inputs(fliper.values + fliper.noise, floor)
    sampling = log10(calm.cadence_s), log10(calm.span_d), calm.duty, piece is not given
    out[4:_TREND] = log10(floor), *sampling, log10(1 + erased / 1000)
    size = grid_size(calm.span_d / bins.width_d + 3)
    time_d, rest, places, series, peaks, period_d = _before_prewhitening(
        bins.time_d, bins.flux_ppm, bins.events_ppm, bins.width_d, calm.psd, calm.step_uhz, floor, size, out
    )
    for done in range(ROUNDS):
        _prewhiten(fft.rfft(series), time_d, rest, places, bins.width_d, done, peaks, series)
    sums = fft.rfft(series)
    hybrid = _after_prewhitening(sums, time_d, rest, bins.width_d, peaks, calm.psd, calm.step_uhz, floor, out)
    return out, period_d if piece is given else np.nan, hybrid


@kernel
def fliper_inputs(band_means: Floats, floor: float) -> Floats:
    """FliPer values over the measured floor, never over the expected noise: no magnitude reaches the model."""
    inputs = np.empty(len(band_means))
    for b in range(len(inputs)):
        inputs[b] = np.log10(max(band_means[b] - floor, 0.0) + 0.1 * max(floor, _LOWEST_FLOOR))
    return inputs


@kernel
def _before_prewhitening(
    all_time_d: Floats,
    all_flux: Floats,
    events_ppm: Floats,
    width_d: float,
    psd: Floats,
    step_uhz: float,
    floor: float,
    size: int,
    out: Floats,
) -> tuple[Floats, Floats, Floats, NDArray[np.float32], Floats, float]:
    outside = np.empty(len(events_ppm), np.bool_)
    for b in range(len(outside)):
        outside[b] = events_ppm[b] == 0
    time_d, flux = compress(all_time_d, outside), compress(all_flux, outside)
    if 4 * len(time_d) < len(all_time_d):
        time_d, flux = all_time_d, all_flux
    rest, places, level = detrended(time_d, flux), np.empty(len(flux)), mean(flux)
    trend = 0.0
    for b in range(len(flux)):
        places[b] = np.rint((time_d[b] - time_d[0]) / width_d)
        trend += (flux[b] - level - rest[b]) ** 2 / len(flux)
    white_ppm, calm_ppm = np.sqrt(floor / (2 * 0.0864 * width_d)), np.sqrt(mean_square(rest)) + 1e-3
    out[_TREND], out[_TREND + 1] = 0.5 * np.log10(trend + 1), log_ratio(np.sqrt(trend) + 0.01 * calm_ppm, calm_ppm)
    spread(all_time_d, detrended(all_time_d, all_flux), out[_WHOLE:])
    spread(time_d, rest, out[_CALM:])
    scales(places, flux, white_ppm, out[_SCALES:])
    eclipse_period_d = describe_events(all_time_d, events_ppm, -1.0, calm_ppm, out[_DIPS:])
    describe_events(all_time_d, events_ppm, 1.0, calm_ppm, out[_FLARES:])

    peaks = np.empty((1 + ROUNDS * PEAKS_A_ROUND, 2))
    binned_psd = psd[: int(0.5 * UHZ_PER_CYCLE_A_DAY / width_d / step_uhz) + 1]
    per_day = refine(time_d, rest, highest_bin(binned_psd, 1) * step_uhz / UHZ_PER_CYCLE_A_DAY)
    amplitude, doubled = remove_main_peak(time_d, rest, per_day, 2 * white_ppm / np.sqrt(len(rest)), out[_MAIN:])
    peaks[0, 0], peaks[0, 1] = per_day, amplitude
    period_d = (1 + doubled) / per_day
    if out[_LEFT] > _FOLDS_WELL or 2 * period_d > time_d[-1] - time_d[0]:
        period_d = np.nan
    series = np.zeros(size, np.float32)
    _place(places, rest, series)
    return time_d, rest, places, series, peaks, period_d if np.isnan(eclipse_period_d) else eclipse_period_d


@kernel
def _place(places: Floats, flux: Floats, series: NDArray[np.float32]) -> None:
    for b in range(len(flux)):
        series[np.uint64(places[b])] = flux[b]


@kernel
def _prewhiten(
    sums: NDArray[np.complex64],
    time_d: Floats,
    rest: Floats,
    places: Floats,
    width_d: float,
    rounds_done: int,
    peaks: Floats,
    series: NDArray[np.float32],
) -> None:
    first = 1 + rounds_done * PEAKS_A_ROUND
    remove_peaks(time_d, rest, power_of(sums, 1.0), 1 / (len(series) * width_d), peaks[first : first + PEAKS_A_ROUND])
    _place(places, rest, series)


@kernel
def _after_prewhitening(
    sums: NDArray[np.complex64],
    time_d: Floats,
    rest: Floats,
    width_d: float,
    peaks: Floats,
    psd: Floats,
    step_uhz: float,
    floor: float,
    out: Floats,
) -> bool:
    width_ms = 0.0864 * width_d
    rest_psd, rest_step_uhz = power_of(sums, 2 * width_ms / len(rest)), 0.5 / ((len(sums) - 1) * width_ms)
    spread(time_d, rest, out[_REST:])
    describe_peaks(peaks, rest_psd, rest_step_uhz, 2 / (len(rest) * width_ms), out[_OTHERS:_LOW])
    low_bands(psd, step_uhz, rest_psd, rest_step_uhz, floor, out[_LOW:])
    high_bands(psd, step_uhz, floor, out[_HIGH:])
    return has_both_kinds_of_mode(psd, step_uhz)
