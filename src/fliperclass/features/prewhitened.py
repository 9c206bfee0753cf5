"""The features from prewhitening the half-hour bins: the strongest sinusoids, and the spectrum without them."""

import numpy as np

from fliperclass.compiled import inner
from fliperclass.features.bands import LOW_BACKGROUND, low_background
from fliperclass.features.layout import Record
from fliperclass.features.main_peak import MAIN_PEAK, remove_main_peak
from fliperclass.features.other_peaks import OTHER_PEAKS, PEAKS_A_ROUND, ROUNDS, describe_peaks
from fliperclass.features.texture import SPREAD, spread
from fliperclass.signal.prewhitening import remove_peaks
from fliperclass.signal.transform import grid_power, on_grid
from fliperclass.units import Floats, Singles

PREWHITENED = (
    SPREAD.within("before", "calm_", "the spread of the flux")  # stored models know the masked curve by this word
    + SPREAD.within("after", "rest_", "what the strongest peaks leave")
    + MAIN_PEAK.within("main", "")
    + OTHER_PEAKS
    + LOW_BACKGROUND
)


@inner
def describe_prewhitened(
    time_d: Floats, flux: Singles, width_d: float, size: int, psd: Floats, step_uhz: float, floor: float, out: Record
) -> None:
    """Fill these features, and leave `flux` prewhitened. `psd` is its spectrum, and `floor` the white level."""
    spread(time_d, flux, out.before)
    peaks = np.empty((1 + ROUNDS * PEAKS_A_ROUND, 2))
    peaks[0, 0], peaks[0, 1] = remove_main_peak(time_d, flux, width_d, psd, step_uhz, floor, out.main)
    left, left_step_uhz = spectrum_of(time_d, flux, width_d, size)
    for first in range(1, len(peaks), PEAKS_A_ROUND):
        remove_peaks(time_d, flux, left, 1 / (size * width_d), peaks[first : first + PEAKS_A_ROUND])
        left = spectrum_of(time_d, flux, width_d, size)[0]
    spread(time_d, flux, out.after)
    describe_peaks(peaks, left, left_step_uhz, 2 / (len(flux) * 0.0864 * width_d), out)
    low_background(left, left_step_uhz, floor, out)


@inner
def spectrum_of(time_d: Floats, flux: Singles, width_d: float, size: int) -> tuple[Floats, float]:
    """The PSD of bins on a grid of this size, and its step in µHz."""
    width_ms = 0.0864 * width_d
    return grid_power(on_grid(time_d, flux, width_d, size), 2 * width_ms / len(flux)), 1 / (size * width_ms)
