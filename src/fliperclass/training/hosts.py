"""Real uncorrected TESS curves, as hosts: stars of known class are added to them, to learn from and to score on."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from fliperclass import scaling
from fliperclass.errors import UsageError
from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import Metadata
from fliperclass.robust import MAD_TO_SIGMA
from fliperclass.simulation.instrument.real import covered, own_grid, resampled
from fliperclass.simulation.signals import Grid
from fliperclass.units import Floats, Mask

Split = Literal["training", "validation", "test"]

# The stars of a sector share their systematics, so whole sectors are set aside. The test sectors go with fold 0.
SECTORS_SET_ASIDE: dict[Split, tuple[int, ...]] = {"test": (5, 11), "validation": (2, 6)}
BRIGHT_GMAG = 12  # brighter hosts leave a giant's oscillations in view
FAINT_GMAG = 13  # from here, a host that is itself a giant does not show it


class Host(NamedTuple):
    star_id: str
    sector: int
    gmag: int  # the bright end of a bin of one magnitude
    split: Split
    curve: LightCurve
    flattened_ppm: Floats  # as its publishers flattened it

    @property
    def noise_ppm(self) -> float:
        """The point-to-point scatter."""
        return float(MAD_TO_SIGMA * np.median(np.abs(np.diff(self.curve.flux_ppm))) / np.sqrt(2))


def read_hosts(folder: Path) -> list[Host]:
    """Every curve of the folder, but for those whose star lies in two splits: it stays in the most guarded one."""
    if not (folder / "tess_stars.csv").is_file():
        raise UsageError(f"{folder} should hold tess_stars.csv and a file tess_sectorNN.parquet for each sector")
    listed = pd.read_csv(folder / "tess_stars.csv")
    gmag = dict(zip(listed.star_id, listed.gmag_bin, strict=True))
    hosts: list[Host] = []
    others = sorted(set(listed.sector).difference(*SECTORS_SET_ASIDE.values()))
    splits: dict[Split, tuple[int, ...]] = {**SECTORS_SET_ASIDE, "training": tuple(others)}
    for split, sectors in splits.items():
        taken = {host.star_id for host in hosts}
        for sector in sectors:
            points = pd.read_parquet(folder / f"tess_sector{sector:02d}.parquet")
            columns = [points[name].to_numpy(float) for name in ("time_d", "flux_ppm", "detrended_ppm")]
            for star_id, rows in points.groupby("star_id", observed=True).indices.items():
                if star_id not in taken:
                    time_d, flux_ppm, flattened_ppm = (column[rows] for column in columns)
                    curve = LightCurve.from_ppm(time_d, flux_ppm, Metadata(str(star_id), mission="TESS"))
                    hosts.append(Host(str(star_id), sector, int(gmag[star_id]), split, curve, flattened_ppm))
    return hosts


def at_times(star: LightCurve, time_d: Floats) -> tuple[Mask, Floats]:
    """Which of a host's times a real star covers, and its flux at those, in TESS's band and at the host's cadence."""
    own_time_d = star.time_d - star.time_d[0]
    old, step = own_grid(own_time_d), own_grid(time_d)
    new = Grid(min(step.size, int(own_time_d[-1] / step.step_d) + 1), step.cadence_s)
    even = np.interp(np.arange(old.size), np.rint(own_time_d / old.step_d), star.flux_ppm)
    places = np.rint((time_d - time_d[0]) / step.step_d).astype(np.int64)
    kept = places < new.size
    kept[kept] = covered(own_time_d, old, new)[places[kept]]
    ratio = 1.0 if star.meta.mission == "TESS" else scaling.TESS_AMPLITUDE_RATIO
    return kept, ratio * resampled(even, old, new)[places[kept]]


def in_host(star: LightCurve, host: Host, size: float = 1.0) -> LightCurve:
    """A real star added to a host, whose noise and systematics are multiplied by `size`."""
    return _added(star, host, size * host.curve.flux_ppm)


def in_white_noise(star: LightCurve, host: Host, size: float, rng: Generator) -> LightCurve:
    """The same at the host's times and point-to-point scatter, without systematics: the best that can be hoped."""
    return _added(star, host, size * host.noise_ppm * rng.standard_normal(len(host.curve.time_d)))


def _added(star: LightCurve, host: Host, flux_ppm: Floats) -> LightCurve:
    kept, star_ppm = at_times(star, host.curve.time_d)
    meta = Metadata(star.meta.star_id, mission="TESS", teff=star.meta.teff)
    return LightCurve.from_ppm(host.curve.time_d[kept], flux_ppm[kept] + star_ppm, meta)
