"""The panels in frequency: the whole spectrum with the FliPer bands, and the oscillations from close by."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from fliperclass.features.fliper import BAND_END_UHZ
from fliperclass.outputs.plots.axes import decades, extremes, number, title
from fliperclass.outputs.plots.style import ALERT, GUIDE, INK, MUTED, RAW
from fliperclass.results.columns import FLIPER_COLUMNS
from fliperclass.scaling import dnu_from_numax, envelope_fwhm_uhz
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats, Integers

LOWEST_UHZ = 0.35
PSD_LABEL = "PSD (ppm²/µHz)"
NUMAX = r"$\nu_\mathrm{max}$"
_NUMAX_LINE: dict[str, Any] = {"color": ALERT, "lw": 1.0, "ls": (0, (1.5, 1.2)), "zorder": 1.5}
_PAPER = {"color": "white", "pad": 1}
_BAND_HEIGHT = 0.072  # of the axes


def mean_spectrum(spectra: Sequence[Spectrum]) -> tuple[Floats, Floats]:
    """Frequencies above zero and the mean PSD there, of as many spectra as reach that high."""
    step_uhz = min(spectrum.step_uhz for spectrum in spectra)
    sizes = [round((len(spectrum.psd) - 1) * spectrum.step_uhz / step_uhz) for spectrum in spectra]
    frequency_uhz = step_uhz * np.arange(1, max(sizes) + 1, dtype=np.float64)
    total, weight = np.zeros((2, len(frequency_uhz)))
    for spectrum, size in zip(spectra, sizes, strict=True):
        nearest = np.rint(frequency_uhz[:size] / spectrum.step_uhz).astype(int).clip(1, len(spectrum.psd) - 1)
        total[:size] += spectrum.span_d * spectrum.psd[nearest]
        weight[:size] += spectrum.span_d
    return frequency_uhz, total / weight


def draw_spectrum(axes: Axes, frequency_uhz: Floats, psd: Floats, row: Mapping[str, Any], count: int) -> None:
    first = np.searchsorted(frequency_uhz, LOWEST_UHZ)
    frequency_uhz, psd = frequency_uhz[first:], np.maximum(psd[first:], 1e-20 * psd.max())
    shown = extremes(psd, _log_starts(frequency_uhz, 700))
    axes.plot(frequency_uhz[shown], psd[shown], color=RAW, lw=0.5)
    smooth_uhz, smooth = _means(frequency_uhz, psd, _log_starts(frequency_uhz, 70, fewest=5))
    axes.plot(smooth_uhz, smooth, color=INK, lw=1.0)

    low_uhz, high_uhz = min(frequency_uhz[0], 0.5), max(frequency_uhz[-1], BAND_END_UHZ)
    noise = row["noise"] if row["noise"] > 0 else smooth.min()
    low = min(noise, smooth.min()) / 12
    high = low * max(1.5 * psd.max() / low, 300) ** (1 / (1 - 4 * _BAND_HEIGHT))  # with room for the bands
    axes.set(xscale="log", yscale="log", xlim=(low_uhz, high_uhz), ylim=(low, high))
    axes.set(xlabel="Frequency (µHz)", ylabel=PSD_LABEL)
    decades(axes.xaxis, low_uhz, high_uhz, plain=True)
    decades(axes.yaxis, low, high)

    _draw_bands(axes, row)
    axes.axhline(row["noise"], color=GUIDE, lw=1.0, ls=(0, (4, 2)), label=f"noise, {number(row['noise'])}")
    if isfinite(row["numax"]):
        axes.axvline(row["numax"], ymax=1 - 4 * _BAND_HEIGHT, label=NUMAX, **_NUMAX_LINE)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0.1, handlelength=1.6)
    title(axes, "Power spectrum" if count == 1 else f"Mean of {count} spectra")


def draw_oscillations(axes: Axes, frequency_uhz: Floats, psd: Floats, row: Mapping[str, Any]) -> None:
    numax, step_uhz = row["numax"], frequency_uhz[0]
    reach_uhz = max(min(1.6 * envelope_fwhm_uhz(numax), 0.6 * numax), 5 * step_uhz)
    near = abs(frequency_uhz - min(numax, frequency_uhz[-1])) < reach_uhz
    half = min(max(1, round(0.5 * dnu_from_numax(numax) / step_uhz)), len(psd) // 4)
    sums = np.cumsum(np.pad(psd, (half + 1, half), mode="reflect"))
    smooth = (sums[2 * half + 1 :] - sums[: -2 * half - 1]) / (2 * half + 1)
    # At most a few hundred means, since single bins of noise would bury a weak star's modes.
    starts = np.arange(0, near.sum(), max(1, near.sum() // 300))
    axes.plot(*_means(frequency_uhz[near], psd[near], starts), color=MUTED, lw=0.5)
    axes.plot(*_means(frequency_uhz[near], smooth[near], starts), color=INK, lw=1.0)
    axes.axvline(numax, **_NUMAX_LINE)
    axes.margins(x=0)
    axes.set(xlabel="Frequency (µHz)", ylabel=PSD_LABEL, ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda value, _: number(value).replace(".00×", "×").replace("0×", "×"))
    if row["oscillations"] != "detected":
        axes.text(0.03, 0.03, "estimated: no modes seen", transform=axes.transAxes, size=8, color=MUTED, bbox=_PAPER)
    error = f" ± {float(format(row['numax_err'], '.2g')):g}" if isfinite(row["numax_err"]) else ""
    title(axes, rf"$\mathbf{{\nu_{{max}}}}$ = {number(numax)}{error} µHz")


def _draw_bands(axes: Axes, row: Mapping[str, Any]) -> None:
    """Four bars along the top, each over the frequencies that it averages."""
    place = axes.get_xaxis_transform()
    bars = []
    for level, (column, start_uhz) in enumerate(FLIPER_COLUMNS.items()):
        top = 1 - level * _BAND_HEIGHT
        bottom = top - 0.9 * _BAND_HEIGHT
        bars.append([(start_uhz, bottom), (BAND_END_UHZ, bottom), (BAND_END_UHZ, top), (start_uhz, top)])
        text = rf"$F_\mathrm{{p,{start_uhz:g}}}$ = {number(row[column])} "
        axes.text(BAND_END_UHZ, bottom + 0.27 * _BAND_HEIGHT, text, transform=place, ha="right", size=7)
    shades = [[(low[0], 0), (high[0], 0), high, low] for low, high, *_ in bars]
    for shapes, alpha in ((bars, 0.17), (shades, 0.025)):
        axes.add_collection(PolyCollection(shapes, transform=place, color=GUIDE, alpha=alpha, lw=0), autolim=False)


def _log_starts(frequency_uhz: Floats, count: int, fewest: int = 1) -> Integers:
    """Where runs of bins begin that are equally wide on a logarithmic axis."""
    edges = np.geomspace(frequency_uhz[0], frequency_uhz[-1], count, endpoint=False)
    return np.unique(np.searchsorted(frequency_uhz, edges).clip(max=len(frequency_uhz) - 1) // fewest * fewest)


def _means(frequency_uhz: Floats, psd: Floats, starts: Integers) -> tuple[Floats, Floats]:
    lengths = np.diff(starts, append=len(psd))
    return np.add.reduceat(frequency_uhz, starts) / lengths, np.add.reduceat(psd, starts) / lengths
