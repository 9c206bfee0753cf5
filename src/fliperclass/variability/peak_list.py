"""The list of a star's coherent peaks."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fliperclass.errors import InputError
from fliperclass.robust import quantile, sample
from fliperclass.signal.background import noise_at, noise_power
from fliperclass.signal.joining import SAME_CADENCE, Stretch, even_curve, seasons, stretch_of
from fliperclass.signal.prewhitening import Prewhitening
from fliperclass.signal.segment import Segment
from fliperclass.signal.trend import SLOWEST_D, detrended
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats, Integers, Mask

SNR = 4.8
_CROWDED_SNR = 2.2
_CROWDED, _CLEARED = 1.3, 6.0  # in power, over the usual noise
MOST_PEAKS = 2000
_MARGINAL = 0.9  # of the limit: a peak above this stays subtracted, though it is not listed
_RESOLVED_BINS = 1.5  # Loumos & Deeming 1978
_PARENTS_OF_SUMS, _PARENTS = 5, 12
_HARMONICS = 30
_PAIRS = [(n, m) for n in (-2, -1, 1, 2, 3) for m in (-2, -1, 1, 2, 3) if abs(n) + abs(m) <= 4 and max(n, m) > 0]


class Peaks(NamedTuple):
    """Sinusoids, amplitude · cos(2π · frequency_per_day · (t − epoch) + phase), the strongest first.

    Each field is a column with one value per peak: `pandas.DataFrame(peaks._asdict())` makes a table.
    """

    peak: Integers  # counted from 1
    frequency: Floats  # µHz
    frequency_err: Floats
    frequency_per_day: Floats
    frequency_per_day_err: Floats
    amplitude: Floats  # ppm, as observed: a long exposure lowers that of a fast mode
    amplitude_err: Floats
    phase: Floats  # radians
    phase_err: Floats
    epoch: Floats  # days, on the curve's time scale
    snr: Floats  # the amplitude over the mean amplitude of the residual spectrum around it
    resolved: Mask  # False within 1.5 / span of another peak
    combination: NDArray[np.str_]  # such as 2f1 or f1+f3; empty for an independent peak


def peaks(segments: Sequence[Segment], *, snr: float = SNR, most: int = MOST_PEAKS) -> Peaks:
    """List a star's coherent peaks, by prewhitening its light curve without eclipses and flares.

    Parameters
    ----------
    segments : sequence of Segment
        All of the star's segments. Of seasons that lie far apart, the one with the most data is used.
    snr : float
        The least signal-to-noise ratio, in amplitude.
    most : int
        The largest number of peaks.

    Raises
    ------
    InputError
        If there is only a spectrum, which holds no phases.
    """
    stretches = [stretch_of(segment, masked=True) for segment in segments if segment.curve is not None]
    if not stretches:
        raise InputError("only a spectrum was given, and a list of peaks needs the light curve")
    cadence_s, season = _fullest_season(stretches, snr)
    curve = even_curve(season, cadence_s)
    time_d, span_d = curve.time_d, curve.time_d[-1] - curve.time_d[0]
    starts_d = [stretch.time_d[0] for stretch in season[1:] if stretch.time_d is not None]
    edges = [0, *np.searchsorted(time_d, starts_d), len(time_d)]

    def without_trends(flux_ppm: Floats) -> Floats:
        return np.concatenate([detrended(time_d[a:b], flux_ppm[a:b], SLOWEST_D) for a, b in pairwise(edges)])

    found = Prewhitening(time_d, curve.flux_ppm, cadence_s / SECONDS_PER_DAY, most, without_trends)
    noise_ppm = _subtract_all(found, snr, 2 / min(span_d, SLOWEST_D))
    sizes_ppm = np.hypot(found.terms[:, 1], found.terms[:, 2])
    order = np.argsort(-sizes_ppm)
    order = order[(sizes_ppm >= snr * noise_ppm)[order]]
    (per_day, cos_ppm, sin_ppm), noise_ppm = found.terms[order].T, noise_ppm[order]
    amplitude_ppm = sizes_ppm[order]
    # Least squares in the noise around each peak (Montgomery & O'Donoghue 1999).
    error_ppm = noise_ppm / np.sqrt(np.pi / 2)
    apart_bins = _nearest(per_day) * span_d
    error_ppm *= np.maximum(1 / np.maximum(apart_bins, 0.1), 1) ** 2  # close sinusoids trade amplitude and phase
    error_per_day = error_ppm / (2 * np.pi * amplitude_ppm * time_d.std())
    return Peaks(
        peak=np.arange(1, len(order) + 1),
        frequency=per_day * UHZ_PER_CYCLE_A_DAY,
        frequency_err=error_per_day * UHZ_PER_CYCLE_A_DAY,
        frequency_per_day=per_day,
        frequency_per_day_err=error_per_day,
        amplitude=amplitude_ppm,
        amplitude_err=error_ppm,
        phase=np.arctan2(-sin_ppm, cos_ppm),
        phase_err=error_ppm / amplitude_ppm,
        epoch=np.full(len(order), found.origin_d),
        snr=amplitude_ppm / noise_ppm,
        resolved=apart_bins >= _RESOLVED_BINS,
        combination=_combinations(per_day, error_per_day, span_d),
    )


def _subtract_all(found: Prewhitening, snr: float, lowest_per_day: float) -> Floats:
    """Prewhiten until no peak stands out, and return the mean amplitude of the noise around each sinusoid.

    A crowd of peaks raises the median by which each is judged, so the limit is lower wherever the noise is well above
    its usual level. Sinusoids that end well under `snr` are put back, which raises the noise for the rest. Red noise is
    rejected in that way; so would a real crowd be, if its marginal peaks went back too.
    """
    while found.subtract_peaks(snr, None, lowest_per_day):
        pass
    continuum, usual, lower = found.noise, quantile(sample(found.noise, 63), 0.3), (_CROWDED_SNR / snr) ** 2
    while found.subtract_peaks(snr, None, lowest_per_day, np.maximum(_CROWDED * usual, lower * found.noise)):
        pass
    while len(found.terms):
        found.refit()
        # A crowd of modes leaves the usual noise. Where more is left, the sinusoids have only eaten into red noise.
        noise = np.where(found.noise < _CLEARED * usual, found.noise, np.maximum(found.noise, continuum))
        per_day, cos_ppm, sin_ppm = found.terms.T
        noise_ppm = noise_at(per_day / found.step_per_day, noise, found.resolution_bins)
        weak = np.hypot(cos_ppm, sin_ppm) < _MARGINAL * snr * noise_ppm
        if not weak.any():
            return noise_ppm
        found.put_back(weak)  # they were noise, and the others must stand out of them too
    return np.empty(0)


def _fullest_season(stretches: Sequence[Stretch], snr: float) -> tuple[float, list[Stretch]]:
    """The cadence and the stretches of the longest season that samples every peak which the faster cadences show."""
    slowest_s, highest_uhz = max(stretch.spectrum.cadence_s for stretch in stretches), 0.0
    for spectrum, _, _ in stretches:
        if spectrum.cadence_s < (1 - SAME_CADENCE) * slowest_s:
            tall = np.flatnonzero(spectrum.psd > 1.5 * snr**2 * noise_power(spectrum.psd, 1.0))
            highest_uhz = max(highest_uhz, 1.25 * tall.max(initial=0) * spectrum.step_uhz)

    def merit(season: tuple[float, list[int]]) -> tuple[float, float]:
        spectra = [stretches[place].spectrum for place in season[1]]
        return min(round(0.5e6 / season[0]), highest_uhz), sum(each.span_d * each.duty for each in spectra)

    cadence_s, places = max(seasons(stretches, max(highest_uhz, 1.0)), key=merit)
    return cadence_s, [stretches[place] for place in places]


def _nearest(per_day: Floats) -> Floats:
    """The distance from each frequency to the next."""
    order, nearest = np.argsort(per_day), np.empty(len(per_day))
    steps = np.diff(per_day[order], prepend=-np.inf, append=np.inf)
    nearest[order] = np.minimum(steps[1:], steps[:-1])
    return nearest


def _combinations(per_day: Floats, errors: Floats, span_d: float) -> NDArray[np.str_]:
    """For each peak, the simplest multiple or sum of stronger independent peaks that it matches within three errors.

    Only the strongest few are taken as parents: with more, any frequency would match some sum.
    """
    names, orders = [""] * len(per_day), np.full(len(per_day), np.inf)
    parents: list[int] = []
    for new in range(len(per_day)):
        if names[new]:
            continue
        parents.append(new)
        terms: list[Sequence[tuple[int, float]]]
        terms = [((new, n),) for n in range(2, (_HARMONICS if len(parents) == 1 else 3) + 1)]
        terms += [((new, n / 2),) for n in (1, 3, 5, 7) if len(parents) == 1]
        terms += [
            ((a, n), (b, m)) for a, b in combinations(parents[:_PARENTS_OF_SUMS], 2) if b == new for n, m in _PAIRS
        ]
        for term in terms:
            sum_per_day = sum(n * per_day[parent] for parent, n in term)
            variance = sum((n * errors[parent]) ** 2 for parent, n in term) + errors**2
            order = sum(abs(n) for _, n in term) if len(term) > 1 else 1
            matches = np.abs(per_day - sum_per_day) < np.minimum(3 * np.sqrt(variance), 0.5 / span_d) + 0.01 / span_d
            for match in np.flatnonzero(matches & (order < orders)):
                if match > new:
                    names[match], orders[match] = _name(term), order
        if len(parents) == _PARENTS:
            break
    return np.array(names, dtype=np.str_)


def _name(term: Sequence[tuple[int, float]]) -> str:
    ordered = sorted(term, key=lambda part: part[1] < 0)
    return "".join(f"{'-' if n < 0 else '+'}{'' if abs(n) == 1 else f'{abs(n):g}'}f{k + 1}" for k, n in ordered)[1:]
