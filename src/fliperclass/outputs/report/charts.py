"""The overview's two charts, described here for BokehJS to draw."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from bokeh.embed import json_item
from bokeh.models import BasicTicker, CustomJS, CustomJSTickFormatter, HoverTool, TapTool
from bokeh.plotting import figure

from fliperclass.outputs.plots.style import INK, MUTED, Look

MOST_POINTS = 10_000  # above this, stars of one class that would cover each other are drawn once
CELLS = 120  # along each axis, for that purpose

MARKERS = {"o": "circle", "^": "triangle", "v": "inverted_triangle", "s": "square", "D": "diamond", "P": "plus"}
MARKERS |= {"X": "x", "*": "star"}

_OPEN_STAR = """
const [index] = cb_data.source.selected.indices;
const row = cb_data.source.data.row[index];
cb_data.source.selected.indices = [];
if (row >= 0) location.hash = `view=stars&star=${row}`;
"""


class Chart(NamedTuple):
    name: str
    title: str
    note: str
    item: Any  # None if there is nothing to draw


def charts(table: pd.DataFrame, looks: Mapping[str, Look]) -> list[Chart]:
    """`table` holds every star, and in `row` its place in the page's table, or -1."""
    ok = table.loc[table["status"] == "ok", ["star_id", "class_name", "teff", "fp07", "numax", "row"]]
    return [
        _chart(
            ok, looks, "fp07", "The Teff–FliPer plane", "FliPer above 0.7 µHz (ppm²/µHz)", "a positive FliPer value"
        ),
        _chart(ok, looks, "numax", "νmax against Teff", "νmax (µHz)", "νmax"),
    ]


def _chart(stars: pd.DataFrame, looks: Mapping[str, Look], column: str, title: str, label: str, needs: str) -> Chart:
    placed = stars[stars["teff"].between(1, 1e6) & stars[column].between(1e-30, 1e30)]
    if placed.empty:
        return Chart(column, title, f"No star has both Teff and {needs}.", None)
    points = thinned(placed, column)
    note = f"{len(placed):,} of {len(stars):,} stars have Teff and {needs}."
    if len(points) < len(placed):
        note += " Those of one class that would overlap are drawn once."
    note += "\nDrag to zoom; click a star to open it."
    return Chart(column, title, note, json_item(_scatter(points, looks, column, label)))


def thinned(stars: pd.DataFrame, column: str) -> pd.DataFrame:
    """One star of each class in each small cell of the chart, so that no outlier is lost."""
    if len(stars) <= MOST_POINTS:
        return stars
    stars = stars.iloc[np.argsort(stars["row"].to_numpy() < 0, kind="stable")]  # prefer those that can be opened
    cells = {axis: pd.cut(np.log10(stars[axis]), CELLS, labels=False) for axis in ("teff", column)}
    return stars[~pd.DataFrame({**cells, "class": stars["class_name"]}).duplicated()]


def _scatter(points: pd.DataFrame, looks: Mapping[str, Look], column: str, label: str) -> figure:
    chart = figure(
        x_axis_type="log",
        y_axis_type="log",
        x_axis_label="Teff (K)",
        y_axis_label=label,
        tools="box_zoom,pan,reset,save",
        active_drag="box_zoom",
        toolbar_location="above",
        sizing_mode="stretch_both",
        outline_line_color=None,
    )
    size = 8 if len(points) < 300 else 4
    for name in points["class_name"].value_counts().index:  # rare classes go on top
        stars, look = points[points["class_name"] == name], looks[name]
        source = {"id": list(stars["star_id"]), "row": stars["row"].to_numpy(np.int32)}
        source |= {"x": stars["teff"].to_numpy(np.float32), "y": stars[column].to_numpy(np.float32)}
        line_width = 1.5 if look.marker == "X" else 0.4
        shape = MARKERS[look.marker]
        chart.scatter(
            "x", "y", source=source, name=look.title, marker=shape, size=size, color=look.colour, alpha=0.7,
            line_width=line_width, nonselection_alpha=0.7,
        )  # fmt: skip
    tooltips = [("Star", "@id"), ("Class", "$name"), ("Teff", "@x{0} K")]
    chart.add_tools(
        HoverTool(tooltips=tooltips, limit=1, visible=False),
        TapTool(callback=CustomJS(code=_OPEN_STAR), visible=False),
    )
    _dress(chart, points["teff"].min(), points["teff"].max())
    return chart


def _dress(chart: Any, coolest_k: float, hottest_k: float) -> None:
    chart.toolbar.logo = None
    chart.x_range.update(flipped=True, default_span=0.2)
    ticks_k = [2000, 3500, 5000, 7000, 10000, 20000, 40000, 100000]
    chart.xaxis.ticker = ticks_k if hottest_k > 3 * coolest_k else BasicTicker(desired_num_ticks=5)
    chart.xaxis.formatter = CustomJSTickFormatter(code="return String(Math.round(tick))")
    chart.grid.grid_line_color = "#EEF0F3"
    for axis in chart.axis:
        axis.update(axis_label_text_font_style="normal", axis_label_text_color=INK, major_label_text_color=MUTED)
        axis.update(axis_line_color=MUTED, major_tick_line_color=MUTED, minor_tick_line_color=None)
