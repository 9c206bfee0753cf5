"""One star's figure: what was read, what was measured, and why it got its class."""

import io
from collections.abc import Mapping
from math import isfinite
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fliperclass.features import measure
from fliperclass.lightcurve import LightCurve
from fliperclass.outputs.plots.curves import draw_fold, draw_light_curve
from fliperclass.outputs.plots.spectra import draw_oscillations, draw_spectrum, mean_spectrum
from fliperclass.outputs.plots.standing import draw_plane, draw_probabilities, share
from fliperclass.outputs.plots.style import ALERT, MUTED, Look, looks, printable, styled
from fliperclass.pipeline import Inspection
from fliperclass.results.columns import PROBABILITY_PREFIX
from fliperclass.signal import Segment

# Everything is placed by hand, in inches: a layout engine would double the time that a figure takes.
WIDTH, HEIGHT = 10.5, 6.1
MARGIN = 0.18
LEFT, RIGHT = 0.78, WIDTH - MARGIN
UPPER, LOWER = (3.38, 4.86), (0.5, 2.6)  # the bottom and top of each row
_SECTOR_WORDS = {"Kepler": "quarter", "K2": "campaign"}


class StarFigure(Figure):
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with styled():  # ticks and fonts are settled only now
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """So that a notebook shows it, though pyplot does not know it."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()

    def panel(self, name: str, left: float, right: float, row: tuple[float, float]) -> Axes:
        return self.add_axes(
            (left / WIDTH, row[0] / HEIGHT, (right - left) / WIDTH, (row[1] - row[0]) / HEIGHT), label=name
        )

    def line(self, left: float, from_top: float, text: str, **style: Any) -> None:
        self.text(left / WIDTH, 1 - from_top / HEIGHT, text, parse_math=False, **style)


def star_figure(star: Inspection, with_model: bool = True) -> Figure:
    """Draw a classified star. Without `with_model`, its row is not from `star.model`, which then has no say."""
    row = star.row
    prefix = PROBABILITY_PREFIX
    probabilities = {name.removeprefix(prefix): value for name, value in row.items() if name.startswith(prefix)}
    probabilities = {name: value for name, value in probabilities.items() if isfinite(value)}
    plane = star.model.description.plane if with_model else {}
    class_looks = looks(list(dict.fromkeys([*probabilities, *plane, row["class_name"]])))
    reasons = star.model.explain(star.features, row["teff"], star.extra) if with_model else []
    with styled():
        figure = StarFigure(figsize=(WIDTH, HEIGHT))
        _write_heading(figure, star, class_looks[row["class_name"]], reasons)
        _draw_data(figure, star, class_looks[row["class_name"]])
        draw_plane(figure.panel("plane", 5.72, 8.0, LOWER), row, plane, class_looks)
        draw_probabilities(figure.panel("probabilities", 8.18, RIGHT, (0.14, LOWER[1])), probabilities, class_looks)
    return figure


def _draw_data(figure: StarFigure, star: Inspection, look: Look) -> None:
    row = star.row
    curves = [data for data in star.data if isinstance(data, LightCurve)]
    frequency_uhz, psd = mean_spectrum([segment.spectrum for segment in star.segments])
    timed = any(segment.curve for segment in star.segments)
    fold = _fold(star) if timed else None
    close_ups = ["fold"] * (fold is not None) + ["oscillations"] * isfinite(row["numax"])

    right = RIGHT
    width = 2.5 if len(close_ups) == 1 else 1.9
    for name in reversed(close_ups):
        axes = figure.panel(name, right - width if timed else LEFT, right, UPPER)
        if name == "fold" and fold:
            draw_fold(axes, *fold, look.colour, " (one segment)" if len(star.segments) > 1 else "")
        else:
            draw_oscillations(axes, *mean_spectrum([segment.calm for segment in star.segments]), row)
        right -= width + 0.85
    if timed:
        draw_light_curve(figure.panel("light curve", LEFT, right, UPPER), curves, star.segments)
    box = (4.9, LOWER if timed or close_ups else (LOWER[0], UPPER[1]))
    draw_spectrum(figure.panel("spectrum", LEFT, *box), frequency_uhz, psd, row, len(star.segments))


def _fold(star: Inspection) -> tuple[Segment, float] | None:
    """The segment with the median period, and that period in days: none is exact enough to fold years by."""
    periodic = []
    for segment, features in zip(star.segments, star.features, strict=True):
        period_d = (features if features.wide is not None else measure(segment, wide=True)).period_d
        if segment.curve and isfinite(period_d):
            periodic.append((segment, period_d))
    if 2 * len(periodic) < len(star.segments):
        return None
    return sorted(periodic, key=lambda fold: fold[1])[len(periodic) // 2]


def _write_heading(figure: StarFigure, star: Inspection, look: Look, reasons: list[str]) -> None:
    row = star.row
    figure.line(MARGIN, 0.34, printable(row["star_id"] or "Unnamed star", 38), size=14, weight="bold")
    answer = f"{printable(look.title, 28)}   {share(row['probability'])}"
    figure.line(RIGHT - 0.22, 0.34, answer, size=13, weight="bold", ha="right")
    spot = [(RIGHT - 0.06) / WIDTH], [1 - 0.275 / HEIGHT]
    figure.add_artist(Line2D(*spot, marker=look.marker, color=look.colour, ms=10, mew=0))
    figure.line(MARGIN, 0.58, printable("  ·  ".join(_facts(row, star.data[0].meta.mission)), 140), color=MUTED)
    figure.line(RIGHT, 0.58, printable(f"model {row['model']}", 28), color=MUTED, ha="right")
    why = f"Weighed most: {'; '.join(reasons)}." if reasons else ""
    flags = row["flags"].replace(";", ", ")
    figure.line(MARGIN, 0.8, printable(why, 150 - len(flags)))
    figure.line(RIGHT, 0.8, printable(flags, 90), color=ALERT, ha="right")


def _facts(row: Mapping[str, Any], mission: str) -> list[str]:
    sectors = row["sectors"].split(";") if row["sectors"] else []
    word = _SECTOR_WORDS.get(mission, "sector") + "s" * (len(sectors) > 1)
    when = f"{len(sectors)} {word}" if len(sectors) > 3 else f"{word} {', '.join(sectors)}" if sectors else ""
    facts = [
        f"{mission} {when}".strip(),
        isfinite(row["cadence_s"]) and f"{row['cadence_s']:.0f} s cadence",
        f"Teff {row['teff']:.0f} K" if isfinite(row["teff"]) else "Teff unknown",
        isfinite(row["mag"]) and f"mag {row['mag']:.1f}",
        isfinite(row["logg"]) and f"log g {row['logg']:.2f}",
        row["oscillations"] and f"solar-like oscillations {row['oscillations'].replace('_', ' ')}",
    ]
    return [fact for fact in facts if fact]
