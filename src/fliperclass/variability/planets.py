"""Transits: shallow, flat-bottomed dips that recur, with nothing to show that a star makes them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.lightcurve import LightCurve
from fliperclass.signal.cutting import FEWEST_POINTS
from fliperclass.signal.segment import Segment, segment
from fliperclass.signal.sinusoid import best_sinusoid
from fliperclass.units import Floats
from fliperclass.variability.dips import find_dips
from fliperclass.variability.eclipses import Eclipses, find_eclipses
from fliperclass.variability.series import Series, in_sequence, series_of

_DEEPEST_PPM = 30_000.0  # a Jupiter in front of a K dwarf
_DEEP_PPM = 18_000.0  # few planets go deeper, and many binaries do
_DEEPEST_OCCULTATION_PPM = 500.0
_LEAST_SNR = 10.0
_LARGEST_TIDES_PPM = 400.0
_SOLAR_DURATION_D = 0.076  # of a central transit of the Sun by a planet with a period of one day


class Transits(NamedTuple):
    period_d: float  # the interval between those seen
    epoch_d: float
    depth_ppm: float
    duration_d: float  # of a window that holds a whole transit


def transits(segments: Sequence[Segment]) -> Transits | None:
    """Find the transits of a planet, or return None if the star has no dips or they look like a binary's eclipses.

    Transits are under 3% deep and U-shaped, odd and even ones are alike, and there is neither a secondary eclipse nor
    tides beyond what a hot Jupiter gives. They must show singly: this is no search for small planets.
    """
    if not any(map(_may_hold_transits, segments)):
        return None
    series = series_of(*in_sequence(segments))
    found = find_eclipses(series, find_dips(*series))
    if not found or found.alternates or found.depth_ppm > (_DEEPEST_PPM if found.seen > 2 else _DEEP_PPM):
        return None
    occultation_ppm = found.secondary_ratio * found.depth_ppm
    if found.has_secondary and (occultation_ppm > _DEEPEST_OCCULTATION_PPM or found.secondary_ratio > 0.12):
        return None
    duration = 3.5 * found.spread_d / (_SOLAR_DURATION_D * found.interval_d ** (1 / 3))
    if not 0.3 < duration < 4 or found.half_d > 0.15 * found.interval_d or not _has_shape_of_transit(series, found):
        return None
    return Transits(found.interval_d, found.epoch_d, found.depth_ppm, 2 * found.half_d)


def without_transits(segments: Sequence[Segment], found: Transits) -> list[Segment]:
    """The segments made anew from the points outside the transits, so that the host can be classified."""
    made = []
    for old in segments:
        if (curve := old.curve) is None:
            made.append(old)
            continue
        outside = np.abs(_since_transit(curve.time_d, found.epoch_d, found.period_d)) > 0.5 * found.duration_d
        raw_ppm = None if curve.raw_ppm is None else curve.raw_ppm[outside]
        rest = LightCurve.from_ppm(curve.time_d[outside], curve.flux_ppm[outside], curve.meta, raw_ppm, curve.error_ppm)
        made.append(segment(rest) if len(rest.time_d) >= FEWEST_POINTS else old)
    return made


def _may_hold_transits(piece: Segment) -> bool:
    return piece.masked is not piece.spectrum and piece.bins is not None and _has_shallow_dips(piece.bins.events_ppm)


def _since_transit(time_d: Floats, epoch_d: float, period_d: float) -> Floats:
    cycles = (time_d - epoch_d) / period_d
    return (cycles - np.rint(cycles)) * period_d


def _has_shape_of_transit(series: Series, found: Eclipses) -> bool:
    since_d = _since_transit(series.time_d, found.epoch_d, found.interval_d)
    outside = np.abs(since_d) > found.half_d
    time_d, flux_ppm = series.time_d[outside], series.flux_ppm[outside]
    lost = np.interp(series.time_d, time_d, flux_ppm) - series.flux_ppm
    spreads = np.abs(since_d) / found.spread_d
    floor, shoulders = lost[spreads < 0.7], lost[(spreads > 0.9) & (spreads < 1.5)]
    if not len(floor) or not len(shoulders):
        return False
    noise_ppm, depth_ppm = float(np.median(np.abs(np.diff(flux_ppm)))), float(floor.mean())
    if depth_ppm * len(floor) ** 0.5 < _LEAST_SNR * noise_ppm:
        return False
    flatness = shoulders.mean() / depth_ppm
    error = noise_ppm * (1 / len(shoulders) + 0.5 / len(floor)) ** 0.5 / depth_ppm
    # The flatness is 1 for a box and 0.58 for a V, and the bins round off a brief transit.
    least = np.interp(found.spread_d / series.width_d, (0.6, 1.3), (0.56, 0.71))
    if found.depth_ppm > _DEEP_PPM or found.alternation > 3 or found.seen < 3:  # where binaries are the likelier
        least, error = least + 0.08, 0.0
    tides, skew = best_sinusoid(time_d, flux_ppm, 2 / found.interval_d, found.epoch_d)
    has_tides = -tides > max(_LARGEST_TIDES_PPM, 3 * abs(skew), 0.04 * depth_ppm)
    return flatness + 2 * error > least and not has_tides


@kernel
def _has_shallow_dips(events_ppm: Floats) -> bool:
    inside = deep = 0
    for i in range(len(events_ppm)):
        inside += events_ppm[i] < 0
        deep += events_ppm[i] < -_DEEPEST_PPM
    return inside >= 3 and 4 * deep < inside
