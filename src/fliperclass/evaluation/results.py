"""`fliperclass.evaluate`: a result table held against a labels file."""

import os
import warnings
from typing import Any

import numpy as np
import pandas as pd

from fliperclass.errors import UsageError
from fliperclass.evaluation.scores import group_of, in_class_order, score
from fliperclass.evaluation.text import ids_differ
from fliperclass.inputs import read_labels
from fliperclass.inputs.ids import is_mission_id
from fliperclass.results import read_results
from fliperclass.units import Floats, Mask

MAD_TO_SIGMA = 1.4826


def evaluate(results: str | os.PathLike[str] | pd.DataFrame, labels: Any) -> dict[str, Any]:
    """Score the rows of a result table that have a label, as plain values that JSON can hold.

    A star that failed or is `unknown` counts as wrong, and so does one whose label the model has no class for.
    A label such as `cepheid` is right for the answer `rr_lyrae/cepheid`, and the other way round.
    """
    table = results if isinstance(results, pd.DataFrame) else read_results(results)
    name = "the table" if isinstance(results, pd.DataFrame) else results
    if missing := [column for column in ("star_id", "status", "class_name") if column not in table]:
        raise UsageError(f"{name} is not a result of classify: it lacks {', '.join(missing)}")
    catalog = read_labels(labels)
    ids = table["star_id"].astype(str)
    truth = pd.DataFrame(catalog.lookup(ids.tolist()), index=table.index)
    labelled = (truth["label"] != "").to_numpy() & ~_ambiguous(ids)
    if not labelled.any():
        example = ids_differ(ids.iloc[0], catalog.ids()) if len(ids) else ""
        raise UsageError(f"no star of {name} has a label in {catalog.name}{example}")
    table, truth = table[labelled], truth[labelled]
    classes = [column.removeprefix("p_") for column in table if column.startswith("p_")]
    expected = [group_of(label, classes) for label in truth["label"]]
    given = table["class_name"].where(table["status"] == "ok", "error")
    given = [group_of(answer, [label]) for answer, label in zip(given, expected, strict=True)]
    foreign = {label for label in set(expected) if classes and all(group_of(c, [label]) != label for c in classes)}
    teachable = [k for k, label in enumerate(expected) if label not in foreign]
    report = score(expected, given) | {
        "errors": given.count("error"),
        "unknown": given.count("unknown"),
        "labels_without_class": in_class_order(foreign),
        "unlabelled": int((~labelled).sum()),
        "labels_without_result": max(0, int((catalog.to_frame()["label"] != "").sum()) - table["star_id"].nunique()),
    }
    if 0 < len(teachable) < len(expected):
        within = score([expected[k] for k in teachable], [given[k] for k in teachable])
        report["within_model_classes"] = {k: within[k] for k in ("stars", "right", "accuracy", "accuracy_interval")}
    for column in ("numax", "logg"):
        if column in table and truth[column].notna().any():
            report[column] = _agreement(column, table[column].to_numpy(float), truth[column].to_numpy(float))
    return report


def _ambiguous(ids: pd.Series) -> Mask:
    """Rows of different stars under one bare name, such as a/lc.csv and b/lc.csv: a label could mean either."""
    names = [name for name in ids[ids.duplicated()].unique() if not is_mission_id(name)]
    if names:
        warnings.warn(f"not scored, since several stars have each of these ids: {', '.join(names[:5])}", stacklevel=3)
    return ids.isin(names).to_numpy()


def _agreement(column: str, measured: Floats, true: Floats) -> dict[str, Any]:
    """Offset and scatter that outliers cannot move, and the outliers apart: fractions of numax, or dex of log g."""
    known = true > 0 if column == "numax" else np.isfinite(true)
    measured, true = measured[known], true[known]
    residuals = measured / true - 1 if column == "numax" else measured - true
    residuals = residuals[np.isfinite(residuals)]
    counts = {"labelled": len(true), "measured": len(residuals)}
    if not len(residuals):
        return counts
    offset = float(np.median(residuals))
    scatter = MAD_TO_SIGMA * float(np.median(np.abs(residuals - offset)))
    return counts | {"offset": offset, "scatter": scatter, "outliers": int((np.abs(residuals) > 0.2).sum())}
