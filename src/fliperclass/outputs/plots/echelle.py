"""The echelle diagram: the spectrum cut into lengths of Δν and stacked, so that modes of one degree line up."""

from math import isfinite
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from fliperclass.errors import InputError
from fliperclass.outputs.plots.axes import measured, round_ticks
from fliperclass.outputs.plots.panel import Panel, PlacedFigure
from fliperclass.outputs.plots.spectra import Fit
from fliperclass.outputs.plots.style import ALERT, printable, styled
from fliperclass.scaling import envelope_fwhm_uhz

if TYPE_CHECKING:
    from fliperclass.analysis import Analysis

COLUMNS = 60
ORDERS = 3, 8  # the fewest and the most on each side of numax


def echelle_figure(analysis: "Analysis") -> Figure:
    """The echelle diagram alone. Raises InputError if the star has no Δν."""
    seismic = analysis.seismic
    if not isfinite(seismic.dnu):
        raise InputError(f"{analysis.star_id or 'the star'}: no Δν was measured, so there is no echelle diagram")
    with styled():
        figure = PlacedFigure(figsize=(4.8, 5.0))
        figure.write(0.18, 0.32, printable(analysis.star_id, 30), size=13, weight="bold")
        draw_echelle(figure.panel("echelle", (0.8, 4.6, 0.5, 4.3)), Fit.of(seismic), seismic.dnu, seismic.dnu_err)
    return figure


def draw_echelle(axes: Panel, fit: Fit, dnu_uhz: float, error_uhz: float) -> None:
    """Each cell shows the mean power over the fitted background."""
    seismic, frequency_uhz, psd = fit
    centre, reach = int(seismic.numax / dnu_uhz), np.clip(round(envelope_fwhm_uhz(seismic.numax) / dnu_uhz), *ORDERS)
    first, last = max(centre - reach, 0), min(centre + reach, int(frequency_uhz[-1] / dnu_uhz))
    edges_uhz = dnu_uhz * np.linspace(first, last + 1, (last + 1 - first) * COLUMNS + 1)
    step_uhz = frequency_uhz[0]
    power = np.diff(np.interp(edges_uhz, frequency_uhz + step_uhz / 2, np.cumsum(psd))) * step_uhz / np.diff(edges_uhz)
    ratio = (power / seismic.background(edges_uhz[1:])).reshape(-1, COLUMNS)

    across_uhz, up_uhz = np.linspace(0, dnu_uhz, COLUMNS + 1), edges_uhz[::COLUMNS]
    top = max(np.quantile(ratio, 0.99), 1.5)
    axes.pcolormesh(across_uhz, up_uhz, ratio, cmap="bone_r", vmin=0.8, vmax=top, rasterized=True)
    key = []
    if isfinite(seismic.epsilon):
        # The mark stands inside the frame's top margin, clear of the cells.
        axes.mark(seismic.epsilon % 1 * dnu_uhz, up_uhz[-1] + 0.2 * dnu_uhz, "v", color=ALERT, ms=5, clip_on=False)
        key.append(("▾ ℓ = 0", ALERT))
    axes.set(xlim=(0, dnu_uhz), ylim=(up_uhz[0], up_uhz[-1] + 0.3 * dnu_uhz))
    axes.set(xlabel="Frequency modulo Δν (µHz)", ylabel="Frequency (µHz)")
    round_ticks(axes.xaxis)
    round_ticks(axes.yaxis)
    axes.head(f"Δν = {measured(dnu_uhz, error_uhz)} µHz", key)
