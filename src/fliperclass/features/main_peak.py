"""The strongest sinusoid: its harmonics, which give the shape of the folded curve, and its steadiness."""

import numpy as np

from fliperclass.compiled import inner
from fliperclass.features.layout import Group, Record, family, log_ratio, scalars
from fliperclass.features.texture import white_ppm
from fliperclass.robust import mean_square
from fliperclass.signal.sinusoid import fit, highest_bin, refine, subtract, wave
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats, Singles

# Halves show the unequal minima of a binary, whose highest peak is at twice its orbital frequency.
MULTIPLES = np.array([2, 0.5, 3, 1.5, 4, 2.5, 5, 6])
_PHASED = 5  # of these, how many have their phase among the features
_QUARTERS = 4


def _by_harmonic(part: str, multiples: Floats) -> Group:
    names = (f"harmonic_{multiple:g}_{part}" for multiple in multiples)
    return family(f"harmonic_{part}", dict.fromkeys(names, "the shape of the folded curve"))


MAIN_PEAK = (
    scalars("the frequency of the highest peak", "main_frequency")
    + scalars("the amplitude of the highest peak", "main_amplitude", "main_over_noise")
    + scalars("how steady the main signal is", "amplitude_change", "phase_change", "left_by_main", "left_by_harmonics")
    + _by_harmonic("ratio", MULTIPLES)
    + _by_harmonic("sigmas", MULTIPLES)
    + _by_harmonic("cos", MULTIPLES[:_PHASED])
    + _by_harmonic("sin", MULTIPLES[:_PHASED])
)


@inner
def highest_peak(time_d: Floats, flux: Singles, psd: Floats, step_uhz: float) -> float:
    """Its frequency in cycles per day, refined on the points."""
    return refine(time_d, flux, highest_bin(psd, 1) * step_uhz / UHZ_PER_CYCLE_A_DAY)


@inner
def remove_main_peak(
    time_d: Floats, flux: Singles, width_d: float, psd: Floats, step_uhz: float, floor: float, out: Record
) -> tuple[float, float]:
    """Describe the highest peak that the bins can hold, and subtract it, with its harmonics, from `flux`.

    Returns its frequency in cycles per day, and its amplitude.
    """
    per_day = highest_peak(time_d, flux, psd[: int(0.5 * UHZ_PER_CYCLE_A_DAY / width_d / step_uhz) + 1], step_uhz)
    noise_ppm = 2 * white_ppm(floor, width_d) / np.sqrt(len(flux))
    variance = mean_square(flux)
    out.amplitude_change, out.phase_change = _unsteadiness(time_d, flux, per_day)
    amplitude, phase = subtract(time_d, flux, per_day)
    out.main_frequency, out.main_amplitude = np.log10(per_day), log_ratio(amplitude, 1.0)
    out.main_over_noise, out.left_by_main = log_ratio(amplitude, noise_ppm), log_ratio(mean_square(flux), variance)
    amplitudes, phases = np.empty(len(MULTIPLES)), np.empty(len(MULTIPLES))
    for h in range(len(MULTIPLES)):
        amplitudes[h], phases[h] = subtract(time_d, flux, MULTIPLES[h] * per_day)
    left = mean_square(flux)
    out.left_by_harmonics = log_ratio(left, variance)
    chance = np.sqrt(4 * left / len(flux)) + 1e-9  # the amplitude that what is left would give a fit
    for h, multiple in enumerate(MULTIPLES):
        out.harmonic_ratio[h] = log_ratio(amplitudes[h] + 1e-3 * amplitude, amplitude)
        out.harmonic_sigmas[h] = log_ratio(amplitudes[h] + chance, chance)
        if h < _PHASED:
            turns = 1.0 if multiple == int(multiple) else 2.0  # a half's phase is known only to half a turn
            angle, trust = turns * (phases[h] - multiple * phase), amplitudes[h] / (amplitudes[h] + 4 * chance)
            out.harmonic_cos[h], out.harmonic_sin[h] = trust * np.cos(angle), trust * np.sin(angle)
    return per_day, amplitude


@inner
def _unsteadiness(time_d: Floats, flux: Singles, per_day: float) -> tuple[float, float]:
    """How much the amplitude and the phase change between quarters of the data, in logarithms."""
    cos, sin = wave(time_d, per_day, time_d[0])
    sum_a = sum_b = total = squares = 0.0
    for quarter in range(_QUARTERS):
        first, end = quarter * len(flux) // _QUARTERS, (quarter + 1) * len(flux) // _QUARTERS
        a, b = fit(flux[first:end], cos[first:end], sin[first:end])
        sum_a, sum_b, total, squares = sum_a + a, sum_b + b, total + np.hypot(a, b), squares + a * a + b * b
    total += 1e-12
    amplitude_change = np.sqrt(max(_QUARTERS * squares / total**2 - 1, 0.0))
    phase_change = np.sqrt(max(1 - np.hypot(sum_a, sum_b) / total, 0.0))
    return np.log10(amplitude_change + 1e-3), np.log10(phase_change + 1e-3)
