"""Flags for what shows beside a star's class: flares and pulsation."""

from collections.abc import Sequence

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.robust import quantile, sample
from fliperclass.signal.background import noise_power
from fliperclass.signal.segment import Segment
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats
from fliperclass.variability.result import Period

_FLARE_STEPS = 7.0  # a flare rises by this many of the curve's usual steps
_LARGE_FLARE_STEPS = 25.0
_SLOWEST_MODE_PER_DAY = 4.0  # slower peaks may be spots
_MOST_HARMONICS, _MOST_OF_SPOTS = 40, 15
_SIDE_LOBE_BINS = 20
_MODE_CONTRAST = 36.0  # in power, over the noise around it


def flags(segments: Sequence[Segment], class_name: str, period: Period) -> list[str]:
    """Which of `flares` and `pulsation` show beside the class. `period` is the star's, for that class."""
    found = []
    eventful = [segment for segment in segments if segment.masked is not segment.spectrum]
    if eventful and _has_flares(eventful):
        found.append("flares")
    if class_name in ("eclipsing", "rotation") and _pulsates(segments, class_name, period):
        found.append("pulsation")
    return found


def _has_flares(segments: Sequence[Segment]) -> bool:
    bins = [segment.bins for segment in segments if segment.bins is not None]
    return sum(_flare_evidence(b.time_d, b.flux_ppm, b.events_ppm, b.width_d) for b in bins) >= 2


def _pulsates(segments: Sequence[Segment], class_name: str, period: Period) -> bool:
    """Whether at least half of the segments have a fast peak that is no harmonic of the period."""
    count = 0
    for segment in segments:
        masked = segment.masked
        masked_share = 1 - masked.duty / segment.spectrum.duty
        if not period and not (class_name == "eclipsing" and masked_share > 0):
            continue  # the peak may be the orbit or the rotation itself
        step_per_day = masked.step_uhz / UHZ_PER_CYCLE_A_DAY
        blur = 0.0 if period.kind == "orbit" else 0.02
        count += _has_mode(
            masked.psd, step_per_day, 2 * masked.nyquist_uhz / UHZ_PER_CYCLE_A_DAY, 1 / period.days, blur, masked_share
        )
    return 2 * count >= len(segments)


@kernel
def _flare_evidence(time_d: Floats, flux: Floats, events: Floats, width_d: float) -> int:
    """One for each brightening that rises within an hour and fades more slowly, and two for a large one."""
    evidence, usual_step = 0, 0.0
    for i in range(3, len(flux) - 4):
        if events[i] <= 0 or flux[i] < flux[i - 1] or flux[i] < flux[i + 1]:
            continue
        if time_d[i + 4] - time_d[i - 3] > 8.5 * width_d:  # beside a gap, it may be scattered light
            continue
        if usual_step == 0:
            steps = np.empty(len(flux) - 1)
            for j in range(len(steps)):
                steps[j] = abs(flux[j + 1] - flux[j])
            usual_step = quantile(sample(steps, 127), 0.5) + 1e-9
        level = flux[i - 2]
        rise, lead_in = flux[i] - level, level - flux[i - 3]
        first, second, last = flux[i + 1] - level, flux[i + 2] - level, flux[i + 4] - level
        sudden = rise > _FLARE_STEPS * usual_step and abs(lead_in) < 0.25 * rise
        fading = max(2.5 * usual_step, 0.12 * rise) < first and -0.1 * rise < second < first and last < 0.6 * rise
        if sudden and fading and first + second > flux[i - 1] - level:
            evidence += 1 + (rise > _LARGE_FLARE_STEPS * usual_step and second > 2 * usual_step)
    return evidence


@kernel
def _has_mode(
    psd: Floats, step_per_day: float, sampling_per_day: float, base_per_day: float, blur: float, masked_share: float
) -> bool:
    first = int(_SLOWEST_MODE_PER_DAY / step_per_day)
    slow = 0.0
    for k in range(min(first, len(psd))):
        slow = max(slow, psd[k])
    copied = slow * (masked_share**2 + 1e-5)  # masked eclipses copy the spots' peak to every harmonic
    noise = noise_power(psd, 1.0)
    for k in range(first, len(psd) - 1):
        if psd[k] < max(_MODE_CONTRAST * noise[k], copied, psd[k - 1], psd[k + 1]):
            continue
        related = False
        for near in range(max(k - _SIDE_LOBE_BINS, 0), min(k + _SIDE_LOBE_BINS + 1, len(psd))):
            related |= psd[near] > psd[k]
        for mirror in (0.0, -1.0, 1.0, -2.0):  # harmonics above the Nyquist frequency come back as aliases
            per_day = abs(k * step_per_day + mirror * sampling_per_day)
            harmonic = np.rint(per_day / base_per_day)
            reach = 1.6 * step_per_day + blur * min(per_day, 5 * base_per_day)
            sparse = mirror == 0 and not blur and base_per_day > 0.5  # then every harmonic can be spared
            related |= (sparse or harmonic <= (_MOST_OF_SPOTS if blur else _MOST_HARMONICS)) and abs(
                per_day - harmonic * base_per_day
            ) < reach
        if not related:
            return True
    return False
