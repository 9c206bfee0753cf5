"""A figure and axes that draw several times as fast as matplotlib's own.

Most of a plain figure's time goes into the objects of its ticks, and into laying out the same few words again. Here an
axis draws its ticks without such objects, and pixel images take their text from cached outlines. Whoever asks an axis
for its ticks, or restyles them, gets matplotlib's usual ones from then on.
"""

import io
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, ScaledTranslation

from fliperclass.outputs.plots.style import INK, styled

Box = tuple[float, float, float, float]  # left, right, bottom and top, in inches

DPI = 175  # a star's figure is then 2,100 pixels wide
TICK_SIZE, LABEL_SIZE = 8, 9  # all sizes are in points
_CAP_HEIGHT = 0.73  # of DejaVu Sans, in font sizes
_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}


@lru_cache
def _font(size: float, weight: str) -> FontProperties:
    return FontProperties(family=["DejaVu Sans"], size=size, weight=weight)


@lru_cache(maxsize=2000)
def _glyph(character: str, weight: str) -> tuple[np.ndarray, np.ndarray, float]:
    """The vertices and codes of a character at size 1, and its advance: the distance by which it moves a bar."""
    path, bar = TextPath((0, 0), f"{character}|", prop=_font(100, weight)), _bar(weight)
    vertices, codes = np.asarray(path.vertices) / 100, np.asarray(path.codes)
    return vertices[: -len(bar)], codes[: -len(bar)], vertices[-len(bar), 0] - bar[0, 0]


@lru_cache
def _bar(weight: str) -> np.ndarray:
    return np.asarray(TextPath((0, 0), "|", prop=_font(100, weight)).vertices) / 100


@lru_cache(maxsize=2000)
def _outline(text: str, weight: str) -> tuple[Path, float]:
    """A line of text at size 1, and its width."""
    vertices, codes, advances = zip(*(_glyph(character, weight) for character in text), strict=True)
    starts = np.cumsum([0, *advances])
    placed = np.concatenate([points + np.array([start, 0]) for points, start in zip(vertices, starts, strict=False)])
    return Path(placed, np.concatenate(codes) if len(placed) else None), starts[-1]


def text_width(text: str, size: float, weight: str = "normal") -> float:
    """In points."""
    return size * _outline(text, weight)[1] if text else 0.0


def _write(
    renderer: Any,
    x: float,
    y: float,
    text: str,
    size: float,
    align: float,
    colour: Any = INK,
    weight: str = "normal",
    angle: int = 0,
) -> None:
    """Write on the baseline through the pixel (x, y), with the share `align` of the text before that point."""
    if not text:
        return
    path, width = _outline(text, weight)
    place = (
        Affine2D().translate(-align * width, 0).scale(renderer.points_to_pixels(size)).rotate_deg(angle).translate(x, y)
    )
    style = renderer.new_gc()
    style.set_foreground(colour)
    if isinstance(renderer, RendererAgg):
        style.set_linewidth(0)
        style.set_snap(False)
        renderer.draw_path(style, path, place, to_rgba(colour))
    else:  # a PDF keeps real text
        x, y = place.transform((0, 0))
        y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
        renderer.draw_text(style, x, y, text, _font(size, weight), angle)
    style.restore()


class Label(Text):
    """One level line of plain text, placed by its baseline."""

    def draw(self, renderer: RendererBase) -> None:
        if self.get_rotation() or "\n" in self.get_text() or (self.get_parse_math() and "$" in self.get_text()):
            super().draw(renderer)  # someone has changed it into more than that
        elif self.get_visible():
            x, y = self.get_transform().transform(self.get_position())
            align, weight = _ALIGNMENTS[self.get_horizontalalignment()], str(self.get_fontweight())
            _write(renderer, x, y, self.get_text(), float(self.get_fontsize()), align, self.get_color(), weight)


class _QuickAxis(Axis):
    quick = True
    ready = False  # until then, matplotlib is only applying its settings

    def set_tick_params(self, *args: Any, **kwargs: Any) -> None:
        if self.ready:
            self._make_usual()
            super().set_tick_params(*args, **kwargs)

    def get_major_ticks(self, numticks: int | None = None) -> Any:
        self._make_usual()
        return super().get_major_ticks(numticks)

    def _make_usual(self) -> None:
        if self.quick:
            self.quick = False
            super().set_tick_params(which="both", tick2On=False)

    def set_clip_path(self, path: Any, transform: Any = None) -> None:
        Artist.set_clip_path(self, path, transform)  # Axis would make ticks only to clip them

    def draw(self, renderer: Any) -> None:
        if not self.quick or not self.get_visible():
            return super().draw(renderer)
        point, box, level = renderer.points_to_pixels(1), self.axes.bbox, isinstance(self, XAxis)
        values, places = self._mark(renderer, self.get_major_locator()(), 3.5 * point)
        self._mark(renderer, self.get_minor_locator()(), 2 * point)
        texts = self.get_major_formatter().format_ticks(values)
        for text, (x, y) in zip(texts, places, strict=True):
            x, y = (x, y - 13 * point) if level else (x - 7 * point, y - _CAP_HEIGHT * TICK_SIZE * point / 2)
            _write(renderer, x, y, text, TICK_SIZE, 0.5 if level else 1)
        if level:
            return _write(renderer, box.intervalx.mean(), box.y0 - 26 * point, self.get_label_text(), LABEL_SIZE, 0.5)
        x = box.x0 - (13 + max((text_width(text, TICK_SIZE) for text in texts), default=0)) * point
        return _write(renderer, x, box.intervaly.mean(), self.get_label_text(), LABEL_SIZE, 0.5, angle=90)

    def _mark(self, renderer: Any, values: Sequence[float], length: float) -> tuple[list[float], np.ndarray]:
        """Draw tick marks at the values that are in view. Returns those, and their pixels."""
        low, high = sorted(self.get_view_interval())
        values = [value for value in values if low - 1e-9 * abs(low) <= value <= high + 1e-9 * abs(high)]
        if not values:
            return [], np.empty((0, 2))
        if isinstance(self, XAxis):
            places, outward = self.axes.get_xaxis_transform().transform([(x, 0) for x in values]), (0.0, -length)
        else:
            places, outward = self.axes.get_yaxis_transform().transform([(0, y) for y in values]), (-length, 0.0)
        style = renderer.new_gc()
        style.set_foreground(INK)
        style.set_linewidth(0.6)
        renderer.draw_markers(style, Path([(0, 0), outward]), Affine2D(), Path(places), Affine2D())
        style.restore()
        return values, places


class _QuickXAxis(_QuickAxis, XAxis):
    pass


class _QuickYAxis(_QuickAxis, YAxis):
    pass


class Panel(Axes):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for side in ("left", "bottom"):
            self.spines[side].set_position(("outward", 0))  # which is otherwise left to the first tick
        self.xaxis.ready = self.yaxis.ready = True  # type: ignore[attr-defined]

    def _init_axis(self) -> None:  # the hook that matplotlib's own projections use
        self.xaxis, self.yaxis = _QuickXAxis(self), _QuickYAxis(self)
        for side, spine in self.spines.items():
            spine.register_axis(self.xaxis if side in ("bottom", "top") else self.yaxis)

    def write(self, x: float, y: float, text: str, **style: Any) -> None:
        self.add_artist(Label(x, y, text, parse_math=False, clip_on=False, **style))

    def mark(self, x: Any, y: Any, marker: str, **style: Any) -> None:
        """Markers that leave the limits alone, at half the cost of `plot`."""
        style.setdefault("mew", 0)
        self.add_artist(Line2D(np.atleast_1d(x), np.atleast_1d(y), ls="", marker=marker, **style))

    def head(self, title: str, key: Sequence[tuple[str, str]] = ()) -> None:
        """The title, and beside it a key of (text, colour). Both stand above the panel, so they cover no data."""
        # With `y` given, matplotlib does not measure every tick to place it.
        self.set_title(title, y=1.0, pad=6).__class__ = Label
        right = 0.0
        for text, colour in reversed(key):
            place = self.transAxes + ScaledTranslation(-right / 72, 6 / 72, self.figure.dpi_scale_trans)
            self.write(1, 1, text, transform=place, ha="right", size=TICK_SIZE, color=colour)
            right += text_width(text, TICK_SIZE) + 9


class PlacedFigure(Figure):
    """Everything is placed by hand, in inches: a layout engine would double the time that a figure takes."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("dpi", DPI)
        with styled():  # ticks and fonts are settled only now
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """So that a notebook shows it, though pyplot does not know it."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()

    def panel(self, name: str, box: Box) -> Panel:
        (left, right, bottom, top), (width, height) = box, self.get_size_inches()
        panel = Panel(
            self, (left / width, bottom / height, (right - left) / width, (top - bottom) / height), label=name
        )
        self.add_axes(panel)
        return panel

    def write(self, x: float, from_top: float, text: str, **style: Any) -> None:
        width, height = self.get_size_inches()
        label = Label(x / width, 1 - from_top / height, text, parse_math=False, transform=self.transFigure, **style)
        label.set_figure(self)
        self.texts.append(label)
