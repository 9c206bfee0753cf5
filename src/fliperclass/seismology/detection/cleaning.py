"""What is left of a segment without its eclipses, flares, systematics and coherent signals."""

from collections.abc import Sequence
from math import hypot, inf

import numpy as np

from fliperclass import scaling
from fliperclass.compiled import kernel
from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import Metadata
from fliperclass.robust import median
from fliperclass.seismology.detection.result import Cleaned, Removed, Sinusoid
from fliperclass.signal.background import noise_power
from fliperclass.signal.cutting import FEWEST_POINTS
from fliperclass.signal.dumps import without_dumps
from fliperclass.signal.joining import transformed
from fliperclass.signal.lines import without_lines
from fliperclass.signal.passband import find_passband
from fliperclass.signal.prewhitening import Prewhitening
from fliperclass.signal.segment import Segment
from fliperclass.signal.systematics import HIGHEST_CUTOFF_UHZ, without_drifts, without_transients
from fliperclass.signal.transform import grid_size, periodogram
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats, Integers

LOWEST_CUTOFF_UHZ = 0.8  # about a cubic in each of TESS's orbits
ABOVE_CUTOFF = 1.6  # the drifts' filter passes 90% of the power from here
ABOVE_HIGH_PASS, BELOW_SMOOTHING = 1.3, 0.5  # the same for the half-power edges of a passband

# A peak is coherent if it is far taller than any mode, or tall and stronger than all the modes of an order at its
# frequency. The first two are powers over the square of the mean amplitude around the peak.
TALL, TALLER_THAN_MODES, ORDERS = 30.0, 250.0, 3.0
SNR, RELATED_SNR = 6.0, 4.0  # where prewhitening then stops
MOST_SINUSOIDS = 30
MOST_ROUNDS = 3
BINARY_SHARE = 0.03  # where more is masked, any tall peak is taken for the binary's

# A δ Scuti star leaves a forest of weak modes. They are worth the time only where a giant may lie beneath them.
PULSATOR_MODES, PULSATOR_UHZ, PULSATOR_SNR = 6, 50.0, 4.8
GRANULATION_BAND_UHZ, LEAST_GRANULATION = (8.0, 28.0), 100.0  # the median there of a giant at 250 µHz, in ppm²/µHz

# Slow variation that is this many times stronger than the rest leaks through the gaps, and less will do where
# eclipses have left holes. Then the spectrum above FAST_UHZ
# comes from the curve with the drifts' cutoff at its highest.
LEAKING = 3.0
LEAKING_SHARE = 0.05  # of the points: holes of this much double the leak
FAST_UHZ = 1.7 * HIGHEST_CUTOFF_UHZ

LONGEST_GAP_D = 6.0
LONGEST_RUN_D = 100.0  # resolves an envelope at 2 µHz

# The variance in one radial order of a giant, as a power law: its value at 1 µHz, and its exponent.
_ORDER_PPM2, _AT_100 = (float(scaling.envelope_height(uhz) * scaling.dnu_from_numax(uhz)) for uhz in (1.0, 100.0))
_ORDER_EXPONENT = float(np.log(_AT_100 / _ORDER_PPM2) / np.log(100.0))


def cleaned(segment: Segment, cadence_s: float = 0.0) -> Cleaned:
    """Mask the eclipses and flares, then take out the systematics and the sinusoids in turn.

    Data that are faster than `cadence_s` are averaged to about that.
    """
    whole, curve, bins, (low_uhz, high_uhz) = segment.masked, segment.curve, segment.bins, segment.passband
    if curve is None or bins is None:
        return Cleaned(without_lines(whole), None, None, (ABOVE_HIGH_PASS * low_uhz, BELOW_SMOOTHING * high_uhz))
    time_d, flux_ppm = curve.time_d, curve.flux_ppm
    if whole is not segment.spectrum:
        time_d, flux_ppm = _outside_events(time_d, flux_ppm, bins.starts, bins.events_ppm)
    masked_share = 1 - len(time_d) / len(curve.time_d)
    like = whole
    if (points := int(1.01 * cadence_s / whole.cadence_s)) > 1:
        slow_d, slow_ppm = _averaged(time_d, flux_ppm, whole.cadence_s / SECONDS_PER_DAY, points)
        if len(slow_d) > max(0.7 * len(time_d) / points, FEWEST_POINTS):
            time_d, flux_ppm, like = slow_d, slow_ppm, _blank(slow_d, points * whole.cadence_s, whole.meta)
    left, orders = _Remainder(time_d, flux_ppm, like), 0.0 if masked_share > BINARY_SHARE else ORDERS
    rough = whole.psd[: int(like.nyquist_uhz / whole.step_uhz) + 2]
    steady, spectrum = left.prewhitened(orders, _has_coherent_peak(rough, whole.step_uhz, HIGHEST_CUTOFF_UHZ, orders))
    removed = Removed(left.sinusoids, masked_share, *_shape(left.rest_ppm, steady))
    fast, first = steady, int(FAST_UHZ / spectrum.step_uhz)
    if _leaks(spectrum.psd, first, LEAKING / (1 + masked_share / LEAKING_SHARE)):
        fast, above = _steady(time_d, without_drifts(time_d, left.rest_ppm, HIGHEST_CUTOFF_UHZ, 0.0)[0], like)
        spectrum.psd[first:] = above.psd[first:]
    if high_uhz < inf:  # a strong slow or coherent signal can make a curve look smoothed
        high_uhz = max(high_uhz, find_passband(spectrum, fast).high_uhz)
    band_uhz = max(ABOVE_HIGH_PASS * low_uhz, ABOVE_CUTOFF * left.cutoff_uhz), BELOW_SMOOTHING * high_uhz
    return Cleaned(spectrum, time_d, steady, band_uhz, removed, fast)


class _Remainder:
    """A curve from which sinusoids are being taken. Its drifts are fitted afresh, since they hold part of each."""

    def __init__(self, time_d: Floats, flux_ppm: Floats, like: Spectrum) -> None:
        self.time_d, self.flux_ppm, self.like = time_d, flux_ppm, like
        self.sinusoids: list[Sinusoid] = []
        self.rest_ppm, self.cutoff_uhz = without_drifts(time_d, flux_ppm, LOWEST_CUTOFF_UHZ, HIGHEST_CUTOFF_UHZ)

    def prewhitened(self, orders: float, is_coherent: bool) -> tuple[Floats, Spectrum]:
        """The steady curve and its spectrum, once no coherent peak is left or the limits are reached.

        If the curve is already known to be coherent, that saves a spectrum.
        """
        is_done = is_coherent and self._subtract(SNR, self.cutoff_uhz, MOST_SINUSOIDS)
        steady, spectrum = _steady(self.time_d, self.rest_ppm, self.like)
        for _ in range(MOST_ROUNDS):
            if is_done or not _has_coherent_peak(spectrum.psd, spectrum.step_uhz, self.cutoff_uhz, orders):
                break
            is_done = self._subtract(SNR, self.cutoff_uhz, MOST_SINUSOIDS - len(self.sinusoids))
            steady, spectrum = _steady(self.time_d, self.rest_ppm, self.like)
        if len(self.sinusoids) >= PULSATOR_MODES and self._hides_giant(spectrum):
            self._subtract(PULSATOR_SNR, PULSATOR_UHZ, MOST_SINUSOIDS)
            steady, spectrum = _steady(self.time_d, self.rest_ppm, self.like)
        return steady, spectrum

    def _subtract(self, snr: float, lowest_uhz: float, most: int) -> bool:
        """Returns whether to stop: no sinusoid was found, or as many as are allowed."""
        found = Prewhitening(self.time_d, self.rest_ppm, self.like.cadence_s / SECONDS_PER_DAY, most)
        while found.subtract_peaks(snr, RELATED_SNR, lowest_uhz / UHZ_PER_CYCLE_A_DAY):
            pass
        found.refit()
        terms = found.terms.tolist()
        self.sinusoids += [Sinusoid(per_day * UHZ_PER_CYCLE_A_DAY, hypot(a, b)) for per_day, a, b in terms]
        self.flux_ppm = self.flux_ppm - self.rest_ppm + found.residual_ppm
        self.rest_ppm, self.cutoff_uhz = without_drifts(
            self.time_d, self.flux_ppm, LOWEST_CUTOFF_UHZ, HIGHEST_CUTOFF_UHZ
        )
        return not 0 < len(terms) < most

    def _hides_giant(self, spectrum: Spectrum) -> bool:
        """Whether the sinusoids are a δ Scuti star's, with what may be a giant's granulation below them."""
        low, high = (int(uhz / spectrum.step_uhz) for uhz in GRANULATION_BAND_UHZ)
        fast = sum(frequency_uhz > PULSATOR_UHZ for frequency_uhz, _ in self.sinusoids)
        if not (low < high < len(spectrum.psd) // 2 and fast > 0.8 * len(self.sinusoids)):
            return False
        return median(spectrum.psd[low:high]) > max(LEAST_GRANULATION, 2 * median(spectrum.psd[high : 10 * high]))


def _blank(time_d: Floats, cadence_s: float, meta: Metadata) -> Spectrum:
    """A spectrum without power, on the grid that suits these times."""
    step_d, span_d = cadence_s / SECONDS_PER_DAY, float(time_d[-1] - time_d[0])
    size = grid_size(span_d / step_d + 2)
    return Spectrum(np.zeros(size // 2 + 1), UHZ_PER_CYCLE_A_DAY / (size * step_d), cadence_s, span_d, meta=meta)


def _steady(time_d: Floats, flux_ppm: Floats, like: Spectrum) -> tuple[Floats, Spectrum]:
    """A curve that is free of drifts, without its dumps and transients too, and its spectrum on the grid of another."""
    step_d = like.cadence_s / SECONDS_PER_DAY
    steady = _without_brief(time_d, flux_ppm, step_d)
    psd = periodogram(time_d, steady, step_d, 2 * (len(like.psd) - 1))
    duty = min(len(time_d) * step_d / like.span_d, 1.0)
    return steady, without_lines(Spectrum(psd, like.step_uhz, like.cadence_s, like.span_d, duty, like.meta))


@kernel
def _without_brief(time_d: Floats, flux: Floats, step_d: float) -> Floats:
    return without_transients(without_dumps(time_d, flux, step_d), step_d)


def joined(parts: Sequence[Cleaned]) -> list[Cleaned]:
    """Consecutive parts of one cadence transformed together, which resolves the envelopes of the largest giants."""
    runs: list[list[Cleaned]] = []
    for part in sorted(parts, key=lambda part: _ends_d(part)[0]):
        if runs and _continues(runs[-1], part):
            runs[-1].append(part)
        else:
            runs.append([part])
    return [run[0] if len(run) == 1 else _stitched(run) for run in runs]


def _ends_d(part: Cleaned) -> tuple[float, float]:
    return (inf, inf) if part.time_d is None else (part.time_d[0], part.time_d[-1])


def _continues(run: list[Cleaned], part: Cleaned) -> bool:
    first_d, last_d = _ends_d(part)
    return (
        0 < first_d - _ends_d(run[-1])[1] < LONGEST_GAP_D
        and last_d - _ends_d(run[0])[0] < LONGEST_RUN_D
        and abs(part.spectrum.cadence_s / run[0].spectrum.cadence_s - 1) < 0.01
    )


def _stitched(run: list[Cleaned]) -> Cleaned:
    time_d, flux_ppm = np.hstack([np.array([part.time_d, part.flux_ppm]) for part in run])
    first: Spectrum = run[0].spectrum
    spectrum = without_lines(transformed(LightCurve.from_ppm(time_d, flux_ppm, first.meta), first.cadence_s))
    lows_uhz, highs_uhz = zip(*(part.band_uhz for part in run), strict=True)
    removed = max((part.removed for part in run), key=lambda removed: len(removed.sinusoids))
    return Cleaned(spectrum, time_d, flux_ppm, (max(lows_uhz), min(highs_uhz)), removed, flux_ppm)


@kernel
def _outside_events(time_d: Floats, flux: Floats, starts: Integers, events: Floats) -> tuple[Floats, Floats]:
    """The points of the bins that neither hold nor touch an event; all of them if few would be left."""
    times, fluxes, count = np.empty(len(flux)), np.empty(len(flux)), 0
    for b in range(len(events)):
        if events[max(b - 1, 0)] == 0 and events[b] == 0 and events[min(b + 1, len(events) - 1)] == 0:
            for i in range(starts[b], starts[b + 1]):
                times[count], fluxes[count] = time_d[i], flux[i]
                count += 1
    return (times[:count], fluxes[:count]) if 4 * count > len(flux) else (time_d, flux)


@kernel
def _averaged(time_d: Floats, flux: Floats, step_d: float, points: int) -> tuple[Floats, Floats]:
    """Means of so many points. Those that gaps move off the even grid, or leave half empty, are dropped."""
    times, means = np.empty(len(flux)), np.empty(len(flux))
    width_d, origin_d, count, i, one = points * step_d, time_d[0] - 0.5 * step_d, 0, np.uint64(0), np.uint64(1)
    while i < np.uint64(len(flux)):
        middle_d = origin_d + (np.floor((time_d[i] - origin_d) / width_d) + 0.5) * width_d
        size, offset_d, total, i = 1, time_d[i] - middle_d, flux[i], i + one
        while i < np.uint64(len(flux)) and time_d[i] < middle_d + 0.5 * width_d:
            size, offset_d, total, i = size + 1, offset_d + (time_d[i] - middle_d), total + flux[i], i + one
        if 2 * size > points and abs(offset_d) < 0.11 * width_d * size:
            times[count], means[count] = middle_d + offset_d / size, total / size
            count += 1
    return times[:count], means[:count]


@kernel
def _has_coherent_peak(psd: Floats, step_uhz: float, lowest_uhz: float, orders: float) -> bool:
    noise = noise_power(psd, 1.0)
    for k in range(int(lowest_uhz / step_uhz) + 1, len(psd) - 1):
        height = psd[k] + max(psd[k - 1], psd[k + 1])  # a peak may fall between two frequencies
        if height > TALL * noise[k]:
            order_ppm2 = _ORDER_PPM2 * min(k * step_uhz, 300.0) ** _ORDER_EXPONENT
            if height > TALLER_THAN_MODES * noise[k] or height * step_uhz > orders * order_ppm2:
                return True
    return False


@kernel
def _leaks(psd: Floats, first: int, ratio: float) -> bool:
    slow = fast = 0.0
    for k in range(min(first // 2, len(psd))):
        slow += psd[k]
    for k in range(first // 2, min(13 * first, len(psd))):  # as far as long cadence reaches
        fast += psd[k]
    return slow > ratio * fast


@kernel
def _shape(rest: Floats, steady: Floats) -> tuple[float, float, float]:
    """The share of the variance that was in transients, and the skewness and excess kurtosis of what is left."""
    before = second = third = fourth = 1e-30
    for i in range(len(rest)):
        square = steady[i] * steady[i]
        before += rest[i] * rest[i]
        second, third, fourth = second + square, third + square * steady[i], fourth + square * square
    variance = second / len(rest)
    return 1 - second / before, third / (second * np.sqrt(variance)), fourth / (second * variance) - 3
