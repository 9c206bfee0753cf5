"""Augmented samples of real stars: as they are, as TESS would see them, inside real systematics, and as hosts."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from fliperclass.errors import UsageError
from fliperclass.lightcurve import LightCurve
from fliperclass.signal import segment
from fliperclass.signal.sampling import BIN_D, cadence_d, grid_places
from fliperclass.simulation import Observation, Observed, add_systematics, as_seen_by_tess, draw_observation, draw_star
from fliperclass.simulation import observe as simulate
from fliperclass.simulation.chance import choose, log_uniform
from fliperclass.simulation.instrument.real import white_noise_ppm
from fliperclass.training.hosts import Host
from fliperclass.training.labelled import labelled_stars
from fliperclass.training.survey.handling import draw_days, judged, lookalike, measured
from fliperclass.training.survey.hosting import draw_backdrop, hosting_real
from fliperclass.training.survey.rows import Augmented, Chances
from fliperclass.training.survey.simulated import SHARES
from fliperclass.units import SECONDS_PER_DAY

_WEIGHT_AS_IT_IS, _WEIGHT_CHANGED = 4.0, 1.5  # a simulated star weighs 1
_DWARF_TEFF_K, _DWARF_WEIGHT = 5400.0, 3.0  # solar-like dwarfs are few, and the hardest stars to tell from quiet ones
_KINDS_OF_TESS = {"itself": 45, "spoilt": 15, "again": 20, "guest": 20}
_KINDS_OF_KEPLER = {"itself": 28, "again": 40, "guest": 32}
_GUESTS = {label: share for label, share in SHARES.items() if label not in ("quiet", "unknown", "roap", "sdbv")}


class RealStar(NamedTuple):
    star_id: str
    label: str
    clear: bool  # whether the label plainly shows in this curve
    teff_k: float
    curves: list[LightCurve]


def real_stars(folder: Path) -> list[RealStar]:
    labels = folder / "labels.csv"
    if not labels.is_file():
        raise UsageError(f"{folder} should hold labels.csv and folders of light curves")
    table = pd.read_csv(labels)
    unclear = set(table.star_id[~table.clear])
    kepler = set(table.star_id[table.group == "kepler"])
    stars = []
    for star in labelled_stars(folder, labels):
        curves = [curve for curve in star.data if isinstance(curve, LightCurve)]
        for curve in curves:
            curve.meta.mission = "Kepler" if star.star_id in kepler else "TESS"
        stars.append(RealStar(star.star_id, star.label, star.star_id not in unclear, star.teff, curves))
    return sorted(stars, key=lambda star: star.star_id)


def real_sample(star: RealStar, hosts: Sequence[Host], rng: Generator) -> Augmented:
    """A quiet star may be given any Teff, and a star without one gets one of its class: neither may tell the class."""
    borrowed = star.label == "quiet" or isnan(star.teff_k)
    teff_k = draw_star(star.label, rng).catalog_teff if borrowed else star.teff_k
    curve = star.curves[rng.integers(len(star.curves))]
    tess = curve.meta.mission == "TESS"
    if not star.clear:
        kind = "itself"
    elif star.label == "quiet":
        kind = choose(rng, {"itself": 40, "spoilt": 10, "host": 50})
    else:
        kind = choose(rng, _KINDS_OF_TESS if tess else _KINDS_OF_KEPLER)
    curve = lookalike(curve, rng, max(draw_days(rng), 16 if kind == "itself" else 0))
    if star.label == "quiet":
        curve = _other_quiet_star(curve, rng)
    label, sector = star.label, 0
    match kind:
        case "itself":
            weight = _WEIGHT_AS_IT_IS * (_DWARF_WEIGHT if label == "solar_like" and teff_k > _DWARF_TEFF_K else 1)
            return Augmented(measured(segment(curve), rng), _as_labelled(star), teff_k, star.star_id, weight)
        case "spoilt":
            seen = add_systematics(curve, rng, choose(rng, {"spoc": 1, "qlp": 2, "tglc": 1}))
        case "again":
            seen = as_seen_by_tess(curve, _conditions(curve, tess, rng), rng)
        case "guest":
            backdrop = draw_backdrop(hosts, rng, fast=label == "sdbv")
            noise_ppm = white_noise_ppm(curve.flux_ppm) * sqrt(cadence_d(curve.time_d) / BIN_D)
            seen, sector = hosting_real(curve, noise_ppm, backdrop, rng), backdrop.sector
        case _:
            guest = draw_star(choose(rng, _GUESTS), rng)
            label, teff_k = guest.label, guest.catalog_teff
            seen = _hosted(curve, simulate(guest, _every_cadence(curve), rng))
    if label == "quiet":
        seen.parts.pop("real")
    return Augmented(*judged(label, seen, rng), teff_k, star.star_id, _WEIGHT_CHANGED, sector=sector)


def _as_labelled(star: RealStar) -> Chances:
    return {star.label: 1.0} if star.clear or star.label == "quiet" else {star.label: 0.5, "quiet": 0.5}


def _other_quiet_star(curve: LightCurve, rng: Generator) -> LightCurve:
    """Noise and systematics come in any size, and with either sign."""
    size = log_uniform(rng, 0.5, 3) * rng.choice([1, 1, -1])
    return LightCurve.from_ppm(curve.time_d, size * curve.flux_ppm, curve.meta, None, abs(size) * curve.error_ppm)


def _conditions(curve: LightCurve, tess: bool, rng: Generator) -> Observation:
    cadence_s = choose(rng, {1800.0: 50, 600.0: 20, 200.0: 10, 120.0: 20})
    how = draw_observation(rng, cadence_s=cadence_s, days=45.0, tmag=rng.triangular(5, 9.5, 14))
    if tess:  # it has gaps and systematics already
        return replace(how, level="noisy", gaps=False, tmag=how.tmag - 1)
    return how if rng.random() < 0.65 else replace(how, level="noisy", gaps=rng.random() < 0.5)


def _every_cadence(curve: LightCurve) -> Observation:
    cadence_s = cadence_d(curve.time_d) * SECONDS_PER_DAY
    return Observation(cadence_s, float(curve.time_d[-1] - curve.time_d[0]) + 0.1, level="clean", gaps=False)


def _hosted(host: LightCurve, guest: Observed) -> Observed:
    """A simulated star with the noise, gaps and systematics of a real quiet one."""
    places = grid_places(host.time_d, cadence_d(host.time_d))[0].astype(np.int64)
    flux_ppm = host.flux_ppm + guest.curve.flux_ppm[places]
    parts = {name: part[places] for name, part in guest.parts.items()}
    noise_ppm = white_noise_ppm(host.flux_ppm)
    return Observed(LightCurve.from_ppm(host.time_d, flux_ppm, host.meta), parts, noise_ppm)
