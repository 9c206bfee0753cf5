"""Spotted stars, and stars that show nothing."""

import numpy as np
from numpy.random import Generator

from fliperclass.simulation.chance import choose, draw_from, log_normal, log_uniform, phases
from fliperclass.simulation.signals import Flares, Harvey, Modes, RedNoise, Spots
from fliperclass.simulation.stars.solar import granulation
from fliperclass.simulation.stars.star import SimulatedStar
from fliperclass.units import UHZ_PER_CYCLE_A_DAY


def cool_spots(rng: Generator, teff: float, period_d: float, range_ppm: float) -> Spots:
    """Spots live longer where they are larger and the star is cooler (Giles et al. 2017)."""
    life_d = log_normal(rng, 38 * (range_ppm / 5000) ** 0.55 * (teff / 5500) ** -4, 0.28)
    shear = min(log_normal(rng, 0.018 * period_d * (teff / 5800) ** 8, 0.3), 0.35)
    return Spots(period_d, range_ppm, min(max(life_d / period_d, 1.5), 1000), log_uniform(rng, 3, 20), shear)


def chemical_spots(rng: Generator, period_d: float) -> Modes:
    """The spots of a magnetic A or B star never change, and make a single or a double wave."""
    harmonic = np.arange(1.0, 6.0)
    height = log_normal(rng, 0.3, 0.4, high=2.5) * log_uniform(rng, 0.1, 0.4) ** (harmonic - 2)
    height[0] = 1
    height *= log_normal(rng, 3000, 0.5, high=40_000) / height.max()
    return Modes(harmonic * UHZ_PER_CYCLE_A_DAY / period_d, height, phases(rng, 5))


def dwarf_numax(teff: float, rng: Generator) -> float:
    return log_normal(rng, float(np.interp(teff, [3200, 4500, 5777, 6500], [12_000, 5000, 2900, 1500])), 0.1)


def spotted(rng: Generator, teff: float, period_d: float, range_ppm: float, numax: float) -> SimulatedStar:
    # Small, short-lived spots add power that no single period holds.
    small_spots = Harvey(range_ppm * log_normal(rng, 0.011, 0.3), 3 * UHZ_PER_CYCLE_A_DAY / period_d, steep=False)
    star = SimulatedStar(teff, period_d=period_d, rotation_d=period_d)
    star.parts["spots"] = cool_spots(rng, teff, period_d, range_ppm)
    star.parts["granulation"] = granulation(numax, rng)
    star.parts["background"] = RedNoise([small_spots._replace(knee_uhz=min(small_spots.knee_uhz, 10))])
    if rng.random() < (0.75 if teff < 4200 else 0.35) and period_d < 15 and teff < 6500:
        star.parts["flares"] = Flares(log_uniform(rng, 0.05, 1.2), log_normal(rng, 1200 * (teff / 5000) ** -4, 0.35))
    return star


def field_dwarf(rng: Generator, population: str) -> SimulatedStar:
    row = draw_from(population, rng)
    return spotted(rng, row["teff"], row["period"], 0.85 * row["range"], dwarf_numax(row["teff"], rng))


def active_dwarf(rng: Generator) -> SimulatedStar:
    """The rotators that one sector shows best. Hotter ones turn faster, and have smaller spots."""
    teff = rng.triangular(3800, 6000, 6600)
    period_d = log_normal(rng, float(np.interp(teff, [5400, 6000, 6600], [10, 7, 2.2])), 0.25, 0.5, 22)
    range_ppm = log_normal(rng, float(np.interp(teff, [5200, 6000, 6600], [20_000, 9000, 3500])), 0.3)
    return spotted(rng, teff, period_d, range_ppm, dwarf_numax(teff, rng))


def young_dwarf(rng: Generator) -> SimulatedStar:
    """Rare in Kepler's field, and common among the nearby stars of TESS."""
    teff = rng.uniform(2900, 4000) if rng.random() < 0.55 else rng.uniform(4000, 6000)
    period_d = log_normal(rng, 1.0 if teff < 3600 else 2.5, 0.42, 0.13, 12)
    return spotted(rng, teff, period_d, log_normal(rng, 25_000, 0.38, high=250_000), dwarf_numax(teff, rng))


def f_dwarf(rng: Generator) -> SimulatedStar:
    """Spots grow with the rate of rotation, and fade with the convective envelope."""
    teff = rng.triangular(6000, 6350, 7000)
    period_d = log_normal(rng, 2.2 * (teff / 6500) ** -8, 0.25, low=0.5)
    range_ppm = log_normal(rng, 1700 * (period_d / 2.2) ** -0.9 * (teff / 6500) ** -16, 0.38, high=30_000)
    return spotted(rng, teff, period_d, range_ppm, dwarf_numax(teff, rng))


def a_dwarf(rng: Generator) -> SimulatedStar:
    """Many ordinary A stars show a weak and fairly steady wave at their rotation."""
    period_d = log_normal(rng, 1.2, 0.27, low=0.35)
    spots = Spots(period_d, log_normal(rng, 300, 0.35), log_uniform(rng, 15, 200), 4, 0.01)
    return SimulatedStar(rng.uniform(7300, 10_500), {"spots": spots}, period_d=period_d, rotation_d=period_d)


def active_giant(rng: Generator) -> SimulatedStar:
    period_d, range_ppm = log_uniform(rng, 3, 40), log_normal(rng, 40_000, 0.4, high=300_000)
    return spotted(rng, rng.normal(4850, 250), period_d, range_ppm, log_normal(rng, 2500 / period_d, 0.2))


def chemically_peculiar(rng: Generator) -> SimulatedStar:
    period_d = log_normal(rng, 2.8, 0.35, 0.5, 25)
    spots = chemical_spots(rng, period_d)
    return SimulatedStar(log_uniform(rng, 7300, 17_000), {"spots": spots}, period_d=period_d, rotation_d=period_d)


def quiet(rng: Generator) -> SimulatedStar:
    """A star of any temperature whose variations are too small to see."""
    low, high = choose(rng, {(2900, 4200): 15, (4200, 6500): 45, (6500, 10_000): 27, (10_000, 45_000): 13})
    flicker = RedNoise([Harvey(log_uniform(rng, 1, 8), log_uniform(rng, 2, 30), steep=False)])
    return SimulatedStar(log_uniform(rng, low, high), {"background": flicker})
