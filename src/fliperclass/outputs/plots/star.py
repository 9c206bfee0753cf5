"""One star's figure: what was read, what was measured, and why it got its class. It measures nothing itself."""

from collections.abc import Callable, Mapping
from math import isfinite, nan
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fliperclass.lightcurve import LightCurve
from fliperclass.outputs.plots.axes import measured
from fliperclass.outputs.plots.curves import draw_fold, draw_light_curve
from fliperclass.outputs.plots.echelle import draw_echelle
from fliperclass.outputs.plots.panel import Panel, PlacedFigure, text_width
from fliperclass.outputs.plots.spectra import Fit, draw_amplitudes, draw_oscillations, draw_spectrum
from fliperclass.outputs.plots.standing import draw_plane, draw_probabilities, share
from fliperclass.outputs.plots.style import ALERT, GUIDE, MUTED, Look, looks, printable, styled
from fliperclass.pipeline import rows
from fliperclass.results.columns import COLUMNS, MISSING, PROBABILITY_PREFIX, classes_in
from fliperclass.variability.pulsation import BANDS

if TYPE_CHECKING:
    from fliperclass.analysis import Analysis
    from fliperclass.pipeline import Inspection

# In inches. The data fill the left part, and the model's panels a column on the right.
WIDTH, DATA_WIDTH, HEIGHT = 12.0, 9.2, 6.1
MARGIN, LEFT, GAP = 0.18, 0.8, 0.85
UPPER, LOWER = (3.22, 4.9), (0.48, 2.48)  # the bottom and top of each row
_SECTOR_WORDS = {"Kepler": "quarter", "K2": "campaign"}
_STATES = {"rgb": "red-giant branch", "heb": "helium burning"}

Part = tuple[str, float, Callable[[Panel], None]]  # a panel's name, its share of a row's width, and what draws it


def star_figure(star: "Inspection", with_model: bool = True) -> Figure:
    """Draw a classified star. Without `with_model`, its row is not from `star.model`, which then has no say."""
    row, analysis, answer = star.row, star.analysis, star.answer
    assert analysis is not None and answer is not None
    probabilities = {name: row[PROBABILITY_PREFIX + name] for name in classes_in(row)}
    probabilities = {name: value for name, value in probabilities.items() if isfinite(value)}
    plane = star.model.description.plane if with_model else {}
    class_looks = looks(list(dict.fromkeys([*probabilities, *plane, row["class_name"]])))
    reasons = star.model.explain(answer.features, row["teff"], star.extra, answer.false_alarm) if with_model else []
    with styled():
        figure = PlacedFigure(figsize=(WIDTH, HEIGHT))
        _write_heading(figure, analysis, row)
        _write_answer(figure, row, class_looks[row["class_name"]], reasons)
        _draw_data(figure, analysis, row, class_looks[row["class_name"]].colour)
        right = WIDTH - MARGIN
        draw_plane(figure.panel("plane", (DATA_WIDTH + 0.55, right, *LOWER)), row, plane, class_looks)
        box = (DATA_WIDTH + 0.3, right, LOWER[1] + 0.36, UPPER[1])
        draw_probabilities(figure.panel("probabilities", box), probabilities, class_looks)
    return figure


def analysis_figure(analysis: "Analysis") -> Figure:
    """Draw a star's data and what was measured from them, without a model's panels."""
    row = {name: MISSING[column.kind] for name, column in COLUMNS.items()}
    row |= {"star_id": analysis.star_id, "class_name": analysis.class_name}
    row |= {"period": analysis.period, "period_err": analysis.period_err}
    rows.describe_star(row, analysis.known)
    rows.describe_data(row, analysis.data)
    rows.describe_signal(row, analysis)
    rows.describe_oscillations(row, analysis.seismic)
    with styled():
        figure = PlacedFigure(figsize=(DATA_WIDTH, HEIGHT - 0.22))
        _write_heading(figure, analysis, row)
        _draw_data(figure, analysis, row, GUIDE)
    return figure


def _draw_data(figure: PlacedFigure, analysis: "Analysis", row: Mapping[str, Any], colour: str) -> None:
    """The numbers are those of `row`, so that a figure never contradicts its table."""
    segments, seismic, period_d = analysis.segments, analysis.seismic, row["period"]
    curves = [data for data in analysis.data if isinstance(data, LightCurve)]
    fit = Fit.of(seismic) if isfinite(row["numax"]) and isfinite(seismic.numax) else None
    pulsates = row["class_name"].split("/")[0] in BANDS or "pulsation" in row["flags"].split(";")

    upper: list[Part] = []
    lower: list[Part] = [("spectrum", 2, lambda axes: draw_spectrum(axes, analysis.spectrum, fit, row))]
    if curves:
        upper.append(("light curve", 2, lambda axes: draw_light_curve(axes, curves, segments)))
    if curves and isfinite(period_d):
        upper.append(("fold", 1, lambda axes: draw_fold(axes, segments, period_d, row["period_err"], colour)))
    if fit:
        upper.append(("oscillations", 1, lambda axes: draw_oscillations(axes, fit, row)))
    if fit and isfinite(row["dnu"]):
        lower.append(("echelle", 1, lambda axes: draw_echelle(axes, fit, row["dnu"], row["dnu_err"])))
    elif pulsates:
        mode_d = period_d if row["class_name"].split("/")[0] in BANDS else nan
        lower.append(("amplitudes", 2, lambda axes: draw_amplitudes(axes, segments, analysis.spectrum, mode_d)))

    for parts, heights in [(upper, UPPER), (lower, LOWER if upper else (LOWER[0], UPPER[1]))]:
        left, room = LEFT, DATA_WIDTH - MARGIN - LEFT - GAP * (len(parts) - 1)
        for name, part, draw in parts:
            right = left + room * part / sum(each for _, each, _ in parts)
            draw(figure.panel(name, (left, right, *heights)))
            left = right + GAP


def _write_heading(figure: PlacedFigure, analysis: "Analysis", row: Mapping[str, Any]) -> None:
    figure.write(MARGIN, 0.34, _cut(row["star_id"] or "Unnamed star", 6.2, 14, "bold"), size=14, weight="bold")
    facts = "  ·  ".join(_facts(row, analysis.data[0].meta.mission))
    figure.write(MARGIN, 0.58, _cut(facts, DATA_WIDTH - 2 * MARGIN, 8.5), size=8.5, color=MUTED)


def _write_answer(figure: PlacedFigure, row: Mapping[str, Any], look: Look, reasons: list[str]) -> None:
    right = WIDTH - MARGIN
    by_granulation = row["class_name"] == "solar_like" and row["oscillations"] not in ("detected", "")
    title = printable(look.title, 28) + " by granulation alone" * by_granulation
    figure.write(right - 0.22, 0.34, f"{title}   {share(row['probability'])}", size=13, weight="bold", ha="right")
    spot = [(right - 0.06) / WIDTH], [1 - 0.275 / HEIGHT]
    figure.add_artist(Line2D(*spot, marker=look.marker, color=look.colour, ms=10, mew=0))
    flags = _cut(row["flags"].replace(";", ", "), 6)
    figure.write(right, 0.8, flags, color=ALERT, ha="right")
    figure.write(right, 0.58, _cut(f"model {row['model']}", 2, 8.5), size=8.5, color=MUTED, ha="right")
    why = f"Weighed most: {'; '.join(reasons)}." if reasons else ""
    figure.write(MARGIN, 0.8, _cut(why, right - MARGIN - text_width(flags, 9) / 72 - 0.3))


def _cut(text: str, inches: float, size: float = 9, weight: str = "normal") -> str:
    text = printable(text, 300)
    while (over := text_width(text, size, weight) / 72 / inches) > 1:
        text = printable(text, min(int(len(text) / over), len(text) - 1))
    return text


def _facts(row: Mapping[str, Any], mission: str) -> list[str]:
    sectors = row["sectors"].split(";") if row["sectors"] else []
    word = _SECTOR_WORDS.get(mission, "sector") + "s" * (len(sectors) > 1)
    when = f"{len(sectors)} {word}" if len(sectors) > 3 else f"{word} {', '.join(sectors)}" if sectors else ""
    facts = [
        f"{mission} {when}".strip(),
        isfinite(row["cadence_s"]) and f"{row['cadence_s']:.0f} s cadence",
        f"Teff {row['teff']:.0f} K" if isfinite(row["teff"]) else "Teff unknown",
        isfinite(row["mag"]) and f"mag {row['mag']:.1f}",
        row["oscillations"] not in ("detected", "")
        and f"solar-like oscillations {row['oscillations'].replace('_', ' ')}",
        isfinite(row["logg"]) and f"log g {measured(row['logg'], row['logg_err'])}",
        isfinite(row["mass"]) and f"{measured(row['mass'], row['mass_err'])} M☉",
        isfinite(row["radius"]) and f"{measured(row['radius'], row['radius_err'])} R☉",
        _STATES.get(row["evolutionary_state"], ""),
    ]
    return [fact for fact in facts if fact]
