"""The real curves on which filters are tried."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from fliperclass.lightcurve import LightCurve
from fliperclass.training.labelled import labelled_stars
from fliperclass.training.splits import fold_of


class RealStar(NamedTuple):
    star_id: str
    group: str
    label: str
    clear: bool
    numax: float
    curve: LightCurve


def real_stars(shared: Path, folds: set[int]) -> list[RealStar]:
    """The labelled stars of these folds, with one curve each."""
    labels = shared / "stars" / "labels.csv"
    rows = {row.star_id: row for row in pd.read_csv(labels).itertuples()}
    folders = sorted(folder for folder in labels.parent.iterdir() if folder.is_dir())
    stars = []
    for star in labelled_stars(folders, labels):
        if fold_of(star.star_id) in folds:
            row = rows[star.star_id]
            stars.append(RealStar(star.star_id, row.group, row.label, row.clear, row.numax, star.data[0]))
    return stars
