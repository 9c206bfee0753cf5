"""The sets of curves on which validate_survey.py scores the survey model."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import chain, product
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from fliperclass import simulation
from fliperclass.analysis import Analysis
from fliperclass.known import KnownParameters
from fliperclass.lightcurve import LightCurve
from fliperclass.simulation.chance import choose, log_uniform
from fliperclass.training.hosts import BRIGHT_GMAG, FAINT_GMAG, in_host, in_white_noise
from fliperclass.training.labelled import labelled_stars
from fliperclass.training.survey import nonsense
from fliperclass.units import UHZ_PER_CYCLE_A_DAY

CONSTANT = simulation.SimulatedStar(teff=nan)
CADENCES_S = {1800.0: 6, 600.0: 5, 200.0: 4, 120.0: 4, 20.0: 1}


class Case(NamedTuple):
    trial: str
    star_id: str  # empty for a made-up curve and for a star that is in no training set
    label: str
    analysis: Analysis
    pair: int = 0  # a star in a host and the same star in white noise share this number


def case(trial, star_id, label, teff_k, *data, pair=0) -> Case:
    return Case(trial, star_id, label, Analysis(star_id, data, KnownParameters(teff_k)), pair)


def real_cases(stars, rng) -> Iterator[Case]:
    """Each real star as it is, without Teff or with a wrong one, as a spectrum, and at slower cadences."""
    for star in stars:
        who, curve = (star.star_id, star.label, star.teff_k), star.curves[0]
        plain = case("as it is", *who, *star.curves)
        yield plain
        if not star.clear:
            continue
        for trial, teff_k in (("no Teff", nan), ("wrong Teff", star.teff_k + rng.choice([-1000, 1000]))):
            changed = copy(plain.analysis)
            changed.known = KnownParameters(teff_k)
            yield plain._replace(trial=trial, analysis=changed)
        yield case("spectrum", *who, plain.analysis.spectrum)
        if plain.analysis.spectrum.cadence_s < 150:
            signal_uhz = plain.analysis.summary.peak_uhz
            if star.label == "sdbv" or (star.label == "solar_like" and star.teff_k > 5500):
                signal_uhz = 2000  # their highest peak need not be a mode
            for minutes in (10, 30):
                if star.label == "quiet" or signal_uhz < 0.5e6 / (60 * minutes):
                    yield case(f"{minutes} minutes", *who, binned(curve, minutes))


def hosted_cases(stars, hosts, rng) -> Iterator[Case]:
    """Each Kepler star in a bright host at its full and at half its size, and in white noise of the same level."""
    bright = [host for host in hosts if host.gmag < BRIGHT_GMAG]
    kepler = [star for star in stars if star.curves[0].meta.mission == "Kepler"]
    for pair, (star, size) in enumerate(product(kepler, (1.0, 0.5))):
        who, curve, host = (star.star_id, star.label, star.teff_k), star.curves[0], bright[rng.integers(len(bright))]
        yield case(f"host {size:g}", *who, in_host(curve, host, size), pair=pair)
        yield case(f"white {size:g}", *who, in_white_noise(curve, host, size, rng), pair=pair)


def untrained_cases(hosts, more_stars: Path) -> Iterator[Case]:
    """Real curves that no training sees: faint hosts alone, uncorrected rotators, and K2 giants."""
    for host in hosts:
        if host.gmag >= FAINT_GMAG:
            yield case("faint host", "", "quiet", nan, host.curve)
    for folder in ("tess_raw_rotators", "k2_giants"):
        for star in labelled_stars(more_stars / folder, more_stars / "labels.csv"):
            yield case(folder, "", star.label, star.teff, *star.data)
            yield case(f"{folder}, no Teff", "", star.label, nan, *star.data)


def binned(curve, minutes) -> LightCurve:
    table = pd.DataFrame({"time": curve.time_d, "flux": curve.flux_ppm})
    table["raw"] = nan if curve.raw_ppm is None else curve.raw_ppm
    bins = table.groupby((curve.time_d - curve.time_d[0] + 1 / 1440) * 1440 // minutes)
    means = bins.mean()[bins.size() > 0.3 * minutes]
    time_d, flux_ppm, raw_ppm = (means[name].to_numpy(copy=True) for name in table)
    return LightCurve.from_ppm(time_d, flux_ppm, replace(curve.meta), None if curve.raw_ppm is None else raw_ppm)


def rebuilt_cases(catalogs: Path, rng) -> Iterator[Case]:
    """Curves from the published terms of real stars: the odd ones, since the simulator was fitted to the even ones."""
    stars = []
    modes = pd.read_csv(catalogs / "vanrespaille2026_bcep_modes.csv.gz")
    for star_id in np.repeat(modes.star_id.unique()[1::2], 10):
        own = modes[modes.star_id == star_id]
        peaks = own.freq_per_day * UHZ_PER_CYCLE_A_DAY, 1000 * own.amp_ppt
        stars.append((simulation.star_from_modes("beta_cephei", own.teff_k.iloc[0], *peaks, rng), rng.uniform(6, 11)))
    for label, file in (("cepheid", "ogle3_cepheids"), ("rr_lyrae", "ogle3_rr_lyrae")):
        table = pd.read_csv(catalogs / f"{file}.csv.gz").iloc[1::2].dropna(subset=["period1_d", "amp1_i_mag_p2p"])
        table = table[table.period1_d > 0.7] if label == "cepheid" else table  # shorter ones are ruled out
        for row in table.sample(400, random_state=rng).iloc[:, 6:].to_numpy():
            second = None if np.isnan(row[6:8]).any() else simulation.FourierTerms(*row[6:])
            teff_k = rng.normal(*{"cepheid": (5900, 400), "rr_lyrae": (6800, 350)}[label])
            star = simulation.star_from_fourier_terms(label, teff_k, simulation.FourierTerms(*row[:6]), rng, second)
            stars.append((star, rng.uniform(8, 14)))
    for star, tmag in stars:
        how = simulation.draw_observation(rng, tmag=tmag, overcorrected=False)
        yield case("rebuilt", "", star.label, star.catalog_teff, simulation.observe(star, how, rng).curve)


def noise_cases(rng, count=1000) -> Iterator[Case]:
    for trial, level in (("white noise", "noisy"), ("noise and systematics", "sysnoisy")):
        for _ in range(count):
            how = simulation.draw_observation(rng, cadence_s=choose(rng, CADENCES_S), level=level)
            if level == "noisy":
                how = replace(how, noise_factor=log_uniform(rng, 0.01, 100), gaps=rng.random() < 0.5)
            curve = simulation.observe(CONSTANT, how, rng).curve
            yield case(trial, "", "quiet", any_teff(rng), curve)


def spike(time_d, rng):
    return rng.choice([-30, 30]) * (abs(time_d - rng.choice(time_d)) < log_uniform(rng, 0.001, 0.1))


def staircase(time_d, rng):
    return np.floor(time_d / rng.uniform(0.5, 6)) % rng.integers(3, 8)


def burst(time_d, rng):
    return 5 * rng.standard_normal(len(time_d)) * (abs(time_d - rng.choice(time_d)) < rng.uniform(0.5, 5))


def nonsense_cases(rng, count=60) -> Iterator[Case]:
    for trial, shapes in (("nonsense in training", nonsense.SHAPES), ("other nonsense", (spike, staircase, burst))):
        for shape in np.repeat(shapes, count):
            how = simulation.draw_observation(rng, level="noisy", gaps=rng.random() < 0.5)
            curve = simulation.observe(CONSTANT, how, rng).curve
            curve.flux_ppm += min(how.noise_ppm * log_uniform(rng, 5, 200), 2e5) * shape(curve.time_d, rng)
            yield case(trial, "", shape.__name__, any_teff(rng), curve)


def any_teff(rng) -> float:
    return nan if rng.random() < 0.25 else log_uniform(rng, 3000, 12_000 if rng.random() < 0.8 else 40_000)


def made_up_cases(catalogs: Path, rng) -> Iterator[Case]:
    return chain(rebuilt_cases(catalogs, rng), noise_cases(rng), nonsense_cases(rng))
