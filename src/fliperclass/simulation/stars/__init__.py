"""Stars of every class: drawn from their populations, or built from a catalogue's numbers."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from fliperclass.errors import UsageError
from fliperclass.simulation.chance import choose, log_normal, log_uniform, phases
from fliperclass.simulation.signals import Flares, Modes
from fliperclass.simulation.stars import binaries, multimode, radial, rotators, solar
from fliperclass.simulation.stars.radial import FourierTerms
from fliperclass.simulation.stars.star import SimulatedStar

Recipe = tuple[float, Callable[[Generator], SimulatedStar], tuple[float, float]]


def numax_between(low: float, high: float) -> Callable[[Generator], SimulatedStar]:
    return lambda rng: solar.with_numax(rng, log_uniform(rng, low, high))


# For each class and subtype: its share of the class in per cent, how it is drawn, and its range of TESS magnitude.
RECIPES: dict[str, dict[str, Recipe]] = {
    "solar_like": {
        "red_giant": (31, partial(solar.giant, population="red_giant"), (5, 11.5)),
        "red_clump": (27, partial(solar.giant, population="red_clump"), (5, 12)),
        "luminous_giant": (14, numax_between(solar.LPV_NUMAX_UHZ, 20), (5, 13)),
        "subgiant": (10, numax_between(180, 800), (4, 9.5)),
        "dwarf": (14, solar.dwarf, (3, 8.5)),
        "cool_dwarf": (4, numax_between(2200, 4800), (2.5, 7)),
    },
    "delta_scuti": {
        "multimode": (53, multimode.delta_scuti, (6, 12.5)),
        "young": (12, partial(multimode.delta_scuti, young=True), (6, 11)),
        "hybrid": (26, partial(multimode.delta_scuti, hybrid=True), (6, 12.5)),
        "high_amplitude": (9, radial.high_amplitude_delta_scuti, (8, 15)),
    },
    "gamma_dor": {
        "pure": (75, multimode.gamma_dor, (6, 12.5)),
        "hybrid": (25, partial(multimode.gamma_dor, hybrid=True), (6, 12.5)),
    },
    "beta_cephei": {
        "pure": (55, multimode.beta_cephei, (4, 12)),
        "hybrid": (45, partial(multimode.beta_cephei, hybrid=True), (4, 12)),
    },
    "spb": {"pure": (82, multimode.spb, (4, 12)), "hybrid": (18, partial(multimode.spb, hybrid=True), (4, 12))},
    "roap": {"oblique": (100, multimode.roap, (5.5, 11))},
    "sdbv": {
        "p_mode": (35, partial(multimode.sdbv, fast=True, slow=False), (10.5, 15)),
        "g_mode": (50, partial(multimode.sdbv, fast=False, slow=True), (10, 14)),
        "hybrid": (15, partial(multimode.sdbv, fast=True, slow=True), (10.5, 14.5)),
    },
    "rr_lyrae": {
        "rrab": (34, partial(radial.rr_lyrae, population="rrab"), (8, 15.5)),
        "rrab_blazhko": (26, partial(radial.rr_lyrae, population="rrab", modulated=True), (8, 15.5)),
        "rrc": (28, partial(radial.rr_lyrae, population="rrc"), (8, 15.5)),
        "rrc_blazhko": (4, partial(radial.rr_lyrae, population="rrc", modulated=True), (8, 15.5)),
        "rrd": (8, partial(radial.rr_lyrae, population="rrd"), (8, 15.5)),
    },
    "cepheid": {
        "fundamental": (36, partial(radial.cepheid, population="short_cepheid"), (4, 14)),
        "long_period": (16, partial(radial.cepheid, population="long_cepheid"), (4, 14)),
        "overtone": (24, partial(radial.cepheid, population="overtone_cepheid"), (4, 14)),
        "double_mode": (6, partial(radial.cepheid, population="double_mode_cepheid"), (6, 14)),
        "anomalous": (2, partial(radial.cepheid, population="anomalous_cepheid"), (9, 15)),
        "bl_her": (6, partial(radial.cepheid, population="bl_her"), (8, 15)),
        "w_vir": (6, partial(radial.cepheid, population="w_vir"), (8, 15)),
        "rv_tau": (4, partial(radial.cepheid, population="rv_tau"), (6, 14)),
    },
    "lpv": {
        "giant_branch_tip": (25, numax_between(0.3, solar.LPV_NUMAX_UHZ), (4, 12)),
        "small_amplitude": (33, partial(solar.long_period_variable, population="osarg"), (4, 12)),
        "semiregular": (29, partial(solar.long_period_variable, population="srv"), (4, 12)),
        "mira": (13, partial(solar.long_period_variable, population="mira"), (4, 13)),
    },
    "eclipsing": {
        "detached": (30, partial(binaries.detached, morphology="detached"), (7, 14)),
        "semidetached": (16, partial(binaries.detached, morphology="semidetached"), (7, 14)),
        "contact": (20, partial(binaries.contact, morphology="contact"), (7, 14)),
        "ellipsoidal": (18, partial(binaries.contact, morphology="ellipsoidal"), (7, 13)),
        "with_pulsator": (8, binaries.with_pulsator, (7, 13)),
        "with_giant": (3.5, binaries.with_giant, (7, 12)),
        "with_hot_subdwarf": (1.5, binaries.with_hot_subdwarf, (11, 15)),
        "heartbeat": (3, binaries.heartbeat, (6, 11)),
    },
    "rotation": {
        "slow": (15, partial(rotators.field_dwarf, population="slow_rotator"), (6, 12.5)),
        "fast": (16, partial(rotators.field_dwarf, population="fast_rotator"), (6, 12.5)),
        "m_dwarf": (5, partial(rotators.field_dwarf, population="m_dwarf_rotator"), (8, 13)),
        "active": (19, rotators.active_dwarf, (7, 13)),
        "young": (16, rotators.young_dwarf, (8, 14)),
        "f_dwarf": (15, rotators.f_dwarf, (5, 10.5)),
        "a_dwarf": (3, rotators.a_dwarf, (5, 10)),
        "active_giant": (4, rotators.active_giant, (6, 13)),
        "chemically_peculiar": (7, rotators.chemically_peculiar, (5, 12)),
    },
    "quiet": {"constant": (100, rotators.quiet, (7, 15.5))},
}
LABELS = tuple(RECIPES)
TRANSIT_SHARE = FLARE_SHARE = 0.03


def catalog_teff(teff: float, label: str, rng: Generator) -> float:
    """Colours measure cool stars to 2.5%. They saturate in hot stars, which reddening also makes look cooler.

    An RR Lyrae star's colour depends on the phase at which the survey caught it.
    """
    if rng.random() < (0.6 if label == "rr_lyrae" else 0.03):
        return log_normal(rng, teff, 0.06)
    return log_normal(rng, 0.93 * teff, 0.06) if teff > 10_000 else log_normal(rng, teff, 0.011)


def identify(star: SimulatedStar, label: str, subtype: str, rng: Generator) -> SimulatedStar:
    star.label, star.subtype, star.catalog_teff = label, subtype, catalog_teff(star.teff, label, rng)
    return star


def recipes_of(label: str) -> dict[str, Recipe]:
    if label not in RECIPES:
        raise UsageError(f"cannot simulate the class {label!r}: choose from {', '.join(LABELS)}")
    return RECIPES[label]


def draw_star(label: str, rng: Generator, subtype: str | None = None) -> SimulatedStar:
    """A new star of a class. A few of every class have a planet or flares, their own or a neighbour's."""
    recipes = recipes_of(label)
    subtype = subtype or choose(rng, {name: recipe[0] for name, recipe in recipes.items()})
    if subtype not in recipes:
        raise UsageError(f"{label} has no subtype {subtype!r}: choose from {', '.join(recipes)}")
    _, draw, (brightest, faintest) = recipes[subtype]
    star = draw(rng)
    star.tmag = rng.triangular(brightest, 0.3 * brightest + 0.7 * faintest, faintest)
    if rng.random() < TRANSIT_SHARE:
        star.parts["transits"] = binaries.transits(rng)
    if rng.random() < (0.3 if label == "quiet" and star.teff < 4000 else FLARE_SHARE):
        smallest_ppm = log_normal(rng, 5000 if star.teff < 4000 else 700, 0.4)
        star.parts.setdefault("flares", Flares(log_uniform(rng, 0.03, 0.3), smallest_ppm))
    return identify(star, label, subtype, rng)


def star_from_numax(numax: float, rng: Generator) -> SimulatedStar:
    """A typical solar-like oscillator with this numax, in µHz."""
    label = "solar_like" if numax >= solar.LPV_NUMAX_UHZ else "lpv"
    return identify(solar.with_numax(rng, numax), label, "given", rng)


def star_from_fourier_terms(
    label: str, teff: float, terms: FourierTerms, rng: Generator, second: FourierTerms | None = None
) -> SimulatedStar:
    """An RR Lyrae star or Cepheid with the one or two modes that a catalogue lists for it."""
    return identify(radial.radial_pulsator(teff, terms, rng, second), label, "given", rng)


def star_from_modes(
    label: str, teff: float, frequency_uhz: ArrayLike, amplitude_ppm: ArrayLike, rng: Generator
) -> SimulatedStar:
    """A pulsator with exactly these modes, at random phases."""
    frequency, amplitude = np.array(frequency_uhz, float, ndmin=1), np.array(amplitude_ppm, float, ndmin=1)
    modes = Modes(frequency, amplitude, phases(rng, len(frequency)))
    return identify(multimode.pulsator(teff, pulsation=modes), label, "given", rng)
