"""Light curves joined to their labels."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan, nan
from typing import Any

import numpy as np

from fliperclass import pipeline
from fliperclass.errors import UsageError
from fliperclass.inputs import ReadOptions, read_labels
from fliperclass.lightcurve import LightCurve
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats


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
    found, unlabelled, failures = 0, [], []
    for star_id, data, errors in pipeline.stars(paths, options or ReadOptions()):
        row = {column: values[0] for column, values in catalog.lookup([star_id]).items()}
        if not row["label"]:
            unlabelled.append(star_id)
            continue
        failures += errors
        if data:
            found += 1
            teff = next((k for k in (row["teff"], *(item.meta.teff for item in data)) if not isnan(k)), nan)
            for item in data:  # as in `classify`: the magnitude stands in for noise that cannot be measured
                item.meta.mag = item.meta.mag if isnan(row["mag"]) else float(row["mag"])
            yield LabelledStar(star_id, row["label"], float(teff), np.array([row[c] for c in extra_columns]), data)
    warn_left_out("files that could not be read", failures)
    if not found:
        example = f" (the first light curve's id is {unlabelled[0]!r})" if unlabelled else ""
        raise UsageError(f"no readable light curve has a label in {catalog.name}{example}")
    warn_left_out("stars without a label", unlabelled)


def warn_left_out(what: str, cases: Sequence[str]) -> None:
    if cases:
        more = "; ..." if len(cases) > 3 else ""
        warnings.warn(f"left out {what} ({len(cases):,}): {'; '.join(cases[:3])}{more}", stacklevel=2)
