"""The features from prewhitening the half-hour bins: the strongest sinusoids, and the spectrum without them."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from fliperclass.compiled import inner, kernel
from fliperclass.features.bands import LOW_BACKGROUND, low_background
from fliperclass.features.main_peak import MAIN_PEAK, remove_main_peak
from fliperclass.features.other_peaks import OTHER_PEAKS, PEAKS_A_ROUND, ROUNDS, describe_peaks
from fliperclass.features.texture import SPREAD, spread
from fliperclass.signal.prewhitening import power_of, remove_peaks
from fliperclass.units import Floats

Singles = NDArray[np.float32]

PREWHITENED = (
    SPREAD.within("before", "calm_", "the spread of the flux")  # stored models know the masked curve by this word
    + SPREAD.within("after", "rest_", "what the strongest peaks leave")
    + MAIN_PEAK
    + OTHER_PEAKS
    + LOW_BACKGROUND
)


def describe_prewhitened(
    time_d: Floats,
    flux: Floats,
    width_d: float,
    size: int,
    psd: Floats,
    step_uhz: float,
    floor: float,
    records: NDArray[np.void],
) -> None:
    """Fill these features, and leave `flux` prewhitened. `psd` is its spectrum, and `floor` the white level."""
    grid, peaks = _start(time_d, flux, width_d, size, psd, step_uhz, floor, records)
    for done in range(ROUNDS):
        first = 1 + done * PEAKS_A_ROUND
        _prewhiten(fft.rfft(grid), time_d, flux, width_d, peaks[first : first + PEAKS_A_ROUND], grid)
    _finish(fft.rfft(grid), time_d, flux, width_d, peaks, floor, records)


@inner
def put_on_grid(time_d: Floats, flux: Floats, width_d: float, grid: Singles) -> None:
    for b in range(len(flux)):
        grid[np.uint64(np.rint((time_d[b] - time_d[0]) / width_d))] = flux[b]


@inner
def spectrum_of(sums: NDArray[np.complex64], count: int, width_d: float) -> tuple[Floats, float]:
    """The PSD and its step in µHz, from the transform of `count` bins on a grid."""
    width_ms = 0.0864 * width_d
    return power_of(sums, 2 * width_ms / count), 0.5 / ((len(sums) - 1) * width_ms)


@kernel
def _start(
    time_d: Floats,
    flux: Floats,
    width_d: float,
    size: int,
    psd: Floats,
    step_uhz: float,
    floor: float,
    records: NDArray[np.void],
) -> tuple[Singles, Floats]:
    spread(time_d, flux, records[0].before)
    peaks, grid = np.empty((1 + ROUNDS * PEAKS_A_ROUND, 2)), np.zeros(size, np.float32)
    peaks[0, 0], peaks[0, 1] = remove_main_peak(time_d, flux, width_d, psd, step_uhz, floor, records[0])
    put_on_grid(time_d, flux, width_d, grid)
    return grid, peaks


@kernel
def _prewhiten(
    sums: NDArray[np.complex64], time_d: Floats, flux: Floats, width_d: float, peaks: Floats, grid: Singles
) -> None:
    remove_peaks(time_d, flux, power_of(sums, 1.0), 1 / (len(grid) * width_d), peaks)
    put_on_grid(time_d, flux, width_d, grid)


@kernel
def _finish(
    sums: NDArray[np.complex64],
    time_d: Floats,
    rest: Floats,
    width_d: float,
    peaks: Floats,
    floor: float,
    records: NDArray[np.void],
) -> None:
    psd, step_uhz = spectrum_of(sums, len(rest), width_d)
    spread(time_d, rest, records[0].after)
    describe_peaks(peaks, psd, step_uhz, 2 / (len(rest) * 0.0864 * width_d), records[0])
    low_background(psd, step_uhz, floor, records[0])
