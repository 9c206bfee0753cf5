"""Stars with many coherent modes: δ Sct, γ Dor, β Cep, SPB, roAp and sdBV."""

import numpy as np
from numpy.random import Generator

from fliperclass.simulation.chance import choose, draw_from, log_normal, log_uniform, phases
from fliperclass.simulation.signals import Harvey, Logarithmic, Modes, RedNoise, Spots
from fliperclass.simulation.stars.rotators import chemical_spots
from fliperclass.simulation.stars.star import SimulatedStar
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats

PARENTS = 7  # how many of the strongest modes make combination tones
FIRST, SECOND = np.triu_indices(PARENTS)


def with_combinations(frequency: Floats, amplitude: Floats, coupling: float, rng: Generator) -> Modes:
    """Modes of random phase, with the sums and differences that a non-linear star makes of the strongest.

    `coupling` is the strongest mode's harmonic over that mode.
    """
    order = np.argsort(-amplitude)
    frequency, amplitude, phase = frequency[order], amplitude[order], phases(rng, len(order))
    i, j = FIRST[len(order) > SECOND], SECOND[len(order) > SECOND]
    product = np.where(i == j, 1, 2) * coupling * amplitude[i] * amplitude[j] / amplitude[0]
    sums, sum_phase = frequency[i] + frequency[j], phase[i] + phase[j] + rng.normal(0, 0.5)
    top = j < 3
    tones = (
        (frequency, amplitude, phase),
        (sums, product * rng.lognormal(0, 0.3, len(i)), sum_phase),
        (frequency[i] - frequency[j], product * (i != j) * log_uniform(rng, 0.3, 1.5), phase[i] - phase[j]),
        (sums[top] + frequency[0], 1.3 * coupling * product[top], sum_phase[top] + phase[0]),
    )
    return Modes(*(np.concatenate(column) for column in zip(*tones, strict=True)))


def ranked(rng: Generator, count: int, strongest_ppm: float, decline: float) -> Floats:
    """Amplitudes that fall as a power of their rank."""
    amplitude = np.arange(1, count + 1) ** -decline * rng.lognormal(0, 0.3, count)
    return amplitude * (strongest_ppm / amplitude.max())


def p_modes(rng: Generator, centre_uhz: float, strongest_ppm: float, spread: float, decline: float) -> Modes:
    """Modes scattered about a frequency, the weak ones more widely than the strong."""
    count = int(log_uniform(rng, 2, 10) if rng.random() < 0.12 else log_uniform(rng, 10, 160))
    frequency = centre_uhz * np.exp(spread * np.linspace(0.8, 1.7, count) * rng.standard_normal(count).clip(-2.2, 1.8))
    frequency[0] = centre_uhz
    frequency[5::6] = centre_uhz * 10 ** rng.uniform(-0.9, -0.2, count // 6)  # mixed modes, below the main range
    coupling = log_normal(rng, 2e-6 * strongest_ppm + 0.003, 0.35, high=0.2)
    amplitude = ranked(rng, count, strongest_ppm, decline)
    amplitude[5::6] *= log_uniform(rng, 0.1, 0.7)
    return with_combinations(frequency, amplitude, coupling, rng)


def g_modes(rng: Generator, strongest_ppm: float, buoyancy_s: float, order: float, spin_per_day: float) -> Logarithmic:
    """Series of modes evenly spaced in period, which rotation shifts into groups near its own multiples.

    The surface answers them non-linearly, which gives most stars sharp maxima and a few sharp minima.
    """
    count = int(log_uniform(rng, 5, 40))
    orders = order * np.exp(rng.uniform(0.12, 0.42) * rng.standard_normal((4, count)).clip(-2, 2))
    own = SECONDS_PER_DAY / (buoyancy_s * (orders.round() + rng.normal(0, 0.1, orders.shape)))
    stretch = 1 + 0.41 / (1 + 2 * spin_per_day)  # the Coriolis force turns dipole modes into Kelvin waves
    side = 0.28 * (strongest_ppm / 1000) ** -0.2  # in weak pulsators, no one group rules
    groups = [
        (spin_per_day + stretch * own[0], 1.0),  # prograde dipole
        (2 * spin_per_day + 2.1 * own[1], log_normal(rng, side, 0.4) * (rng.random() < 0.65)),  # prograde quadrupole
        (np.hypot(1.41 * own[2], spin_per_day), log_normal(rng, 1.6 * side, 0.3) * (rng.random() < 0.3)),  # zonal
        (0.97 * spin_per_day - 0.25 * own[3], log_normal(rng, side, 0.4) * (spin_per_day > rng.uniform(0.5, 1.6))),  # r
    ]
    decline = rng.uniform(0.45, 1.5)
    frequency = np.concatenate([per_day for per_day, height in groups if height])
    amplitude = np.concatenate([ranked(rng, count, height, decline) for _, height in groups if height])
    amplitude *= strongest_ppm / amplitude.max()
    modes = Modes(np.abs(frequency) * UHZ_PER_CYCLE_A_DAY, amplitude, phases(rng, len(frequency)))
    rms_ppm = float(np.sqrt(amplitude @ amplitude / 2))
    bend = log_normal(rng, 0.17 * (rms_ppm / 4000) ** 0.3, 0.3, high=0.6)
    return Logarithmic(modes, rms_ppm / choose(rng, {-bend: 88, min(bend, 0.25): 12}))


def gamma_dor_modes(rng: Generator, strongest_ppm: float) -> Logarithmic:
    spin = rng.uniform(0.02, 0.4) if rng.random() < 0.25 else min(abs(rng.normal(0.85, 0.6)), 2.8)
    order = log_normal(rng, (30 + 18 * spin) * min(strongest_ppm / 3000, 1) ** -0.12, 0.15)
    return g_modes(rng, strongest_ppm, rng.normal(4200, 400), order, spin)


def spb_modes(rng: Generator, strongest_ppm: float) -> Logarithmic:
    spin = log_normal(rng, 0.4, 0.4, high=2.2)
    return g_modes(rng, strongest_ppm, log_uniform(rng, 5500, 13000), log_normal(rng, 20 + 10 * spin, 0.15), spin)


def delta_scuti_modes(rng: Generator, teff: float, strongest_ppm: float) -> Modes:
    """Hotter stars pulsate faster, and the strongest pulsators put most of their power into one or two modes."""
    centre = log_normal(rng, 200 * (teff / 7500) ** 4, 0.15, 58, 800)
    decline = log_uniform(rng, 0.55, 1.8) * max(strongest_ppm / 8000, 1) ** 0.5
    return p_modes(rng, centre, strongest_ppm, rng.uniform(0.08, 0.32), decline)


def beta_cephei_modes(rng: Generator, strongest_ppm: float) -> Modes:
    row = draw_from("beta_cephei", rng)
    return p_modes(rng, min(max(row["frequency"], 36), 170), strongest_ppm, min(row["spread"], 0.3), row["decline"])


def pulsator(teff: float, **parts: Modes | Logarithmic) -> SimulatedStar:
    """A star whose period is that of the strongest mode of its first part."""
    first = next(iter(parts.values()))
    modes = first.signal if isinstance(first, Logarithmic) else first
    assert isinstance(modes, Modes)
    period_d = UHZ_PER_CYCLE_A_DAY / modes.frequency_uhz[np.argmax(modes.amplitude_ppm)]
    return SimulatedStar(teff, dict(parts), period_d=period_d)


def with_background(star: SimulatedStar, rng: Generator, rms_ppm: float) -> SimulatedStar:
    """Add the slow, random variation that nearly all A, F and B stars show."""
    slow = Harvey(rms_ppm * log_normal(rng, 0.7, 0.3), log_uniform(rng, 1, 4))
    star.parts["background"] = RedNoise([Harvey(rms_ppm, log_uniform(rng, 3, 25), steep=False), slow])
    return star


def delta_scuti(rng: Generator, hybrid: bool = False, young: bool = False) -> SimulatedStar:
    strongest = log_normal(rng, 900 if young else 1700, 0.58, 40, 60_000)
    if young:
        row = draw_from("young_delta_scuti", rng)
        teff = row["teff"]
        modes = p_modes(rng, min(row["frequency"], 900), strongest, min(row["spread"], 0.3), max(row["decline"], 0.5))
    else:
        teff = log_normal(rng, 7400 if hybrid else 7600, 0.034, 6400, 9700)
        modes = delta_scuti_modes(rng, teff, strongest)
    if hybrid:
        star = pulsator(teff, p_modes=modes, g_modes=gamma_dor_modes(rng, strongest * log_uniform(rng, 0.04, 0.7)))
    else:
        star = pulsator(teff, pulsation=modes)
    if rng.random() < 0.4:
        star.rotation_d = log_normal(rng, 1.2, 0.3, low=0.35)
        star.parts["spots"] = Spots(star.rotation_d, min(log_normal(rng, 150, 0.5), strongest), 20, 3, 0.02)
    return with_background(star, rng, log_normal(rng, 1.3 * strongest**0.5, 0.4))


def gamma_dor(rng: Generator, hybrid: bool = False) -> SimulatedStar:
    teff = log_normal(rng, 7300 if hybrid else 7150, 0.018, 6400, 8500)
    strongest = log_normal(rng, choose(rng, {3500: 60, 450: 40}), 0.42, 60, 35_000)
    modes = gamma_dor_modes(rng, strongest)
    if hybrid:
        fast = delta_scuti_modes(rng, teff, strongest * log_uniform(rng, 0.03, 0.8))
        star = pulsator(teff, g_modes=modes, p_modes=fast)
    else:
        star = pulsator(teff, pulsation=modes)
    return with_background(star, rng, strongest * log_normal(rng, 0.1 * (strongest / 1000) ** -0.25, 0.3))


def beta_cephei(rng: Generator, hybrid: bool = False) -> SimulatedStar:
    row = draw_from("beta_cephei", rng)
    teff = min(row["teff"] * log_normal(rng, 0.97, 0.03), 36_000)
    strongest = log_normal(rng, 1e3 * row["amplitude"], 0.25, 300, 60_000)
    modes = beta_cephei_modes(rng, strongest)
    if hybrid:
        star = pulsator(teff, p_modes=modes, g_modes=spb_modes(rng, strongest * log_uniform(rng, 0.08, 0.8)))
    else:
        star = pulsator(teff, pulsation=modes)
    return with_background(star, rng, min(log_normal(rng, 400, 0.4), strongest))


def spb(rng: Generator, hybrid: bool = False) -> SimulatedStar:
    teff = rng.uniform(17_000, 23_000) if hybrid else log_normal(rng, 14_500, 0.09, 10_500, 22_000)
    strongest = log_normal(rng, 2500, 0.5, 100, 25_000)
    modes = spb_modes(rng, strongest)
    if hybrid:
        star = pulsator(teff, g_modes=modes, p_modes=beta_cephei_modes(rng, strongest * log_uniform(rng, 0.05, 0.8)))
    else:
        star = pulsator(teff, pulsation=modes)
    return with_background(star, rng, strongest * log_normal(rng, 0.07, 0.3))


def roap(rng: Generator) -> SimulatedStar:
    """An oblique pulsator: rotation splits each mode into a multiplet, and carries chemical spots round."""
    rotation_d = log_normal(rng, 6, 0.45, low=1.2)
    count = int(log_uniform(rng, 1, 8))
    offsets = rng.permutation(np.arange(-4, 5))[:count] * rng.uniform(15, 40)  # half the large separation
    centres = log_normal(rng, 1800, 0.14, 750, 3500) + offsets
    heights = ranked(rng, count, log_normal(rng, 250, 0.45, 20, 3500), 1.0)
    lobe = np.arange(-2, 3)
    lobe_height = np.array([1, log_uniform(rng, 0.1, 2), log_uniform(rng, 0.01, 0.4)])[np.abs(lobe)]
    modes = Modes(
        (centres[:, None] + lobe * UHZ_PER_CYCLE_A_DAY / rotation_d).ravel(),
        np.outer(heights, lobe_height / lobe_height.max()).ravel(),
        (phases(rng, count)[:, None] + lobe * phases(rng, 1)).ravel(),
    )
    star = pulsator(log_normal(rng, 7450, 0.035, 6300, 8900), pulsation=modes)
    if rng.random() < 0.8:  # the rest turn too slowly for their spots to show
        star.rotation_d = rotation_d
        star.parts["spots"] = chemical_spots(rng, rotation_d)
    return star


def sdbv(rng: Generator, fast: bool, slow: bool) -> SimulatedStar:
    """Hotter subdwarfs have p modes of minutes, cooler ones g modes of an hour, and those between have both."""
    parts = {}
    if fast:
        count, strongest = int(log_uniform(rng, 2, 30)), log_normal(rng, 4000, 0.45, 400, 50_000)
        frequency = log_normal(rng, 2900 if slow else 6000, 0.1, 1800, 10_000) * rng.lognormal(0, 0.12, count)
        parts["p_modes"] = Modes(frequency, ranked(rng, count, strongest, rng.uniform(0.8, 1.8)), phases(rng, count))
    if slow:
        count, strongest = int(log_uniform(rng, 8, 70)), log_normal(rng, 1400, 0.3, 200, 6000)
        frequency = log_normal(rng, 240, 0.13) * rng.lognormal(0, 0.35, count)
        parts["g_modes"] = Modes(frequency, ranked(rng, count, strongest, rng.uniform(0.5, 1.1)), phases(rng, count))
    teff = rng.normal(29_000, 1000) if fast and slow else rng.normal(33_000 if fast else 26_500, 2000)
    star = pulsator(teff, **parts) if fast and slow else pulsator(teff, pulsation=parts.popitem()[1])
    if rng.random() < 0.2:  # a close, cool companion, heated on one side
        harmonic, height = np.array([1.0, 2.0]), log_uniform(rng, 2000, 80_000)
        frequency = harmonic * UHZ_PER_CYCLE_A_DAY / log_uniform(rng, 0.09, 0.8)
        star.parts["reflection"] = Modes(frequency, height * np.array([1, 0.12]), harmonic * phases(rng, 1))
    return star
