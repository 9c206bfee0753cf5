"""Prewhitening: finding the highest peaks of a spectrum, and subtracting their sinusoids from the curve.

One FFT proposes many peaks. Each is then fitted on the true times, strongest first, so a side lobe has vanished by
the time that its turn comes.
"""

from collections.abc import Callable

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.robust import mean, mean_square, singles
from fliperclass.signal.aliases import has_regular_gaps, may_have_regular_gaps, unaliased_series
from fliperclass.signal.background import noise_power
from fliperclass.signal.sampling import grid_places
from fliperclass.signal.sinusoid import highest_bin, improve, refine, subtract
from fliperclass.signal.transform import grid_power, grid_size, on_grid
from fliperclass.units import Floats, Mask, Singles

_RANGE_A_ROUND = 0.03  # in power; weaker peaks wait until the stronger ones' side lobes are gone
_MOST_HARMONICS = 16
_MOST_SWEEPS = 20
_SETTLED = 0.98
_PRECISION = 3e-6  # of the largest amplitude: the rounding of single precision, for curves without noise


class Prewhitening:
    """A curve from which sinusoids, a·cos(2πf(t − origin)) + b·sin(2πf(t − origin)), are subtracted in turn.

    Parameters
    ----------
    time_d, flux_ppm : arrays
        The curve, best without its slow trend. It is left as it is.
    step_d : float
        The cadence, whose Nyquist frequency ends the search.
    most : int
        The largest number of sinusoids.
    without_trend : function, optional
        Applied to the residual before each round. A trend that is fitted only once takes up some of every strong
        sinusoid, and leaves false slow peaks.

    Attributes
    ----------
    origin_d : float
        The mean time, where phase and frequency are uncorrelated.
    power, noise : ndarray
        The squared amplitudes in the residual's latest spectrum, and the square of their mean around each frequency.
    """

    def __init__(
        self,
        time_d: Floats,
        flux_ppm: Floats,
        step_d: float,
        most: int = 100,
        without_trend: Callable[[Floats], Floats] | None = None,
    ) -> None:
        self._time_d, self._step_d, self._without_trend = time_d, step_d, without_trend
        self.residual_ppm, self.origin_d, span_d, strays, gappy = _start(time_d, flux_ppm, step_d)
        self._finer = 3 if strays else 1  # times off the grid are rounded to a third of a step
        observed_d = len(time_d) * step_d
        oversampling = 2 if observed_d > 0.7 * span_d else 4  # long gaps raise aliases beside each peak
        self._size = grid_size(oversampling * round(self._finer * span_d / step_d) + 2)
        self._is_aliased = gappy and not strays and has_regular_gaps(grid_places(time_d, step_d)[0], step_d, self._size)
        self.step_per_day = self._finer / (self._size * step_d)
        self.resolution_bins = 1 / (min(span_d, 1.5 * observed_d) * self.step_per_day)
        self._terms, self._count = np.zeros((most, 3)), 0
        self._transform()

    @property
    def terms(self) -> Floats:
        """A row of frequency in cycles per day, a and b for each sinusoid, in the order found."""
        return self._terms[: self._count]

    def subtract_peaks(
        self, snr: float, related_snr: float | None = None, lowest_per_day: float = 0.0, noise: Floats | None = None
    ) -> bool:
        """One round, which returns whether it found any peak.

        Parameters
        ----------
        snr : float
            The least amplitude of a peak, over the mean amplitude of the noise around it.
        related_snr : float, optional
            A lower limit for harmonics of the strongest sinusoid, and for peaks within three bins of one already
            taken, which is how a changing amplitude shows. With a high `snr`, this spares stochastic modes.
        lowest_per_day : float
            Where the search starts.
        noise : ndarray, optional
            To judge the peaks by, in place of the attribute.
        """
        first, before = max(1, int(lowest_per_day / self.step_per_day)), self._count
        curve, limit = (self._time_d, self.origin_d, self.residual_ppm), self.noise if noise is None else noise
        self._count = _take_peaks(
            *curve, self.power, limit, self.step_per_day, first, snr, related_snr or snr, self._terms, before
        )
        if self._count > before:
            self._transform()
        return self._count > before

    def refit(self) -> None:
        """Improve all sinusoids together, until a sweep gains less than a tenth of a squared error for each."""
        self._refit(1 - (1 + 0.1 * self._count) / len(self._time_d))

    def put_back(self, which: Mask) -> None:
        """Undo some of the sinusoids."""
        for per_day, a, b in self.terms[which]:
            angle = 2 * np.pi * per_day * (self._time_d - self.origin_d)
            self.residual_ppm += a * np.cos(angle) + b * np.sin(angle)
        kept = self.terms[~which]
        self._terms[: len(kept)], self._count = kept, len(kept)
        self._transform()

    def _refit(self, settled: float) -> None:
        _refit(self._time_d, self.origin_d, self.residual_ppm, self.terms, settled)

    def _transform(self) -> None:
        time_d, residual, step_d = self._time_d, self.residual_ppm, self._step_d
        if self._without_trend:
            for _ in range(_MOST_SWEEPS):  # the trend and the sinusoids are fitted in turn
                variance, residual[:] = mean_square(residual), self._without_trend(residual.astype(float))
                if mean_square(residual) >= _SETTLED * variance:
                    break
                self._refit(_SETTLED)
        if self._is_aliased:  # red noise would leave peaks at the frequencies of the gaps
            filled = unaliased_series(grid_places(time_d, step_d)[0], residual.astype(float), step_d)
            time_d, residual = np.arange(len(filled), dtype=float) * step_d, filled.astype(np.float32)
        grid = step_d / self._finer, self._size, self._size // (2 * self._finer) + 1
        self.power, self.noise = _spectrum(time_d, residual, len(self._time_d), *grid, self.resolution_bins)


@kernel
def _start(time_d: Floats, flux: Floats, step_d: float) -> tuple[Singles, float, float, int, bool]:
    """The first residual, the mean time, the span, the points off the grid, and whether gaps may be regular."""
    places, strays = grid_places(time_d, step_d)
    residual, span_d = singles(flux, mean(flux)), time_d[-1] - time_d[0]
    return residual, mean(time_d), span_d, strays, may_have_regular_gaps(places, step_d)


@kernel
def _spectrum(
    time_d: Floats, flux: Singles, points: int, step_d: float, size: int, bins: int, resolution_bins: float
) -> tuple[Floats, Floats]:
    power = grid_power(on_grid(time_d, flux, step_d, size), (2 / points) ** 2)[:bins]
    return power, noise_power(power, resolution_bins)


@inner
def remove_peaks(time_d: Floats, flux: Singles, psd: Floats, step_per_day: float, peaks: Floats) -> None:
    """Subtract the highest peaks of `psd` from `flux`; each row of `peaks` gets a frequency and an amplitude.

    This takes a fixed number of peaks, significant or not. Trained models rest on how it does so.
    """
    for p in range(len(peaks)):
        k = highest_bin(psd, 1)
        peaks[p, 0] = refine(time_d, flux, k * step_per_day)
        peaks[p, 1] = subtract(time_d, flux, peaks[p, 0])[0]
        for near in range(max(k - 1, 0), min(k + 2, len(psd))):
            psd[near] = 0.0


@kernel
def _take_peaks(
    time_d: Floats,
    origin_d: float,
    residual: Singles,
    power: Floats,
    noise: Floats,
    step_per_day: float,
    first: int,
    snr: float,
    related_snr: float,
    terms: Floats,
    count: int,
) -> int:
    """One round: add rows of (frequency, a, b) to `terms` from `count` on, refit them all, and return the new count."""
    span_d = time_d[-1] - time_d[0]
    floor = _PRECISION**2 * (terms[0, 1] ** 2 + terms[0, 2] ** 2)
    bins, heights, found = np.empty(len(power) // 2 + 1), np.empty(len(power) // 2 + 1), 0
    for k in range(first, len(power) - 1):
        if power[k] <= related_snr**2 * max(noise[k], floor) or power[k] <= power[k - 1] or power[k] < power[k + 1]:
            continue
        if power[k] > snr**2 * noise[k] or _is_related(k * step_per_day, terms[:count], span_d):
            below, here, above = np.sqrt(power[k - 1]), np.sqrt(power[k]), np.sqrt(power[k + 1])
            shift = 0.5 * (above - below) / (2 * here - below - above)  # to the top of a parabola
            bins[found], heights[found] = k + shift, (here + 0.25 * (above - below) * shift) ** 2
            found += 1
    before, highest, since_d = count, 0.0, singles(time_d, origin_d)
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
        if improve(time_d, origin_d, since_d, residual, term, 0.5 * height):
            improve(time_d, origin_d, since_d, residual, term, 0.0)
            count, highest = count + 1, max(highest, height)
    if count > before:
        _refit(time_d, origin_d, residual, terms[:count], _SETTLED)
    return count


@kernel
def _refit(time_d: Floats, origin_d: float, residual: Singles, terms: Floats, settled: float) -> None:
    """Improve each term in turn, until a sweep leaves the share `settled` of the variance. Close pairs take longest."""
    since_d = singles(time_d, origin_d)
    for _ in range(_MOST_SWEEPS):
        variance = mean_square(residual)
        for row in range(len(terms)):
            improve(time_d, origin_d, since_d, residual, terms[row], 0.0)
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
