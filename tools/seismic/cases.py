"""The real and simulated stars on which the seismic analysis is fitted and tested."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from fliperclass import pipeline, signal, simulation
from fliperclass.lightcurve import LightCurve
from fliperclass.seismology.detection.bridging import bridged_spectrum
from fliperclass.signal import Segment
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.simulation.chance import choose, log_uniform

FOLDS = 5  # fold 0 is held out: no constant is ever fitted to it
IMPOSTORS = {"gamma_dor": 5, "rotation": 5, "eclipsing": 4, "spb": 3, "quiet": 3, "lpv": 2} | dict.fromkeys(
    ("delta_scuti", "beta_cephei", "roap", "sdbv", "rr_lyrae", "cepheid"), 0.7
)

# How many simulated stars of each kind are seen for one sector, for several, and as one spectrum of 3 to 50 sectors.
SIMULATED = {
    "oscillating": (5000, 900, 400),
    "granulation": (8000, 2500, 400),
    "white noise": (2000, 300, 0),
    "impostor": (12000, 1200, 400),
}
LENGTHS = ("one sector", "2 to 13 sectors", "one long spectrum")


class Case(NamedTuple):
    about: dict[str, Any]  # star_id, sample and label; and what is known of numax_true, logg_true and teff
    segments: list[Segment]


def fold_of(star_id: str) -> int:
    """Every copy of a star is in one fold."""
    return zlib.crc32(star_id.encode()) % FOLDS


def real_cases(folder: Path) -> Iterator[Case]:
    """Every labelled star as it is, and Kepler's also as TESS would see them."""
    labels = pd.read_csv(folder / "labels.csv", index_col="star_id")
    for star in pipeline.stars([folder / group for group in labels.group.unique()]):
        row, rng = labels.loc[star.star_id], np.random.default_rng(zlib.crc32(star.star_id.encode()))
        about = {"star_id": star.star_id, "label": row.label, "teff": row.teff}
        about |= {"numax_true": row.numax, "logg_true": row.logg}
        yield _case(about | {"sample": row.group}, star.data)
        if row.group != "kepler":
            continue
        copies = {
            "kepler, TESS faults": (
                star.data[0],
                simulation.draw_observation(rng, cadence_s=1800.0, tmag=rng.uniform(6, 12)),
            )
        }
        if row.label == "solar_like":
            copies["kepler, TESS noise"] = star.data[0], simulation.Observation(tmag=rng.uniform(8, 10))
            yield _case(about | {"sample": "kepler, eclipsed"}, [_eclipsed(star.data[0], rng)])
        for sample, (curve, how) in copies.items():
            yield _case(about | {"sample": sample}, [simulation.as_seen_by_tess(curve, how, rng).curve])


def simulated_cases() -> Iterator[Case]:
    for kind, counts in SIMULATED.items():
        for length, count in zip(LENGTHS, counts, strict=True):
            for number in range(count):
                star_id = f"{kind}, {length}, {number}"
                rng = np.random.default_rng(zlib.crc32(star_id.encode()))
                star = _star(kind, rng)
                about = {"star_id": star_id, "sample": kind, "length": length, "label": star.label, "teff": nan}
                about |= {"numax_true": star.numax, "has_modes": "oscillations" in star.parts}
                yield _case(about, _observe(star, length, "noisy" if kind == "white noise" else None, rng))


def _star(kind: str, rng: Generator) -> simulation.SimulatedStar:
    if kind == "impostor":
        return simulation.draw_star(choose(rng, IMPOSTORS), rng)
    if kind == "white noise":
        return simulation.SimulatedStar(5800.0, label="quiet", tmag=rng.uniform(4, 14))
    is_giant = rng.random() < 0.7
    star = simulation.star_from_numax(log_uniform(rng, 3, 300) if is_giant else log_uniform(rng, 200, 4200), rng)
    # To beyond the faintest that can be detected, or the network would take such stars for impostors.
    star.tmag = rng.uniform(4, 15.5 if star.numax < 30 else 13) if is_giant else rng.uniform(2, 7.5)
    if kind == "granulation":
        del star.parts["oscillations"]
    return star


def _observe(star: simulation.SimulatedStar, length: str, level: str | None, rng: Generator) -> list[Any]:
    cadences = {1800.0: 1, 600.0: 1, 120.0: 3} if star.label == "solar_like" and star.numax > 330 else {}
    cadences = cadences or {1800.0: 12, 600.0: 4, 200.0: 1, 120.0: 2}
    level = level or choose(rng, {"noisy": 1, "sysnoisy": 2})
    how = simulation.draw_observation(rng, tmag=star.tmag, level=level, cadence_s=choose(rng, cadences))
    if length == "one sector":
        observations = [how]
    elif length == "one long spectrum":  # as made from Kepler's years, in which the noise is low
        days = min(log_uniform(rng, 80, 1400), how.cadence_s)
        how = replace(how, days=days, level="noisy", tmag=how.tmag - rng.uniform(0, 3), gaps=rng.random() < 0.5)
        return [signal.power_spectrum(simulation.observe(star, how, rng).curve)]
    elif rng.random() < 0.5:
        observations = [replace(how, days=SECTOR_D * rng.choice([2, 3, 6, 13]))]
    else:  # years apart, each with its own cadence and noise
        observations = [
            simulation.draw_observation(rng, tmag=how.tmag, level=level, cadence_s=choose(rng, cadences))
            for _ in range(rng.choice([2, 3, 6]))
        ]
    return [simulation.observe(star, each, rng).curve for each in observations]


def _eclipsed(curve: LightCurve, rng: Generator) -> LightCurve:
    """With the eclipses of a simulated binary that holds a giant, or shares its pixels."""
    binary = simulation.draw_star("eclipsing", rng, "with_giant")
    binary.parts = {"eclipses": binary.parts["eclipses"]}
    alone = simulation.observe(binary, simulation.Observation(600.0, 30.0, level="clean", gaps=False), rng).curve
    eclipses = np.interp(curve.time_d - curve.time_d[0], alone.time_d, alone.flux_ppm)
    return LightCurve.from_ppm(curve.time_d, curve.flux_ppm + eclipses, curve.meta)


def _case(about: dict[str, Any], data: list[Any]) -> Case:
    """To save memory, a curve is kept only where it may be joined to the next."""
    segments = [segment for each in data for segment in signal.segments(each)]
    keeps_curves = len(segments) > len(data) and segments[0].calm.cadence_s > 500
    spectra = map(bridged_spectrum, segments)
    return Case(
        about, [Segment(s.curve if keeps_curves else None, x, x) for s, x in zip(segments, spectra, strict=True)]
    )
