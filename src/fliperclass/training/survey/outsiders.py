"""Real kinds of variable for which there is no class. The model learns from these sketches to answer `unknown`."""

from collections.abc import Callable
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import fft

from fliperclass.simulation.chance import log_normal, log_uniform
from fliperclass.simulation.instrument.window import ORBIT_D
from fliperclass.units import Floats


class Outsider(NamedTuple):
    flux_ppm: Floats
    noise_ppm: float  # over half an hour
    teff_k: float = nan  # as a catalogue might have it


def _red_noise(time_d: Floats, knee_per_day: float, slope: float, rng: Generator) -> Floats:
    """Of unit variance, with power that is flat below the knee and falls with this slope above it."""
    step_d = float(np.median(np.diff(time_d[:200])))
    size = fft.next_fast_len(int(2 * time_d[-1] / step_d) + 2, real=True)
    power = 1 / (1 + (fft.rfftfreq(size, step_d) / knee_per_day) ** slope)
    flux = fft.irfft(np.sqrt(power) * ([1, 1j] @ rng.standard_normal((2, len(power)))), size)
    flux = flux[np.rint(time_d / step_d).astype(np.int64)]
    return (flux - flux.mean()) / flux.std()


def _outburst(time_d: Floats, rise_d: float, decline_d: float, rng: Generator) -> Floats:
    """From nothing to about 1, as the square of time at first, and then exponentially down."""
    since_d = np.maximum(time_d - rng.uniform(0.05, 0.8) * time_d[-1], 0)
    flux = since_d**2 / (since_d**2 + rise_d**2) * np.exp(-since_d / decline_d)
    return flux / flux.max()


def _relative(flux: Floats) -> Floats:
    return 1e6 * (flux / np.median(flux) - 1)


def nova(time_d: Floats, rng: Generator) -> Outsider:
    burst = _outburst(time_d, log_uniform(rng, 0.3, 6), log_uniform(rng, 1.5, 25), rng)
    burst *= np.exp(log_uniform(rng, 0.01, 0.3) * _red_noise(time_d, log_uniform(rng, 0.1, 1), 3, rng))
    return Outsider(_relative(1 + log_uniform(rng, 0.3, 30) * burst), log_uniform(rng, 500, 20_000))


def supernova(time_d: Floats, rng: Generator) -> Outsider:
    """On top of its galaxy, and faint."""
    height = log_uniform(rng, 0.02, 2)
    burst = _outburst(time_d, log_uniform(rng, 3, 25), log_uniform(rng, 20, 100), rng)
    return Outsider(_relative(1 + height * burst), 1e6 * height / log_uniform(rng, 10, 80))


def cataclysmic_variable(time_d: Floats, rng: Generator) -> Outsider:
    """Flickering and an orbital hump of hours; a dwarf nova has outbursts too."""
    flux = np.exp(log_uniform(rng, 0.015, 0.2) * _red_noise(time_d, log_uniform(rng, 0.1, 10), rng.uniform(1, 2), rng))
    turns = 2 * np.pi * time_d / log_uniform(rng, 0.055, 0.4)
    flux *= 1 + log_uniform(rng, 0.003, 0.1) * (np.sin(turns) + rng.uniform(0, 0.5) * np.sin(2 * turns + 1))
    for _ in range(rng.integers(3)):
        flux += log_uniform(rng, 0.5, 20) * _outburst(time_d, log_uniform(rng, 0.2, 1), log_uniform(rng, 0.7, 6), rng)
    return Outsider(_relative(flux), log_uniform(rng, 1000, 15_000), log_uniform(rng, 4500, 25_000))


def quasar(time_d: Floats, rng: Generator) -> Outsider:
    """A random walk (Kelly et al. 2009), up to the size of a blazar's."""
    rms = log_uniform(rng, 0.01, 0.3)
    walk = _red_noise(time_d, log_uniform(rng, 0.005, 0.1), rng.uniform(1.7, 2.5), rng)
    return Outsider(_relative(np.exp(rms * walk)), max(1e6 * rms / log_uniform(rng, 3, 30), 1500))


def hot_supergiant(time_d: Floats, rng: Generator) -> Outsider:
    """Stochastic low-frequency variability (Bowman et al. 2019). Only Teff tells it from a red giant's granulation."""
    wander = _red_noise(time_d, log_normal(rng, 0.7, 0.35), rng.uniform(1.8, 4), rng)
    return Outsider(log_uniform(rng, 200, 20_000) * wander, log_uniform(rng, 15, 150), log_uniform(rng, 7000, 35_000))


def scattered_light(time_d: Floats, rng: Generator) -> Outsider:
    """No variable: an aperture ruled by a background that was not subtracted, and that follows the orbit."""
    turns = 2 * np.pi * (time_d / ORBIT_D + rng.random())
    glow = np.exp(log_uniform(rng, 0.5, 5) * (np.cos(turns) - 1 + rng.uniform(0, 0.4) * np.sin(2 * turns)))
    glow *= 1 + rng.uniform(0, 0.2) * np.cos(2 * np.pi * time_d) + 0.1 * _red_noise(time_d, 0.3, 3, rng)
    return Outsider(_relative(1 + log_uniform(rng, 0.15, 10) * np.abs(glow)), log_uniform(rng, 300, 10_000))


OUTSIDERS: dict[Callable[[Floats, Generator], Outsider], float] = {
    nova: 2,
    supernova: 4,
    cataclysmic_variable: 3,
    quasar: 1.5,
    hot_supergiant: 4,
    scattered_light: 2,
}
