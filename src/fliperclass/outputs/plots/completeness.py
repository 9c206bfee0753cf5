"""The figure of a completeness table."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fliperclass.atomic import FIGURE, FIGURE_METADATA, replacing
from fliperclass.outputs.plots.style import styled


def save_map(table: pd.DataFrame, path: Path) -> None:
    """One panel for each number of sectors, with bright stars at the top."""
    shares = table.assign(share=table.recovered / table.injected)
    numax_edges, tmag_edges = (sorted({*table[f"{name}_from"], *table[f"{name}_to"]}) for name in ("numax", "tmag"))
    with styled(), replacing(path, FIGURE) as draft:
        figure = Figure(figsize=(9, 3.1), layout="constrained")
        panels = figure.subplots(1, table.sectors.nunique(), sharey=True)
        for axes, (sectors, cells) in zip(panels, shares.groupby("sectors"), strict=True):
            grid = cells.pivot(index="tmag_from", columns="numax_from", values="share")
            mesh = axes.pcolormesh(numax_edges, tmag_edges, grid, cmap="Blues", vmin=0, vmax=1)
            axes.set(xscale="log", xlabel=r"$\nu_\mathrm{max}$ (µHz)", title=f"{sectors} sector{'s' * (sectors != 1)}")
            axes.xaxis.set_major_formatter("{x:g}")
        panels[0].set(ylabel="TESS magnitude", ylim=(tmag_edges[-1], tmag_edges[0]))
        figure.colorbar(mesh, ax=panels, label="Detected", format=PercentFormatter(1), pad=0.02)
        figure.savefig(draft, dpi=150, metadata=FIGURE_METADATA)
