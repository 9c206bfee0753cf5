"""All of a star's segments as one light curve, and as one spectrum at full resolution."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

import numpy as np

from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.signal.segment import Segment
from fliperclass.signal.transform import grid_size, periodogram
from fliperclass.signal.trend import detrended
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY

LEAST_COVERAGE = 0.3  # a transform across emptier spans would be spent on the fringes of the window
SAME_CADENCE = 0.03  # Kepler's and TESS's long cadences differ by 2%


def joined_curve(segments: Sequence[Segment]) -> LightCurve:
    """The cleaned points of all segments in order of time, with their eclipses and slow trends.

    Every segment keeps its cadence. Where two cover the same time, the faster is used.
    """
    timed = sorted((s for s in segments if s.curve is not None), key=lambda s: s.spectrum.cadence_s)
    return _concatenated([s.curve for s in timed if s.curve is not None])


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
    parts = [s.calm if masked else s.spectrum for s in segments if s.curve is None]
    timed = [s for s in segments if s.curve is not None]
    for cadence_s, group in _by_cadence(timed, highest_uhz).items():
        for season in (season for chain in _chains(group) for season in _seasons(chain)):
            if len(season) == 1:
                parts.append(season[0].calm if masked else season[0].spectrum)
            else:
                parts.append(transformed(even_curve(season, cadence_s, masked=masked), cadence_s))
    return parts


def even_curve(segments: Sequence[Segment], cadence_s: float, *, masked: bool = False) -> LightCurve:
    """The detrended points of all segments, averaged to one cadence that none of them exceeds."""
    return _concatenated([_averaged(_detrended(s, masked), s.spectrum.cadence_s, cadence_s) for s in segments])


def transformed(curve: LightCurve, cadence_s: float, size: int | None = None) -> Spectrum:
    """The spectrum of a detrended curve, on a grid of `size` cadences: by default, just more than it spans."""
    step_d, span_d = cadence_s / SECONDS_PER_DAY, float(curve.time_d[-1] - curve.time_d[0])
    size = size or grid_size(span_d / step_d + 2)
    psd = periodogram(curve.time_d, curve.flux_ppm - curve.flux_ppm.mean(), step_d, size)
    duty = min(1.0, len(curve.time_d) * step_d / span_d)
    return Spectrum(psd, UHZ_PER_CYCLE_A_DAY / (size * step_d), cadence_s, span_d, duty, curve.meta, curve.error_ppm)


def _by_cadence(segments: Sequence[Segment], highest_uhz: float) -> dict[float, list[Segment]]:
    """The segments under the cadence at which each is transformed: the slowest one that reaches `highest_uhz`."""
    groups: dict[float, list[Segment]] = {}
    cadence_s = inf
    for segment in sorted(segments, key=lambda s: -s.spectrum.cadence_s):
        if segment.spectrum.cadence_s < (1 - SAME_CADENCE) * cadence_s and 0.5e6 / cadence_s < highest_uhz:
            cadence_s = segment.spectrum.cadence_s
        groups.setdefault(cadence_s, []).append(segment)
    return groups


def _ends_d(segment: Segment) -> tuple[float, float]:
    assert segment.curve is not None
    return segment.curve.time_d[0], segment.curve.time_d[-1]


def _chains(segments: Sequence[Segment]) -> list[list[Segment]]:
    """Segments in order of time. Those that overlap, as when each file counts time from zero, go in separate lists."""
    chains: list[list[Segment]] = []
    for segment in sorted(segments, key=_ends_d):
        chain = next((chain for chain in chains if _ends_d(chain[-1])[1] < _ends_d(segment)[0]), None)
        if chain is None:
            chains.append([segment])
        else:
            chain.append(segment)
    return chains


def _seasons(chain: list[Segment]) -> Iterator[list[Segment]]:
    """Cut at the longest gaps, until each part covers enough of its span."""
    ends_d = [_ends_d(segment) for segment in chain]
    if sum(last - first for first, last in ends_d) >= LEAST_COVERAGE * (ends_d[-1][1] - ends_d[0][0]):
        yield chain
    else:
        cut = 1 + int(np.argmax([after[0] - before[1] for before, after in pairwise(ends_d)]))
        yield from _seasons(chain[:cut])
        yield from _seasons(chain[cut:])


def _detrended(segment: Segment, masked: bool) -> LightCurve:
    """The points from which the segment's own spectrum was made."""
    curve, bins, flux_ppm = segment.curve, segment.bins, segment.detrended_ppm
    assert curve is not None and bins is not None and flux_ppm is not None
    time_d = curve.time_d
    if masked and segment.calm is not segment.spectrum:
        kept = np.repeat(bins.events_ppm == 0, np.diff(bins.starts))
        time_d = time_d[kept]
        flux_ppm = detrended(time_d, curve.flux_ppm[kept])
    return LightCurve.from_ppm(time_d, flux_ppm, curve.meta, None, curve.error_ppm)


def _averaged(curve: LightCurve, own_cadence_s: float, cadence_s: float) -> LightCurve:
    """Means over the new cadence, where at least half of it was observed."""
    if own_cadence_s > 0.9 * cadence_s:
        return curve
    place = ((curve.time_d - curve.time_d[0]) * SECONDS_PER_DAY + own_cadence_s / 2) // cadence_s
    starts = np.flatnonzero(np.diff(place, prepend=-1))
    counts = np.diff(starts, append=len(place))
    full = counts >= min(0.5 * cadence_s / own_cadence_s, np.median(counts))
    time_d, flux_ppm = ((np.add.reduceat(values, starts) / counts)[full] for values in (curve.time_d, curve.flux_ppm))
    return LightCurve.from_ppm(time_d, flux_ppm, curve.meta, None, curve.error_ppm * (own_cadence_s / cadence_s) ** 0.5)


def _concatenated(curves: Sequence[LightCurve]) -> LightCurve:
    """Where curves overlap, the one that comes first in the list is kept."""
    if not curves:
        raise InputError("only a spectrum was given, so there is no light curve")
    if len(curves) == 1:
        return curves[0]
    firsts_d, lasts_d = np.transpose([(curve.time_d[0], curve.time_d[-1]) for curve in curves])
    columns = []
    for number, curve in enumerate(curves):
        kept = np.ones(len(curve.time_d), bool)
        for other in np.flatnonzero((firsts_d[:number] <= lasts_d[number]) & (lasts_d[:number] >= firsts_d[number])):
            kept &= (curve.time_d < firsts_d[other]) | (curve.time_d > lasts_d[other])
        columns.append((curve.time_d[kept], curve.flux_ppm[kept]))
    time_d, flux_ppm = (np.concatenate(column) for column in zip(*columns, strict=True))
    order = np.argsort(time_d, kind="stable")  # linear, as it merges the sorted runs
    return LightCurve.from_ppm(time_d[order], flux_ppm[order], curves[0].meta, None, curves[0].error_ppm)
