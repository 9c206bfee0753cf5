"""A sector-length piece of a star's data, cleaned and transformed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.robust import compress
from fliperclass.signal.cutting import FEWEST_POINTS, pieces
from fliperclass.signal.events import departures
from fliperclass.signal.passband import Passband, find_passband
from fliperclass.signal.rejection import sound_points
from fliperclass.signal.sampling import binned, cadence_d
from fliperclass.signal.transform import grid_size, periodogram
from fliperclass.signal.trend import SLOWEST_D, detrended
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats, Integers, Mask

_LONGEST_CADENCE_S = 3700.0
_SHORTEST_SPAN_D = 0.25
_MOST_CADENCES = 30_000_000
UNFILTERED = Passband()


class Bins(NamedTuple):
    """The cleaned curve in half-hour bins."""

    time_d: Floats
    flux_ppm: Floats
    events_ppm: Floats  # the depth or height inside eclipses, transits and flares; zero elsewhere
    starts: Integers  # of each bin among the curve's points
    width_d: float


@dataclass(slots=True)
class Segment:
    curve: LightCurve | None  # without spoilt points, but with eclipses and slow trends; None for a spectrum
    spectrum: Spectrum  # of `curve`, less the trends slower than 20 days
    masked: Spectrum  # the same without eclipses, transits and flares; `spectrum` itself where there are none
    detrended_ppm: Floats | None = None  # what `spectrum` was made from
    bins: Bins | None = None
    passband: Passband = UNFILTERED  # the frequencies that survived whatever was done to the data before


def segments(data: LightCurve | Spectrum) -> list[Segment]:
    """Cut, clean and transform. A piece that cannot be used is an error only if no other can."""
    if isinstance(data, Spectrum):
        return [Segment(None, data, data, passband=find_passband(data))]
    usable, errors = [], []
    for piece in pieces(data):
        try:
            usable.append(segment(piece))
        except InputError as error:
            errors.append(error)
    if not usable:
        raise errors[0]
    return usable


def segment(piece: LightCurve) -> Segment:
    """Clean and transform one curve whole, however long it is."""
    _check_count(piece)
    step_d = cadence_d(piece.time_d)
    _check_sampling(step_d, piece.time_d[-1] - piece.time_d[0])
    keep, time_d, flux_ppm, detrended_ppm, bins, outside_events = _clean(piece.time_d, piece.flux_ppm, step_d)
    raw_ppm = None if piece.raw_ppm is None else compress(piece.raw_ppm, keep)
    curve = LightCurve.from_ppm(time_d, flux_ppm, piece.meta, raw_ppm, piece.error_ppm)
    span_d = float(time_d[-1] - time_d[0])
    size = grid_size(span_d / step_d + 2)

    def spectrum(time_d: Floats, flux_ppm: Floats) -> Spectrum:
        psd = periodogram(time_d, flux_ppm, step_d, size)
        step_uhz, duty = UHZ_PER_CYCLE_A_DAY / (size * step_d), min(1.0, len(time_d) * step_d / span_d)
        return Spectrum(psd, step_uhz, step_d * SECONDS_PER_DAY, span_d, duty, piece.meta, piece.error_ppm)

    whole = masked = spectrum(time_d, detrended_ppm)
    if len(outside_events):
        masked_time_d = compress(time_d, outside_events)
        masked = spectrum(masked_time_d, detrended(masked_time_d, compress(flux_ppm, outside_events), SLOWEST_D))
    return Segment(curve, whole, masked, detrended_ppm, Bins(*bins), find_passband(masked, flux_ppm))


def _check_count(curve: LightCurve) -> None:
    if len(curve.time_d) < FEWEST_POINTS:
        raise InputError(
            f"too short: {len(curve.time_d)} good points in a sector's span, and {FEWEST_POINTS} are needed"
        )
    if not _varies(curve.flux_ppm):
        raise InputError("the flux is constant")


def _check_sampling(step_d: float, span_d: float) -> None:
    step_s = step_d * SECONDS_PER_DAY
    if step_s > _LONGEST_CADENCE_S:
        raise InputError(f"the points are {step_s / 3600:.3g} hours apart, and the limit is one hour; see --time-unit")
    if span_d < _SHORTEST_SPAN_D:
        raise InputError(f"too short: it covers {24 * span_d:.2g} hours, and {24 * _SHORTEST_SPAN_D:g} are needed")
    if span_d / step_d > _MOST_CADENCES:
        raise InputError(f"{span_d:.3g} days at {step_s:.3g} s a point is past the limit of {_MOST_CADENCES:,} steps")


@kernel
def _varies(flux: Floats) -> bool:
    i = 1
    while i < len(flux) and flux[i] == flux[0]:
        i += 1
    return i < len(flux)


@kernel
def _clean(time_d: Floats, flux: Floats, step_d: float) -> tuple[Mask, Floats, Floats, Floats, tuple, Mask]:
    """The points kept; their times, flux and detrended flux; their bins; those outside events, if any is inside."""
    keep = sound_points(time_d, flux, step_d)
    kept_time_d = compress(time_d, keep)
    if 2 * len(kept_time_d) < len(time_d):  # spoilt points are the exception, so these are not spoilt
        keep, kept_time_d = np.ones(len(time_d), np.bool_), time_d.copy()
    kept_flux = compress(flux, keep)
    times, means, starts, width_d = binned(kept_time_d, kept_flux, step_d)
    events = departures(times, means)
    masked, inside = np.ones(len(kept_flux), np.bool_), 0
    for b in range(len(events)):
        if events[b] != 0:
            for i in range(starts[b], starts[b + 1]):
                masked[i] = False
                inside += 1
    bins = (times, means, events, starts, width_d)
    eventful = 0 < inside < 0.75 * len(masked)
    detrended_ppm = detrended(kept_time_d, kept_flux, SLOWEST_D)
    return keep, kept_time_d, kept_flux, detrended_ppm, bins, masked if eventful else masked[:0]
