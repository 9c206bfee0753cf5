"""The real stars and the real uncorrected curves that the detector is fitted to and scored on."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from numpy.random import Generator

from fliperclass import pipeline
from fliperclass.lightcurve import LightCurve
from fliperclass.training.hosts import Host, read_hosts
from fliperclass.training.splits import fold_of

SPLITS = {0: "test", 1: "validation"}  # the hosts that go with a fold; the other folds have the training hosts


class RealStar(NamedTuple):
    star_id: str
    group: str
    label: str
    fold: int
    teff: float
    numax: float
    curves: list[LightCurve]

    @property
    def is_kepler_giant(self) -> bool:
        return self.group == "kepler" and 10 <= self.numax <= 250


class Sky:
    def __init__(self, stars: list[RealStar], hosts: list[Host]) -> None:
        self.stars, self.hosts = stars, hosts
        self._pools: dict[tuple[str, int, int], list[Host]] = {}

    @classmethod
    def read(cls, shared: Path, folds: Collection[int]) -> "Sky":
        """The stars of these folds, in `stars` and `more_stars`; those with short cadence or from K2 in any fold."""
        stars = []
        for folder in (shared / "stars", shared / "more_stars"):
            labels = pd.read_csv(folder / "labels.csv", index_col="star_id")
            same_as = labels.get("same_as", pd.Series(dtype=str)).dropna()
            for star in pipeline.stars([folder / group for group in labels.group.unique()]):
                row, fold = labels.loc[star.star_id], fold_of(same_as.get(star.star_id, star.star_id))
                real = RealStar(star.star_id, row.group, row.label, fold, row.teff, row.numax, star.data)
                if fold in folds or is_never_fitted(real):
                    stars.append(real)
        return cls(stars, read_hosts(shared / "systematics"))

    def hosts_of(self, fold: int, brightest: int = 10, faintest: int = 15) -> list[Host]:
        """Those that go with a fold, between two of the magnitude bins."""
        key = SPLITS.get(fold, "training"), brightest, faintest
        if key not in self._pools:
            self._pools[key] = [h for h in self.hosts if h.split == key[0] and brightest <= h.gmag <= faintest]
        return self._pools[key]

    def draw_host(self, rng: Generator, fold: int, brightest: int = 10, faintest: int = 15) -> Host:
        pool = self.hosts_of(fold, brightest, faintest)
        return pool[rng.integers(len(pool))]


def is_never_fitted(star: RealStar) -> bool:
    """Oscillators at short cadence and from K2 are so few that all of them are kept for scoring."""
    return star.group in ("kepler_short_cadence", "k2_giants") or (star.group == "tess_2min" and star.numax > 0)
