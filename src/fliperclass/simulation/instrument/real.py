"""Real light curves as TESS would have seen them."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import fft

from fliperclass import scaling
from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.simulation.instrument.observation import Observation, Observed
from fliperclass.simulation.instrument.observe import record
from fliperclass.simulation.instrument.systematics import SIZES, systematics
from fliperclass.simulation.instrument.window import window
from fliperclass.simulation.signals import Grid
from fliperclass.simulation.signals.grid import sample_table
from fliperclass.simulation.signals.stochastic import realise
from fliperclass.units import SECONDS_PER_DAY, Floats, Mask

FEWEST_POINTS = 50


def own_grid(time_d: Floats) -> Grid:
    """The even grid that runs from a curve's first point to its last."""
    steps = np.diff(time_d)
    typical = np.median(steps)
    count = int(np.rint(steps / steps[np.abs(steps - typical) <= 0.5 * typical].mean()).sum())
    return Grid(count + 1, (time_d[-1] - time_d[0]) * SECONDS_PER_DAY / count)


def white_noise_ppm(flux_ppm: Floats) -> float:
    """The scatter of one point, from the quietest of eight bands, so that the star's signal is not counted."""
    taper = np.minimum(1, 10 * np.bartlett(len(flux_ppm)))
    power = np.abs(fft.rfft(flux_ppm * taper, fft.next_fast_len(len(flux_ppm), real=True))) ** 2
    bands = power[: len(power) // 8 * 8].reshape(8, -1)
    lowest = np.partition(bands, bands.shape[1] // 2)[:, bands.shape[1] // 2].min()
    bias = 1 - 1.5 / math.sqrt(bands.shape[1] + 4)  # the lowest of several medians is low
    return math.sqrt(lowest / bias / math.log(2) / (taper @ taper))


def resampled(flux: Floats, old: Grid, new: Grid) -> Floats:
    """Interpolate through the spectrum, which keeps amplitudes up to the Nyquist frequency where a spline would not."""
    size = fft.next_fast_len(old.size + 32, real=True)
    bridge = np.linspace(flux[-1], flux[0], size - old.size)
    spectrum = fft.rfft(np.concatenate([flux, bridge]), norm="forward")
    if new.cadence_s > old.cadence_s:
        frequency = np.arange(len(spectrum)) * (1e6 / (size * old.cadence_s))
        spectrum *= scaling.smearing(frequency, new.cadence_s) / scaling.smearing(frequency, old.cadence_s)
    finer = 4 if new.cadence_s < 4 * old.cadence_s else 2
    table = fft.irfft(spectrum, finer * size, norm="forward")
    return sample_table(table, new.time_d * (finer / old.step_d), 0.0)


def noise_above(old: Grid, new: Grid, noise_ppm: float, rng: Generator) -> Floats:
    """White noise between the old Nyquist frequency and the new, so that the spectrum has no step at the old one."""
    size = fft.next_fast_len(new.size, real=True)
    variance = np.full(size // 2 + 1, 2 * noise_ppm**2 / size)
    variance[: int(0.5 * size * new.cadence_s / old.cadence_s)] = 0
    return realise(variance, size, rng)[: new.size]


def covered(time_d: Floats, old: Grid, new: Grid) -> Mask:
    """The new exposures that do not fall in a gap of the real curve."""
    after = np.searchsorted(time_d, new.time_d).clip(1, len(time_d) - 1)
    return time_d[after] - time_d[after - 1] < 1.5 * old.step_d


def as_seen_by_tess(curve: LightCurve, observation: Observation, rng: Generator) -> Observed:
    """Give a real curve the band, cadence, gaps, dilution and noise of a TESS observation.

    A curve longer than the observation is cut at random. Its own noise cannot be removed: it stays in the part `real`,
    and counts in `noise_ppm`. A faster cadence does not bring back what lay above the curve's Nyquist frequency.
    """
    spare_d = max(curve.time_d[-1] - curve.time_d[0] - observation.days, 0)
    start = curve.time_d[np.searchsorted(curve.time_d, curve.time_d[0] + rng.uniform(0, spare_d))]
    chosen = slice(*np.searchsorted(curve.time_d, [start, start + observation.days + 1e-6]))
    time_d, flux = curve.time_d[chosen] - start, curve.flux_ppm[chosen]
    if len(time_d) < FEWEST_POINTS:
        raise InputError(f"only {len(time_d)} points lie within the {observation.days:g} days to be observed")
    if curve.meta.mission != "TESS":
        flux = flux * scaling.TESS_AMPLITUDE_RATIO
    old = own_grid(time_d)
    new = Grid(int(time_d[-1] * SECONDS_PER_DAY / observation.cadence_s) + 1, observation.cadence_s)
    # Snapping to the grid spares the peaks that interpolating between nearly equal times would blunt.
    even = np.interp(np.arange(old.size), np.rint(time_d / old.step_d), flux)
    own_noise = white_noise_ppm(flux) * math.sqrt(old.cadence_s / new.cadence_s)
    real = resampled(even, old, new)
    if new.cadence_s < 0.95 * old.cadence_s:
        real += noise_above(old, new, own_noise, rng)
    kept = covered(time_d, old, new) & window(new, observation, rng)
    seen = record(new.time_d[kept], {"real": real[kept]}, observation, replace(curve.meta), rng)
    seen.curve.error_ppm = math.hypot(seen.noise_ppm, own_noise * (1 - observation.dilution))
    return seen._replace(noise_ppm=seen.curve.error_ppm)


def add_systematics(curve: LightCurve, rng: Generator, product: str = "spoc", strength: float = 1.0) -> Observed:
    """Add a product's systematics to a real TESS curve, at the size that goes with the curve's own noise."""
    noise_ppm = white_noise_ppm(curve.flux_ppm)
    cadence_s = float(np.median(np.diff(curve.time_d))) * SECONDS_PER_DAY
    added = strength * systematics(curve.time_d, cadence_s, noise_ppm, SIZES[product], rng)
    raw = curve.raw_ppm + added if curve.raw_ppm is not None and product == "spoc" else None
    spoilt = LightCurve.from_ppm(curve.time_d, curve.flux_ppm + added, replace(curve.meta), raw, curve.error_ppm)
    return Observed(spoilt, {"real": curve.flux_ppm, "systematics": added}, noise_ppm)
