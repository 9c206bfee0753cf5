"""The real stars with a published Δν, as they were observed and as TESS would see them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import fliperclass
from fliperclass import signal, simulation
from fliperclass.inputs.ids import id_from_name
from fliperclass.lightcurve import LightCurve
from fliperclass.seismology.detection import Detection, detect
from fliperclass.simulation.chance import log_uniform
from fliperclass.training.hosts import BRIGHT_GMAG, Host, in_host, read_hosts
from fliperclass.training.splits import fold_of, generator_of

KEPLER, TESS_NOISE = "Kepler, 27 days", "With TESS's noise, Tmag 8 to 10"
IN_HOSTS = {"In uncorrected TESS curves, G 10 to 12": 1.0, "In the same at half size": 0.5}
WITHOUT_OSCILLATIONS, SIMULATED = "without oscillations", "Simulated dwarfs and subgiants, Tmag 3 to 7"
SPANS_D = (27, 82, 365)  # the long curves are also cut to these


class Case(NamedTuple):
    about: dict[str, Any]  # the sample and fold, with the star's published values
    found: Detection


def published(shared: Path) -> pd.DataFrame:
    """Every star whose light curve is at hand, with its folder, fold and published values."""
    values = pd.read_csv(shared / "catalogs/published_values.csv.gz")
    stars = pd.read_csv(shared / "stars/labels.csv").merge(values, how="left").assign(folder="stars")
    stars = pd.concat([stars, pd.read_csv(shared / "more_stars/labels.csv").assign(folder="more_stars")])
    stars["fold"] = stars.same_as.fillna(stars.star_id).map(fold_of)
    giants = pd.read_csv(shared / "catalogs/yu2018_red_giants.csv.gz", index_col="star_id")
    stars["mass_teff"] = stars.star_id.map(giants.teff_k)  # the Teff behind the published mass, 3% below `teff`
    return stars.reset_index(drop=True)


def files_of(shared: Path, star: dict[str, Any]) -> list[Path]:
    folder = shared / star["folder"] / star["group"]
    named = folder / f"{star['star_id'].replace(' ', '')}.csv.gz"
    return [named] if named.exists() else [p for p in sorted(folder.iterdir()) if id_from_name(p) == star["star_id"]]


def giants(shared: Path) -> Iterator[Case]:
    """Kepler's one-month giants. A star of fold 0 goes into a test host, and one of fold 1 into a validation host."""
    stars, hosts = published(shared), dict[str, list[Host]]()
    for host in read_hosts(shared / "systematics"):
        if host.gmag < BRIGHT_GMAG:
            hosts.setdefault(host.split, []).append(host)
    for star in stars.query("group == 'kepler' and dnu > 0 and numax < 300").to_dict("records"):
        curve, rng = fliperclass.read(*files_of(shared, star)), generator_of(star["star_id"], 0)
        seen = simulation.as_seen_by_tess(curve, simulation.Observation(tmag=rng.uniform(8, 10)), rng).curve
        seen.meta = replace(seen.meta, mission="TESS")
        choices = hosts[{0: "test", 1: "validation"}.get(star["fold"], "training")]
        host = choices[rng.integers(len(choices))]
        copies = {KEPLER: curve, TESS_NOISE: seen} | {
            name: in_host(curve, host, size) for name, size in IN_HOSTS.items()
        }
        for sample, copy in copies.items():
            yield Case(star | {"sample": sample}, detect(signal.segments(copy)))


def others(shared: Path) -> Iterator[Case]:
    """The stars to which nothing is fitted: long curves, short cadence, K2 and TESS."""
    for star in published(shared).query("group != 'kepler' and dnu > 0").to_dict("records"):
        curves = [fliperclass.read(path) for path in files_of(shared, star)]
        yield Case(star | {"sample": star["group"]}, detect([s for curve in curves for s in signal.segments(curve)]))
        for days in SPANS_D if star["group"] == "kepler_long" else ():
            part = _fullest(curves[0], days)
            yield Case(star | {"sample": f"{days} days"}, detect(signal.segments(part)))


def _fullest(curve: LightCurve, days: float) -> LightCurve:
    ends = np.searchsorted(curve.time_d, curve.time_d + days)
    first = int(np.argmax(ends - np.arange(len(ends))))
    return LightCurve.from_ppm(curve.time_d[first : ends[first]], curve.flux_ppm[first : ends[first]], curve.meta)


def without_oscillations(shared: Path, fold: int) -> Iterator[Case]:
    for star in (
        published(shared).query("folder == 'stars' and label != 'solar_like' and fold == @fold").to_dict("records")
    ):
        segments = [s for path in files_of(shared, star) for s in signal.segments(fliperclass.read(path))]
        if segments:
            yield Case(star | {"sample": WITHOUT_OSCILLATIONS}, detect(segments))


def simulated_dwarfs(seed: int, count: int = 200) -> Iterator[Case]:
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        star = simulation.star_from_numax(log_uniform(rng, 300, 3500), rng)
        curve = simulation.observe(star, simulation.Observation(120.0, tmag=rng.uniform(3, 7)), rng).curve
        yield Case({"sample": SIMULATED, "numax": star.numax, "dnu": star.dnu}, detect(signal.segments(curve)))
