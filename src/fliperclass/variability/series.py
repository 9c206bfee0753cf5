"""A star's segments as one series of half-hour bins, and their mean spectrum."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fliperclass.signal.segment import Segment
from fliperclass.signal.trend import SLOWEST_D, detrended
from fliperclass.spectrum import Spectrum
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

Part = tuple[Floats, Floats]  # times in days and fluxes in ppm

_LONGEST_GAP_IN_SEASON_D = 20.0


class Series(NamedTuple):
    time_d: Floats
    flux_ppm: Floats
    events_ppm: Floats  # the depth or height inside eclipses, transits and flares; zero elsewhere
    width_d: float


def in_sequence(segments: Sequence[Segment]) -> list[Segment]:
    """The segments that have a curve, in order of time. Of those that cover the same time, the first is kept."""
    timed = [segment for segment in segments if segment.bins is not None]
    if len(timed) < 2:
        return timed
    kept: list[Segment] = []
    for segment in sorted(timed, key=lambda segment: series_of(segment).time_d[0]):
        if not kept or series_of(segment).time_d[0] > series_of(kept[-1]).time_d[-1]:
            kept.append(segment)
    return kept


def series_of(*segments: Segment) -> Series:
    """The bins of one segment, or of several that follow each other."""
    bins = [segment.bins for segment in segments if segment.bins is not None]
    if len(bins) == 1:
        return Series(bins[0].time_d, bins[0].flux_ppm, bins[0].events_ppm, bins[0].width_d)
    time_d, flux_ppm, events_ppm = map(
        np.concatenate, zip(*((b.time_d, b.flux_ppm, b.events_ppm) for b in bins), strict=True)
    )
    return Series(time_d, flux_ppm, events_ppm, max(b.width_d for b in bins))


def binned_part(segment: Segment) -> Part:
    """The segment's bins without their slow trend."""
    time_d, flux_ppm, _, _ = series_of(segment)
    if segment.detrended_ppm is not None and len(segment.detrended_ppm) == len(time_d):
        return time_d, segment.detrended_ppm
    return time_d, detrended(time_d, flux_ppm, SLOWEST_D)


def parts_of(time_d: Floats, flux_ppm: Floats, longest_d: float) -> list[Part]:
    """The curve, cut at its long gaps and then into equal parts that are no longer than `longest_d`."""
    if time_d[-1] - time_d[0] < min(longest_d, 2 * _LONGEST_GAP_IN_SEASON_D):
        return [(time_d, flux_ppm)]
    edges = [0]
    for end in [*np.flatnonzero(np.diff(time_d) > _LONGEST_GAP_IN_SEASON_D) + 1, len(time_d)]:
        first_d, last_d = time_d[edges[-1]], time_d[end - 1]
        cuts_d = np.linspace(first_d, last_d, int((last_d - first_d) / longest_d) + 2)[1:-1]
        edges += [*np.searchsorted(time_d, cuts_d), end]
    return [(time_d[first:end], flux_ppm[first:end]) for first, end in pairwise(edges) if end - first > 3]


def mean_psd(spectra: Sequence[Spectrum], highest_per_day: float) -> tuple[Floats, float]:
    """A new array with the mean of the spectra, as far as they all reach; and its step in cycles per day."""
    step_uhz = min(spectrum.step_uhz for spectrum in spectra)
    highest_uhz = min(highest_per_day * UHZ_PER_CYCLE_A_DAY, *(spectrum.nyquist_uhz for spectrum in spectra))
    size = int(highest_uhz / step_uhz) + 1
    if len(spectra) == 1:
        return spectra[0].psd[:size].copy(), step_uhz / UHZ_PER_CYCLE_A_DAY
    psd, observed_d = np.zeros(size), sum(spectrum.span_d * spectrum.duty for spectrum in spectra)
    for spectrum in spectra:
        nearest = np.rint(np.arange(size) * (step_uhz / spectrum.step_uhz)).astype(np.int64)
        psd += spectrum.span_d * spectrum.duty / observed_d * spectrum.psd.take(nearest, mode="clip")
    return psd, step_uhz / UHZ_PER_CYCLE_A_DAY
