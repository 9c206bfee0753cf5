"""`fliperclass.evaluate`: a result table held against a labels file."""

import os
import warnings
from typing import Any

import pandas as pd

from fliperclass.errors import UsageError
from fliperclass.evaluation import values
from fliperclass.evaluation.scores import group_of, in_class_order, score
from fliperclass.evaluation.text import ids_differ
from fliperclass.inputs import Catalog
from fliperclass.results import read_results
from fliperclass.results.columns import classes_in
from fliperclass.star_ids import is_mission_id
from fliperclass.units import Mask


def evaluate(results: str | os.PathLike[str] | pd.DataFrame, labels: Any) -> dict[str, Any]:
    """Score a result table against known classes and values.

    Parameters
    ----------
    results : path or pandas.DataFrame
        A table from `classify`.
    labels : path or table
        An id column, and any of `label`, `numax` and `dnu` (µHz), `logg`, `state` (rgb or heb), and `period`,
        `orbital_period` or `rotation_period` (days).

    Returns
    -------
    dict
        Plain values that JSON can hold: the accuracy and confusion matrix if there are labels, and an entry for each
        value that is listed. A star that failed or is `unknown` counts as wrong, and so does one whose label the model
        has no class for. A label such as `cepheid` is right for the answer `rr_lyrae/cepheid`, and the other way round.

    Examples
    --------
    >>> fliperclass.evaluate("stars.csv", "labels.csv")["accuracy"]  # doctest: +SKIP
    """
    table = results if isinstance(results, pd.DataFrame) else read_results(results)
    name = "the table" if isinstance(results, pd.DataFrame) else results
    if missing := [column for column in ("star_id", "status", "class_name") if column not in table]:
        raise UsageError(f"{name} is not a result of classify: it lacks {', '.join(missing)}")
    catalog, table = Catalog.read(labels, ("label", *values.COLUMNS)), table.reset_index(drop=True)
    ids = table["star_id"].astype(str)
    truth, distinct = pd.DataFrame(catalog.lookup(ids.tolist())), ~_ambiguous(ids)
    labelled = (truth["label"] != "").to_numpy() & distinct
    report: dict[str, Any] = values.agreements(table[distinct], truth[distinct]) if len(table) else {}
    if labelled.any():
        listed = int((catalog.to_frame()["label"] != "").sum())
        report = _class_scores(table[labelled], truth["label"][labelled]) | report
        report["unlabelled"] = int((~labelled).sum())
        report["labels_without_result"] = max(0, listed - ids[labelled].nunique())
    if not report:
        example = ids_differ(ids.iloc[0], catalog.ids()) if len(ids) and not catalog.contains(ids).any() else ""
        raise UsageError(f"no star of {name} has a label or a value to score in {catalog.name}{example}")
    return report


def _class_scores(table: pd.DataFrame, labels: pd.Series) -> dict[str, Any]:
    classes = classes_in(table.columns)
    expected = [group_of(label, classes) for label in labels]
    given = table["class_name"].where(table["status"] == "ok", "error")
    given = [group_of(answer, [label]) for answer, label in zip(given, expected, strict=True)]
    foreign = {label for label in set(expected) if classes and all(group_of(c, [label]) != label for c in classes)}
    teachable = [k for k, label in enumerate(expected) if label not in foreign]
    report = score(expected, given) | {
        "errors": given.count("error"),
        "unknown": given.count("unknown"),
        "labels_without_class": in_class_order(foreign),
    }
    if 0 < len(teachable) < len(expected):
        within = score([expected[k] for k in teachable], [given[k] for k in teachable])
        report["within_model_classes"] = {k: within[k] for k in ("stars", "right", "accuracy", "accuracy_interval")}
    return report


def _ambiguous(ids: pd.Series) -> Mask:
    """Rows of different stars under one bare name, such as a/lc.csv and b/lc.csv: a label could mean either."""
    names = [name for name in ids[ids.duplicated()].unique() if not is_mission_id(name)]
    if names:
        warnings.warn(f"not scored, since several stars have each of these ids: {', '.join(names[:5])}", stacklevel=3)
    return ids.isin(names).to_numpy()
