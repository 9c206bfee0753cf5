"""One segment to its features, and a star's segments to the values of its row."""

from collections.abc import Sequence
from math import nan, sqrt

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.features.fliper import Fliper, fliper
from fliperclass.features.main_peak import highest_peak
from fliperclass.features.summary import Features
from fliperclass.features.vector import SurveyFeatures
from fliperclass.robust import singles
from fliperclass.signal.segment import Segment
from fliperclass.signal.sinusoid import fit, highest_bin, wave
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats


def measure(segment: Segment, mag: float = nan) -> Features:
    """The FliPer values and the highest peak."""
    spectrum = segment.spectrum
    if segment.curve is None or segment.detrended_ppm is None:
        k = highest_bin(spectrum.psd, 1)
        peak = k * spectrum.step_uhz, sqrt(2 * spectrum.step_uhz * spectrum.psd[k - 1 : k + 2].sum())
    else:
        peak = _fitted_peak(segment.curve.time_d, segment.detrended_ppm, spectrum.psd, spectrum.step_uhz)
    return Features(fliper(spectrum, mag), spectrum.span_d * spectrum.duty, *peak)


def describe(segment: Segment, mag: float = nan) -> Features:
    """The same, with the features of the survey method."""
    features = measure(segment, mag)
    features.survey = SurveyFeatures(segment, features.fliper)
    return features


def combine(parts: Sequence[Features]) -> Features:
    """A star's values: those of its median segment, band by band, so that a ruined one does no harm."""
    if len(parts) == 1:
        return parts[0]
    flipers = [part.fliper for part in parts]
    median_gain = 1.0 if len(parts) == 2 else sqrt(np.pi / 2)  # a median is noisier than a mean
    combined = Fliper(
        values=np.median([f.values for f in flipers], axis=0),
        errors=np.median([f.errors for f in flipers], axis=0) * median_gain / sqrt(len(parts)),
        noise=float(np.median([f.noise for f in flipers])),
        noise_estimated=2 * sum(f.noise_estimated for f in flipers) >= len(parts),
        noise_dominated=2 * sum(f.noise_dominated for f in flipers) > len(parts),
        floor=float(np.median([f.floor for f in flipers])),
    )
    typical = sorted(parts, key=lambda part: part.peak_ppm)[(len(parts) - 1) // 2]
    observed_d = sum(part.observed_d for part in parts)
    return Features(combined, observed_d, typical.peak_uhz, typical.peak_ppm)


@kernel
def _fitted_peak(time_d: Floats, flux: Floats, psd: Floats, step_uhz: float) -> tuple[float, float]:
    rest = singles(flux, 0.0)
    per_day = highest_peak(time_d, rest, psd, step_uhz)
    a, b = fit(rest, *wave(time_d, per_day, time_d[0]))
    return per_day * UHZ_PER_CYCLE_A_DAY, np.hypot(a, b)
