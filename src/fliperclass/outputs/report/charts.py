"""The overview's two charts, described here for BokehJS to draw."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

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

# The series of the Kiel diagram. Open circles set the estimates apart from the detections.
ESTIMATED = "granulation"
KIEL_LOOKS = {
    "rgb": Look("Red-giant branch", "#D4670F", "o"),
    "heb": Look("Helium burning", "#1B69A0", "^"),
    "": Look("Other detections", "#3B4252", "s"),
    ESTIMATED: Look("Estimated from granulation", "#667085", "o"),
}

_OPEN_STAR = """
const [index] = cb_data.source.selected.indices;
const row = cb_data.source.data.row[index];
cb_data.source.selected.indices = [];
if (row >= 0) location.hash = addressOf({ star: stars.key(row) });
"""


class Chart(NamedTuple):
    name: str
    title: str
    note: str
    item: Any  # None if there is nothing to draw


def charts(table: pd.DataFrame, looks: Mapping[str, Look]) -> list[Chart]:
    """`table` holds every star, and in `row` its place in the page's table, or -1."""
    ok = table.loc[table["status"] == "ok"]
    plane = ok[["star_id", "row", "teff"]].assign(
        y=ok["fp07"].where(ok["fp07"].between(1e-30, 1e30)), series=ok["class_name"]
    )
    state = ok["evolutionary_state"].where(ok["evolutionary_state"].isin(["rgb", "heb"]), "")
    kiel = plane.assign(y=ok["logg"], series=state.where(ok["oscillations"] == "detected", ESTIMATED))
    return [
        _chart("fp07", "The Teff–FliPer plane", "a positive FliPer value", plane, lambda points: _plane(points, looks)),
        _chart("kiel", "Kiel diagram", "a seismic log g", kiel, _kiel),
    ]


def _chart(name: str, title: str, needs: str, stars: pd.DataFrame, draw: Callable[[pd.DataFrame], figure]) -> Chart:
    placed = stars[stars["teff"].between(1, 1e6) & np.isfinite(stars["y"])]
    if placed.empty:
        return Chart(name, title, f"No star has both Teff and {needs}.", None)
    points = thinned(placed, np.log10(placed["y"]) if name == "fp07" else placed["y"])
    note = f"{len(placed):,} of {len(stars):,} stars have Teff and {needs}."
    if len(points) < len(placed):
        note += " Those of one kind that would overlap are drawn once."
    note += "\nDrag to zoom; click a star to open it."
    return Chart(name, title, note, json_item(draw(points)))


def thinned(stars: pd.DataFrame, height: pd.Series) -> pd.DataFrame:
    """One star of each series in each small cell of the chart, so that no outlier is lost."""
    if len(stars) <= MOST_POINTS:
        return stars
    cells = pd.DataFrame({"x": np.log10(stars["teff"]), "y": height}).apply(pd.cut, bins=CELLS, labels=False)
    order = np.argsort(stars["row"].to_numpy() < 0, kind="stable")  # prefer those that can be opened
    return stars.iloc[order][~cells.assign(series=stars["series"]).iloc[order].duplicated()]


def _plane(points: pd.DataFrame, looks: Mapping[str, Look]) -> figure:
    chart = _axes(points, "log", "FliPer above 0.7 µHz (ppm²/µHz)")
    for name in points["series"].value_counts().index:  # rare classes go on top
        _scatter(chart, points, name, looks[name], line_width=1.5 if looks[name].marker == "X" else 0.4)
    return chart


def _kiel(points: pd.DataFrame) -> figure:
    chart: Any = _axes(points, "linear", "log g (cgs)")
    chart.y_range.flipped = True
    for name, look in reversed(KIEL_LOOKS.items()):
        if (points["series"] == name).any():
            _scatter(chart, points, name, look, legend_label=look.title, fill_alpha=0 if name == ESTIMATED else 0.7)
    legend = chart.legend[0]
    legend.update(ncols=2, label_text_font_size="11px", border_line_color=None, padding=0, spacing=4, margin=2)
    legend.update(items=legend.items[::-1], click_policy="hide", location="center")
    chart.add_layout(legend, "below")
    return chart


def _scatter(chart: figure, points: pd.DataFrame, series: str, look: Look, **style: Any) -> None:
    stars = points[points["series"] == series]
    source = {"id": list(stars["star_id"]), "row": stars["row"].to_numpy(np.int32)}
    source |= {"x": stars["teff"].to_numpy(np.float32), "y": stars["y"].to_numpy(np.float32)}
    style |= {"marker": MARKERS[look.marker], "size": 8 if len(points) < 300 else 4, "color": look.colour}
    chart.scatter("x", "y", source=source, name=look.title, alpha=0.7, nonselection_alpha=0.7, **style)


def _axes(points: pd.DataFrame, scale: Literal["log", "linear"], label: str) -> figure:
    chart = figure(
        x_axis_type="log",
        y_axis_type=scale,
        x_axis_label="Teff (K)",
        y_axis_label=label,
        tools="box_zoom,pan,reset,save",
        active_drag="box_zoom",
        toolbar_location="above",
        sizing_mode="stretch_both",
        outline_line_color=None,
    )
    tooltips = [("Star", "@id"), ("Kind", "$name"), ("Teff", "@x{0} K")]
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
