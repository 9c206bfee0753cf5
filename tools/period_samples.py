"""Stars of known period, real and simulated, for fitting and scoring the periods."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

import fliperclass
from fliperclass.lightcurve import LightCurve
from fliperclass.signal import Segment, segments
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.simulation import SimulatedStar, draw_observation, draw_star, observe
from fliperclass.training.splits import fold_of


class Case(NamedTuple):
    star_id: str  # for a simulated star, its subtype
    sample: str
    fold: int  # -1 for a simulated star
    period_d: float
    curves: list[LightCurve]

    def segments(self) -> list[Segment]:
        return [segment for curve in self.curves for segment in segments(curve)]


def real_stars(shared: Path, label: str, folds: range) -> Iterator[Case]:
    """The stars of a class that have a published period. The sample is the folder that holds the star."""
    main = pd.read_csv(shared / "stars/labels.csv").merge(pd.read_csv(shared / "catalogs/published_values.csv.gz"))
    main["period_d"] = main["orbital_period_d" if label == "eclipsing" else "rotation_period_d"]
    for folder, labels in (("stars", main), ("more_stars", pd.read_csv(shared / "more_stars/labels.csv"))):
        chosen = labels[(labels.label == label) & (labels.period_d > 0)]
        for star in chosen.assign(first_id=chosen.get("same_as", chosen.star_id).fillna(chosen.star_id)).itertuples():
            if fold_of(star.first_id) in folds:
                path = min((shared / folder / star.group).glob(f"*[C0]{star.star_id.split()[1]}[._-]*"))
                yield Case(star.star_id, star.group, fold_of(star.first_id), star.period_d, [fliperclass.read(path)])


def in_sectors(
    star: SimulatedStar, count: int, rng: Generator, scattered: bool = False, cadence_s: float = 1800.0
) -> list[LightCurve]:
    """One curve for each sector, normalised by itself. Scattered sectors are drawn from twice as many."""
    total = count * (1 + scattered)
    how = draw_observation(rng, tmag=star.tmag, cadence_s=cadence_s, days=total * SECTOR_D)
    curve = observe(star, how, rng).curve
    edges = list(pairwise(np.searchsorted(curve.time_d, np.arange(total + 1) * SECTOR_D)))
    sectors = [slice(*edges[number]) for number in sorted(rng.choice(total, count, replace=False))]
    return [LightCurve.from_ppm(curve.time_d[s], curve.flux_ppm[s] - np.median(curve.flux_ppm[s])) for s in sectors]


def long_binaries(count: int, rng: Generator) -> Iterator[Case]:
    """Detached binaries of 15 to 60 days in 3 to 13 sectors, which for every second star do not follow each other."""
    for number in range(count):
        while not 15 < (star := draw_star("eclipsing", rng, "detached")).period_d < 60:
            pass
        curves = in_sectors(star, int(rng.integers(3, 14)), rng, scattered=number % 2 == 1)
        yield Case(star.subtype, "long binaries", -1, star.period_d, curves)


def simulated(
    label: str, count: int, rng: Generator, most_sectors: int = 1, cadence_s: float = 1800.0
) -> Iterator[Case]:
    for _ in range(count):
        star = draw_star(label, rng)
        sectors = int(rng.integers(min(2, most_sectors), most_sectors + 1))
        yield Case(
            star.subtype, f"simulated {label}", -1, star.period_d, in_sectors(star, sectors, rng, cadence_s=cadence_s)
        )
