"""The panels on where a star stands among the classes: the Teff-FliPer plane, and the probabilities."""

from collections.abc import Mapping
from math import isfinite, log
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator

from fliperclass.outputs.plots.axes import decades, fixed_ticks
from fliperclass.outputs.plots.panel import Panel
from fliperclass.outputs.plots.style import INK, MUTED, Look, printable

MOST_CLASSES = 14
_LEAST = 0.005  # classes of less probability get no number, and keep their usual order
_TEFF_TICKS_K = (5000, 10000, 20000, 3000, 40000, 7000, 4000, 100000, 2000, 1000)  # the first have right of way


def draw_plane(axes: Panel, row: Mapping[str, Any], plane: Mapping[str, Any], looks: Mapping[str, Look]) -> None:
    """`plane` holds training stars by class. The probabilities above this panel are its legend."""
    teff_k, fp07 = row["teff"], row["fp07"]
    corners = [(3500.0, 1.0), (9000.0, 1e4), (teff_k, fp07)]
    for name in sorted(plane, key=lambda name: name == row["class_name"]):
        points = np.reshape(plane[name], (-1, 2))
        points = points[(points > 0).all(axis=1)]
        if len(points):
            own, look = name == row["class_name"], looks[name]
            axes.mark(
                points[:, 0],
                points[:, 1],
                look.marker,
                color=look.colour,
                ms=2.8 if own else 2.3,
                alpha=0.9 if own else 0.5,
            )
            corners += [*np.quantile(points, [0.02, 0.98], axis=0)]
    spread = np.where(np.array(corners) > 0, corners, np.nan)
    (cool_k, low), (hot_k, high) = np.nanmin(spread, axis=0) / (1.12, 5), np.nanmax(spread, axis=0) * (1.12, 5)
    axes.set(xscale="log", yscale="log", xlim=(hot_k, cool_k), ylim=(low, high))
    axes.set(xlabel="Teff (K)", ylabel="Fp,0.7 (ppm²/µHz)")
    fixed_ticks(axes.xaxis, {tick_k: str(tick_k) for tick_k in _teff_ticks(cool_k, hot_k)})
    axes.xaxis.set_minor_locator(NullLocator())
    decades(axes.yaxis, low, high)

    level = fp07 if fp07 > 0 else low
    if isfinite(teff_k):
        colour = looks[row["class_name"]].colour
        axes.mark(teff_k, level, "o", ms=17, color="white", alpha=0.75, clip_on=False, zorder=3)
        axes.mark(teff_k, level, "*", ms=14, mfc=colour, mec=INK, mew=0.9, clip_on=False, zorder=4)
    else:
        axes.axhline(level, color=INK, lw=1.2, ls=(0, (4, 2)), clip_on=False, zorder=4)
    cautions = ["no Teff"] * (not isfinite(teff_k)) + ["in noise"] * (not fp07 > 0)
    axes.head("Teff–FliPer plane" if len(cautions) < 2 else "Plane", [(caution, MUTED) for caution in cautions])


def draw_probabilities(axes: Panel, probabilities: Mapping[str, float], looks: Mapping[str, Look]) -> None:
    """A list, likeliest first, in which each name stands on a bar as long as its probability."""
    ranked = sorted(probabilities, key=lambda name: -probabilities[name] * (probabilities[name] >= _LEAST))[
        :MOST_CLASSES
    ]
    for place, name in enumerate(ranked):
        look, probability = looks[name], probabilities[name]
        style: dict[str, Any] = {"size": 8, "color": INK if probability >= _LEAST else MUTED}
        style["weight"] = "bold" if place == 0 else "normal"
        axes.mark(-0.055, place, look.marker, color=look.colour, ms=5.5)
        axes.write(0.02, place + 0.27, printable(look.title, 23), **style)
        if probability >= _LEAST:
            axes.add_artist(Rectangle((0, place - 0.44), probability, 0.88, color=look.colour, alpha=0.35, lw=0))
            axes.write(0.985, place + 0.27, share(probability), ha="right", **style)
    axes.set(xlim=(-0.1, 1), ylim=(max(len(ranked), 12) - 0.5, -0.5))
    axes.set_axis_off()
    axes.head("Probability")


def share(probability: float) -> str:
    return ">0.99" if probability > 0.995 else f"{probability:.2f}"


def _teff_ticks(cool_k: float, hot_k: float) -> list[int]:
    ticks_k: list[int] = []
    for tick_k in _TEFF_TICKS_K:
        if cool_k < tick_k < hot_k and all(abs(log(tick_k / other, hot_k / cool_k)) > 0.2 for other in ticks_k):
            ticks_k.append(tick_k)
    return ticks_k
