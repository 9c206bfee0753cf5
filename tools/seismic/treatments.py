"""What is done to a star to make it harder: second signals, dilution, K2's roll, and the loss of its modes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import fft

from fliperclass import signal, simulation
from fliperclass.lightcurve import LightCurve
from fliperclass.seismology.detection import Detection
from fliperclass.seismology.detection.binning import ARTEFACTS_UHZ
from fliperclass.seismology.detection.measurement import measure
from fliperclass.seismology.detection.model import Relations
from fliperclass.signal.lines import K2_ROLL_UHZ
from fliperclass.simulation.chance import log_uniform
from fliperclass.simulation.instrument.real import own_grid
from fliperclass.simulation.signals import Grid, Signal, Spots
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats


def with_flux(curve: LightCurve, flux_ppm: Floats) -> LightCurve:
    return LightCurve.from_ppm(curve.time_d, flux_ppm, curve.meta)


def on_grid(curve: LightCurve) -> tuple[Grid, np.ndarray]:
    """The curve's even grid, and each point's place on it."""
    grid = own_grid(curve.time_d)
    return grid, np.rint((curve.time_d - curve.time_d[0]) / grid.step_d).astype(int).clip(0, grid.size - 1)


def rendered(part: Signal, curve: LightCurve, rng: Generator) -> Floats:
    grid, places = on_grid(curve)
    return part.render(grid, rng)[places]


def _of_half_range(flux: Floats, ppm: float) -> Floats:
    return (flux - flux.mean()) * (2 * ppm / max(np.ptp(flux), 1e-9))


def spots(curve: LightCurve, rng: Generator, ppm: float = 1e4) -> Floats:
    """Spots that come and go, on a star that turns in 5 to 30 days."""
    return _of_half_range(rendered(Spots(log_uniform(rng, 5, 30), ppm, rng.uniform(2, 8), 4), curve, rng), ppm)


def tides(curve: LightCurve, rng: Generator, ppm: float = 1.5e4) -> Floats:
    """An orbit of 3 to 30 days, with a tenth of the amplitude at its first and third harmonics."""
    angle = 2 * np.pi * (curve.time_d / log_uniform(rng, 3, 30) + rng.random())
    return ppm * (np.cos(2 * angle) + 0.1 * np.cos(angle) + 0.1 * np.cos(3 * angle))


def delta_scuti(curve: LightCurve, rng: Generator, ppm: float = 2e3) -> Floats:
    """All the modes of a simulated δ Scuti star."""
    return _of_half_range(
        rendered(simulation.draw_star("delta_scuti", rng, "multimode").parts["pulsation"], curve, rng), ppm
    )


def contact_binary(curve: LightCurve, rng: Generator, ppm: float = 2e4) -> Floats:
    return _of_half_range(
        rendered(simulation.draw_star("eclipsing", rng, "contact").parts["eclipses"], curve, rng), ppm
    )


def eclipses(curve: LightCurve, rng: Generator, ppm: float = 5e4) -> Floats:
    """Both eclipses of a simulated detached binary, with its tides. `ppm` is the depth."""
    while (star := simulation.draw_star("eclipsing", rng, "detached")).period_d > 13:
        pass
    return _of_half_range(rendered(star.parts["eclipses"], curve, rng), ppm / 2)


def sinusoid(curve: LightCurve, rng: Generator, ppm: float = 2e3) -> Floats:
    return ppm * np.sin(2 * np.pi * (curve.time_d * log_uniform(rng, 0.1, 24) + rng.random()))


SECOND_SIGNALS: dict[str, Callable[..., Floats]] = {
    "1% spots": spots,
    "1.5% tides": tides,
    "a δ Scuti neighbour of 0.2%": delta_scuti,
    "a contact binary of 2%": contact_binary,
    "5% eclipses": eclipses,
    "a sinusoid of 0.2%": sinusoid,
}


def diluted(curve: LightCurve, rng: Generator) -> LightCurve:
    """As a bright neighbour's pixels show it, with that star's noise."""
    flux_ppm = curve.flux_ppm * log_uniform(rng, 0.03, 0.6)
    return with_flux(curve, flux_ppm + flux_ppm.std() * log_uniform(rng, 0.1, 1.5) * rng.standard_normal(len(flux_ppm)))


def with_roll(curve: LightCurve, rng: Generator) -> LightCurve:
    """As K2 saw it: a drift across the pixels, which most of the thrusters' firings undo."""
    time_d = curve.time_d - curve.time_d[0]
    firings_d = np.arange(-1, time_d[-1], UHZ_PER_CYCLE_A_DAY / K2_ROLL_UHZ)
    firings_d = firings_d[(rng.random(len(firings_d)) < rng.uniform(0.5, 0.95)) | (firings_d < 0)]
    last = np.searchsorted(firings_d, time_d) - 1
    speed = np.cos(np.pi * (time_d / 80 + rng.random())) * rng.normal(1, 0.2, len(firings_d))[last]
    roll = 4 * speed * (time_d - firings_d[last]) + rng.normal(0, 0.1, len(firings_d))[last]
    flux_ppm = curve.flux_ppm + log_uniform(rng, 50, 4000) * (roll + rng.normal(0, 0.3) * roll**2)
    return LightCurve.from_ppm(curve.time_d, flux_ppm, replace(curve.meta, mission="K2"))


def with_artefacts(curve: LightCurve, rng: Generator, peaks: int) -> LightCurve:
    """As in Kepler's short cadence: up to so many wide peaks, and noise that rises towards the Nyquist frequency."""
    grid, places = on_grid(curve)
    size = fft.next_fast_len(grid.size, real=True)
    frequency_uhz = fft.rfftfreq(size, 1e-6 * grid.cadence_s)
    excess = rng.uniform(0, 0.7) * (frequency_uhz / frequency_uhz[-1]) ** rng.uniform(1, 3)  # over the white noise
    for _ in range(rng.integers(peaks + 1)):
        width_uhz = log_uniform(rng, 0.3, 20)
        offset = (frequency_uhz - rng.uniform(*ARTEFACTS_UHZ)) / width_uhz
        excess += log_uniform(rng, 10, 600) / width_uhz * np.exp(-0.5 * offset**2)
    noise_ppm = np.diff(curve.flux_ppm).std() / np.sqrt(2)
    sums = noise_ppm * np.sqrt(excess * size / 2) * (rng.standard_normal((len(excess), 2)) @ [1, 1j])
    return with_flux(curve, curve.flux_ppm + fft.irfft(sums, size)[places])


def red_noise(curve: LightCurve, rng: Generator) -> LightCurve:
    """The curve with the stochastic variation of a hot star, a disc or a wind: a power law that bends."""
    grid, places = on_grid(curve)
    frequency_uhz = fft.rfftfreq(2 * grid.size, 1e-6 * grid.cadence_s)
    shape = (1 + (frequency_uhz / log_uniform(rng, 1, 30)) ** rng.uniform(1.3, 3.5)) ** -0.5
    flux = fft.irfft(shape * (rng.standard_normal((len(shape), 2)) @ [1, 1j]))[places]
    return with_flux(curve, curve.flux_ppm + flux * (log_uniform(rng, 100, 2e4) / flux.std()))


def without_modes(curve: LightCurve, numax_uhz: float, relations: Relations, rng: Generator) -> LightCurve | None:
    """A real oscillator in which noise at the level of the fitted background takes the envelope's place."""
    found = measure(signal.segments(curve), relations)
    if found is None or abs(found.numax_uhz / numax_uhz - 1) > 0.2:
        return None
    fitted = Detection("detected", numax=found.numax_uhz, terms=found.terms, noise=found.noise)
    grid, places = on_grid(curve)
    even = np.interp(np.arange(grid.size), places, curve.flux_ppm)
    line = np.linspace(even[0], even[-1], grid.size)
    sums, frequency_uhz = fft.rfft(even - line), fft.rfftfreq(grid.size, 1e-6 * grid.cadence_s)
    background = fitted.background(frequency_uhz)
    inside = fitted.model(frequency_uhz) > 1.05 * background
    spread = np.sqrt(background[inside] * grid.size / (4e-6 * grid.cadence_s))
    sums[inside] = spread * (rng.standard_normal((inside.sum(), 2)) @ [1, 1j])
    return with_flux(curve, (fft.irfft(sums, grid.size) + line)[places])
