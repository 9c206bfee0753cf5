"""The real and simulated stars, as they are and made harder, to which the detector's constants are fitted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass import signal, simulation
from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.missions import KEPLER_LONG_CADENCE_S, KEPLER_SHORT_CADENCE_S
from fliperclass.seismology.detection.model import Relations
from fliperclass.signal import Segment
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.simulation.chance import choose, log_uniform
from fliperclass.simulation.instrument.filters import draw_flattening, draw_smoothing
from fliperclass.simulation.signals import DampedModes
from fliperclass.training.hosts import in_host, in_white_noise
from fliperclass.training.splits import fold_of, generator_of
from seismic import treatments
from seismic.sky import RealStar, Sky, is_never_fitted
from seismic.treatments import with_flux

IMPOSTORS = {"gamma_dor": 5, "rotation": 5, "eclipsing": 4, "spb": 3, "quiet": 2, "lpv": 2, "delta_scuti": 1.5}
IMPOSTORS |= dict.fromkeys(("beta_cephei", "roap", "sdbv", "rr_lyrae", "cepheid"), 0.5)

# How many simulated stars of each kind are seen for one sector, for several, and as one spectrum of 3 to 50 sectors.
SIMULATED = {"oscillations": (5000, 600, 250), "granulation": (5000, 1200, 250), "other": (11000, 600, 250)}
LENGTHS = ("one sector", "2 to 13 sectors", "one long spectrum")
KEPLER = {"with eclipses": (350, 150, 50), "short cadence": (1100, 700, 200), "four years": (350, 150, 0)}  # likewise

# How often each treatment is applied to a real oscillator, to its copy without modes, and to any other real star.
COPIES = {
    "as it is": (1, 2, 1),
    "in a host": (5, 5, 1.5),
    "in white noise": (2, 2, 0.5),
    "simulated TESS": (1, 1, 0.5),
    "second signal": (5, 2, 0.3),
    "flattened": (2, 1.5, 1),
    "smoothed": (0.5, 0.4, 0.2),
    "diluted": (1, 0.7, 0.7),
    "K2 roll": (0.4, 0.4, 0.3),
    "spectrum": (0.5, 0.4, 0.4),
    "second giant": (0.6, 0, 0),
    "in a bright host": (5, 4, 0.5),
}


class Case(NamedTuple):
    star_id: str
    fold: int
    sample: str
    kind: str  # "oscillations", "granulation", "other", or "unsure" for a bright host, which may be a giant
    numax: float
    segments: list[Segment]
    is_real: bool = True
    second_numax: float = nan


def cases(sky: Sky, folds: Collection[int], relations: Relations) -> Iterator[Case]:
    for star in sky.stars:
        if star.fold in folds and not is_never_fitted(star):
            yield from real_cases(sky, star, relations)
    for fold in {min(fold, 2) for fold in folds}:
        yield from host_cases(sky, fold)
    for kind, counts in SIMULATED.items():
        for length, count in zip(LENGTHS, counts, strict=True):
            for star_id in (f"{kind}, {length}, {number}" for number in range(count)):
                if fold_of(star_id) in folds:
                    yield simulated_case(sky, star_id, fold_of(star_id), kind, length)
    for sample, counts in KEPLER.items():
        for kind, count in zip(SIMULATED, counts, strict=True):
            for star_id in (f"{kind}, {sample}, {number}" for number in range(count)):
                if fold_of(star_id) in folds:
                    yield kepler_case(star_id, kind, sample)


def segments_of(data: Sequence[Any]) -> list[Segment]:
    try:
        return [segment for each in data for segment in signal.segments(each)]
    except InputError:  # too little of the star lies within the host's times
        return []


def real_cases(sky: Sky, star: RealStar, relations: Relations) -> Iterator[Case]:
    rng, whole = generator_of(star.star_id, 1), star.curves[0]
    if star.label == "lpv" or (star.label == "solar_like" and not star.numax > 0):
        return
    is_long = star.group == "kepler_long"
    kinds = ["other"] if star.label != "solar_like" else ["oscillations", "granulation"]
    if star.numax > 400:  # in long cadence, only the granulation shows
        kinds = ["granulation"]
    for kind in kinds:
        for treatment, copies in COPIES.items():
            count = copies[("oscillations", "granulation", "other").index(kind)]
            count = min(count, 0.5) if star.group.startswith("tess") and treatment != "as it is" else count
            for _ in range(int(count + rng.random())):
                curve = signal.random_piece(whole, rng)
                if kind == "granulation" and star.numax <= 400:
                    curve = treatments.without_modes(curve, star.numax, relations, rng)
                if curve is not None:
                    data, second_numax = treated(sky, curve, treatment, star.fold, rng)
                    yield Case(
                        star.star_id, star.fold, treatment, kind, star.numax, segments_of([data]), True, second_numax
                    )
        for _ in range(6 * is_long):
            curve = signal.random_piece(whole, rng, log_uniform(rng, 55, 1000))
            if kind == "granulation":
                curve = treatments.without_modes(curve, star.numax, relations, rng)
            if curve is not None:
                curve = treatments.diluted(curve, rng) if rng.random() < 0.3 else curve
                for length, data in zip(LENGTHS[1:], (curve, signal.segment(curve).spectrum), strict=True):
                    yield Case(star.star_id, star.fold, length, kind, star.numax, segments_of([data])[:13])


def treated(sky: Sky, curve: LightCurve, treatment: str, fold: int, rng: Generator) -> tuple[Any, float]:
    """The curve or spectrum, and the numax of any second giant in it."""
    size = choose(rng, {1.0: 3, 0.5: 3, log_uniform(rng, 0.1, 0.5): 2})
    host = sky.draw_host(rng, fold, 10, choose(rng, {11: 5, 13: 1}))
    if treatment in ("second signal", "flattened", "smoothed", "spectrum", "second giant") and rng.random() < 0.3:
        curve = in_host(curve, host, size / 2) if rng.random() < 0.5 else in_white_noise(curve, host, size / 2, rng)
    if len(curve.time_d) < 300:
        return curve, nan
    match treatment:
        case "in a host":
            return in_host(curve, host, size), nan
        case "in a bright host":
            return in_host(curve, sky.draw_host(rng, fold, 10, 11), rng.uniform(0.7, 1.1)), nan
        case "in white noise":
            return in_white_noise(curve, host, size, rng), nan
        case "simulated TESS":
            how = simulation.draw_observation(
                rng, cadence_s=choose(rng, {1800.0: 3, 600.0: 1}), tmag=rng.uniform(6, 12)
            )
            return simulation.as_seen_by_tess(curve, how, rng).curve, nan
        case "second signal":
            second = treatments.SECOND_SIGNALS[choose(rng, dict.fromkeys(treatments.SECOND_SIGNALS, 1.0))](curve, rng)
            return with_flux(curve, curve.flux_ppm + log_uniform(rng, 0.1, 3) * second), nan
        case "flattened":
            return draw_flattening(rng)(curve), nan
        case "smoothed":
            return draw_smoothing(rng, 10)(curve), nan
        case "diluted":
            return treatments.diluted(curve, rng), nan
        case "K2 roll":
            return treatments.with_roll(curve, rng), nan
        case "spectrum":
            return signal.segments(curve)[0].spectrum, nan
        case "second giant":
            other = simulation.star_from_numax(log_uniform(rng, 10, 230), rng)
            flux_ppm, share = (
                sum(treatments.rendered(part, curve, rng) for part in other.parts.values()),
                rng.uniform(0.2, 0.8),
            )
            return with_flux(curve, (1 - share) * curve.flux_ppm + share * flux_ppm), other.numax
    return curve, nan


def host_cases(sky: Sky, fold: int) -> Iterator[Case]:
    """Each host as it is and in three other ways. Scaled down, a faint host's systematics stand for a bright one's."""
    for host in sky.hosts_of(fold):
        rng, kind = generator_of(host.star_id, 1), "other" if host.gmag >= 13 else "unsure"

        def scaled(
            curve: LightCurve = host.curve, noise_ppm: float = host.noise_ppm, rng: Generator = rng
        ) -> LightCurve:
            return with_flux(curve, curve.flux_ppm * min(log_uniform(rng, 20, 800) / noise_ppm, 1))

        copies = {"host": [host.curve], "scaled host": [scaled()]}
        white = with_flux(host.curve, log_uniform(rng, 20, 1500) * rng.standard_normal(len(host.curve.time_d)))
        match choose(rng, {"flattened": 3, "smoothed": 1, "smoothed noise": 2, "red noise": 4, "several": 1}):
            case "flattened":
                published = with_flux(host.curve, host.flattened_ppm)
                copies["flattened host"] = [scaled(published) if rng.random() < 0.3 else draw_flattening(rng)(scaled())]
            case "smoothed":
                copies["smoothed host"] = [draw_smoothing(rng, 10)(scaled())]
            case "smoothed noise":
                copies["smoothed noise"] = [draw_smoothing(rng, 10)(white)]
            case "red noise":
                copies["red noise"] = [treatments.red_noise(white, rng)]
            case "several":
                others = [sky.draw_host(rng, fold, host.gmag, host.gmag) for _ in range(rng.integers(2, 9))]
                size = log_uniform(rng, 100, 800) / host.noise_ppm
                copies["several hosts"] = [with_flux(each.curve, size * each.curve.flux_ppm) for each in others]
        for sample, curves in copies.items():
            yield Case(host.star_id, fold, sample, "other" if "noise" in sample else kind, nan, segments_of(curves))


def simulated_case(sky: Sky, star_id: str, fold: int, kind: str, length: str) -> Case:
    rng = generator_of(star_id, 1)
    star = _star(kind, rng)
    is_fast = star.label == "solar_like" and star.numax > 330
    if length == "one sector" and not is_fast and rng.random() < 0.5:
        host = sky.draw_host(rng, fold, 10, 12)
        how = simulation.Observation(own_cadence_s(host.curve), 30.0, level="clean", gaps=False)
        curve = simulation.observe(star, replace(how, dilution=rng.uniform(0, 0.5) ** 2), rng).curve
        data: list[Any] = [in_host(curve, host, log_uniform(rng, 0.1, 1.2))]
    else:
        data = _observe(star, length, is_fast, rng)
    if length != "one long spectrum" and rng.random() < 0.15:
        flattening = draw_flattening(rng)
        data = [flattening(curve) for curve in data]
    if "oscillations" in star.parts and star.numax > 2:  # also the giant in a binary, and a spotted giant
        kind = "oscillations"
    return Case(star_id, fold, length, kind, star.numax if kind != "other" else nan, segments_of(data), False)


def kepler_case(star_id: str, kind: str, sample: str) -> Case:
    """A simulated star with Kepler's low noise and its artefacts, and with modes of any width."""
    rng, is_long = generator_of(star_id, 1), sample == "four years"
    numax_uhz = log_uniform(rng, 20, 280) if is_long else log_uniform(rng, 300, 3500)
    star = _star(kind, rng) if kind == "other" else simulation.star_from_numax(numax_uhz, rng)
    if kind == "granulation":
        del star.parts["oscillations"]
    elif kind == "oscillations" and rng.random() < 0.6:  # metal-poor giants have narrow modes, and F stars wide ones
        modes = star.parts["oscillations"]
        widths_uhz = modes.fwhm_uhz * (log_uniform(rng, 0.1, 1) if is_long else log_uniform(rng, 1, 10))
        rms_ppm = modes.rms_ppm * rng.lognormal(0, 0.3, len(modes.rms_ppm))
        star.parts["oscillations"] = DampedModes(modes.frequency_uhz, rms_ppm, widths_uhz)
    if is_long:
        how = simulation.Observation(KEPLER_LONG_CADENCE_S, rng.uniform(500, 1400), rng.uniform(4, 9), gaps=False)
    else:
        how = simulation.Observation(KEPLER_SHORT_CADENCE_S, 29.0, rng.uniform(2.5, 6.5), gaps=False)
    curve = treatments.with_artefacts(simulation.observe(star, how, rng).curve, rng, peaks=0 if is_long else 5)
    if not is_long and rng.random() < 0.5:
        curve = with_flux(curve, curve.flux_ppm + treatments.tides(curve, rng, log_uniform(rng, 10, 200)))
    if has_eclipses := sample == "with eclipses":
        curve = with_flux(curve, curve.flux_ppm + treatments.eclipses(curve, rng, log_uniform(rng, 300, 3e4)))
    data = signal.segment(curve).spectrum if is_long or (rng.random() < 0.4 and not has_eclipses) else curve
    numax = nan if kind == "other" else star.numax
    return Case(star_id, fold_of(star_id), sample, kind, numax, segments_of([data]), False)


def own_cadence_s(curve: LightCurve) -> float:
    return float(round(np.median(np.diff(curve.time_d[:50])) * 86400))


def _star(kind: str, rng: Generator) -> simulation.SimulatedStar:
    if kind == "other":
        return simulation.draw_star(choose(rng, IMPOSTORS), rng)
    is_giant = rng.random() < 0.7
    star = simulation.star_from_numax(log_uniform(rng, 2.5, 300) if is_giant else log_uniform(rng, 200, 4200), rng)
    # To beyond the faintest that can be detected, or the network would take such stars for impostors.
    star.tmag = rng.uniform(4, 15 if star.numax < 30 else 12) if is_giant else rng.uniform(1.5, 7)
    if kind == "granulation":
        del star.parts["oscillations"]
    return star


def _observe(star: simulation.SimulatedStar, length: str, is_fast: bool, rng: Generator) -> list[Any]:
    cadences = {1800.0: 1, 600.0: 1, 120.0: 3, 58.85: 0.7} if is_fast else {1800.0: 14, 600.0: 4, 200.0: 1, 120.0: 2}
    level = choose(rng, {"noisy": 1, "sysnoisy": 2})
    how = simulation.draw_observation(rng, tmag=star.tmag, level=level, cadence_s=choose(rng, cadences))
    most_sectors = 13 if how.cadence_s > 500 else 4
    if length == "one sector":
        observations = [how]
    elif length == "one long spectrum":  # as made from Kepler's years, in which the noise is low
        days = min(log_uniform(rng, 80, 1400), how.cadence_s)
        how = replace(how, days=days, level="noisy", tmag=how.tmag - rng.uniform(0, 2.5), gaps=rng.random() < 0.5)
        return [signal.segment(simulation.observe(star, how, rng).curve).spectrum]
    elif rng.random() < 0.5:
        observations = [replace(how, days=SECTOR_D * min(rng.choice([2, 3, 6, 13]), most_sectors))]
    else:  # years apart, each with its own cadence and noise
        observations = [
            simulation.draw_observation(rng, tmag=how.tmag, level=level, cadence_s=choose(rng, cadences))
            for _ in range(rng.choice([2, 3, 5]))
        ]
    return [simulation.observe(star, each, rng).curve for each in observations]
