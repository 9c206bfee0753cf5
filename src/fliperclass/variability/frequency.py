"""The frequency of one coherent signal over all of a star's sectors, with its error."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.robust import mean, mean_square, singles
from fliperclass.signal.prewhitening import remove_peaks
from fliperclass.signal.sinusoid import fit, improve, overlaps, refine, subtract, wave
from fliperclass.units import Floats
from fliperclass.variability.series import Part

_RIVALS = 3  # peaks whose amplitudes are fitted, since the highest bin need not hold the highest peak
_BLOCKS = 8
_SURE_CYCLES = 0.12  # cycles are counted across a gap if the count is this exact


class Harmonics(NamedTuple):
    """A fit to one part of the data. Entry m of the arrays belongs to m/2 times the frequency."""

    per_day: float
    error_per_day: float
    origin_d: float
    amplitude_ppm: Floats
    phase: Floats  # in cycles, of a cosine at `origin_d`
    error_ppm: Floats  # of an amplitude
    left: float  # the share of the variance that the fit leaves


def strongest_peak(
    parts: Sequence[Part],
    psd: Floats,
    step_per_day: float,
) -> float:
    """The frequency with the largest fitted amplitude, among the highest peaks of `psd`."""
    peaks = [_rivals(time_d, flux_ppm, psd, step_per_day) for time_d, flux_ppm in parts]
    rivals = peaks[0] if len(parts) == 1 else np.median(peaks, axis=0)
    return float(max(rivals.tolist(), key=lambda peak: peak[1])[0])


def harmonics(part: Part, per_day: float, highest: int) -> Harmonics:
    """Fit the peak near `per_day`, and its multiples and half multiples up to `highest` times the frequency."""
    return Harmonics(*_harmonics(*part, per_day, 2 * highest + 1))


def common_frequency(fits: Sequence[Harmonics]) -> tuple[float, float]:
    """The frequency that fits in order of time share, and its error.

    Their phases sharpen it wherever the cycles between two fits can be counted, and their scatter widens the error.
    """
    if len(fits) == 1:
        return fits[0].per_day, fits[0].error_per_day
    rows = [(f.per_day, f.error_per_day, f.origin_d, f.phase[2], f.error_ppm[2] / f.amplitude_ppm[2]) for f in fits]
    each_per_day, errors, time_d, phase, phase_errors = np.transpose(rows)
    phase_errors /= 2 * np.pi
    weights, phase_weights, gaps_d = errors**-2, phase_errors**-2, np.diff(time_d)
    linked, per_day, scale = np.zeros(len(gaps_d), bool), 0.0, 1.0
    cycles = np.zeros(len(gaps_d))  # between neighbours, where linked
    while True:
        group, elapsed = np.cumsum([0, *~linked]), np.cumsum([0, *cycles])
        since_d, turned = (
            values - (np.bincount(group, phase_weights * values) / np.bincount(group, phase_weights))[group]
            for values in (time_d, elapsed)
        )
        total = weights.sum() + phase_weights @ since_d**2
        per_day = (weights @ each_per_day + phase_weights @ (since_d * turned)) / total
        misfit = weights @ (each_per_day - per_day) ** 2 + phase_weights @ (turned - per_day * since_d) ** 2
        scale = np.sqrt(max(misfit / (len(fits) - 1 + linked.sum()), 1.0))
        error = scale / np.sqrt(total)
        doubt = np.hypot(error * gaps_d, scale * np.hypot(phase_errors[1:], phase_errors[:-1]))
        new = ~linked & (doubt < _SURE_CYCLES)
        if not new.any():
            return float(per_day), float(error)
        cycles[new] = (np.diff(phase) + np.rint(per_day * gaps_d - np.diff(phase)))[new]
        linked |= new


@kernel
def _rivals(time_d: Floats, flux: Floats, psd: Floats, step_per_day: float) -> Floats:
    peaks = np.empty((_RIVALS, 2))
    remove_peaks(time_d, singles(flux, 0.0), psd.copy(), step_per_day, peaks)
    return peaks


@kernel
def _harmonics(
    time_d: Floats, flux: Floats, per_day: float, count: int
) -> tuple[float, float, float, Floats, Floats, Floats, float]:
    residual, term, origin_d = singles(flux, 0.0), np.zeros(3), mean(time_d)
    since_d = singles(time_d, origin_d)
    span_d, highest, aliases = time_d[-1] - time_d[0], -1.0, 0
    for i in range(len(flux) - 1):
        aliases |= time_d[i + 1] - time_d[i] > 0.2 * span_d  # a long gap puts one on either side of the peak
    for side in range(-aliases, aliases + 1):
        trial = refine(time_d, residual, per_day + 1.4 * side / span_d)
        a, b = fit(residual, *wave(time_d, trial, origin_d))
        if a * a + b * b > highest:
            term[0], highest = trial, a * a + b * b
    for _ in range(2):
        improve(time_d, origin_d, since_d, residual, term, 0.0)
    amplitudes, phases, errors = np.zeros(count), np.zeros(count), np.zeros(count)
    for half in (0, 1):  # whole multiples first: they are the larger
        for m in range(4 - 3 * half, count, 2):
            amplitudes[m], phase = subtract(time_d, residual, 0.5 * m * term[0])
            phases[m] = phase / (2 * np.pi) + 0.5 * m * term[0] * (origin_d - time_d[0])
    improve(time_d, origin_d, since_d, residual, term, 0.0)
    amplitudes[2], phases[2] = np.hypot(term[1], term[2]) + 1e-9, np.arctan2(-term[2], term[1]) / (2 * np.pi)
    for m in range(1, count):  # the noise near each frequency, from the residual's sums in a few blocks
        cos, sin = wave(time_d, 0.5 * m * term[0], origin_d)
        for block in range(_BLOCKS):
            first, end = block * len(flux) // _BLOCKS, (block + 1) * len(flux) // _BLOCKS
            with_cos, with_sin = overlaps(residual[first:end], cos[first:end], sin[first:end])
            errors[m] += with_cos * with_cos + with_sin * with_sin
        errors[m] = np.sqrt(2 * errors[m] * _BLOCKS / (_BLOCKS - 1.5)) / len(flux) + 1e-6 * amplitudes[2]
    error_per_day = errors[2] / (2 * np.pi * amplitudes[2] * np.sqrt(mean_square(since_d)))
    return term[0], error_per_day, origin_d, amplitudes, phases, errors, mean_square(residual) / mean_square(flux)
