"""The page, and the scripts and styles that it loads."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bokeh.util.paths import static_path
from jinja2 import Environment

from fliperclass.classes import CLASSES
from fliperclass.outputs.plots.style import Look, looks
from fliperclass.outputs.report.charts import charts
from fliperclass.outputs.report.folder import BUILD_SCRIPT, FILES, PAGE, Draft, digest
from fliperclass.outputs.report.overview import Overview
from fliperclass.outputs.report.selection import model_classes
from fliperclass.outputs.report.stars import FIXED, key_suffixes, page_columns
from fliperclass.star_ids import PREFIXES
from fliperclass.units import Integers
from fliperclass.version import __version__

HERE = Path(__file__).parent
STYLES = [HERE / "vendor/tabulator.min.css", HERE / "assets/report.css"]
SCRIPTS = [  # in the order in which they run
    *(HERE / f"vendor/{name}.min.js" for name in ("tabulator", "papaparse")),
    *(HERE / f"assets/{name}.js" for name in ("verdicts", "stars", "cells", "files", "table", "pane", "app")),
    static_path() / "js/bokeh.min.js",
    HERE / "assets/charts.js",
]

# A class has the same key in every report. Groups and users' own classes get the letters that are left.
KEYS = dict(zip(CLASSES, "1234567890erqu", strict=True))
SPARE_KEYS = "bcdfghilmotvwy"
GLYPHS = {"o": "●", "^": "▲", "v": "▼", "s": "■", "D": "◆", "P": "✚", "X": "✖\ufe0e", "*": "★"}


def write_page(
    draft: Draft,
    table: pd.DataFrame,
    listed: Integers,
    plots: pd.DataFrame,
    labels: list[dict[str, Any]],
    title: str,
    scope: str,
) -> None:
    """`listed` are the rows for the page's table, and `plots` has a `file` and a `problem` for some of them."""
    class_looks = looks(list(CLASSES)) | looks(model_classes(table))  # a star may be of a class that its model lacks
    classes, overview, columns = _classes(class_looks), Overview.of(table), page_columns(table.iloc[listed])
    place = np.full(len(table), -1)
    place[listed] = np.arange(len(listed))
    drawn = charts(table.assign(row=place), class_looks)
    data = {
        "id": draft.report_id,
        "files": FILES,
        "classes": classes,
        "prefixes": PREFIXES,
        "charts": {chart.name: chart.item for chart in drawn},
        "labels": labels,
        "suffixes": key_suffixes(table).iloc[listed].tolist(),
        "plots": {int(place[row]): {"file": file, "problem": problem} for row, file, _, problem in plots.itertuples()},
        "causes": {int(place[row]): cause for row, cause in overview.causes.items()},
    }
    script = f"const REPORT = JSON.parse({json.dumps(json.dumps(data))});\nREPORT.columns = {json.dumps(columns)};\n"
    scripts = [draft.add("data.js", script.encode()), *(draft.add(path.name, path.read_bytes()) for path in SCRIPTS)]
    styles = [draft.add(path.name, path.read_bytes()) for path in STYLES]
    for licence in HERE.glob("vendor/*.LICENSE.txt"):
        (draft.files / licence.name).write_bytes(licence.read_bytes())
    build = digest(json.dumps([scripts, styles, title, scope]))
    (draft.files / BUILD_SCRIPT).write_text(f'window.BUILD = "{build}";\n')

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = "{:,}".format
    page = environment.from_string((HERE / "page.html").read_text(encoding="utf-8")).render(
        {"title": title, "scope": scope, "version": __version__, "overview": overview, "classes": classes},
        charts=drawn,
        ranges=[column for column in columns if column["numeric"] and column["filled"]],
        optional=[column for column in columns if column["filled"] and column["name"] not in FIXED],
        files=FILES,
        scripts=scripts,
        styles=styles,
        build=build,
        build_script=BUILD_SCRIPT,
    )
    (draft.root / PAGE).write_text(page, encoding="utf-8", errors="replace")  # a file's name need not be text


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
