"""The evidence that an envelope is made of modes in the usual pattern, which neither granulation nor noise imitates.

The residuals beneath the envelope are folded on trial values of Δν, and matched with degrees 0, 1 and 2 at every phase.
"""

from collections.abc import Sequence
from math import exp, hypot, log

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.scaling import DNU_SCATTER_DEX, dnu_from_numax
from fliperclass.seismology.detection import elementary
from fliperclass.seismology.detection.model import HEIGHT
from fliperclass.seismology.detection.records import BINS, Records
from fliperclass.seismology.detection.result import Cleaned
from fliperclass.seismology.detection.search import Fit, Problem
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

PHASES = 32
CELLS_AN_ORDER, ORDERS = 48, 32  # the residuals of all spectra are gathered in this grid about numax
TRIALS_AN_ORDER = 7  # values of Δν, for each order that the envelope spans
SIGMAS = 2.5  # the trials reach this far either side of the Δν expected at numax
DNU_EXPONENT = 0.77  # Δν goes as this power of numax (Stello et al. 2009)
CURVATURE = 0.076  # over the order at numax (Mosser et al. 2013); dwarfs have about the same

# The pattern in orders, by numax. Radial modes lie at phase 0 with a power of 1. The places and powers are those of the
# universal pattern (Mosser et al. 2011) and of the Sun. The widths take in mixed modes and departures from the pattern.
PATTERN_UHZ = (40.0, 150.0, 400.0, 700.0, 1500.0)
PATTERN = {
    "radial width": (0.03, 0.03, 0.03, 0.035, 0.04),
    "dipole phase": (0.52, 0.52, 0.5, 0.5, 0.47),
    "dipole width": (0.15, 0.12, 0.25, 0.25, 0.05),
    "quadrupole phase": (-0.135, -0.125, -0.11, -0.1, -0.07),
}
DIPOLE_POWER, QUADRUPOLE_POWER = 1.35, 0.6
WINDOW_WIDTH = 0.5  # the width of an unresolved mode, over the resolution
CONTRASTS = (0.2, 0.4, 0.4)  # the shares of stars that show the pattern not at all, at half its contrast and in full

CEILING = 10.0  # times the model, so that no single peak makes a comb
MOST_VARIANCE = 60.0  # of the log odds: past this, the pattern is too rough a model for more data to count
LEAST_SHARE = 0.15  # of the envelope's largest share of a bin

_SHUFFLE = 7  # shares no factor with the number of cells
_PATTERN = np.array(list(PATTERN.values()))
_LOG_PATTERN_UHZ = np.log(PATTERN_UHZ)


def comb_log_odds(problem: Problem, parts: Sequence[Cleaned], found: Fit) -> float:
    """The log odds of modes against a smooth envelope. The problem's models must be those of this fit."""
    numax_uhz = exp(found.log_numax)
    dnu_uhz = float(dnu_from_numax(numax_uhz))
    cells, variance, longest_d = np.zeros(CELLS_AN_ORDER * ORDERS), 0.0, 0.0
    for index, part in enumerate(parts):
        spectrum = part.spectrum
        step_orders, central = spectrum.step_uhz / dnu_uhz, numax_uhz / dnu_uhz
        variance += _gather(problem.spectra, problem.models, index, spectrum.psd, step_orders, central, cells)
        longest_d = max(longest_d, spectrum.span_d)
    spread = hypot(DNU_SCATTER_DEX * log(10), DNU_EXPONENT * min(found.error, 0.15))
    return _log_odds(cells, variance, found.log_numax, UHZ_PER_CYCLE_A_DAY / longest_d / dnu_uhz, spread)


@kernel
def _gather(
    spectra: Records, models: Records, index: int, psd: Floats, step_orders: float, central: float, cells: Floats
) -> float:
    """Add one spectrum's residuals to the cells, weighted by the envelope's share. Return their variance in noise."""
    data, model = spectra[index], models[index]
    largest = variance = 0.0
    for i in range(BINS):
        largest = max(largest, model.slopes[HEIGHT, i] / model.psd[i])
    if central > step_orders * len(psd):  # all that is seen is a reflection, whose pattern runs backwards
        central, step_orders = central - 2 * step_orders * (len(psd) - 1), -step_orders
    bend = 0.5 * CURVATURE / max(abs(central), 4.0)
    for i in range(BINS):
        share = model.slopes[HEIGHT, i] / model.psd[i]
        if data.count[i] > 0 and share > LEAST_SHARE * largest:
            weight = share * data.count[i] / (data.edges[i + 1] - data.edges[i])
            variance += share * share * data.count[i]
            inverse = 1 / model.psd[i]
            for k in range(data.edges[i], data.edges[i + 1]):
                order = k * step_orders - central
                cell = int((order - bend * order * order + ORDERS / 2) * CELLS_AN_ORDER)
                if 0 <= cell < len(cells):
                    cells[cell] += weight * (min(psd[k] * inverse, CEILING) - 1)
    return variance


@inner
def _peak(phase: float, width: float) -> float:
    """A Lorentzian that repeats in every order and has a mean of 1: the Poisson kernel."""
    radius = np.exp(-np.pi * width)
    return (1 - radius * radius) / (1 - 2 * radius * np.cos(2 * np.pi * phase) + radius * radius)


@inner
def _pattern(log_numax: float, resolution: float) -> np.ndarray:
    """The pattern less its mean of 1, over two orders."""
    knot = 0
    while knot < len(_LOG_PATTERN_UHZ) - 2 and log_numax > _LOG_PATTERN_UHZ[knot + 1]:
        knot += 1
    way = (log_numax - _LOG_PATTERN_UHZ[knot]) / (_LOG_PATTERN_UHZ[knot + 1] - _LOG_PATTERN_UHZ[knot])
    way, values = min(max(way, 0.0), 1.0), np.empty(len(_PATTERN))
    for row in range(len(values)):
        values[row] = (1 - way) * _PATTERN[row, knot] + way * _PATTERN[row, knot + 1]
    width, dipole_phase, dipole_width, quadrupole_phase = values[0], values[1], values[2], values[3]
    blur, pattern, mean = WINDOW_WIDTH * resolution, np.empty(2 * PHASES, single), 0.0
    for p in range(PHASES):
        even = _peak(p / PHASES, width + blur) + QUADRUPOLE_POWER * _peak(p / PHASES - quadrupole_phase, width + blur)
        pattern[p] = even + DIPOLE_POWER * _peak(p / PHASES - dipole_phase, dipole_width + blur)
        mean += pattern[p] / PHASES
    for p in range(PHASES):
        pattern[p] = pattern[p + PHASES] = pattern[p] / mean - 1
    return pattern


@kernel
def _log_odds(cells: Floats, variance: float, log_numax: float, resolution: float, spread: float) -> float:
    """Average the likelihood ratio over Δν, phase and contrast, so that in noise its mean is about 1."""
    pattern, squares = _pattern(log_numax, resolution), 0.0
    for p in range(PHASES):
        squares += pattern[p] * pattern[p] * variance / PHASES
    trust = min(MOST_VARIANCE / max(squares, 1e-9), 1.0)
    places, values, count = np.empty(len(cells), single), np.empty(len(cells), single), 0
    first, last = len(cells), 0
    for turn in range(len(cells)):  # out of order, so that no sum below waits for the one before it
        cell = turn * _SHUFFLE % (CELLS_AN_ORDER * ORDERS)
        if cells[cell] != 0:
            places[count], values[count] = ((cell + 0.5) / CELLS_AN_ORDER - ORDERS / 2) * PHASES, trust * cells[cell]
            count, first, last = count + 1, min(first, cell), max(last, cell)
    if count == 0:
        return 0.0
    trials, phases = TRIALS_AN_ORDER * (last - first) // CELLS_AN_ORDER + 8, np.empty(count, np.uint32)
    folded, matches = np.empty(PHASES, single), np.empty(PHASES, single)
    half = whole = total = 0.0
    for trial in range(trials):
        z = SIGMAS * (2 * trial / (trials - 1) - 1)
        stretch = elementary.exp(single(-z * spread))
        for p in range(PHASES):
            folded[p] = 0.0
        for j in range(count):
            phases[j] = np.int32(places[j] * stretch + single(ORDERS * PHASES)) & (PHASES - 1)
        for j in range(count):
            folded[phases[j]] += values[j]
        for p in range(PHASES):
            match = single(0)
            for j in range(PHASES):
                match += folded[j] * pattern[np.uint64(j + p)]
            matches[p] = match - single(0.25 * trust * squares)
        weight = float(elementary.exp(single(-z * z / 2)))
        halves = wholes = single(0)
        for p in range(PHASES):
            halves += elementary.exp(single(0.5) * matches[p])
            wholes += elementary.exp(matches[p] - single(0.25 * trust * squares))
        half, whole, total = half + weight * float(halves), whole + weight * float(wholes), total + weight * PHASES
    return np.log(CONTRASTS[0] + (CONTRASTS[1] * half + CONTRASTS[2] * whole) / total)
