"""Turn a star into the light curve that TESS would give."""

import numpy as np
from numpy.random import Generator

from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import Metadata
from fliperclass.simulation.instrument.observation import Observation, Observed
from fliperclass.simulation.instrument.systematics import SAP, SIZES, misfit, overcorrection, systematics
from fliperclass.simulation.instrument.window import window
from fliperclass.simulation.signals import Grid
from fliperclass.simulation.stars.star import SimulatedStar
from fliperclass.units import Floats


def observe(star: SimulatedStar, observation: Observation, rng: Generator) -> Observed:
    """The star and the gaps are drawn first, so one seed gives the same star at all three levels."""
    grid = Grid(observation.points, observation.cadence_s)
    kept = window(grid, observation, rng)
    parts = {name: signal.render(grid, rng)[kept] for name, signal in star.parts.items()}
    return record(grid.time_d[kept], parts, observation, Metadata(teff=star.catalog_teff), rng)


def record(time_d: Floats, parts: dict[str, Floats], how: Observation, meta: Metadata, rng: Generator) -> Observed:
    """Dilute a star's signals, and add the noise and systematics of the observation's level."""
    parts = {name: part * (1 - how.dilution) for name, part in parts.items()}
    star = sum(parts.values(), np.zeros(len(time_d)))
    noise_ppm = how.noise_ppm
    flux, raw = star + noise_ppm * rng.standard_normal(len(time_d)), None
    if how.level == "sysnoisy":
        parts["systematics"] = systematics(time_d, how.cadence_s, noise_ppm, SIZES[how.product], rng)
        flux += parts["systematics"]
        if how.product == "spoc":
            raw = centred(flux + systematics(time_d, how.cadence_s, noise_ppm, SAP, rng))
            if how.overcorrected:
                parts["overcorrection"] = overcorrection(time_d, star, rng)
                flux += parts["overcorrection"]
            added = misfit(time_d, star + parts.get("overcorrection", 0), rng)
            parts["systematics"] += added
            flux += added
    meta.mission, meta.mag, meta.crowdsap = "TESS", how.tmag, 1 - how.dilution
    return Observed(LightCurve.from_ppm(time_d, centred(flux), meta, raw, noise_ppm or np.nan), parts, noise_ppm)


def centred(flux: Floats) -> Floats:
    return flux - np.partition(flux, len(flux) // 2)[len(flux) // 2]
