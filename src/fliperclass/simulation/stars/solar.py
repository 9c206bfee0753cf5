"""Stars with convective envelopes, from dwarfs to Miras."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass import scaling
from fliperclass.simulation.chance import choose, draw_from, draw_near, log_normal, log_uniform, phases
from fliperclass.simulation.signals import DampedModes, Harvey, Logarithmic, Modes, RedNoise, Spots
from fliperclass.simulation.stars.star import SimulatedStar
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

# Giants grade into long-period variables. Below this numax, which giants reach near 4,000 K, a sector holds
# three cycles at most, and the star is called an LPV.
LPV_NUMAX_UHZ = 1.3
DWARF_NUMAX_UHZ = 300.0


class Envelope(NamedTuple):
    """What sets the spectrum of one star. Amplitudes are those of Kepler's band."""

    numax: float
    teff: float
    dnu: float
    radial_ppm: float
    fwhm_uhz: float
    granulation_ratio: float  # of its power, to the scaling relation's
    period_spacing_s: float  # of the g modes that mix with the dipole modes


def giant_envelope(rng: Generator, population: str, numax: float | None = None) -> Envelope:
    """A catalogue-like giant, moved along the giant branch if a numax is asked for."""
    row = draw_near(population, rng, "numax", numax) if numax else draw_from(population, rng)
    numax = numax or row["numax"]
    teff = row["teff"] * (numax / row["numax"]) ** 0.055
    dnu = row["dnu_ratio"] * scaling.dnu_from_numax(numax)
    radial = math.sqrt(row["height_ratio"] * scaling.envelope_height(numax) * dnu / scaling.MODES_PER_ORDER)
    fwhm = row["width_ratio"] * scaling.envelope_fwhm_uhz(numax)
    spacing = rng.uniform(230, 330) if population == "red_clump" else 60 + 1.7 * dnu
    return Envelope(numax, teff, dnu, radial, fwhm, row["granulation_ratio"], spacing)


def dwarf_envelope(rng: Generator, numax: float | None = None) -> Envelope:
    row = draw_from("dwarf", rng)
    if numax is None:
        numax, teff, mass = row["numax"], row["teff"], row["mass"]
    elif numax > 2800:  # beyond the catalogue, down the main sequence
        mass = (numax / scaling.NUMAX_SUN_UHZ) ** -0.6 * log_normal(rng, 1, 0.02)
        teff = scaling.TEFF_SUN_K * mass**0.6 * log_normal(rng, 1, 0.01)
    else:
        row = draw_near("dwarf", rng, "numax", numax)
        teff, mass = row["teff"], row["mass"]
    radius = scaling.radius_rsun(numax, mass, teff)
    # The relation fades to nothing among the hottest stars, in which the catalogue still finds modes.
    radial = max(scaling.radial_amplitude_ppm(radius, teff), 0.7 * radius**1.85) * log_normal(rng, 1, 0.09)
    fwhm = scaling.envelope_fwhm_uhz(numax) * log_normal(rng, 1, 0.07)
    spacing = 130 if numax < 900 else math.inf
    return Envelope(numax, teff, scaling.dnu_uhz(mass, radius), radial, fwhm, log_normal(rng, 1, 0.16), spacing)


def granulation(numax: float, rng: Generator, power_ratio: float = 1.0) -> RedNoise:
    """Two terms that follow numax, and a weaker, slower one for the larger cells."""
    rms = scaling.TESS_AMPLITUDE_RATIO * scaling.granulation_amplitude_ppm(numax) * math.sqrt(power_ratio)
    slow, fast = scaling.granulation_frequencies_uhz(numax)
    return RedNoise(
        [
            Harvey(rms * log_normal(rng, 1.04, 0.05), slow * log_normal(rng, 1, 0.05)),
            Harvey(rms, fast * log_normal(rng, 1, 0.025)),
            Harvey(rms * log_normal(rng, 0.5, 0.2), numax * log_uniform(rng, 0.01, 0.08), steep=False),
        ]
    )


def mixed_dipoles(pure_uhz: Floats, star: Envelope, rng: Generator) -> tuple[Floats, Floats]:
    """The frequencies of the mixed modes about each dipole p mode (one row each), and their shares of its power."""
    if math.isinf(star.period_spacing_s):
        return pure_uhz[:, None], np.ones((len(pure_uhz), 1))
    # Modes closer than this are never resolved, and a few stand for all.
    spacing = np.clip(1e-6 * star.period_spacing_s * pure_uhz**2, 0.02 * star.dnu, 0.4 * star.dnu)
    offset = spacing[:, None] * (np.arange(-3, 4) + rng.uniform(-0.5, 0.5, (len(pure_uhz), 1)))
    coupling = 0.3 if star.period_spacing_s > 200 else 0.15
    share = 1 / (1 + (offset / (coupling * star.dnu / np.pi)) ** 2)
    return pure_uhz[:, None] + offset, share / share.sum(axis=1, keepdims=True)


def oscillations(star: Envelope, rng: Generator) -> DampedModes:
    """The asymptotic pattern of degrees 0 to 3 under a Gaussian envelope."""
    giant = star.numax < DWARF_NUMAX_UHZ
    central = star.numax / star.dnu
    reach = math.ceil(1.4 * star.fwhm_uhz / star.dnu) + 1
    order = np.arange(max(1, round(central) - reach), round(central) + reach + 1)
    epsilon = min(0.634 + 0.546 * math.log10(star.dnu), 1.3) + rng.normal(0, 0.05 if giant else 0.15)
    radial = star.dnu * (order + epsilon - 1 + 0.019 / central * (order - central) ** 2)
    dipole, share = mixed_dipoles(radial + 0.51 * star.dnu, star, rng)
    dipole_power = rng.uniform(0.2, 0.8) if giant and rng.random() < 0.12 else 1.4  # some giants' are suppressed
    quadrupole = radial - star.dnu * (0.125 if giant else 0.075)
    frequency = np.abs(np.concatenate([radial, quadrupole, radial + 0.22 * star.dnu, dipole.ravel()]))
    visibility = np.concatenate([np.repeat([1, 0.55, 0.05], len(order)), dipole_power * share.ravel()])
    visibility *= scaling.MODES_PER_ORDER / (1.6 + dipole_power)
    power = visibility * np.exp(-4 * math.log(2) * ((frequency - star.numax) / star.fwhm_uhz) ** 2)
    width = max(0.11 * (star.teff / 4800) ** 12.5, 0.08) * log_normal(rng, 1, 0.12)
    rms = scaling.TESS_AMPLITUDE_RATIO * star.radial_ppm * np.sqrt(power)
    return DampedModes(frequency, rms, width * np.minimum(frequency / star.numax, 1.5) ** 2)


def oscillator(star: Envelope, rng: Generator) -> SimulatedStar:
    return SimulatedStar(
        star.teff,
        {"oscillations": oscillations(star, rng), "granulation": granulation(star.numax, rng, star.granulation_ratio)},
        numax=star.numax,
        dnu=star.dnu,
        logg=scaling.logg_from_numax(star.numax, star.teff),
    )


def giant(rng: Generator, population: str, numax: float | None = None) -> SimulatedStar:
    star = oscillator(giant_envelope(rng, population, numax), rng)
    if rng.random() < 0.06:
        star.rotation_d = log_uniform(rng, 25, 170)
        star.parts["spots"] = Spots(star.rotation_d, log_normal(rng, 2000, 0.4), rng.uniform(2, 6), 4)
    return star


def dwarf(rng: Generator, numax: float | None = None) -> SimulatedStar:
    """Activity damps the modes, so the dwarfs that show them have few spots."""
    star = oscillator(dwarf_envelope(rng, numax), rng)
    if rng.random() < 0.75:
        star.rotation_d = log_normal(rng, float(np.interp(star.teff, [5600, 6100, 6600], [27, 14, 5])), 0.2)
        star.parts["spots"] = Spots(star.rotation_d, log_normal(rng, 330, 0.42), rng.uniform(1, 4), 10, 0.15)
    return star


def with_numax(rng: Generator, numax: float) -> SimulatedStar:
    """A typical star of this numax."""
    if numax > DWARF_NUMAX_UHZ:
        return dwarf(rng, numax)
    in_clump = 25 < numax < 100 and rng.random() < (0.7 if numax < 45 else 0.35)
    return giant(rng, "red_clump" if in_clump else "red_giant", numax)


def long_period_variable(rng: Generator, population: str) -> SimulatedStar:
    """Three periods from the OGLE populations, each a cluster of close frequencies and so semiregular."""
    row = draw_from(population, rng)
    period = np.array([row["period1"], row["period2"], row["period3"]])
    amplitude = 0.46e6 * np.array([row["range1"], row["range2"], row["range3"]])  # half the range, magnitudes to ppm
    spread = 0.02 if population == "mira" else rng.uniform(0.04, 0.15)
    frequency = UHZ_PER_CYCLE_A_DAY / period[:, None] * rng.lognormal(0, spread, (3, 4))
    modes = Modes(frequency.ravel(), np.repeat(amplitude / 2, 4), phases(rng, 12))
    teff = {"osarg": 3700, "srv": 3350, "mira": 3000}[population] * log_normal(rng, 1, 0.025)
    numax = min(max(UHZ_PER_CYCLE_A_DAY / period.min(), 0.1), 1.5)
    cells = granulation(numax, rng, choose(rng, {0.3: 1, 1.0: 1}))
    return SimulatedStar(teff, {"pulsation": Logarithmic(modes), "granulation": cells}, period_d=period[0])
