"""The paper's three figures."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fliperclass.classes import PAPER_CLASSES
from fliperclass.features.fliper import BAND_END_UHZ, BAND_STARTS_UHZ
from fliperclass.outputs.plots.style import FAINT, INK, MUTED, TEFF_LABEL, looks
from fliperclass.paper.experiments import ShownStar
from fliperclass.training.sample import Sample

_BAND_NAMES = [rf"$F_\mathrm{{p,{start:g}}}$" for start in BAND_STARTS_UHZ]
_LOWEST_PPM2_UHZ = 0.01
_LABEL = {"color": "white", "alpha": 0.8, "pad": 1}
_LOOKS = looks(list(PAPER_CLASSES))


def spectra(stars: list[ShownStar]) -> Figure:
    """Figure 1. Each band starts at a shaded edge and runs to 277 µHz; its line marks the FliPer value."""
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    panels = figure.subplots(2, 3, sharex=True, sharey=True)
    for axes, (example, spectrum) in zip(panels.flat, stars, strict=True):
        look, fliper = _LOOKS[example.label], example.features.fliper
        axes.loglog(spectrum.frequency_uhz[1:], spectrum.psd[1:], color=look.colour, linewidth=0.6)
        for start, value in zip(BAND_STARTS_UHZ, fliper.values, strict=True):
            axes.axvspan(start, BAND_END_UHZ, color=FAINT, alpha=0.2, linewidth=0)
            axes.plot([start, BAND_END_UHZ], [value, value], color=INK, linewidth=0.9, label="FliPer value")
        axes.axhline(fliper.noise, color=MUTED, linestyle=":", label="photon noise")
        axes.set(title=f"{look.title}, {example.teff_k:,.0f} K", xlim=(0.4, 300), ylim=(1e-1, 1e12))
    for start, name in zip(BAND_STARTS_UHZ, _BAND_NAMES, strict=True):
        panels[0, 0].text(1.06 * start, 0.92, name, transform=panels[0, 0].get_xaxis_transform(), fontsize=8)
    panels[0, 0].legend(handles=panels[0, 0].lines[-2:], loc="upper right", bbox_to_anchor=(1, 0.88))
    figure.supxlabel("Frequency (µHz)", fontsize=9)
    figure.supylabel("Power density (ppm²/µHz)", fontsize=9)
    return figure


def plane(sample: Sample, stars: list[ShownStar], results: dict[str, Any]) -> Figure:
    """Figure 2: Teff against the FliPer values from 0.7 and from 20 µHz."""
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    labels, teff_k, fliper = np.array(sample.labels), sample.teff_k, np.fmax(sample.fliper, _LOWEST_PPM2_UHZ)
    for axes, band in zip(figure.subplots(1, 2, sharey=True), (0, 2), strict=True):
        for name in sorted(_LOOKS, key=lambda name: -np.sum(labels == name)):  # rare classes on top
            look, own = _LOOKS[name], labels == name
            axes.scatter(teff_k[own], fliper[own, band], 4, look.colour, marker=look.marker, linewidths=0, alpha=0.6)
        for example, _ in stars:
            _mark(axes, example.teff_k, example.features.fliper.values[band], _LOOKS[example.label].colour)
        if pi_men := results.get("pi_men"):
            place = _mark(axes, pi_men["teff"], pi_men["fliper"][band], "white")
            axes.annotate(
                "π Men", place, (-10, -3), textcoords="offset points", ha="right", fontweight="bold", bbox=_LABEL
            )
        axes.set(xscale="log", yscale="log", xlabel=TEFF_LABEL, ylabel=f"{_BAND_NAMES[band]} (ppm²/µHz)")
        ticks = [3000, 5000, 7000, 10000, 20000, 40000]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()
        axes.invert_xaxis()
    keys = [axes.scatter([], [], 25, look.colour, marker=look.marker, label=look.title) for look in _LOOKS.values()]
    figure.legend(handles=keys, loc="outside lower center", ncols=5)
    return figure


def importances(results: dict[str, Any]) -> Figure:
    """Figure 3, by the paper's measure and by scikit-learn's."""
    forests = {"Simulated stars": results["simulated"]["noisy"], "Kepler stars": results.get("kepler")}
    found = {title: forest["importances"] for title, forest in forests.items() if forest}
    figure = Figure(figsize=(4.5 * len(found), 3.2), layout="constrained")
    panels = figure.subplots(1, len(found), sharey=True, squeeze=False)[0]
    measures = [("splits", "share of splits (the paper's measure)", MUTED, -0.2), ("gini", "Gini decrease", FAINT, 0.2)]
    for axes, (title, inputs) in zip(panels, found.items(), strict=True):
        for key, label, colour, shift in measures:
            heights, spreads = ([share[name] for share in inputs.values()] for name in (key, f"{key}_std"))
            error_style = {"ecolor": INK, "elinewidth": 0.8, "capsize": 2}
            places = np.arange(len(inputs)) + shift
            axes.bar(places, heights, 0.4, yerr=spreads, color=colour, label=label, error_kw=error_style)
        axes.set_xticks(range(len(inputs)), [*_BAND_NAMES, r"$T_\mathrm{eff}$"][: len(inputs)])
        axes.set_title(title)
    panels[0].set(ylabel="Importance", ylim=(0, None))
    panels[0].legend(loc="upper left")
    return figure


def _mark(axes: Axes, teff_k: float, value: float, colour: str) -> tuple[float, float]:
    place = teff_k, max(value, _LOWEST_PPM2_UHZ)
    axes.plot(*place, "*", markersize=13, color=colour, markeredgecolor=INK, markeredgewidth=0.8)
    return place
