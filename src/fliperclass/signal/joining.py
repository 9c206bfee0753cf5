"""All of a star's segments as one light curve, and as one spectrum at full resolution."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.robust import mean
from fliperclass.signal.segment import Segment
from fliperclass.signal.transform import grid_size, periodogram
from fliperclass.signal.trend import SLOWEST_D, detrended
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats

LEAST_COVERAGE = 0.3  # a transform across emptier spans would be spent on the fringes of the window
UNDATED_GAP_D = 1.0
SAME_CADENCE = 0.03  # Kepler's and TESS's long cadences differ by 2%


class Stretch(NamedTuple):
    """A spectrum, with the detrended points that it was made from unless it came ready-made."""

    spectrum: Spectrum
    time_d: Floats | None = None
    flux_ppm: Floats | None = None


class _Span(NamedTuple):
    first_d: float
    last_d: float
    place: int


def joined_curve(segments: Sequence[Segment]) -> LightCurve:
    """The cleaned points of all segments in order of time, with their eclipses and slow trends.

    Every segment keeps its cadence. Files that each count time from zero are laid one after another, a day apart.
    """
    return _concatenated([segment.curve for segment in segments if segment.curve is not None])


def joined_spectrum(segments: Sequence[Segment], *, masked: bool = False, highest_uhz: float = inf) -> Spectrum:
    """The spectrum of all segments at full resolution, less trends slower than 20 days.

    Segments of one cadence are transformed together at their true times. Separate cadences, seasons that lie far
    apart and ready-made spectra are then averaged by their length, each up to its own Nyquist frequency.

    Parameters
    ----------
    masked
        Leave out eclipses, transits and flares.
    highest_uhz
        The highest frequency that is needed. Faster cadences are then averaged down and joined with slower ones.
    """
    parts = spectra(segments, masked=masked, highest_uhz=highest_uhz)
    if len(parts) == 1:
        return parts[0]
    longest, fastest = min(parts, key=lambda part: part.step_uhz), min(parts, key=lambda part: part.cadence_s)
    frequency_uhz = np.arange(round(fastest.nyquist_uhz / longest.step_uhz) + 1) * longest.step_uhz
    total, days = np.zeros(len(frequency_uhz)), np.zeros(len(frequency_uhz))
    for part in parts:
        covered = slice(round(part.nyquist_uhz / longest.step_uhz) + 1)
        observed_d = part.span_d * part.duty
        total[covered] += observed_d * np.interp(frequency_uhz[covered], part.frequency_uhz[1:], part.psd[1:])
        days[covered] += observed_d
    total[0] = 0.0
    return replace(longest, psd=total / days, cadence_s=fastest.cadence_s, error_ppm=fastest.error_ppm)


def spectra(segments: Sequence[Segment], *, masked: bool = False, highest_uhz: float = inf) -> list[Spectrum]:
    """The independent spectra that `joined_spectrum` averages: one per season and cadence."""
    stretches = [stretch_of(segment, masked=masked) for segment in segments]
    parts = []
    for cadence_s, places in seasons(stretches, highest_uhz):
        season = [stretches[place] for place in places]
        parts.append(season[0].spectrum if len(season) == 1 else transformed(even_curve(season, cadence_s), cadence_s))
    return parts


def stretch_of(segment: Segment, *, masked: bool = False) -> Stretch:
    curve, bins = segment.curve, segment.bins
    if curve is None or bins is None:
        return Stretch(segment.spectrum)
    if not masked or segment.masked is segment.spectrum:
        return Stretch(segment.spectrum, curve.time_d, segment.detrended_ppm)
    kept = np.repeat(bins.events_ppm == 0, np.diff(bins.starts))
    return Stretch(segment.masked, curve.time_d[kept], detrended(curve.time_d[kept], curve.flux_ppm[kept], SLOWEST_D))


def seasons(stretches: Sequence[Stretch], highest_uhz: float = inf) -> Iterator[tuple[float, list[int]]]:
    """The stretches that are transformed together, and at what cadence: the slowest that reaches `highest_uhz`."""
    groups: dict[float, list[_Span]] = {}
    cadence_s = inf
    for place, (spectrum, time_d, _) in sorted(enumerate(stretches), key=lambda pair: -pair[1].spectrum.cadence_s):
        if time_d is None:
            yield spectrum.cadence_s, [place]
            continue
        if spectrum.cadence_s < (1 - SAME_CADENCE) * cadence_s and 0.5e6 / cadence_s < highest_uhz:
            cadence_s = spectrum.cadence_s
        groups.setdefault(cadence_s, []).append(_Span(time_d[0], time_d[-1], place))
    for cadence_s, spans in groups.items():
        for chain in _chains(spans):
            yield from ((cadence_s, [span.place for span in season]) for season in _cut_at_gaps(chain))


def even_curve(stretches: Sequence[Stretch], cadence_s: float) -> LightCurve:
    """The points of all stretches, averaged to one cadence that none of them exceeds."""
    return _concatenated([_averaged(stretch, cadence_s) for stretch in stretches])


def transformed(curve: LightCurve, cadence_s: float, size: int | None = None) -> Spectrum:
    """The spectrum of a detrended curve, on a grid of `size` cadences: by default, just more than it spans."""
    step_d, span_d = cadence_s / SECONDS_PER_DAY, float(curve.time_d[-1] - curve.time_d[0])
    size = size or grid_size(span_d / step_d + 2)
    psd = periodogram(curve.time_d, curve.flux_ppm - mean(curve.flux_ppm), step_d, size)
    duty = min(1.0, len(curve.time_d) * step_d / span_d)
    return Spectrum(psd, UHZ_PER_CYCLE_A_DAY / (size * step_d), cadence_s, span_d, duty, curve.meta, curve.error_ppm)


def _chains(spans: Sequence[_Span]) -> list[list[_Span]]:
    """In order of time. Spans that overlap, as when each file counts time from zero, go in separate lists."""
    chains: list[list[_Span]] = []
    for span in sorted(spans):
        if ended := [chain for chain in chains if chain[-1].last_d < span.first_d]:
            max(ended, key=lambda chain: chain[-1].last_d).append(span)
        else:
            chains.append([span])
    return chains


def _cut_at_gaps(chain: list[_Span]) -> Iterator[list[_Span]]:
    """Cut at the longest gaps, until each part is covered well enough."""
    if sum(span.last_d - span.first_d for span in chain) >= LEAST_COVERAGE * (chain[-1].last_d - chain[0].first_d):
        yield chain
    else:
        cut = 1 + int(np.argmax([after.first_d - before.last_d for before, after in pairwise(chain)]))
        yield from _cut_at_gaps(chain[:cut])
        yield from _cut_at_gaps(chain[cut:])


def _averaged(stretch: Stretch, cadence_s: float) -> LightCurve:
    """Means over the new cadence, where at least half of it was observed."""
    spectrum, time_d, flux_ppm = stretch
    assert time_d is not None and flux_ppm is not None
    points = cadence_s / spectrum.cadence_s
    if points < 1.1:
        return LightCurve.from_ppm(time_d, flux_ppm, spectrum.meta, None, spectrum.error_ppm)
    place = ((time_d - time_d[0]) * SECONDS_PER_DAY + spectrum.cadence_s / 2) // cadence_s
    starts = np.flatnonzero(np.diff(place, prepend=-1))
    counts = np.diff(starts, append=len(place))
    full = counts >= min(0.5 * points, np.median(counts))
    means = [(np.add.reduceat(values, starts) / counts)[full] for values in (time_d, flux_ppm)]
    return LightCurve.from_ppm(means[0], means[1], spectrum.meta, None, spectrum.error_ppm / points**0.5)


def _concatenated(curves: Sequence[LightCurve]) -> LightCurve:
    """In order of time. Curves that overlap are undated, and are laid one after another."""
    if not curves:
        raise InputError("only a spectrum was given, so there is no light curve")
    if len(curves) == 1:
        return curves[0]
    times_d: list[Floats] = []
    fluxes_ppm = []
    for chain in _chains([_Span(curve.time_d[0], curve.time_d[-1], place) for place, curve in enumerate(curves)]):
        shift_d = times_d[-1][-1] + UNDATED_GAP_D - chain[0].first_d if times_d else 0.0
        times_d += [curves[span.place].time_d + shift_d for span in chain]
        fluxes_ppm += [curves[span.place].flux_ppm for span in chain]
    first = curves[0]
    return LightCurve.from_ppm(np.concatenate(times_d), np.concatenate(fluxes_ppm), first.meta, None, first.error_ppm)
