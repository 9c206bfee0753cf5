"""The next strongest sinusoids, found by prewhitening, and how they stand to the main one."""

import numpy as np

from fliperclass.compiled import inner
from fliperclass.features.bands import band, levels
from fliperclass.features.layout import Group, Record, family, log_ratio, scalars
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

ROUNDS, PEAKS_A_ROUND = 2, 4
_LISTED = 5
_RANGES_PER_DAY = np.array([0.0, 0.35, 1.2, 4.0, 9.0, np.inf])
_FAMILIES = np.array([1.0, 2.0, 0.5])  # multiples of the main frequency, near which spots and g modes put peaks

_GROUPING = "whether the peaks cluster around the highest one"


def _by_peak(part: str, meaning: str) -> Group:
    return family(f"peak_{part}", {f"peak_{p + 2}_{part}": meaning for p in range(_LISTED)})


OTHER_PEAKS = (
    scalars("the amplitude of the highest peak", "main_over_background")
    + _by_peak("frequency", "the frequencies of the next five peaks")
    + _by_peak("ratio", "the amplitudes of the next five peaks")
    + _by_peak("contrast", "how far the next five peaks stand above the background")
    + _by_peak("distance", _GROUPING)
    + family("peaks_from", {f"peaks_from_{low:g}_per_day": "the number of clear peaks" for low in _RANGES_PER_DAY[:-1]})
    + family("near_main", {f"near_{multiple:g}_main": _GROUPING for multiple in _FAMILIES})
    + scalars(_GROUPING, "peaks_centre", "peaks_spread")
)


@inner
def describe_peaks(peaks: Floats, rest: Floats, step_uhz: float, ppm2_per_psd: float, out: Record) -> None:
    """The first row of `peaks` is the main one; `rest` is the spectrum that they all leave."""
    _strongest_first(peaks[1:])
    main_per_day, main_ppm = peaks[0, 0], peaks[0, 1]
    total = centre = spread = 1e-12
    for p in range(len(peaks)):
        per_day, power = peaks[p, 0], peaks[p, 1] ** 2
        uhz = per_day * UHZ_PER_CYCLE_A_DAY
        reach_uhz = 0.25 * uhz + 6 * step_uhz
        around = levels(band(rest, step_uhz, max(uhz - reach_uhz, 0.0), uhz + reach_uhz))[1]
        contrast = min(log_ratio(power, around * ppm2_per_psd), 8.0)
        for r in range(len(_RANGES_PER_DAY) - 1):
            if _RANGES_PER_DAY[r] <= per_day < _RANGES_PER_DAY[r + 1]:
                out.peaks_from[r] += min(max(2 * (contrast - 1.1), 0.0), 1.0)
        octaves = np.log2(per_day / main_per_day)
        total, centre, spread = total + power, centre + power * octaves, spread + power * octaves**2
        if p == 0:
            out.main_over_background = contrast
            continue
        for f in range(len(_FAMILIES)):
            out.near_main[f] += power * np.exp(-(((octaves - np.log2(_FAMILIES[f])) / 0.3) ** 2))
        if p <= _LISTED:
            out.peak_frequency[p - 1] = np.log10(per_day)
            out.peak_ratio[p - 1] = log_ratio(peaks[p, 1] + 1e-4 * main_ppm, main_ppm)
            out.peak_contrast[p - 1] = contrast
            out.peak_distance[p - 1] = np.log10(abs(octaves) + 0.01)
    for f in range(len(_FAMILIES)):
        out.near_main[f] /= total - main_ppm**2 + 1e-9 * total
    out.peaks_centre = centre / total
    out.peaks_spread = 0.5 * np.log10(max(spread / total - (centre / total) ** 2, 0.0) + 1e-4)


@inner
def _strongest_first(peaks: Floats) -> None:
    for p in range(1, len(peaks)):
        while p > 0 and peaks[p, 1] > peaks[p - 1, 1]:
            for column in range(2):
                peaks[p, column], peaks[p - 1, column] = peaks[p - 1, column], peaks[p, column]
            p -= 1
