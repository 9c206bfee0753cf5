"""The next strongest sinusoids, found by prewhitening, and how they stand to the main one."""

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import kernel
from fliperclass.features.wide.bands import band, levels
from fliperclass.features.wide.inputs import log_ratio, named
from fliperclass.signal.sinusoid import highest_bin, refine, subtract
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

ROUNDS, PEAKS_A_ROUND = 2, 4
_LISTED = 5
_RANGES_PER_DAY = np.array([0.0, 0.35, 1.2, 4.0, 9.0, np.inf])
_FAMILIES = np.array([1.0, 2.0, 0.5])  # multiples of the main frequency, near which spots and g modes put peaks

INPUTS = (
    named("the amplitude of the highest peak", ["main_over_background"])
    | named(
        "the other strong peaks",
        [f"peak_{p + 2}_{part}" for p in range(_LISTED) for part in ("frequency", "ratio", "contrast", "distance")],
    )
    | named("how many peaks stand out", [f"peaks_from_{low:g}_per_day" for low in _RANGES_PER_DAY[:-1]])
    | named("how the peaks are grouped", [*(f"near_{m:g}_main" for m in _FAMILIES), "peaks_centre", "peaks_spread"])
)


@kernel
def power_of(sums: NDArray[np.complex64], scale: float) -> Floats:
    psd = np.empty(len(sums))
    for k in range(len(sums)):
        psd[k] = scale * (np.float64(sums[k].real) ** 2 + np.float64(sums[k].imag) ** 2)
    return psd


@kernel
def remove_peaks(time_d: Floats, flux: Floats, psd: Floats, step_per_day: float, peaks: Floats) -> None:
    """Subtract the highest peaks of `psd` from `flux`; each row of `peaks` gets a frequency and an amplitude."""
    for p in range(len(peaks)):
        k = highest_bin(psd, 1)
        peaks[p, 0] = refine(time_d, flux, k * step_per_day)
        peaks[p, 1] = subtract(time_d, flux, peaks[p, 0])[0]
        for near in range(max(k - 1, 0), min(k + 2, len(psd))):
            psd[near] = 0.0


@kernel
def describe_peaks(peaks: Floats, rest: Floats, step_uhz: float, ppm2_per_psd: float, out: Floats) -> None:
    """The first row of `peaks` is the main one; `rest` is the spectrum that they all leave."""
    _strongest_first(peaks[1:])
    main_per_day, main_ppm = peaks[0, 0], peaks[0, 1]
    counts, families = out[1 + 4 * _LISTED :], out[4 * _LISTED + len(_RANGES_PER_DAY) :]
    for i in range(len(counts)):
        counts[i] = 0.0
    total = centre = spread = 1e-12
    for p in range(len(peaks)):
        per_day, power = peaks[p, 0], peaks[p, 1] ** 2
        uhz = per_day * UHZ_PER_CYCLE_A_DAY
        reach_uhz = 0.25 * uhz + 6 * step_uhz
        around = levels(band(rest, step_uhz, max(uhz - reach_uhz, 0.0), uhz + reach_uhz))[1]
        contrast = min(log_ratio(power, around * ppm2_per_psd), 8.0)
        for r in range(len(_RANGES_PER_DAY) - 1):
            if _RANGES_PER_DAY[r] <= per_day < _RANGES_PER_DAY[r + 1]:
                counts[r] += min(max(2 * (contrast - 1.1), 0.0), 1.0)
        octaves = np.log2(per_day / main_per_day)
        total, centre, spread = total + power, centre + power * octaves, spread + power * octaves**2
        if p == 0:
            out[0] = contrast
            continue
        for f in range(len(_FAMILIES)):
            families[f] += power * np.exp(-(((octaves - np.log2(_FAMILIES[f])) / 0.3) ** 2))
        if p <= _LISTED:
            listed = out[4 * p - 3 :]
            listed[0], listed[1] = np.log10(per_day), log_ratio(peaks[p, 1] + 1e-4 * main_ppm, main_ppm)
            listed[2], listed[3] = contrast, np.log10(abs(octaves) + 0.01)
    for f in range(len(_FAMILIES)):
        families[f] /= total - main_ppm**2 + 1e-9 * total
    out[-2] = centre / total
    out[-1] = 0.5 * np.log10(max(spread / total - (centre / total) ** 2, 0.0) + 1e-4)


@kernel
def _strongest_first(peaks: Floats) -> None:
    for p in range(1, len(peaks)):
        while p > 0 and peaks[p, 1] > peaks[p - 1, 1]:
            for column in range(2):
                peaks[p, column], peaks[p - 1, column] = peaks[p - 1, column], peaks[p, column]
            p -= 1
