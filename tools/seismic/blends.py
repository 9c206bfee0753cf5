"""Variable stars of every class, half of them blended with an oscillator that ranges from plain to invisible."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from math import nan

from numpy.random import Generator

from fliperclass import signal, simulation
from fliperclass.lightcurve import LightCurve
from fliperclass.simulation.chance import choose, log_uniform
from fliperclass.training.hosts import at_times, in_host
from fliperclass.training.splits import fold_of, generator_of
from seismic.cases import Case, own_cadence_s, segments_of
from seismic.sky import RealStar, Sky, is_never_fitted
from seismic.treatments import rendered, with_flux

LABELS = dict.fromkeys(simulation.LABELS, 1.0) | {"solar_like": 0, "rotation": 3, "eclipsing": 3, "delta_scuti": 2}
REAL_SHARE = 0.3


def blends(sky: Sky, folds: Collection[int], count: int) -> Iterator[Case]:
    """`count` is for all five folds together. Both stars of a blend, and its host, belong to its fold."""
    stars = [star for star in sky.stars if not is_never_fitted(star)]
    others = {fold: [star for star in stars if star.fold == fold and star.label != "solar_like"] for fold in folds}
    giants = {fold: [star for star in stars if star.fold == fold and star.is_kepler_giant] for fold in folds}
    for star_id in (f"blend {number}" for number in range(count)):
        if (fold := fold_of(star_id)) in folds:
            rng, numax = generator_of(star_id, 1), nan
            is_real = rng.random() < REAL_SHARE
            curve = _real(sky, others[fold], rng) if is_real else _simulated(sky, fold, rng)
            if rng.random() < 0.5 and len(curve.time_d) > 300:
                curve, numax = _with_oscillator(curve, giants[fold], rng)
            kind = "oscillations" if numax > 0 else "other"
            yield Case(star_id, fold, "blend", kind, numax, segments_of([curve]), is_real)


def _real(sky: Sky, stars: list[RealStar], rng: Generator) -> LightCurve:
    star = stars[rng.integers(len(stars))]
    curve = signal.random_piece(star.curves[0], rng)
    if star.group == "kepler" and rng.random() < 0.6:
        return in_host(curve, sky.draw_host(rng, star.fold, 10, 13), log_uniform(rng, 0.1, 1.2))
    return curve


def _simulated(sky: Sky, fold: int, rng: Generator) -> LightCurve:
    star = simulation.draw_star(choose(rng, LABELS), rng)
    if rng.random() < 0.45:
        host = sky.draw_host(rng, fold)
        how = simulation.Observation(own_cadence_s(host.curve), 30.0, level="clean", gaps=False)
        return in_host(simulation.observe(star, how, rng).curve, host, min(log_uniform(rng, 0.1, 3), 1))
    how = simulation.draw_observation(rng, tmag=star.tmag - rng.uniform(0, 5) * (rng.random() < 0.4))
    return simulation.observe(star, replace(how, level=choose(rng, {"noisy": 1, "sysnoisy": 3})), rng).curve


def _with_oscillator(curve: LightCurve, giants: list[RealStar], rng: Generator) -> tuple[LightCurve, float]:
    share, cadence_s = min(log_uniform(rng, 0.05, 3), 1), own_cadence_s(curve)
    if cadence_s > 1000 and rng.random() < 0.5:
        giant = giants[rng.integers(len(giants))]
        kept, flux_ppm = at_times(giant.curves[0], curve.time_d)
        both_ppm = curve.flux_ppm[kept] + share * flux_ppm
        return LightCurve.from_ppm(curve.time_d[kept], both_ppm, curve.meta), giant.numax
    star = simulation.star_from_numax(log_uniform(rng, 4, min(0.7e6 / cadence_s, 3500)), rng)
    flux_ppm = sum(rendered(part, curve, rng) for part in star.parts.values())
    return with_flux(curve, curve.flux_ppm + share * flux_ppm), star.numax
