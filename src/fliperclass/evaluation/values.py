"""Measured values held against listed ones: numax, log g, Δν, periods and the evolutionary state."""

from typing import Any

import numpy as np
import pandas as pd

from fliperclass.robust import MAD_TO_SIGMA
from fliperclass.units import Floats

COLUMNS = ("numax", "logg", "dnu", "period", "orbital_period", "rotation_period", "state")

# A value further off than this is an outlier: a fraction, but dex for log g. Spots give a period only roughly.
LIMITS = {"numax": 0.2, "logg": 0.2, "dnu": 0.03, "orbital_period": 0.01, "rotation_period": 0.1, "period": 0.01}
_KIND_OF_CLASS = {"eclipsing": "orbital_period", "rotation": "rotation_period"}
_STATES = {"rgb": "rgb", "heb": "heb", "cheb": "heb", "rc": "heb", "clump": "heb"}


def agreements(table: pd.DataFrame, truth: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """A score for each value that the labels list and the table has a column for. Their rows are the same stars."""
    report = {}
    for column in ("numax", "logg", "dnu"):
        if column in table and truth[column].notna().any():
            report[column] = _agreement(column, table[column].to_numpy(float), truth[column].to_numpy(float))
    if "period" in table:
        for kind, true_d in _periods(table, truth).items():
            if np.isfinite(true_d).any():
                report[kind] = _agreement(kind, table["period"].to_numpy(float), true_d)
    states = truth["state"].str.lower().map(_STATES)
    if "evolutionary_state" in table and states.notna().any():
        given = table["evolutionary_state"][states.notna()]
        counts = len(given), given.isin(["rgb", "heb"]).sum(), (given == states.dropna()).sum()
        report["evolutionary_state"] = dict(zip(("labelled", "measured", "right"), map(int, counts), strict=True))
    return report


def _periods(table: pd.DataFrame, truth: pd.DataFrame) -> dict[str, Floats]:
    """Each star's listed period, under the kind that its label asks for, or else its class.

    A giant's rotation or a pulsator's orbit may be listed too, but it is not what `period` means for that star.
    """
    kinds = truth["label"].where(truth["label"] != "", table["class_name"]).map(_KIND_OF_CLASS).fillna("period")
    return {
        kind: truth[kind].fillna(truth["period"]).where(kinds == kind).to_numpy(float)
        for kind in ("orbital_period", "rotation_period", "period")
    }


def _agreement(name: str, measured: Floats, true: Floats) -> dict[str, Any]:
    """Offset and scatter that outliers cannot move, and the outliers apart: as fractions, or in dex for log g."""
    known = np.isfinite(true) if name == "logg" else true > 0
    measured, true = measured[known], true[known]
    residuals = measured - true if name == "logg" else measured / true - 1
    residuals = residuals[np.isfinite(residuals)]
    found: dict[str, Any] = {"labelled": len(true), "measured": len(residuals)}
    if len(residuals):
        found["offset"] = float(np.median(residuals))
        found["scatter"] = MAD_TO_SIGMA * float(np.median(np.abs(residuals - found["offset"])))
        found["outliers"] = int((np.abs(residuals) > LIMITS[name]).sum())
        if name.endswith("period"):
            for alias, ratio in (("halves", 0.5), ("doubles", 2.0)):
                found[alias] = int((np.abs((residuals + 1) / ratio - 1) < LIMITS[name]).sum())
    return found
