"""Binary stars, and the transits of planets."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass.simulation.chance import draw_from, log_normal, log_uniform, phases
from fliperclass.simulation.signals import Blend, Cycle, Harvey, Modes, RedNoise, Signal, Spots
from fliperclass.simulation.stars import multimode, rotators, solar
from fliperclass.simulation.stars.star import SimulatedStar
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

PHASE = np.arange(2048) / 2048
COS_1, SIN_1, COS_2, COS_3 = (f(2 * np.pi * k * PHASE) for f, k in ((np.cos, 1), (np.sin, 1), (np.cos, 2), (np.cos, 3)))


class Crossing(NamedTuple):
    """How one disc passes over another."""

    radius_ratio: float  # the smaller over the larger
    impact: float  # the closest approach, in sums of the radii

    def dip(self, centre: float, width: float, darkening: float) -> Floats:
        """The light lost at each phase, as a share of the most that is lost. The width is from contact to contact."""
        k = self.radius_ratio
        along = ((PHASE - (centre - 0.5)) % 1 - 0.5) * (2 / max(width, 0.003))
        inside = np.abs(along) < 1
        d = (1 + k) * np.sqrt(self.impact**2 + (1 - self.impact**2) * along[inside] ** 2) + 1e-9
        small = np.arccos(np.clip((d**2 + k**2 - 1) / (2 * d * k), -1, 1))
        large = np.arccos(np.clip((d**2 + 1 - k**2) / (2 * d), -1, 1))
        covered = k**2 * (small - np.sin(2 * small) / 2) + large - np.sin(2 * large) / 2
        covered *= 1 - darkening * (1 - np.sqrt(np.maximum(1 - (d / (1 + k)) ** 2, 0)))
        lost = np.zeros(len(PHASE))
        lost[inside] = covered / covered.max()
        return lost


def orbit(period_d: float, flux: Floats, rng: Generator) -> Cycle:
    return Cycle(period_d, 1e6 * (flux / np.median(flux[::8]) - 1), rng.random())


def draw_system(rng: Generator, morphology: str) -> dict[str, float]:
    """From Kepler's catalogue, or from that of TESS, whose stars are hotter and have no listed temperature."""
    if rng.random() < 0.6:
        return draw_from(f"kepler_{morphology}", rng)
    row = draw_from(f"tess_{morphology}", rng)
    if morphology in ("contact", "ellipsoidal") and row["period"] < 0.6:  # the period-colour relation
        return row | {"teff": log_normal(rng, 6100 * (row["period"] / 0.38) ** 0.4, 0.03, low=3500)}
    hot = row["period"] > 0.8 and rng.random() < 0.25
    return row | {"teff": log_uniform(rng, 9000, 30_000) if hot else log_normal(rng, 6500, 0.1, low=3100)}


def detached_flux(row: dict[str, float], rng: Generator) -> Floats:
    """Two eclipses, with the tides and the heating that stars of their size raise on each other."""
    depth, width = min(row["depth"], 0.9), min(row["width"] * rng.uniform(1, 1.25), 0.24)
    ratio = min(row["depth_ratio"], 1 / row["depth_ratio"])
    crossing = Crossing(rng.uniform(min(math.sqrt(depth), 0.9), 1) if ratio > 0.1 else depth**0.5, rng.uniform(0, 0.8))
    eccentric = rng.random() < np.interp(row["period"], [1.5, 5, 15], [0.02, 0.3, 0.8])
    e_cos, e_sin = rng.normal(0, 0.06 * row["period"] ** 0.5, 2).clip(-0.5, 0.5) * eccentric
    size = math.sin(math.pi * width)  # the sum of the radii, over the separation
    tides = min(log_normal(rng, 0.35 * size**3, 0.25), 0.25 * depth)
    heating = min(log_normal(rng, 0.03 * size**2, 0.4) * (1 - ratio), 0.2 * depth)
    flux = 1 - tides * COS_2 - heating * COS_1 + tides * rng.normal(0, 0.1) * SIN_1
    flux *= 1 - depth * crossing.dip(0, width, 0.55)
    return flux * (1 - depth * ratio * crossing.dip(0.5 + 0.64 * e_cos, width * (1 + e_sin), 0.55 * ratio))


def contact_flux(row: dict[str, float], rng: Generator, eclipsed: bool) -> Floats:
    """Tides, which at high inclination grade into eclipses. Unequal maxima are the O'Connell effect."""
    depth = min(row["depth"] * 1.1, 0.62)
    shortfall = depth * (1 - min(row["depth_ratio"], 1 / row["depth_ratio"])) * rng.uniform(0.4, 1.1)
    # A shallow curve is either seen from near the pole, or a deep one diluted by a third star.
    share = rng.uniform(0.1, 0.55) if eclipsed else rng.uniform(0, depth + 0.03)
    crossing, width = Crossing(rng.uniform(0.35, 1), rng.uniform(0.05, 0.7)), rng.uniform(0.2, 0.3)
    primary, secondary = crossing.dip(0, width, 0.5), crossing.dip(0.5, width, 0.2)
    lost = (1 - share) * (depth - shortfall / 2) * (1 + COS_2) / 2
    lost += (1 - share) * shortfall / 2 * (0.7 * COS_1 + 0.3 * COS_3)
    lost += share * (depth * primary + (depth - shortfall) * secondary)
    return 1 - lost + depth * rng.laplace(0, 0.025 if eclipsed else 0.05) * SIN_1


def with_surface(star: SimulatedStar, rng: Generator, depth: float) -> SimulatedStar:
    """Tides keep cool components turning with the orbit, and so keep them spotted."""
    if star.teff < 6700 and rng.random() < 0.8:
        star.rotation_d = star.period_d * rng.normal(1, 0.02) if star.period_d < 9 else log_uniform(rng, 6, 30)
        size = min(log_normal(rng, 9000 * (star.teff / 5500) ** -5, 0.45), 4e5 * depth, 150_000)
        star.parts["spots"] = rotators.cool_spots(rng, star.teff, star.rotation_d, size)
    star.parts["background"] = RedNoise(
        [Harvey(log_normal(rng, 500 * depth**0.5, 0.4), log_uniform(rng, 1, 10), False)]
    )
    return star


def detached(rng: Generator, morphology: str) -> SimulatedStar:
    row = draw_system(rng, morphology)
    eclipses = orbit(row["period"], detached_flux(row, rng), rng)
    return with_surface(SimulatedStar(row["teff"], {"eclipses": eclipses}, row["period"]), rng, row["depth"])


def wide_ellipsoidal(rng: Generator) -> dict[str, float]:
    """Wider and weaker than most in the catalogues."""
    row = {"period": log_uniform(rng, 0.7, 8), "depth": log_uniform(rng, 0.001, 0.06)}
    return row | {"teff": log_normal(rng, 7300, 0.13, low=4500), "depth_ratio": rng.uniform(0.45, 0.98)}


def contact(rng: Generator, morphology: str) -> SimulatedStar:
    wide = morphology == "ellipsoidal" and rng.random() < 0.3
    row = wide_ellipsoidal(rng) if wide else draw_system(rng, morphology)
    eclipses = orbit(row["period"], contact_flux(row, rng, morphology == "contact"), rng)
    star = SimulatedStar(row["teff"], {"eclipses": eclipses}, row["period"])
    if star.teff < 7000:
        size = 1e6 * row["depth"] * log_normal(rng, 0.05 * (row["depth"] / 0.2) ** -0.35, 0.35, high=0.6)
        star.parts["spots"] = Spots(star.period_d, size, log_uniform(rng, 20, 200) / star.period_d + 3, 4, 0.004)
    if row["depth"] < 0.06 and rng.random() < 0.2:  # a shallow pair often shares its light with a spotted third star
        size = min(log_normal(rng, 5000, 0.4), 8e5 * row["depth"])
        star.parts["spots"] = rotators.cool_spots(rng, 5000, log_uniform(rng, 5, 35), size)
    wander = Harvey(1e6 * row["depth"] * log_normal(rng, 0.008, 0.4), log_uniform(rng, 0.2, 2), steep=False)
    star.parts["background"] = RedNoise([wander])
    return star


def with_pulsator(rng: Generator) -> SimulatedStar:
    tidal = rng.random() < 0.2
    row = wide_ellipsoidal(rng) if tidal else draw_system(rng, "detached" if rng.random() < 0.55 else "semidetached")
    strongest = min(log_normal(rng, 1800, 0.45), 1.5e5 * row["depth"])
    teff, kind = rng.normal(7400, 450), rng.random()
    if kind < 0.5:
        modes: Signal = multimode.delta_scuti_modes(rng, teff, strongest)
    elif kind < 0.85:
        modes = multimode.gamma_dor_modes(rng, strongest)
    else:
        teff = log_uniform(rng, 13_000, 28_000)
        modes = multimode.beta_cephei_modes(rng, strongest) if teff > 20_000 else multimode.spb_modes(rng, strongest)
    flux = contact_flux(row, rng, eclipsed=False) if tidal else detached_flux(row, rng)
    return SimulatedStar(teff, {"eclipses": orbit(row["period"], flux, rng), "pulsation": modes}, row["period"])


def with_giant(rng: Generator) -> SimulatedStar:
    """A giant that is eclipsed itself or, as often, outshines a close pair in the same pixels."""
    star = solar.giant(rng, "red_giant")
    row = draw_system(rng, "detached" if rng.random() < 0.6 else "semidetached")
    row["depth"] = log_uniform(rng, 0.008, 0.15)
    if rng.random() < 0.4:
        row |= {"period": rng.uniform(12, 24), "width": rng.uniform(0.03, 0.09)}
    star.period_d = row["period"]
    star.parts["eclipses"] = orbit(row["period"], detached_flux(row, rng), rng)
    return star


def with_hot_subdwarf(rng: Generator) -> SimulatedStar:
    """A cool dwarf, heated on one side, eclipses a hot subdwarf or white dwarf within hours."""
    period_d, heating = log_uniform(rng, 0.08, 0.5), log_uniform(rng, 0.02, 0.15)
    crossing, width = Crossing(rng.uniform(0.6, 1), rng.uniform(0.1, 0.8)), rng.uniform(0.04, 0.11)
    flux = 1 - heating * (COS_1 - 0.15 * COS_2) - log_uniform(rng, 0.08, 0.65) * crossing.dip(0, width, 0.3)
    flux -= heating * rng.uniform(0.3, 1.5) * crossing.dip(0.5, width, 0)
    return SimulatedStar(rng.uniform(18_000, 40_000), {"eclipses": orbit(period_d, flux, rng)}, period_d)


def heartbeat(rng: Generator) -> SimulatedStar:
    """The tide of an eccentric orbit (Kumar et al. 1995), and the oscillations that it drives."""
    period_d = log_uniform(rng, 2.5, 18)
    e = min(rng.uniform(0.6, 1.1) * 0.17 * period_d**0.5, 0.75)
    anomaly = 2 * np.pi * PHASE  # the eccentric one, from which the time follows without iteration
    true_anomaly = 2 * np.arctan2(math.sqrt(1 + e) * np.sin(anomaly / 2), math.sqrt(1 - e) * np.cos(anomaly / 2))
    tide = (1 - 3 * rng.uniform(0.1, 1) * np.sin(true_anomaly - phases(rng, 1)) ** 2) / (1 - e * COS_1) ** 3
    tide = np.interp(PHASE, PHASE - e * SIN_1 / (2 * np.pi), tide)
    size = log_normal(rng, 0.003, 0.4)
    harmonics = rng.integers(5, 40, 3) * UHZ_PER_CYCLE_A_DAY / period_d
    driven = Modes(harmonics, 1e6 * size * rng.lognormal(-3.7, 0.9, 3), phases(rng, 3))
    beat = orbit(period_d, 1 + size * tide / np.ptp(tide), rng)
    return SimulatedStar(log_normal(rng, 7200, 0.1, low=5500), {"eclipses": Blend([beat, driven])}, period_d)


def transits(rng: Generator) -> Cycle:
    """A planet from the size of the Earth to that of Jupiter, in front of a star about as dense as the Sun."""
    period_d, radius_ratio = log_uniform(rng, 0.8, 25), log_uniform(rng, 0.012, 0.11)
    crossing = Crossing(radius_ratio, rng.uniform(0, 0.8))
    width = 0.076 * period_d ** (-2 / 3) * math.sqrt(1 - crossing.impact**2) * log_normal(rng, 1.15, 0.1)
    return orbit(period_d, 1 - 1.1 * radius_ratio**2 * crossing.dip(0, width, 0.5), rng)
