"""The systematics of TESS light curves, at the sizes that quiet stars show in each product."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from fliperclass.simulation.chance import log_normal, log_uniform
from fliperclass.simulation.instrument.observation import SECTOR_D
from fliperclass.simulation.signals import Grid, Harvey, RedNoise
from fliperclass.units import Floats

SLOW_CADENCE_S = 1800.0  # smooth systematics are made on this grid, whatever the curve's own
LONG_GAP_D = 0.5


class Sizes(NamedTuple):
    """Sizes are medians, in units of the star's half-hour noise; each pair is a chance and a size."""

    red: float
    drift_ppm: float  # the part of the drift that bright stars have too
    drift: float
    ramps: tuple[float, float]
    earthshine: tuple[float, float]
    dumps: tuple[float, float]
    bad_pointing: float  # the chance that a spell of it is not flagged


SIZES = {
    "spoc": Sizes(0.35, 0, 0, (0.35, 0.9), (0.12, 0.6), (0.25, 0.4), 0.03),
    "qlp": Sizes(0.5, 500, 1.2, (0.7, 3.0), (0.3, 1.2), (0.5, 1.2), 0.05),
    "tglc": Sizes(0.5, 1500, 1.5, (0.7, 3.0), (0.3, 1.2), (0.4, 1.2), 0.05),
}
SAP = SIZES["qlp"]._replace(red=0.2, earthshine=(0.1, 0.6), bad_pointing=0)  # what PDCSAP has taken out of SAP flux

MISFIT = Sizes(0.25, 0, 0.6, (0.5, 1.2), (0, 0), (0.2, 0.4), 0)  # in units of what the fit has added


def sectors(time_d: Floats) -> list[slice]:
    starts = np.unique(np.searchsorted(time_d, np.arange(time_d[0], time_d[-1] - 1, SECTOR_D)[1:]))
    edges = [0, *starts.tolist(), len(time_d)]
    return [slice(first, last) for first, last in pairwise(edges)]


def stretches(time_d: Floats) -> list[tuple[float, float]]:
    """The first and last time of each run between long gaps."""
    gaps = np.flatnonzero(np.diff(time_d) > LONG_GAP_D)
    return list(zip(time_d[np.r_[0, gaps + 1]], time_d[np.r_[gaps, -1]], strict=True))


def slow_part(time_d: Floats, flux: Floats, scale_d: float) -> Floats:
    """A Gaussian running mean that ignores the gaps."""
    step_d = scale_d / 6
    position = (time_d - time_d[0]) / step_d
    index = (position + 0.5).astype(np.int64)
    total, count = (
        ndimage.gaussian_filter1d(sums.astype(float), 6, mode="constant")
        for sums in (np.bincount(index, flux), np.bincount(index))
    )
    return np.interp(position, np.arange(len(total)), total / np.maximum(count, 1e-9))


def red_noise(grid: Grid, rms_ppm: float, rng: Generator) -> Floats:
    slow = Harvey(rms_ppm, log_normal(rng, 5, 0.2), rng.random() < 0.55)
    return RedNoise([slow, Harvey(rms_ppm * log_normal(rng, 0.3, 0.2), 14, False)]).render(grid, rng)


def scattered_light(time_d: Floats, first: float, last: float, unit: float, sizes: Sizes, rng: Generator) -> Floats:
    """Ramps at the ends of one stretch, from heat and a rising background, and the daily turning of the Earth."""
    flux = np.zeros(len(time_d))
    for distance in (time_d - first, last - time_d):
        if rng.random() < sizes.ramps[0]:
            height = unit * log_normal(rng, sizes.ramps[1], 0.45) * math.copysign(1, rng.normal())
            flux += height * np.exp(-np.maximum(distance, 0) / log_uniform(rng, 0.08, 1.2))
    if rng.random() < sizes.earthshine[0]:
        turn = 2 * np.pi * (time_d * rng.normal(1, 0.02) + rng.random())
        daily = np.cos(turn) + rng.uniform(0, 0.7) * np.cos(2 * turn + rng.uniform(0, 6.3))
        nearness = np.exp(-np.abs(time_d - (last if rng.random() < 0.7 else first)) / log_uniform(rng, 1, 5))
        flux += unit * log_normal(rng, sizes.earthshine[1], 0.4) * daily * nearness
    return flux


def momentum_dumps(since_d: Floats, interval_d: float, height: float, rng: Generator) -> Floats:
    """Pointing worsens as the wheels spin up, and recovers at once when they are slowed."""
    count, phase = np.divmod(np.maximum(since_d, 0) / interval_d, 1)
    heights = height * rng.normal(1, 0.6, int(count[-1]) + 1)
    return heights[count.astype(np.int64)] * (phase ** log_uniform(rng, 1, 6) - 0.3)


def smooth_systematics(time_d: Floats, unit: float, sizes: Sizes, rng: Generator) -> Floats:
    grid = Grid(int(time_d[-1] * 86400 / SLOW_CADENCE_S) + 2, SLOW_CADENCE_S)
    slow_time = grid.time_d
    flux = red_noise(grid, unit * log_normal(rng, sizes.red, 0.25), rng)
    drift = math.hypot(sizes.drift_ppm, sizes.drift * unit) * log_normal(rng, 1, 0.4)
    if drift:
        flux += RedNoise([Harvey(drift, log_uniform(rng, 0.3, 1.5))]).render(grid, rng)
    dump = unit * log_normal(rng, sizes.dumps[1], 0.4) * (rng.random() < sizes.dumps[0])
    dump, interval_d = math.copysign(dump, rng.normal(-0.5)), rng.uniform(2.5, 6.9)
    for first, last in stretches(time_d):
        inside = slice(int(first / grid.step_d), int(last / grid.step_d) + 2)
        since = slow_time[inside] - first
        flux[inside] += scattered_light(slow_time[inside], first, last, unit, sizes, rng)
        flux[inside] += drift * (rng.normal(0, 0.6) + rng.normal(0, 0.15) * (since - since[-1] / 2))
        if dump:
            flux[inside] += momentum_dumps(since, interval_d, dump, rng)
    flux = np.interp(time_d, slow_time, flux)
    # In PDCSAP flux the residuals peak at a few days, since the correction takes out what is slower.
    if not sizes.drift and rng.random() < 0.85:
        flux -= slow_part(time_d, flux, log_uniform(rng, 0.8, 3))
    return flux


def sudden_systematics(time_d: Floats, noise_ppm: float, unit: float, sizes: Sizes, rng: Generator) -> Floats:
    """Outliers, the photon noise of scattered light, passing asteroids, and light spilt by bad pointing."""
    flux = np.zeros(len(time_d))
    count = rng.poisson(len(time_d) * log_normal(rng, 3e-4, 0.5, high=0.01))
    size = noise_ppm * np.minimum(3 + 3 * rng.pareto(2.5, count), 100)
    flux[rng.integers(0, len(time_d), count)] = np.where(rng.random(count) < 0.8, size, -size)
    if rng.random() < 0.3:
        for _, last in stretches(time_d):
            near = slice(*np.searchsorted(time_d, [last - 3, last + 1e-6]))
            scatter = noise_ppm * log_normal(rng, 0.8, 0.25) * np.exp(time_d[near] - last)
            flux[near] += scatter * rng.standard_normal(len(scatter))
    if rng.random() < 0.05:  # one in the background aperture makes a dip
        passage = (time_d - rng.uniform(0, time_d[-1])) / log_uniform(rng, 0.03, 0.2)
        flux += unit * rng.normal(2, 5) * np.exp(-np.minimum(passage**2, 50))
    if rng.random() < sizes.bad_pointing:
        start = rng.uniform(0, time_d[-1])
        spell = slice(*np.searchsorted(time_d, [start, start + rng.uniform(0.3, 2.2)]))
        wobble = np.interp(time_d[spell], start + np.arange(110) / 48, rng.standard_normal(110))
        wobble += 0.5 * rng.standard_normal(len(wobble))
        flux[spell] -= min(max(unit, 300) * log_uniform(rng, 1, 40), 50_000) * np.minimum(wobble**2, 9)
    return flux


def systematics(time_d: Floats, cadence_s: float, noise_ppm: float, sizes: Sizes, rng: Generator) -> Floats:
    """Each sector has systematics of its own. Most scale with the noise, since both are the background's doing."""
    unit = math.hypot(noise_ppm * math.sqrt(cadence_s / SLOW_CADENCE_S), 30)
    flux = np.empty(len(time_d))
    for sector in sectors(time_d):
        since = time_d[sector] - time_d[sector.start]
        flux[sector] = smooth_systematics(since, unit, sizes, rng) + sudden_systematics(
            since, noise_ppm, unit, sizes, rng
        )
    return flux


def misfit(time_d: Floats, star_ppm: Floats, rng: Generator) -> Floats:
    """PDCSAP fits the trends of other stars to this one's own variation, and so adds some of them to it."""
    flux = np.empty(len(time_d))
    for sector in sectors(time_d):
        since = time_d[sector] - time_d[sector.start]
        size = star_ppm[sector].std() * log_normal(rng, 0.028, 0.55, high=0.5)
        flux[sector] = smooth_systematics(since, size, MISFIT, rng)
    return flux


def overcorrection(time_d: Floats, star_ppm: Floats, rng: Generator) -> Floats:
    """The slow part of a star's own signal, negated: PDCSAP often mistakes it for a trend."""
    flux = np.empty(len(time_d))
    for sector in sectors(time_d):
        time, star = time_d[sector] - time_d[sector].mean(), star_ppm[sector]
        powers = np.vander(time / SECTOR_D, 4)
        trend = powers @ np.linalg.lstsq(powers.T @ powers, powers.T @ star)[0]
        slow = trend + slow_part(time, star - trend, log_uniform(rng, 0.8, 3))
        flux[sector] = (slow.mean() - slow) * (1 - log_uniform(rng, 0.005, 0.4))
    return flux
