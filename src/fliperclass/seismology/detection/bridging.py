"""The spectrum of a star without its eclipses, transits and flares.

Cutting them out leaves holes, through which slow variation leaks to all frequencies: enough to hide a giant's hump,
or to imitate one. So the holes are bridged.
"""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.signal import Segment
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, Floats, Integers

SLOW_UHZ = 25.0
SPREAD_UHZ = 50.0  # how far holes of a few hours spread power
TOP_FREQUENCIES = 100


def bridged_spectrum(segment: Segment) -> Spectrum:
    calm, curve, bins = segment.calm, segment.curve, segment.bins
    if calm is segment.spectrum or curve is None or bins is None or segment.detrended_ppm is None:
        return calm
    if not _leaks(calm.psd, calm.step_uhz, segment.spectrum.duty - calm.duty):
        return calm
    series = np.empty(2 * (len(calm.psd) - 1))
    step_d = calm.cadence_s / SECONDS_PER_DAY
    count = _bridge(curve.time_d, segment.detrended_ppm, bins.starts, bins.events_ppm, step_d, series)
    if count < len(curve.time_d) / 4:
        return calm
    sums = np.fft.rfft(series)
    psd = (sums.real**2 + sums.imag**2) * (2e-6 * calm.cadence_s / count)
    psd[0] = 0.0
    return Spectrum(psd, calm.step_uhz, calm.cadence_s, calm.span_d, count * step_d / calm.span_d, calm.meta)


@kernel
def _leaks(psd: Floats, step_uhz: float, cut_share: float) -> bool:
    """Whether the slow power that the holes spread would stand above the white noise."""
    slow = white = 0.0
    for k in range(min(int(SLOW_UHZ / step_uhz), len(psd))):
        slow += psd[k] * step_uhz
    top = psd[-TOP_FREQUENCIES:]
    for k in range(len(top)):
        white += top[k] / len(top)
    return slow * cut_share / SPREAD_UHZ > white


@kernel
def _bridge(time_d: Floats, flux: Floats, starts: Integers, events: Floats, step_d: float, series: Floats) -> int:
    """Put on the grid the points of the bins that neither hold nor touch an event, and return their number."""
    count, filled, latest, first = 0, 0, 0, 0.0
    last_bin, steps_a_day = len(events) - 1, 1 / step_d
    for b in range(len(events)):
        if events[max(b - 1, 0)] != 0 or events[b] != 0 or events[min(b + 1, last_bin)] != 0:
            continue
        for i in range(np.uint64(starts[b]), np.uint64(starts[b + 1])):
            place = min(int((time_d[i] - time_d[0]) * steps_a_day + 0.5), len(series) - 1)
            if place > filled or count == 0:
                # A line joins the bins' means, not single points, whose noise it would spread.
                mean = _mean(flux, starts, b)
                if count == 0:
                    first = before = mean
                else:
                    before = _mean(flux, starts, latest)
                for k in range(filled, place):
                    series[k] = before + (mean - before) * (k + 1 - filled) / (place + 1 - filled)
            series[np.uint64(place)], filled, latest = flux[i], place + 1, b
            count += 1
    if count:
        slope = (_mean(flux, starts, latest) - first) / filled  # the transform joins the ends, so bring them level
        for k in range(len(series)):
            series[k] = series[k] - slope * k if k < filled else first
    return count


@inner
def _mean(flux: Floats, starts: Integers, b: int) -> float:
    total = 0.0
    for i in range(starts[b], starts[b + 1]):
        total += flux[i]
    return total / (starts[b + 1] - starts[b])
