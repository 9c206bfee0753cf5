"""Augmented samples of simulated stars, under every condition that the model should cope with."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from typing import Any

from numpy.random import Generator

from fliperclass.lightcurve import LightCurve
from fliperclass.missions import KEPLER_LONG_CADENCE_S
from fliperclass.signal import segment
from fliperclass.simulation import Observation, SimulatedStar, draw_observation, draw_star, observe
from fliperclass.simulation.chance import choose, log_normal, log_uniform
from fliperclass.simulation.stars import identify
from fliperclass.simulation.stars.rotators import dwarf_numax, spotted
from fliperclass.training.hosts import Host
from fliperclass.training.survey.handling import draw_days, judged, measured, thinned, vector_of
from fliperclass.training.survey.hosting import draw_backdrop, hosting_simulated
from fliperclass.training.survey.nonsense import SHAPES
from fliperclass.training.survey.outsiders import OUTSIDERS
from fliperclass.training.survey.rows import Augmented

# Per cent. Many stars end up quiet, their signal drowned.
SHARES = {
    "quiet": 13,
    "solar_like": 19,
    "rotation": 14,
    "eclipsing": 14,
    "delta_scuti": 8,
    "gamma_dor": 7,
    "rr_lyrae": 4,
    "cepheid": 3.5,
    "lpv": 5,
    "beta_cephei": 2.5,
    "spb": 2,
    "roap": 2,
    "sdbv": 2,
    "unknown": 4,
}
VARIABLES = {label: share for label, share in SHARES.items() if label not in ("quiet", "unknown")}
_BARE_HOST_WEIGHT = 2.0
_CADENCES_S = {1800.0: 44, 600.0: 17, 200.0: 10, 120.0: 25, 60.0: 1, 20.0: 1, 1200.0: 1, 3600.0: 1}
_FAST_CADENCES_S = {1800.0: 10, 600.0: 10, 200.0: 20, 120.0: 55, 20.0: 5}
_KINDS_OF_DATA = {"tess": 68, "no systematics": 14, "kepler": 12, "any noise": 5, "clean": 1}
_KINDS_OF_QUIET_DATA = {"tess": 70, "no systematics": 6, "kepler": 4, "any noise": 20}
_SHORTEST_CEPHEID_D = 0.7


def simulated_sample(rng: Generator) -> Augmented:
    label = choose(rng, SHARES)
    if label == "unknown":
        return nonsense_sample(rng)
    star = _drawn(label, rng)
    if label == "quiet":
        star.parts.pop("background", None)  # so that some curves are white noise and nothing else
    seen = observe(star, conditions(star, rng), rng)
    return Augmented(*judged(label, seen, rng), star.catalog_teff, weight=_weight(star))


def hosted_sample(hosts: Sequence[Host], rng: Generator) -> Augmented:
    """A simulated star inside real systematics."""
    star = _drawn(choose(rng, VARIABLES), rng)
    backdrop = draw_backdrop(hosts, rng, _is_fast(star))
    vector, chances = judged(star.label, hosting_simulated(star, backdrop, rng), rng)
    return Augmented(vector, chances, star.catalog_teff, weight=_weight(star), sector=backdrop.sector)


def bare_host_sample(hosts: Sequence[Host], rng: Generator) -> Augmented:
    """Real systematics alone, at any level of noise and with any Teff."""
    backdrop, teff_k = draw_backdrop(hosts, rng), draw_star(choose(rng, VARIABLES | {"quiet": 100}), rng).catalog_teff
    noise_ppm = log_normal(rng, 2500, 0.35) if rng.random() < 0.5 else log_normal(rng, 450, 0.45)
    vector, chances = judged("quiet", backdrop.under({}, noise_ppm), rng)
    return Augmented(vector, chances, teff_k, weight=_BARE_HOST_WEIGHT, sector=backdrop.sector)


def outsider_sample(hosts: Sequence[Host], rng: Generator) -> Augmented:
    """A variable of no class, inside real systematics or white noise."""
    backdrop = draw_backdrop(hosts, rng)
    if rng.random() < 0.6:
        backdrop = backdrop._replace(flux=rng.normal(0, sqrt(1800 / backdrop.cadence_s), len(backdrop.flux)))
    flux_ppm, noise_ppm, teff_k = choose(rng, OUTSIDERS)(backdrop.time_d, rng)
    curve = LightCurve.from_ppm(backdrop.time_d, flux_ppm + noise_ppm * backdrop.flux)
    shows = flux_ppm.std() > noise_ppm * backdrop.flux.std() * sqrt(backdrop.cadence_s / 1800)
    chances = {"unknown": 1.0} if shows else {}
    return Augmented(vector_of(segment(curve)), chances, teff_k, sector=backdrop.sector)


def wide_binary_sample(rng: Generator) -> Augmented:
    """Catalogues hold too few binaries that eclipse only once or twice in a sector to tell them from systematics."""
    while (star := draw_star("eclipsing", rng, "detached")).period_d < 10:
        pass
    if rng.random() < 0.5:
        star.parts = {"eclipses": star.parts["eclipses"]}
    seen = observe(star, conditions(star, rng), rng)
    if rng.random() < 0.35:  # a gap takes half of an eclipse
        since_d = (seen.curve.time_d - seen.curve.time_d[seen.parts["eclipses"].argmin()]) * rng.choice([-1, 1])
        seen = thinned(seen, (since_d <= 0) | (since_d > rng.uniform(0.6, 3)))
    return Augmented(*judged("eclipsing", seen, rng), star.catalog_teff)


def young_rotator_sample(hosts: Sequence[Host], rng: Generator) -> Augmented:
    """Young dwarfs are rare in Kepler's field. In TESS's sky they far outnumber the pulsators that they resemble."""
    return _rotator_sample(draw_star("rotation", rng, "young"), hosts, rng)


def saturated_rotator_sample(hosts: Sequence[Host], rng: Generator) -> Augmented:
    """The most active dwarfs have spots that last for years, and amplitudes like a weak radial pulsator's."""
    teff_k = rng.uniform(3200, 6000)
    star = spotted(rng, teff_k, log_uniform(rng, 0.42, 4), log_uniform(rng, 40_000, 200_000), dwarf_numax(teff_k, rng))
    star.tmag = rng.uniform(5, 13)
    return _rotator_sample(identify(star, "rotation", "young", rng), hosts, rng)


def _rotator_sample(star: SimulatedStar, hosts: Sequence[Host], rng: Generator) -> Augmented:
    if rng.random() < 0.4:
        return Augmented(*judged("rotation", observe(star, conditions(star, rng), rng), rng), star.catalog_teff)
    backdrop = draw_backdrop(hosts, rng)
    vector, chances = judged("rotation", hosting_simulated(star, backdrop, rng), rng)
    return Augmented(vector, chances, star.catalog_teff, sector=backdrop.sector)


def _drawn(label: str, rng: Generator) -> SimulatedStar:
    while (star := draw_star(label, rng)).label == "cepheid" and star.period_d < _SHORTEST_CEPHEID_D:
        pass
    return star


def _is_fast(star: SimulatedStar) -> bool:
    return star.label in ("roap", "sdbv") or star.numax > 300


def _weight(star: SimulatedStar) -> float:
    """Where two classes look alike, the answer should be the one that is common in TESS's sky."""
    if star.label == "cepheid" and star.period_d < 1:
        return 0.25  # common in the Magellanic Clouds, whose catalogues the simulator follows, but not near the Sun
    return {"quiet": 2.0, "cepheid": 0.6}.get(star.label, 1.0)


def nonsense_sample(rng: Generator) -> Augmented:
    star = draw_star("quiet", rng)
    how = conditions(star, rng)
    seen = observe(star, replace(how, days=max(how.days, 10)), rng)
    time_d, flux_ppm = seen.curve.time_d - seen.curve.time_d[0], seen.curve.flux_ppm
    size_ppm = min(flux_ppm.std() * log_uniform(rng, 2, 300), 3e5) or log_uniform(rng, 100, 1e5)
    shape = size_ppm * SHAPES[rng.integers(len(SHAPES))](time_d, rng)
    seen.curve.flux_ppm, seen.curve.raw_ppm = flux_ppm + shape - shape.mean(), None
    return Augmented(measured(segment(seen.curve), rng), {"unknown": 1.0}, star.catalog_teff)


def conditions(star: SimulatedStar, rng: Generator) -> Observation:
    """Mostly TESS as the archives have it; also Kepler, and data that are cleaner or noisier than any real ones."""
    fixed: dict[str, Any] = {"cadence_s": choose(rng, _FAST_CADENCES_S if _is_fast(star) else _CADENCES_S)}
    fixed["days"] = draw_days(rng) * sqrt(max(fixed["cadence_s"] / 1800, 1))
    if rng.random() < 0.75:
        fixed["tmag"] = star.tmag
    how = draw_observation(rng, **fixed)
    match choose(rng, _KINDS_OF_QUIET_DATA if star.label == "quiet" else _KINDS_OF_DATA):
        case "no systematics":
            return replace(how, level="noisy", gaps=rng.random() < 0.6)
        case "kepler":
            kepler: dict[str, Any] = {"cadence_s": KEPLER_LONG_CADENCE_S, "product": "spoc", "overcorrected": False}
            level = (
                "sysnoisy" if how.tmag > 9 and rng.random() < 0.5 else "noisy"
            )  # its bright stars have few systematics
            noise_factor = log_uniform(rng, 0.15, 1)
            return replace(how, **kepler, level=level, noise_factor=noise_factor, gaps=False)
        case "any noise":
            return replace(how, level="noisy", noise_factor=log_uniform(rng, 0.01, 100), gaps=rng.random() < 0.5)
        case "clean":
            return replace(how, level="clean", gaps=rng.random() < 0.5)
    return how
