"""The pattern of modes within one radial order, and how well it fits the power excess at each trial Δν and phase.

The expected power over the smooth model is 1 + s D, where s is the envelope's share of the model and D is periodic in
Δν. Whittle's log-likelihood is then linear in the power: a filter s D / (1 + s D) on the folded spectrum. The filter
is close to a s + b s², so two folds at each trial Δν serve for every phase and every kind of star.
"""

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

from fliperclass.compiled import inner, kernel
from fliperclass.units import Floats

CELLS = 32  # per radial order: about the width of a radial mode
HARMONICS = CELLS // 2
CEILING = 15.0  # on the power over the model, so that no single peak decides

# What describes the stars of one kind at one numax. Positions and widths are in units of Δν, and powers in units of
# the radial mode's. Widths hold the scatter of the modes about the pattern, and the spread of mixed modes.
PARAMETERS = (
    "weight",  # the share of this kind among the stars of its state
    "epsilon",  # radial modes lie at Δν (n + ε)
    "epsilon_slope",  # against log Δν
    "epsilon_scatter",
    "radial_width",
    "quadrupole_power",
    "quadrupole_position",
    "quadrupole_width",
    "dipole_power",
    "dipole_position",
    "dipole_width",
    "dipole_scatter",
    "other_power",  # octupole and gravity-dominated modes, taken to be evenly spread
)
WEIGHT, EPSILON, EPSILON_SLOPE, EPSILON_SCATTER, WIDTH_0, POWER_2, POSITION_2, WIDTH_2 = range(8)
POWER_1, POSITION_1, WIDTH_1, SCATTER_1, OTHER_POWER = range(8, 13)

_ANGLES = 2 * np.pi * np.outer(np.arange(HARMONICS), np.arange(CELLS)) / CELLS
_COSINES, _SINES = np.cos(_ANGLES), np.sin(_ANGLES)


def curvature(orders: float) -> float:
    """The relative growth of Δν per order, for numax / Δν = `orders` (Mosser et al. 2013)."""
    return min(0.076 / orders, 1.14 / orders**2)


@kernel
def folds(power: Floats, share: Floats, first: float, dnus: Floats, bend: float) -> NDArray[single]:
    """Sums of s (power - 1) and s² (power - 1) in the cells of an order, for each trial Δν. Cell 0 is centred on numax.

    `first`, where the arrays start relative to numax, and `dnus` are in the arrays' steps. `bend` is the curvature.
    """
    count = len(power)
    sums = np.zeros((count + 2, 2), single)
    for i in range(count):
        residual = share[i] * (min(power[i], CEILING) - 1)
        sums[i + 1, 0], sums[i + 1, 1] = sums[i, 0] + residual, sums[i, 1] + residual * share[i]
    folded = np.zeros((len(dnus), 2, CELLS), single)
    for t in range(len(dnus)):
        lowest = first / dnus[t]
        start = (int(CELLS * lowest * (1 - bend * lowest)) - 1) & -CELLS  # whole orders, so that the cells line up
        size = (int(CELLS * (first + count) / dnus[t]) + CELLS + 1 - start) & -CELLS
        steps, parts, upto = np.empty(size, np.uint32), np.empty(size, single), np.empty((2, size + 1), single)
        linear, square = single(dnus[t] / CELLS), single(0.5 * bend * dnus[t] / CELLS**2)
        for cell in range(size):
            x = single(np.int32(np.int32(start) + np.int32(cell))) + single(0.5)
            place = min(max(x * (linear + square * x) - single(first), single(0)), single(count))
            steps[cell], parts[cell] = np.int32(place), place - np.floor(place)
        upto[0, 0] = upto[1, 0] = 0  # the running sums at the edges of the cells
        for cell in range(size):
            k = np.uint64(steps[cell])
            for row in range(2):
                upto[row, cell + 1] = sums[k, row] + parts[cell] * (sums[k + np.uint64(1), row] - sums[k, row])
        for row in range(2):
            for cell in range(size):
                parts[cell] = upto[row, cell + 1] - upto[row, cell]
            for cell in range(size - CELLS - 1, -1, -1):  # each order is added to the one before it
                parts[np.uint64(cell)] += parts[np.uint64(cell + CELLS)]
            for cell in range(CELLS):
                folded[t, row, cell] = parts[cell]
    return folded


@kernel
def filters(kinds: Floats, contrast: Floats, share: Floats) -> tuple[NDArray[single], Floats]:
    """For each row of parameters, the weights of both folds' cells from the radial mode on, and a constant term."""
    weights, constants = np.empty((len(kinds), 2, CELLS), single), np.zeros(len(kinds))
    high = squares = cubes = 0.0
    for s in share:
        high, squares, cubes = max(high, 0.9 * s), squares + s * s, cubes + s * s * s
    low = high / 2  # the filter and the constant are exact at these two shares
    for k in range(len(kinds)):
        pattern = _pattern(kinds[k], contrast)
        for c in range(CELLS):
            at_low, at_high = pattern[c] / (1 + low * pattern[c]), pattern[c] / (1 + high * pattern[c])
            weights[k, 0, c], weights[k, 1, c] = 2 * at_low - at_high, (at_high - at_low) / low
            at_low = (low * at_low - np.log1p(low * pattern[c])) / (low * low)
            at_high = (high * at_high - np.log1p(high * pattern[c])) / (high * high)
            constants[k] += ((2 * at_low - at_high) * squares + (at_high - at_low) / low * cubes) / CELLS
    return weights, constants


@inner
def _pattern(kind: Floats, contrast: Floats) -> Floats:
    """D in each cell: Lorentzian ridges of degree 0, 1 and 2, blurred by the spectral window, with a mean of zero."""
    pattern = np.zeros(CELLS)
    total = 1 + kind[POWER_1] + kind[POWER_2] + kind[OTHER_POWER]
    for m in range(1, HARMONICS):
        x = np.pi * m
        dipole = kind[POWER_1] * np.exp(-x * kind[WIDTH_1] - 2 * (x * kind[SCATTER_1]) ** 2)
        quadrupole = kind[POWER_2] * np.exp(-x * kind[WIDTH_2])
        angle_1, angle_2 = 2 * x * kind[POSITION_1], 2 * x * kind[POSITION_2]
        cosine = np.exp(-x * kind[WIDTH_0]) + dipole * np.cos(angle_1) + quadrupole * np.cos(angle_2)
        sine = dipole * np.sin(angle_1) + quadrupole * np.sin(angle_2)
        for c in range(CELLS):
            pattern[c] += 2 * contrast[m] / total * (cosine * _COSINES[m, c] + sine * _SINES[m, c])
    for c in range(CELLS):
        pattern[c] = max(pattern[c], -0.9)
    return pattern
