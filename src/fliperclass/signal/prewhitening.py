"""Prewhitening: finding the highest peaks of a spectrum, and subtracting their sinusoids from the curve.

One FFT proposes many peaks. Each is then fitted on the true times, strongest first, so a side lobe has vanished by
the time that its turn comes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from fliperclass.compiled import inner, kernel
from fliperclass.signal.aliases import has_regular_gaps, may_have_regular_gaps, unaliased_series
from fliperclass.signal.robust import mean_square, quantile, sample
from fliperclass.signal.sampling import grid_places
from fliperclass.signal.sinusoid import highest_bin, improve, refine, subtract
from fliperclass.signal.transform import grid_size
from fliperclass.units import Floats

_NOISE_BINS = 32  # the noise is a median over this many independent frequencies, or
_NOISE_REACH = 0.2  # over this share of the frequency, if that is more
_RANGE_A_ROUND = 0.03  # in power; weaker peaks wait until the stronger ones' side lobes are gone
_MOST_HARMONICS = 16
_MOST_SWEEPS = 20
_CROWDED, _CLEARED = 1.3, 6.0  # in power, over the usual noise
_SETTLED = 0.98
_PRECISION = 3e-6  # of the largest amplitude: the rounding of single precision, for curves without noise
_MEAN_AMPLITUDE = 1.0645  # over the median amplitude, in Gaussian noise: sqrt(π / (4 ln 2))


class Sinusoids(NamedTuple):
    """Terms a·cos(2πf(t − origin)) + b·sin(2πf(t − origin)), in the order found, and the curve that they leave."""

    per_day: Floats
    cos_ppm: Floats
    sin_ppm: Floats
    noise_ppm: Floats  # the mean amplitude of the residual's spectrum around each frequency
    origin_d: float  # the mean time, where phase and frequency are uncorrelated
    residual_ppm: Floats

    @property
    def amplitude_ppm(self) -> Floats:
        return np.hypot(self.cos_ppm, self.sin_ppm)


def prewhiten(
    time_d: Floats,
    flux_ppm: Floats,
    step_d: float,
    *,
    snr: float = 5.0,
    related_snr: float | None = None,
    crowded_snr: float | None = None,
    lowest_per_day: float = 0.0,
    highest_per_day: float = np.inf,
    most: int = 100,
    without_trend: Callable[[Floats], Floats] | None = None,
) -> Sinusoids:
    """Subtract sinusoids until no peak stands above the noise around it.

    Parameters
    ----------
    time_d, flux_ppm : arrays
        The curve, best without its slow trend. It is left as it is.
    step_d : float
        The cadence, whose Nyquist frequency ends the search.
    snr : float
        The least amplitude of a peak, over the mean amplitude of the noise around it.
    related_snr : float, optional
        A lower limit for harmonics of the strongest sinusoid, and for peaks within three bins of one already taken,
        which is how a changing amplitude shows. With a high `snr`, this spares stochastic modes.
    crowded_snr : float, optional
        A lower limit wherever the noise is well above its usual level, since a crowd of peaks raises the median by
        which each is judged. Sinusoids that do not pass `snr` in the end are put back.
    lowest_per_day, highest_per_day : float
        The range to search.
    most : int
        The largest number of sinusoids.
    without_trend : function, optional
        Applied to the residual before each round. A trend that is fitted only once takes up some of every strong
        sinusoid, and leaves false slow peaks.
    """
    span_d, origin_d = time_d[-1] - time_d[0], float(time_d.mean())
    places, strays = grid_places(time_d, step_d)
    finer = 3 if strays else 1  # times off the grid are rounded to a third of a step
    if strays:
        places = grid_places(time_d, step_d / finer)[0]
    oversampling = 2 if len(time_d) * step_d > 0.7 * span_d else 4  # long gaps raise aliases beside each peak
    size = grid_size(oversampling * places[-1] + 2)
    step_per_day = finer / (size * step_d)
    first, last = max(1, int(lowest_per_day / step_per_day)), int(min(highest_per_day / step_per_day, size / finer / 2))
    residual, series = flux_ppm - flux_ppm.mean(), np.zeros(size, np.float32)
    terms, count = np.zeros((most, 3)), 0
    resolution_bins = 1 / (min(span_d, 1.5 * len(time_d) * step_d) * step_per_day)
    aliased = not strays and may_have_regular_gaps(places, step_d) and has_regular_gaps(places, step_d, size)

    def spectrum() -> tuple[Floats, Floats]:
        if without_trend:
            for _ in range(_MOST_SWEEPS):  # the trend and the sinusoids are fitted in turn
                variance, residual[:] = mean_square(residual), without_trend(residual)
                if mean_square(residual) >= _SETTLED * variance:
                    break
                _refit(time_d, residual, origin_d, terms[:count], _SETTLED)
        if aliased:  # red noise would leave peaks at the frequencies of the gaps
            series[: int(places[-1]) + 1] = unaliased_series(places, residual, step_d)
        else:
            place(places, residual, series)
        power = power_of(fft.rfft(series)[: size // (2 * finer) + 1], (2 / len(time_d)) ** 2)
        return power, noise_power(power, resolution_bins)

    def take(power: Floats, limit: Floats) -> int:
        search = (step_per_day, first, last, snr, related_snr or snr)
        return _take_peaks(time_d, residual, origin_d, power, limit, *search, terms, count)

    power, noise = spectrum()
    while (more := take(power, noise)) > count:
        count = more
        power, noise = spectrum()
    continuum, usual = noise, quantile(sample(noise, 63), 0.3)
    lower = ((crowded_snr or snr) / snr) ** 2
    while crowded_snr and (more := take(power, np.maximum(_CROWDED * usual, lower * noise))) > count:
        count = more
        power, noise = spectrum()
    terms, noise_ppm = terms[:count], np.empty(0)
    while len(terms):
        # Now until a sweep gains less than a tenth of a squared error per sinusoid.
        _refit(time_d, residual, origin_d, terms, 1 - (1 + 0.1 * len(terms)) / len(time_d))
        # A crowd of modes leaves the usual noise. Where more is left, the sinusoids have only eaten into red noise.
        noise = np.where(noise < _CLEARED * usual, noise, np.maximum(noise, continuum))
        noise_ppm = _noise_at(terms[:, 0] / step_per_day, noise, resolution_bins)
        weak = np.hypot(terms[:, 1], terms[:, 2]) < snr * noise_ppm
        if not crowded_snr or not weak.any():
            break
        for per_day, a, b in terms[weak]:  # they were noise, and the others must stand out of them too
            angle = 2 * np.pi * per_day * (time_d - origin_d)
            residual += a * np.cos(angle) + b * np.sin(angle)
        terms, noise_ppm, noise = terms[~weak], noise_ppm[~weak], spectrum()[1]
    per_day, cos_ppm, sin_ppm = terms.T.copy()
    return Sinusoids(per_day, cos_ppm, sin_ppm, noise_ppm, origin_d, residual)


def _noise_at(bins: Floats, noise: Floats, resolution_bins: float) -> Floats:
    """The noise's mean amplitude at the fitted peaks, with what their fits took from it.

    Each takes three of the degrees of freedom around it, of which an independent frequency has two.
    """
    reach, ordered = 0.5 * np.maximum(_NOISE_BINS * resolution_bins, _NOISE_REACH * bins), np.sort(bins)
    centre = np.maximum(bins, reach)
    near = ordered.searchsorted(centre + reach) - ordered.searchsorted(centre - reach)
    free = np.maximum(1 - 1.5 * near * resolution_bins / (2 * reach), 0.2)
    return np.sqrt(noise.take(np.rint(bins).astype(np.int64), mode="clip") / free**1.5)


@kernel
def remove_peaks(time_d: Floats, flux: Floats, psd: Floats, step_per_day: float, peaks: Floats) -> None:
    """Subtract the highest peaks of `psd` from `flux`; each row of `peaks` gets a frequency and an amplitude.

    This takes a fixed number of peaks, significant or not. Trained models rest on its exact values.
    """
    for p in range(len(peaks)):
        k = highest_bin(psd, 1)
        peaks[p, 0] = refine(time_d, flux, k * step_per_day)
        peaks[p, 1] = subtract(time_d, flux, peaks[p, 0])[0]
        for near in range(max(k - 1, 0), min(k + 2, len(psd))):
            psd[near] = 0.0


@kernel
def place(places: Floats, flux: Floats, series: NDArray[np.float32]) -> None:
    """Put the flux at its places on an even grid."""
    for i in range(len(flux)):
        series[np.uint64(places[i])] = flux[i]


@kernel
def power_of(sums: NDArray[np.complex64], scale: float) -> Floats:
    psd = np.empty(len(sums))
    for k in range(len(sums)):
        psd[k] = scale * (np.float64(sums[k].real) ** 2 + np.float64(sums[k].imag) ** 2)
    return psd


@kernel
def noise_power(power: Floats, resolution_bins: float) -> Floats:
    """The square of the noise's mean amplitude at each bin, from medians in overlapping windows."""
    noise = np.empty(len(power))
    last = len(power) - 1
    previous, previous_level, node = 0, 0.0, 0
    while True:
        widest = min(_NOISE_BINS * resolution_bins, 0.5 * _NOISE_BINS * resolution_bins + node)  # red noise is steep
        reach = int(0.5 * max(widest, _NOISE_REACH * node)) + 1
        low = max(min(node - reach, last - 2 * reach), min(1, last))
        level = _MEAN_AMPLITUDE**2 * quantile(sample(power[low : node + reach], 127), 0.5)
        slope = (level - previous_level) / max(node - previous, 1)
        for k in range(previous, node + 1):
            noise[k] = level - slope * (node - k)
        if node == last:
            return noise
        previous, previous_level, node = node, level, min(node + reach, last)


@kernel
def _take_peaks(
    time_d: Floats,
    residual: Floats,
    origin_d: float,
    power: Floats,
    noise: Floats,
    step_per_day: float,
    first: int,
    last: int,
    snr: float,
    related_snr: float,
    terms: Floats,
    count: int,
) -> int:
    """One round: add rows of (frequency, a, b) to `terms` from `count` on, refit them all, and return the new count."""
    span_d = time_d[-1] - time_d[0]
    floor = _PRECISION**2 * (terms[0, 1] ** 2 + terms[0, 2] ** 2)
    bins, heights, found = np.empty(len(power) // 2 + 1), np.empty(len(power) // 2 + 1), 0
    for k in range(first, min(last + 1, len(power) - 1)):
        if power[k] <= related_snr**2 * max(noise[k], floor) or power[k] <= power[k - 1] or power[k] < power[k + 1]:
            continue
        if power[k] > snr**2 * noise[k] or _is_related(k * step_per_day, terms[:count], span_d):
            below, here, above = np.sqrt(power[k - 1]), np.sqrt(power[k]), np.sqrt(power[k + 1])
            shift = 0.5 * (above - below) / (2 * here - below - above)  # to the top of a parabola
            bins[found], heights[found] = k + shift, (here + 0.25 * (above - below) * shift) ** 2
            found += 1
    before, highest = count, 0.0
    while count < len(terms) and found:
        best = 0
        for c in range(found):
            if heights[c] > heights[best]:
                best = c
        per_day, height = bins[best] * step_per_day, heights[best]
        found -= 1
        bins[best], heights[best] = bins[found], heights[found]
        if height < _RANGE_A_ROUND * highest:
            break
        term = terms[count]
        term[0], term[1], term[2] = per_day, 0.0, 0.0
        if improve(time_d, residual, origin_d, term, 0.5 * height):
            improve(time_d, residual, origin_d, term, 0.0)
            count, highest = count + 1, max(highest, height)
    if count > before:
        _refit(time_d, residual, origin_d, terms[:count], _SETTLED)
    return count


@kernel
def _refit(time_d: Floats, residual: Floats, origin_d: float, terms: Floats, settled: float) -> None:
    """Improve each term in turn, until a sweep leaves the share `settled` of the variance. Close pairs take longest."""
    for _ in range(_MOST_SWEEPS):
        variance = mean_square(residual)
        for row in range(len(terms)):
            improve(time_d, residual, origin_d, terms[row], 0.0)
        if mean_square(residual) >= settled * variance:
            break


@inner
def _is_related(per_day: float, terms: Floats, span_d: float) -> bool:
    for row in range(len(terms)):
        if abs(per_day - terms[row, 0]) * span_d < 3:
            return True
    if len(terms) == 0:
        return False
    half = 0.5 * terms[0, 0]  # a binary's strongest peak is at twice its orbital frequency
    multiple = np.rint(per_day / half)
    return multiple <= 2 * _MOST_HARMONICS and abs(per_day - multiple * half) * span_d < 0.5
