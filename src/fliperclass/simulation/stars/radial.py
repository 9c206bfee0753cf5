"""Stars that pulsate in one or two radial modes of high amplitude: RR Lyrae, Cepheids and high-amplitude δ Sct."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass.simulation.chance import draw_from, log_normal, log_uniform, phases
from fliperclass.simulation.signals import Blend, Cycle, Harvey, Modes, RedNoise
from fliperclass.simulation.stars.star import SimulatedStar
from fliperclass.units import UHZ_PER_CYCLE_A_DAY

HARMONICS = 16
SAWTOOTH_STEP_RAD = 4.3  # the phase from one high harmonic to the next, in Kepler's RR Lyrae stars


class FourierTerms(NamedTuple):
    """A mode as OGLE describes it: a cosine series in I magnitudes, a band close to that of TESS."""

    period_d: float
    range_mag: float  # peak to peak
    r21: float = 0.0
    phi21: float = 0.0
    r31: float = 0.0
    phi31: float = 0.0


def cycle(terms: FourierTerms, rng: Generator) -> Cycle:
    """The catalogues stop at the third harmonic. The higher ones, which make the steep rise, carry on its trend."""
    r21, phi21, r31, phi31 = (0.0 if math.isnan(value) else value for value in terms[2:])
    beyond = np.arange(1, HARMONICS - 2)
    decay = min(max(0.9 * r31 / max(r21, 0.01), 0.3), 0.68) * rng.uniform(0.9, 1.03)
    excess = math.remainder(phi31 - phi21 - SAWTOOTH_STEP_RAD, 2 * math.pi)
    height = np.concatenate([[0, 1, r21, r31], r31 * decay**beyond])
    phase = np.concatenate([[0, 0, phi21, phi31], phi31 + np.cumsum(SAWTOOTH_STEP_RAD + excess * 0.7**beyond)])
    magnitude = np.fft.irfft(height * np.exp(1j * phase), 256)
    flux = 10 ** (-0.4 * terms.range_mag / np.ptp(magnitude) * magnitude)
    return Cycle(terms.period_d, 1e6 * (flux / np.median(flux) - 1), rng.random())


def sinusoid(period_d: float, amplitude_ppm: float, rng: Generator) -> Modes:
    return Modes(np.array([UHZ_PER_CYCLE_A_DAY / period_d]), np.array([amplitude_ppm]), phases(rng, 1))


def radial_pulsator(
    teff: float, terms: FourierTerms, rng: Generator, second: FourierTerms | None = None
) -> SimulatedStar:
    first = cycle(terms, rng)
    if second is None:
        return SimulatedStar(teff, {"pulsation": first}, period_d=terms.period_d)
    # The second mode also squeezes and delays the first, which makes their combination tones.
    squeeze = sinusoid(second.period_d, 1e6 * second.range_mag * rng.uniform(0.6, 1.6), rng)
    delay = squeeze._replace(amplitude_ppm=squeeze.amplitude_ppm * rng.uniform(0, 0.15), phase_rad=phases(rng, 1))
    both = Blend([first._replace(swell=squeeze, lag=delay), cycle(second, rng)])
    return SimulatedStar(teff, {"pulsation": both}, period_d=terms.period_d)


def draw_terms(population: str, rng: Generator) -> tuple[FourierTerms, FourierTerms | None]:
    row = draw_from(population, rng)
    phi21, phi31 = math.atan2(row["sin21"], row["cos21"]), math.atan2(row["sin31"], row["cos31"])
    # The TESS band reaches further to the blue than I does, where these stars vary more.
    bluer = rng.triangular(0.9, 1.05, 1.5)
    first = FourierTerms(row["period"], bluer * row["range_mag"], row["r21"], phi21, row["r31"], phi31)
    if "period_ratio" not in row:
        return first, None
    size = bluer * row["second_range_mag"]
    return first, FourierTerms(row["period"] * row["period_ratio"], size, min(size, 0.3), rng.normal(4.2, 0.2))


def irregular(pulsation: Cycle, rng: Generator, share: float) -> Cycle:
    """Let the amplitude wander by this share from cycle to cycle, and the timing with it."""
    knee = UHZ_PER_CYCLE_A_DAY / pulsation.period_d * rng.uniform(0.05, 0.3)
    swell, lag = RedNoise([Harvey(1e6 * share, knee)]), RedNoise([Harvey(2e5 * share, knee)])
    return pulsation._replace(swell=swell, lag=lag)


def blazhko(pulsation: Cycle, rng: Generator) -> Cycle:
    period_d, depth = log_normal(rng, 45, 0.35, low=5), log_uniform(rng, 0.04, 0.45)
    lag = sinusoid(period_d, 1e6 * depth * rng.uniform(0.03, 0.25), rng)
    return pulsation._replace(swell=sinusoid(period_d, 1e6 * depth, rng), lag=lag)


def rr_lyrae(rng: Generator, population: str, modulated: bool = False) -> SimulatedStar:
    terms, second = draw_terms(population, rng)
    teff = rng.normal(6550, 280) if population == "rrab" else rng.normal(7100, 230)
    if second is not None:
        return radial_pulsator(teff, terms, rng, second)
    main = cycle(terms, rng)
    main = blazhko(main, rng) if modulated else irregular(main, rng, log_uniform(rng, 0.0005, 0.03))
    # Space photometry finds a weak extra mode in most overtone stars, and period doubling in Blazhko stars.
    ratio = rng.uniform(0.61, 0.635) if population == "rrc" else 2 / 3
    extra = sinusoid(ratio * terms.period_d, 0.46e6 * terms.range_mag * log_uniform(rng, 0.001, 0.05), rng)
    return SimulatedStar(teff, {"pulsation": Blend([main, extra])}, period_d=terms.period_d)


def cepheid(rng: Generator, population: str) -> SimulatedStar:
    terms, second = draw_terms(population, rng)
    if population == "overtone_cepheid" and rng.random() < 0.25:
        # Our own galaxy's overtone Cepheids are slower than the Magellanic Clouds', and some are very weak.
        terms = FourierTerms(rng.uniform(2, 7), log_uniform(rng, 0.015, 0.25), 0.06, 4.0, 0.015, 2.0)
    teff = log_normal(rng, 6450 * terms.period_d**-0.07, 0.018)
    if second is not None:
        return radial_pulsator(teff, terms, rng, second)
    unsteady = population in ("w_vir", "rv_tau")
    main = irregular(cycle(terms, rng), rng, rng.uniform(0.02, 0.15) if unsteady else log_uniform(rng, 0.001, 0.01))
    star = SimulatedStar(teff, {"pulsation": main}, period_d=terms.period_d)
    if unsteady and terms.period_d > 15:  # deep and shallow minima alternate
        alternation = sinusoid(2 * terms.period_d, 0.46e6 * terms.range_mag * rng.uniform(0.05, 0.4), rng)
        star.parts["pulsation"] = Blend([main, alternation])
    star.parts["background"] = RedNoise([Harvey(log_normal(rng, 150, 0.3), 20 / terms.period_d)])
    return star


def high_amplitude_delta_scuti(rng: Generator) -> SimulatedStar:
    row = draw_from("hads", rng)
    size = 0.62 * row["range_mag"]  # from V to the TESS band
    r21 = min(log_normal(rng, 0.1 + 0.8 * size, 0.1), 0.48)
    phi21 = rng.normal(4.05, 0.2)
    terms = FourierTerms(row["period"], size, r21, phi21, r21**2 * rng.uniform(0.8, 1.3), rng.normal(2 * phi21, 0.3))
    overtone = FourierTerms(row["period"] * rng.normal(0.772, 0.004), size * log_uniform(rng, 0.03, 0.8), 0.1, 4.2)
    teff = log_normal(rng, 7350 * (row["period"] / 0.1) ** -0.07, 0.015)
    return radial_pulsator(teff, terms, rng, overtone if rng.random() < 0.4 else None)
