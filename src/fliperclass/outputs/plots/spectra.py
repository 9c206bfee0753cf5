"""The panels in frequency: the power spectrum with its fit, the oscillations from close by, and amplitudes."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import PolyCollection

from fliperclass.features.fliper import BAND_END_UHZ
from fliperclass.outputs.plots.axes import decades, extremes, measured, number, round_ticks
from fliperclass.outputs.plots.panel import Panel
from fliperclass.outputs.plots.style import ALERT, FAINT, GUIDE, INK, MUTED, RAW
from fliperclass.results.columns import FLIPER_COLUMNS
from fliperclass.scaling import envelope_fwhm_uhz
from fliperclass.seismology import Seismic
from fliperclass.signal import Segment
from fliperclass.signal.joining import Stretch, even_curve, seasons, stretch_of, transformed
from fliperclass.signal.transform import grid_size
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats, Integers

LOWEST_UHZ = 0.35
PSD_LABEL = "PSD (ppm²/µHz)"
OVERSAMPLING = 5  # a peak between two bins then loses under 2% of its amplitude, not 36%
MOST_BINS = 2**21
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


class Fit(NamedTuple):
    """A fit, and the spectrum of the data that it was made to: without systematics, eclipses and coherent signals."""

    seismic: Seismic
    frequency_uhz: Floats
    psd: Floats

    @classmethod
    def of(cls, seismic: Seismic) -> "Fit":
        stretches = [Stretch(part.spectrum, part.time_d, part.flux_ppm) for part in seismic.detection.cleaned]
        parts = [
            transformed(even_curve([stretches[k] for k in places], cadence_s), cadence_s)
            if len(places) > 1
            else stretches[places[0]].spectrum
            for cadence_s, places in seasons(stretches)
        ]
        return cls(seismic, *mean_spectrum(parts))

    @property
    def band_uhz(self) -> tuple[float, float]:
        """The frequencies that were fitted."""
        lows, highs = zip(*(part.band_uhz for part in self.seismic.detection.cleaned), strict=True)
        return max(min(lows), self.frequency_uhz[0], LOWEST_UHZ), min(max(highs), self.frequency_uhz[-1])


def draw_spectrum(axes: Panel, spectrum: Spectrum, fit: Fit | None, row: Mapping[str, Any]) -> None:
    """With the fitted model if there is one, and else with the FliPer bands."""
    frequency_uhz, psd = _positive(spectrum.frequency_uhz, spectrum.psd)
    shown = extremes(psd, _log_starts(frequency_uhz, 500))
    axes.plot(frequency_uhz[shown], psd[shown], color=RAW, lw=0.5)
    fitted_uhz, fitted = _positive(fit.frequency_uhz, fit.psd) if fit else (frequency_uhz, psd)
    smooth_uhz, smooth = _means(fitted_uhz, fitted, _log_starts(fitted_uhz, 70, fewest=5))
    axes.plot(smooth_uhz, smooth, color=INK, lw=0.9)

    low_uhz, high_uhz = frequency_uhz[0], max(frequency_uhz[-1], BAND_END_UHZ)
    floor = fit.seismic.background(fit.band_uhz).min() if fit else smooth.min()  # a filter leaves far less elsewhere
    low = min(row["noise"] if row["noise"] > 0 and not fit else np.inf, floor) / 12
    high = max(1.5 * psd.max(), 300 * low)
    if fit:
        key = _draw_fit(axes, np.geomspace(*fit.band_uhz, 300), fit.seismic)
        for start_uhz, end_uhz in [(low_uhz, fit.band_uhz[0]), (fit.band_uhz[1], frequency_uhz[-1])]:
            if end_uhz > 1.1 * start_uhz:
                axes.axvspan(start_uhz, end_uhz, color=FAINT, alpha=0.3, lw=0, label="not fitted")
    else:
        high = low * (high / low) ** (1 / (1 - 4 * _BAND_HEIGHT))  # the bands stand above the data
        _draw_bands(axes, row)
        axes.plot([low_uhz, high_uhz], [row["noise"]] * 2, color=GUIDE, ls=(0, (4, 2)), label="noise")
        key = [(f"╌ noise, {number(row['noise'])}", GUIDE)] * isfinite(row["noise"])
    axes.set(xscale="log", yscale="log", xlim=(low_uhz, high_uhz), ylim=(low, high))
    axes.set(xlabel="Frequency (µHz)", ylabel=PSD_LABEL)
    decades(axes.xaxis, low_uhz, high_uhz, plain=True)
    decades(axes.yaxis, low, high)
    axes.head("Power spectrum", key)


def draw_oscillations(axes: Panel, fit: Fit, row: Mapping[str, Any]) -> None:
    seismic, frequency_uhz, psd = fit
    numax, step_uhz = row["numax"], frequency_uhz[0]
    reach_uhz = max(min(1.6 * envelope_fwhm_uhz(numax), 0.6 * numax), 5 * step_uhz)
    near = abs(frequency_uhz - min(numax, frequency_uhz[-1])) < reach_uhz
    # At most a few hundred means, since single bins of noise would bury a weak star's modes.
    near_uhz, near_psd = _means(frequency_uhz[near], psd[near], np.arange(0, near.sum(), max(1, near.sum() // 300)))
    axes.plot(near_uhz, near_psd, color=MUTED, lw=0.5)
    _draw_fit(axes, near_uhz.clip(*fit.band_uhz), seismic)
    top = 1.1 * max(near_psd.max(), seismic.model(near_uhz).max())
    axes.mark(numax, top, "v", color=ALERT, ms=5, clip_on=False, label="numax")
    axes.set(xlabel="Frequency (µHz)", ylabel=PSD_LABEL, xlim=near_uhz[[0, -1]], ylim=(0, top))
    round_ticks(axes.xaxis, 4)
    round_ticks(axes.yaxis)
    detected = row["oscillations"] == "detected"
    axes.head(f"νmax {'=' if detected else '≈'} {measured(numax, row['numax_err'])} µHz")


def draw_amplitudes(axes: Panel, segments: Sequence[Segment], spectrum: Spectrum, period_d: float) -> None:
    """The linear amplitude spectrum, as far as peaks stand out."""
    spectrum = _oversampled(segments, spectrum)
    per_day = spectrum.frequency_uhz[1:] / UHZ_PER_CYCLE_A_DAY
    amplitude_ppm = np.sqrt(2e6 * spectrum.psd[1:].clip(0) / (spectrum.duty * spectrum.span_d * SECONDS_PER_DAY))
    tall = amplitude_ppm >= min(max(0.04 * amplitude_ppm.max(), 5 * np.median(amplitude_ppm)), amplitude_ppm.max())
    high = min(1.25 * np.nanmax([per_day[tall][-1], 1 / period_d, 0.5]), per_day[-1])
    count = np.searchsorted(per_day, high, side="right")
    shown = extremes(amplitude_ppm[:count], np.arange(0, count, max(1, count // 600)))
    unit, size_ppm = ("ppm", 1.0) if amplitude_ppm.max() < 2500 else ("ppt", 1e3)
    top = 1.1 * amplitude_ppm.max() / size_ppm
    axes.plot(per_day[shown], amplitude_ppm[shown] / size_ppm, color=INK, lw=0.6)
    if marked := 1 / period_d <= high:
        axes.mark(1 / period_d, top, "v", color=ALERT, ms=5, clip_on=False, label="1/P")
    axes.set(xlabel="Frequency (cycles per day)", ylabel=f"Amplitude ({unit})", xlim=(0, high), ylim=(0, top))
    round_ticks(axes.xaxis, 7)
    round_ticks(axes.yaxis)
    axes.head("Amplitude spectrum", [("▾ 1/P", ALERT)] if marked else [])


def _oversampled(segments: Sequence[Segment], spectrum: Spectrum) -> Spectrum:
    """The season with the most points, on a finer grid. `spectrum` serves where there are no points, or too many."""
    stretches = [stretch_of(part) for part in segments if part.curve]
    curves = [(even_curve([stretches[k] for k in places], step_s), step_s) for step_s, places in seasons(stretches)]
    if not curves:
        return spectrum
    curve, cadence_s = max(curves, key=lambda season: len(season[0].time_d))
    size = OVERSAMPLING * np.ptp(curve.time_d) * SECONDS_PER_DAY / cadence_s
    return transformed(curve, cadence_s, grid_size(size)) if size < MOST_BINS else spectrum


def _draw_fit(axes: Panel, frequency_uhz: Floats, fit: Seismic) -> list[tuple[str, str]]:
    """Returns the key to its lines."""
    axes.plot(frequency_uhz, fit.background(frequency_uhz), color=GUIDE, lw=1.3, zorder=3, label="background")
    if fit.oscillations != "detected":
        return [("— fitted background", GUIDE)]
    axes.plot(frequency_uhz, fit.model(frequency_uhz), color=ALERT, lw=1.3, zorder=2.5, label="with envelope")
    return [("— fitted background", GUIDE), ("— with envelope", ALERT)]


def _draw_bands(axes: Panel, row: Mapping[str, Any]) -> None:
    """Four bars along the top, each over the frequencies that it averages."""
    place = axes.get_xaxis_transform()
    bars = []
    for level, (column, start_uhz) in enumerate(FLIPER_COLUMNS.items()):
        top = 1 - level * _BAND_HEIGHT
        bottom = top - 0.9 * _BAND_HEIGHT
        bars.append([(start_uhz, bottom), (BAND_END_UHZ, bottom), (BAND_END_UHZ, top), (start_uhz, top)])
        text = f"Fp,{start_uhz:g} = {number(row[column])} "
        axes.write(BAND_END_UHZ, bottom + 0.2 * _BAND_HEIGHT, text, transform=place, ha="right", size=7)
    axes.add_collection(PolyCollection(bars, transform=place, color=GUIDE, alpha=0.15, lw=0), autolim=False)


def _positive(frequency_uhz: Floats, psd: Floats) -> tuple[Floats, Floats]:
    """What logarithmic axes can show."""
    first = np.searchsorted(frequency_uhz, LOWEST_UHZ)
    return frequency_uhz[first:], np.maximum(psd[first:], 1e-20 * psd.max())


def _log_starts(frequency_uhz: Floats, count: int, fewest: int = 1) -> Integers:
    """Where runs of bins begin that are equally wide on a logarithmic axis."""
    edges = np.geomspace(frequency_uhz[0], frequency_uhz[-1], count, endpoint=False)
    return np.unique(np.searchsorted(frequency_uhz, edges).clip(max=len(frequency_uhz) - 1) // fewest * fewest)


def _means(frequency_uhz: Floats, psd: Floats, starts: Integers) -> tuple[Floats, Floats]:
    lengths = np.diff(starts, append=len(psd))
    return np.add.reduceat(frequency_uhz, starts) / lengths, np.add.reduceat(psd, starts) / lengths
