"""The page, and the script that carries its data."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment

from fliperclass.classes import CLASSES
from fliperclass.inputs.ids import is_mission_id
from fliperclass.outputs.plots.style import Look, looks
from fliperclass.outputs.report.charts import charts
from fliperclass.outputs.report.folder import FILES, PAGE, Draft
from fliperclass.outputs.report.overview import Overview
from fliperclass.outputs.report.selection import model_classes
from fliperclass.results.columns import INPUT_PREFIX, PROBABILITY_PREFIX
from fliperclass.units import Integers
from fliperclass.version import __version__

TEXTS = ["star_id", "files", "class_name", "second_class", "flags", "oscillations", "message"]
NUMBERS = ["probability", "teff", "mag", "fp07", "numax", "logg"]

# A class has the same key in every report. Groups and users' own classes get the letters that are left.
KEYS = dict(zip(CLASSES, "1234567890erqu", strict=True))
SPARE_KEYS = "bcdfghilmotvwyz"
GLYPHS = {"o": "●", "^": "▲", "v": "▼", "s": "■", "D": "◆", "P": "✚", "X": "✖\ufe0e", "*": "★"}


def write_page(
    draft: Draft, table: pd.DataFrame, listed: Integers, plots: pd.DataFrame, title: str, scope: str
) -> None:
    """`listed` are the rows for the page's table, and `plots` has `plot` and `plot_problem` for some of them."""
    class_looks = _class_looks(table)
    classes = _classes(class_looks)
    place = np.full(len(table), -1)
    place[listed] = np.arange(len(listed))
    drawn = charts(table.assign(row=place), class_looks)

    head = {"id": draft.report_id, "files": FILES, "classes": classes, "charts": {c.name: c.item for c in drawn}}
    with (draft.files / "data.js").open("w", encoding="ascii") as script:
        script.write(f"const REPORT = JSON.parse({json.dumps(json.dumps(head))});\nREPORT.columns = {{}};\n")
        for name, values in _columns(table.iloc[listed].join(plots)):
            script.write(f"REPORT.columns[{json.dumps(name)}] = {values.to_json(orient='values')};\n")

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = "{:,}".format
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    context = {"overview": Overview.of(table), "classes": classes, "charts": drawn, "files": FILES}
    page = template.render(context, title=title, scope=scope, version=__version__)
    (draft.root / PAGE).write_text(page, encoding="utf-8")


def _class_looks(table: pd.DataFrame) -> dict[str, Look]:
    """The model's classes, and ours too: a star may be of a class that its model lacks."""
    own = looks(model_classes(table))
    return looks(list(CLASSES)) | own


def _classes(class_looks: dict[str, Look]) -> dict[str, dict[str, Any]]:
    spare = iter(SPARE_KEYS)
    return {
        name: {
            "title": look.title,
            "colour": look.colour,
            "glyph": GLYPHS[look.marker],
            "key": KEYS.get(name) or next(spare, ""),
            "meaning": CLASSES[name].meaning if name in CLASSES else "",
        }
        for name, look in class_looks.items()
    }


def _columns(stars: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for name in [*TEXTS, "plot", "plot_problem"]:
        yield name, stars[name].fillna("")
    for name in [*NUMBERS, *(name for name in stars.columns if name.startswith(INPUT_PREFIX))]:
        yield name, stars[name].astype(float)
    probabilities = stars[[column for column in stars.columns if column.startswith(PROBABILITY_PREFIX)]].to_numpy(float)
    runner_up = np.sort(probabilities, axis=1)[:, -2] if probabilities.shape[1] > 1 else 1 - stars["probability"]
    yield "second_probability", pd.Series(runner_up).round(2)
    yield "fingerprint", fingerprints(stars)


def fingerprints(stars: pd.DataFrame) -> pd.Series:
    """What must match, besides its id, for a stored verdict to be this star's.

    A mission id is enough. A bare file name is not, so it is tied to the data, which outlast a move or a new model.
    """
    rows = zip(stars["star_id"], stars["n_points"].astype(float), stars["rms_ppm"].astype(float), strict=True)
    return pd.Series(["" if is_mission_id(name) else f"/{points:.0f}/{rms:.3g}" for name, points, rms in rows])
