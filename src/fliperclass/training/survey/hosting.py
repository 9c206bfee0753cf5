"""Stars inside real systematics. The hosts come from few sectors, so each is varied as other sectors would be."""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import Metadata
from fliperclass.signal.sampling import LONG_GAP_D, stretches
from fliperclass.signal.systematics import without_drifts, without_transients
from fliperclass.simulation import Observation, Observed, SimulatedStar, observe
from fliperclass.simulation.chance import choose, log_normal, log_uniform
from fliperclass.simulation.instrument.real import covered, noise_above, own_grid, resampled
from fliperclass.simulation.instrument.systematics import momentum_dumps, slow_part
from fliperclass.simulation.signals import Grid
from fliperclass.training.hosts import BRIGHT_GMAG, Host, at_times
from fliperclass.training.survey.visibility import ORBIT_DRIFT_UHZ
from fliperclass.units import SECONDS_PER_DAY, Floats, Mask

_CADENCES_S = {1800.0: 64, 600.0: 18, 200.0: 12, 120.0: 6}
_FAST_CADENCES_S = {200.0: 1, 120.0: 1}
_BRIGHT_SHARE = 0.4  # they are one in six, but theirs are the systematics of the stars that show something
_FAINT_SHARE = 0.3
_HIDING = 0.4  # cleaning takes out much of the systematics, so only this share of them counts against a label


class Backdrop(NamedTuple):
    """A host's noise and systematics, in units of its noise over half an hour."""

    time_d: Floats  # from zero, on the grid of the cadence
    flux: Floats
    cadence_s: float
    sector: int

    def under(self, parts: dict[str, Floats], noise_ppm: float) -> Observed:
        """A star's signals at these times, with this much noise over half an hour."""
        flux_ppm = noise_ppm * self.flux
        wander_ppm = without_drifts(self.time_d, flux_ppm, ORBIT_DRIFT_UHZ, ORBIT_DRIFT_UHZ)[0]
        steady_ppm = without_transients(
            without_drifts(self.time_d, flux_ppm, 1.6, 1.6)[0], self.cadence_s / SECONDS_PER_DAY
        )
        systematics = flux_ppm - wander_ppm + _HIDING * slow_part(self.time_d, steady_ppm, 0.08)
        flux_ppm = sum(parts.values(), flux_ppm)
        curve = LightCurve.from_ppm(self.time_d, flux_ppm - np.median(flux_ppm), Metadata(mission="TESS"))
        return Observed(curve, parts | {"systematics": systematics}, noise_ppm * sqrt(1800 / self.cadence_s))

    def at(self, kept: Mask) -> "Backdrop":
        return self._replace(time_d=self.time_d[kept], flux=self.flux[kept])


def draw_backdrop(hosts: Sequence[Host], rng: Generator, fast: bool = False) -> Backdrop:
    """A host at any cadence, either way up, with more or less drift, and with gaps, ramps and dumps that it lacks."""
    bright = rng.random() < _BRIGHT_SHARE
    for _ in range(20):
        host = hosts[int(rng.integers(len(hosts)))]
        if (host.gmag < BRIGHT_GMAG) == bright:
            break
    backdrop = _resampled(host, choose(rng, _FAST_CADENCES_S if fast else _CADENCES_S), rng)
    if rng.random() < 0.25:  # later sectors also send data from apogee, and any may lose days to scattered light
        starts_d = rng.uniform(2, backdrop.time_d[-1] - 3, rng.integers(1, 4))
        since_d = backdrop.time_d[:, None] - starts_d
        backdrop = backdrop.at(np.asarray(((since_d < 0) | (since_d > log_uniform(rng, 0.15, 2.5))).all(axis=1)))
    time_d, flux = backdrop.time_d, backdrop.flux * (1 if rng.random() < 0.6 else -1)
    if rng.random() < 0.5:  # the hosts were chosen for their steady trends
        rest = without_drifts(time_d, flux, 0.1, 0.1)[0]
        flux = rest + (flux - rest) * log_uniform(rng, 0.05, 2.5) * rng.choice([-1, 1])
    if rng.random() < 0.3:
        flux = flux + _ramps(time_d, log_normal(rng, 8, 0.6, high=400), rng)
    if rng.random() < 0.15:
        height = log_normal(rng, 3, 0.4) * rng.choice([-1, 1])
        flux = flux + momentum_dumps(time_d + rng.uniform(0, 3), log_uniform(rng, 2.3, 8), height, rng)
    if rng.random() < 0.3:  # a larger aperture has less jitter for its noise
        share = log_uniform(rng, 0.25, 1)
        white = sqrt((1 - share**2) * 1800 / backdrop.cadence_s) * rng.standard_normal(len(flux))
        flux = share * flux + white
    return backdrop._replace(flux=flux)


def hosting_simulated(star: SimulatedStar, backdrop: Backdrop, rng: Generator) -> Observed:
    how = Observation(backdrop.cadence_s, float(backdrop.time_d[-1]) + 0.1, star.tmag, "clean", gaps=False)
    places = np.rint(backdrop.time_d * SECONDS_PER_DAY / backdrop.cadence_s).astype(np.int64)
    share = 1 - log_uniform(rng, 0.01, 0.6)  # of the aperture's light
    parts = {name: share * part[places] for name, part in observe(star, how, rng).parts.items()}
    noise_ppm = Observation(tmag=star.tmag).noise_ppm * log_uniform(rng, 1, 6)
    return backdrop.under(parts, _or_fainter(noise_ppm, sum(parts.values(), np.zeros(len(places))), rng))


def hosting_real(star: LightCurve, own_noise_ppm: float, backdrop: Backdrop, rng: Generator) -> Observed:
    """`own_noise_ppm` is the star's over half an hour, which stays in its part."""
    kept, flux_ppm = at_times(star, backdrop.time_d)
    noise_ppm = _or_fainter(max(log_normal(rng, 500, 0.4), own_noise_ppm), flux_ppm, rng)
    seen = backdrop.at(kept).under({"real": flux_ppm}, noise_ppm)
    return seen._replace(noise_ppm=seen.noise_ppm * sqrt(1 + (own_noise_ppm / noise_ppm) ** 2))


def _or_fainter(noise_ppm: float, star_ppm: Floats, rng: Generator) -> float:
    """Most stars in full frames are faint, so strong signals are often seen in noise as large as they are."""
    faint_ppm = min(float(star_ppm.std()) * log_uniform(rng, 0.3, 4), 20_000)
    return max(noise_ppm, faint_ppm) if rng.random() < _FAINT_SHARE else noise_ppm


def _resampled(host: Host, cadence_s: float, rng: Generator) -> Backdrop:
    """At a new cadence and, half of the time, a little faster or slower, which moves the momentum dumps."""
    own = own_grid(host.curve.time_d)
    stretch = 1.0 if rng.random() < 0.5 else rng.uniform(0.85, 1.2)
    old = Grid(own.size, round(own.cadence_s) * stretch)
    new = Grid(int(min(old.span_d, 29) * SECONDS_PER_DAY / cadence_s), cadence_s)
    places = np.rint((host.curve.time_d - host.curve.time_d[0]) / own.step_d)
    white = sqrt(1800 / old.cadence_s)  # of one point
    flux = resampled(np.interp(np.arange(old.size), places, host.curve.flux_ppm * (white / host.noise_ppm)), old, new)
    if new.cadence_s < old.cadence_s:
        flux += noise_above(old, new, sqrt(1800 / cadence_s), rng)
    kept = covered(places * old.step_d, old, new)
    return Backdrop(new.time_d[kept] - new.time_d[kept][0], flux[kept], cadence_s, host.sector)


def _ramps(time_d: Floats, size: float, rng: Generator) -> Floats:
    """The camera's focus settles after every gap, and the background may rise before one."""
    flux = np.zeros(len(time_d))
    for first, end in pairwise(stretches(time_d, LONG_GAP_D)):
        since_d = time_d[first:end] - time_d[first]
        for distance_d, chance in ((since_d, 0.7), (since_d[-1] - since_d, 0.35)):
            if rng.random() < chance:
                flux[first:end] += size * rng.normal(0, 1) * np.exp(-distance_d / log_uniform(rng, 0.15, 1.8))
        flux[first:end] += size * rng.normal(0, 0.2)
    return flux
