"""The result table as the page holds it, and the keys under which its stars' verdicts are kept."""

import json
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from fliperclass.inputs.ids import file_name
from fliperclass.results import files_of
from fliperclass.results.columns import Column, column_named
from fliperclass.star_ids import is_mission_id

FIXED = ("star_id", "class_name", "probability", "verdict")  # the table always begins with these
SHOWN = ("teff", "numax", "dnu", "evolutionary_state", "mass", "radius", "period", "flags")  # until others are chosen
TITLES = {
    "star_id": "Star",
    "class_name": "Class",
    "probability": "Prob.",
    "second_class": "Runner-up",
    "numax": "νmax",
    "dnu": "Δν",
    "logg": "log g",
    "evolutionary_state": "State",
} | {
    name: name.capitalize()
    for name in ("teff", "mag", "oscillations", "mass", "radius", "period", "flags", "sectors", "files", "message")
}
UNITS = {"uHz": "µHz", "ppm2 / uHz": "ppm²/µHz", "solRad": "R☉", "solMass": "M☉", "dex": "", "mag": ""}


def page_columns(stars: pd.DataFrame) -> list[dict[str, Any]]:
    """Every column in the table's order, the user's own too, so that the page can write a whole result table."""
    return [_page_column(str(name), values, stars) for name, values in stars.items()]


def _page_column(name: str, values: pd.Series, stars: pd.DataFrame) -> dict[str, Any]:
    _, _, meaning, unit = column_named(name) or Column(name, str, "")
    # A float would round a long whole number, such as a Gaia id, so that goes as text.
    numeric = values.dtype.kind == "f" or (values.dtype.kind in "iu" and not (values.abs() > 2**53).any())
    if numeric:
        numbers = values.to_numpy(float, na_value=np.nan)
        known = np.isfinite(numbers)
        cells = compute.cast(pa.array(numbers, mask=~known), pa.string()).fill_null("null")  # much faster than json
        text, filled = f"[{','.join(cells.to_pylist())}]", bool(known.any())
    else:
        texts = values.astype(object).where(values.notna(), "").astype(str).tolist()
        text, filled = json.dumps(texts, separators=(",", ":")), any(texts)
    if name == "flags":  # its cell gives a failed star's message
        filled |= bool((stars["status"] != "ok").any())
    about = {"name": name, "title": TITLES.get(name, name), "unit": UNITS.get(unit, unit), "meaning": meaning}
    return about | {"numeric": numeric, "filled": filled, "shown": name in SHOWN, "json": text}


def key_suffixes(table: pd.DataFrame) -> pd.Series:
    """What follows each row's id in its key. No two rows share a key, and a key outlasts a rebuild.

    A mission id is enough. A bare file name is not, so it is tied to the data, which outlast a move or a new model.
    Rows that still agree, such as the sectors of `--per-file`, are told apart by their files.
    """
    rows = zip(table["star_id"], table["n_points"].astype(float), table["rms_ppm"].astype(float), strict=True)
    suffixes = pd.Series(
        ["" if is_mission_id(name) else f"/{points:.0f}/{rms:.3g}" for name, points, rms in rows], table.index
    )
    for tell_apart in (
        lambda alike: [";".join(map(file_name, files_of({"files": files}))) for files in alike["files"]],
        lambda alike: alike["files"],
        lambda alike: alike.groupby(["star_id", "files"]).cumcount(),
    ):
        alike = (table["star_id"] + suffixes).duplicated(keep=False)
        suffixes[alike] += np.array([f"/{mark}" for mark in tell_apart(table[alike])], object)
    return suffixes
