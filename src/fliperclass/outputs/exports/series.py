"""All of a star's segments as one curve of one cadence, and its spectrum at full resolution."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.scaling import HEADROOM
from fliperclass.signal import Segment
from fliperclass.signal.joining import even_curve, joined_spectrum, seasons, stretch_of, transformed
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats

MOST_OVERSAMPLING = 5


class Series(NamedTuple):
    curve: Floats | None  # (2, points): days and ppm; None if only a spectrum was given
    spectrum: Floats  # (2, frequencies): µHz and ppm²/µHz


def whole_series(segments: Sequence[Segment], numax_uhz: float, finest_uhz: float) -> Series:
    """Use the slowest cadence that holds the envelope. Faster data are averaged to it, and slower data left out.

    Eclipses, transits and flares are left out too. The spectrum of one season is oversampled if that is needed for a
    step of `finest_uhz`.
    """
    fastest_uhz = max(segment.spectrum.nyquist_uhz for segment in segments)
    if numax_uhz >= fastest_uhz:
        raise InputError(f"its numax of {numax_uhz:.0f} µHz is above the Nyquist frequency of {fastest_uhz:.0f} µHz")
    needed_uhz = np.fmin(HEADROOM * numax_uhz, 0.97 * fastest_uhz)
    usable = [segment for segment in segments if segment.spectrum.nyquist_uhz >= needed_uhz]
    timed = [segment for segment in usable if segment.curve is not None]
    if not timed:
        return Series(None, _columns(joined_spectrum(usable)))
    stretches = [stretch_of(segment, masked=True) for segment in timed]
    (cadence_s, _), *later = seasons(stretches, needed_uhz)
    curve = even_curve(stretches, cadence_s)
    if later:
        spectrum = joined_spectrum(timed, masked=True, highest_uhz=needed_uhz)
    else:
        spectrum = _oversampled(curve, cadence_s, finest_uhz)
    return Series(np.array([curve.time_d, curve.flux_ppm]), _columns(spectrum))


def _oversampled(curve: LightCurve, cadence_s: float, finest_uhz: float) -> Spectrum:
    """The step is a hair over 1 / (oversampling × span), since pySYD rounds the oversampling that it infers up."""
    elapsed_d = curve.time_d - curve.time_d[0]
    oversampling = int(np.clip(np.ceil(UHZ_PER_CYCLE_A_DAY / elapsed_d[-1] / finest_uhz), 1, MOST_OVERSAMPLING))
    places = elapsed_d * (SECONDS_PER_DAY / cadence_s)
    size = int(oversampling * places[-1] - 0.5) // 4 * 4
    kept = places < size - 0.6  # all but the last few, when there is no oversampling
    return transformed(LightCurve.from_ppm(curve.time_d[kept], curve.flux_ppm[kept]), cadence_s, size)


def _columns(spectrum: Spectrum) -> Floats:
    return np.array([spectrum.frequency_uhz[1:], spectrum.psd[1:]])
