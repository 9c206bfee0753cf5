"""Light curves joined to their labels."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fliperclass import pipeline
from fliperclass.errors import UsageError
from fliperclass.evaluation.text import ids_differ
from fliperclass.inputs import ReadOptions, read_labels
from fliperclass.known import KnownParameters
from fliperclass.lightcurve import LightCurve
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats

MAX_CLASSES = 200


@dataclass(slots=True)
class LabelledStar:
    star_id: str
    label: str
    teff: float  # K: the labels file's, else a header's, else NaN
    extra: Floats
    data: list[LightCurve | Spectrum]


def labelled_stars(
    paths: Any, labels: Any, extra_columns: Sequence[str] = (), options: ReadOptions | None = None
) -> Iterator[LabelledStar]:
    """The stars of `paths` that have a label, grouped as `classify` groups them. Warns of what it leaves out."""
    catalog = read_labels(labels, tuple(extra_columns))
    classes: dict[str, str] = {}
    files: dict[str, str] = {}
    unlabelled, failures = [], []
    for star in pipeline.stars(paths, options):
        star_id, data = star.star_id, star.data
        row = {column: values[0] for column, values in catalog.lookup([star_id]).items()}
        if not row["label"]:
            unlabelled.append(star_id)
            continue
        failures += star.errors
        if data:
            if star_id in files:
                raise UsageError(
                    f"{files[star_id]} and {star.sources[0].path} are two stars with the one id {star_id!r}, "
                    "so its label could mean either: rename one of them"
                )
            files[star_id] = star.sources[0].path
            teff_k = _apply_catalog(data, row)
            extra = np.array([row[name] for name in extra_columns], dtype=float)
            yield LabelledStar(star_id, _class_of(row["label"], classes, catalog.name), teff_k, extra, data)
    warn_left_out("files that could not be read", failures)
    if not files:
        example = ids_differ(unlabelled[0], catalog.ids()) if unlabelled else ""
        raise UsageError(f"no readable light curve has a label in {catalog.name}{example}")
    warn_left_out("stars without a label", unlabelled)


def _class_of(label: str, classes: dict[str, str], labels_name: str) -> str:
    """Labels that differ only in letter case are one class, spelt as it came first."""
    name = classes.setdefault(label.casefold(), label)
    if len(classes) > MAX_CLASSES:
        raise UsageError(
            f"{labels_name} gives these stars over {MAX_CLASSES} different labels, such as {label!r}: "
            "its column label should hold each star's class"
        )
    return name


def _apply_catalog(data: Sequence[LightCurve | Spectrum], row: dict[str, float]) -> float:
    """Give a star's data its Teff and magnitude, as `classify` does. Returns the Teff."""
    known = KnownParameters.of([item.meta for item in data], row)
    for item in data:
        item.meta.teff, item.meta.mag = float(known.teff), float(known.mag)
    return float(known.teff)


def check_extra_columns(names: Sequence[str], extra: Floats) -> None:
    """`extra` is (stars, columns)."""
    for name, values in zip(names, extra.T, strict=True):
        if np.isnan(values).all():
            raise UsageError(f"none of the training stars has a number in the column {name!r}")


def warn_left_out(what: str, cases: Sequence[str]) -> None:
    if cases:
        more = "; ..." if len(cases) > 3 else ""
        warnings.warn(f"left out {what} ({len(cases):,}): {'; '.join(cases[:3])}{more}", stacklevel=2)
