"""The features of one series of half-hour bins: its strongest sinusoids, and the spectrum with and without them."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from fliperclass.compiled import inner, kernel
from fliperclass.features.bands import LOW_BANDS, low_bands
from fliperclass.features.main_peak import MAIN_PEAK, remove_main_peak
from fliperclass.features.other_peaks import OTHER_PEAKS, PEAKS_A_ROUND, ROUNDS, describe_peaks
from fliperclass.features.texture import SPREAD, spread
from fliperclass.signal.prewhitening import power_of, remove_peaks
from fliperclass.signal.sinusoid import highest_bin, refine
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

Singles = NDArray[np.float32]

SERIES = (
    SPREAD.within("before", "calm_", "the spread of the flux")
    + SPREAD.within("after", "rest_", "what the strongest peaks leave")
    + MAIN_PEAK
    + OTHER_PEAKS
    + LOW_BANDS
)


def describe_series(
    time_d: Floats,
    flux: Floats,
    width_d: float,
    size: int,
    psd: Floats,
    step_uhz: float,
    floor: float,
    records: NDArray[np.void],
) -> None:
    """Fill a record of `SERIES`, and leave `flux` prewhitened. `psd` is its spectrum, and `floor` the white level."""
    grid, peaks = _start(time_d, flux, width_d, size, psd, step_uhz, floor, records)
    for done in range(ROUNDS):
        first = 1 + done * PEAKS_A_ROUND
        _prewhiten(fft.rfft(grid), time_d, flux, width_d, peaks[first : first + PEAKS_A_ROUND], grid)
    _finish(fft.rfft(grid), time_d, flux, width_d, peaks, psd, step_uhz, floor, records)


@inner
def white_ppm(floor: float, width_d: float) -> float:
    """The scatter of bins whose spectrum has this level."""
    return np.sqrt(floor / (2 * 0.0864 * width_d))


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
    out = records[0]
    spread(time_d, flux, out.before)
    peaks = np.empty((1 + ROUNDS * PEAKS_A_ROUND, 2))
    binned_psd = psd[: int(0.5 * UHZ_PER_CYCLE_A_DAY / width_d / step_uhz) + 1]
    per_day = refine(time_d, flux, highest_bin(binned_psd, 1) * step_uhz / UHZ_PER_CYCLE_A_DAY)
    chance_ppm = 2 * white_ppm(floor, width_d) / np.sqrt(len(flux))
    peaks[0, 0], peaks[0, 1] = per_day, remove_main_peak(time_d, flux, per_day, chance_ppm, out)
    grid = np.zeros(size, np.float32)
    _place(time_d, flux, width_d, grid)
    return grid, peaks


@inner
def _place(time_d: Floats, flux: Floats, width_d: float, grid: Singles) -> None:
    for b in range(len(flux)):
        grid[np.uint64(np.rint((time_d[b] - time_d[0]) / width_d))] = flux[b]


@kernel
def _prewhiten(
    sums: NDArray[np.complex64], time_d: Floats, flux: Floats, width_d: float, peaks: Floats, grid: Singles
) -> None:
    remove_peaks(time_d, flux, power_of(sums, 1.0), 1 / (len(grid) * width_d), peaks)
    _place(time_d, flux, width_d, grid)


@kernel
def _finish(
    sums: NDArray[np.complex64],
    time_d: Floats,
    rest: Floats,
    width_d: float,
    peaks: Floats,
    psd: Floats,
    step_uhz: float,
    floor: float,
    records: NDArray[np.void],
) -> None:
    out, width_ms = records[0], 0.0864 * width_d
    rest_psd, rest_step_uhz = power_of(sums, 2 * width_ms / len(rest)), 0.5 / ((len(sums) - 1) * width_ms)
    spread(time_d, rest, out.after)
    describe_peaks(peaks, rest_psd, rest_step_uhz, 2 / (len(rest) * width_ms), out)
    low_bands(psd, step_uhz, rest_psd, rest_step_uhz, floor, out)
