"""The strongest sinusoid: its harmonics, which give the shape of the folded curve, and its steadiness."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.features.wide.inputs import log_ratio, named
from fliperclass.signal.robust import mean_square
from fliperclass.signal.sinusoid import fit, subtract
from fliperclass.units import Floats

# Halves show the unequal minima of a binary, whose highest peak is at twice its orbital frequency.
MULTIPLES = np.array([2, 0.5, 3, 1.5, 4, 2.5, 5, 6])
_PHASED = 5  # of these, how many have their phase among the inputs
_QUARTERS = 4

INPUTS = (
    named("the frequency of the highest peak", ["main_frequency"])
    | named("the amplitude of the highest peak", ["main_amplitude", "main_over_noise"])
    | named("how steady the main signal is", ["amplitude_change", "phase_change", "left_by_main", "left_by_harmonics"])
    | named(
        "the shape of the folded curve",
        [
            f"harmonic_{multiple:g}_{part}"
            for h, multiple in enumerate(MULTIPLES)
            for part in ("ratio", "sigmas", "cos", "sin")[: 4 if h < _PHASED else 2]
        ],
    )
)


@kernel
def remove_main_peak(time_d: Floats, flux: Floats, per_day: float, noise_ppm: float, out: Floats) -> tuple[float, bool]:
    """Describe the peak and subtract it, with its harmonics, from `flux`.

    Returns its amplitude, and whether the curve repeats only every second cycle.
    """
    variance = mean_square(flux)
    out[3], out[4] = _unsteadiness(time_d, flux, per_day)
    amplitude, phase = subtract(time_d, flux, per_day)
    out[0], out[1] = np.log10(per_day), log_ratio(amplitude, 1.0)
    out[2], out[5] = log_ratio(amplitude, noise_ppm), log_ratio(mean_square(flux), variance)
    amplitudes, phases = np.empty(len(MULTIPLES)), np.empty(len(MULTIPLES))
    for h in range(len(MULTIPLES)):
        amplitudes[h], phases[h] = subtract(time_d, flux, MULTIPLES[h] * per_day)
    left = mean_square(flux)
    out[6] = log_ratio(left, variance)
    chance = np.sqrt(4 * left / len(flux)) + 1e-9  # the amplitude that what is left would give a fit
    place = 7
    for h, multiple in enumerate(MULTIPLES):
        out[place] = log_ratio(amplitudes[h] + 1e-3 * amplitude, amplitude)
        out[place + 1] = log_ratio(amplitudes[h] + chance, chance)
        place += 2
        if h < _PHASED:
            turns = 1.0 if multiple == int(multiple) else 2.0  # a half's phase is known only to half a turn
            angle, trust = turns * (phases[h] - multiple * phase), amplitudes[h] / (amplitudes[h] + 4 * chance)
            out[place], out[place + 1] = trust * np.cos(angle), trust * np.sin(angle)
            place += 2
    halves = max(amplitudes[1], amplitudes[3], amplitudes[5])
    return amplitude, halves > 6 * chance and left < 0.1 * variance


@kernel
def _unsteadiness(time_d: Floats, flux: Floats, per_day: float) -> tuple[float, float]:
    """How much the amplitude and the phase change between quarters of the data, in logarithms."""
    sum_a = sum_b = total = squares = 0.0
    for quarter in range(_QUARTERS):
        first, end = quarter * len(flux) // _QUARTERS, (quarter + 1) * len(flux) // _QUARTERS
        a, b = fit(time_d[first:end], flux[first:end], per_day, time_d[0])
        sum_a, sum_b, total, squares = sum_a + a, sum_b + b, total + np.hypot(a, b), squares + a * a + b * b
    total += 1e-12
    amplitude_change = np.sqrt(max(_QUARTERS * squares / total**2 - 1, 0.0))
    phase_change = np.sqrt(max(1 - np.hypot(sum_a, sum_b) / total, 0.0))
    return np.log10(amplitude_change + 1e-3), np.log10(phase_change + 1e-3)
