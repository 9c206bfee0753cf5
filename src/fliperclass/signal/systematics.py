"""Removing systematics from the data alone: drifts and offsets first, then whatever is brief.

Both steps spare a stationary signal, such as granulation or pulsation, above the drifts' cutoff.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import inner, kernel
from fliperclass.robust import mean_square, median, sample
from fliperclass.signal.sampling import stretches
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats, Integers

OFFSET_GAP_D = 0.5  # after a longer gap, such as a downlink, the flux may resume at any level
KNOT_D = 0.25  # between the knots of the drifts' spline: fine enough for the highest cutoff
HIGHEST_CUTOFF_UHZ = 13.0
_STEEP = 2.0  # the cutoff is doubled while that divides the variance by more than this
_LONGEST_TRANSIENT_D = 1.0
_TRANSIENT = 5.0  # times the median of the local variance, which Gaussian noise passes 0.5% of the time
_THIRD_DIFFERENCE = (-1.0, 3.0, -3.0, 1.0)


class Splines(NamedTuple):
    """The least-squares problem of cubic B-splines through a curve, which serves for any cutoff."""

    knots: NDArray[np.uint32]  # for each point, the first of the four splines that reach it
    basis: Floats  # (4, points): their values there
    flux: Floats  # less its stretch's first value
    starts: Integers  # each stretch's first knot, and where the last ends
    gram: Floats  # [k, m] is the overlap of splines k and k + m
    overlaps: Floats  # of each spline with the flux
    squares: float  # the flux's sum of squares


@kernel
def without_drifts(time_d: Floats, flux: Floats, lowest_uhz: float, highest_uhz: float) -> tuple[Floats, float]:
    """The flux less a smoothing spline through each stretch between gaps, and the spline's cutoff in µHz.

    The cutoff is the lowest, doubled for as long as the octave above it holds most of the variance, but never past the
    highest. Away from gaps, the amplitude that is left is 1 - 1 / (1 + (f / cutoff)⁶). The spline is a P-spline
    (Eilers & Marx 1996) with a penalty on third differences, so a parabola goes exactly, and the ends of a stretch
    leave no step to leak into the fast bands.
    """
    return less_spline(splines_through(time_d, flux), lowest_uhz, highest_uhz)


@inner
def less_spline(splines: Splines, lowest_uhz: float, highest_uhz: float) -> tuple[Floats, float]:
    """`without_drifts`, where one curve is wanted at several cutoffs."""
    knots, basis, flux, starts, gram, overlaps, squares = splines
    density = len(flux) / max(starts[-1] - 3.5 * (len(starts) - 1), 1.0)
    cutoff_uhz = lowest_uhz
    weights, left = _smoothed(gram, overlaps, squares, starts, density, cutoff_uhz)
    while 2 * cutoff_uhz <= highest_uhz:
        closer, less = _smoothed(gram, overlaps, squares, starts, density, 2 * cutoff_uhz)
        if not left > _STEEP * less:
            break
        weights, left, cutoff_uhz = closer, less, 2 * cutoff_uhz
    rest = np.empty(len(flux))
    for i in range(np.uint64(len(flux))):
        drift = 0.0
        for m in range(4):
            drift += basis[m, i] * weights[np.uint64(knots[i] + m)]
        rest[i] = flux[i] - drift
    return rest, cutoff_uhz


@inner
def splines_through(time_d: Floats, flux: Floats) -> Splines:
    edges = stretches(time_d, OFFSET_GAP_D)
    knots, basis, rest = np.empty(len(flux), np.uint32), np.empty((4, len(flux))), np.empty(len(flux))
    starts = np.zeros(len(edges), np.int64)
    for s in range(len(edges) - 1):
        first_d, level, start = time_d[edges[s]], flux[edges[s]], starts[s]
        for i in range(np.uint64(edges[s]), np.uint64(edges[s + 1])):
            place = (time_d[i] - first_d) / KNOT_D
            knots[i], basis[0, i], rest[i] = start + np.int32(place), place - np.floor(place), flux[i] - level
        starts[s + 1] = knots[edges[s + 1] - 1] + 4
    for i in range(len(flux)):
        u, v = basis[0, i], 1 - basis[0, i]
        basis[0, i], basis[1, i] = v * v * v / 6, 2 / 3 + u * u * (0.5 * u - 1)
        basis[2, i], basis[3, i] = 2 / 3 + v * v * (0.5 * v - 1), u * u * u / 6
    gram, overlaps = np.zeros((starts[-1] + 3, 4)), np.zeros(starts[-1] + 3)
    _add_overlaps(knots, basis, rest, gram, overlaps)
    return Splines(knots, basis, rest, starts, gram, overlaps, len(rest) * mean_square(rest))


@inner
def _add_overlaps(knots: NDArray[np.uint32], basis: Floats, flux: Floats, gram: Floats, overlaps: Floats) -> None:
    i, count = np.uint64(0), np.uint64(len(flux))
    while i < count:
        k = knots[i]
        aa = ab = ac = ad = bb = bc = bd = cc = cd = dd = ay = by = cy = dy = 0.0
        while i < count and knots[i] == k:
            a, b, c, d, y = basis[0, i], basis[1, i], basis[2, i], basis[3, i], flux[i]
            aa, ab, ac, ad, bb = aa + a * a, ab + a * b, ac + a * c, ad + a * d, bb + b * b
            bc, bd, cc, cd, dd = bc + b * c, bd + b * d, cc + c * c, cd + c * d, dd + d * d
            ay, by, cy, dy = ay + a * y, by + b * y, cy + c * y, dy + d * y
            i += np.uint64(1)
        rows = (ay, aa, ab, ac, ad), (by, bb, bc, bd, 0.0), (cy, cc, cd, 0.0, 0.0), (dy, dd, 0.0, 0.0, 0.0)
        for m in range(4):
            overlaps[np.uint64(k + m)] += rows[m][0]
            for apart in range(4):
                gram[np.uint64(k + m), apart] += rows[m][apart + 1]


@inner
def _smoothed(
    gram: Floats, overlaps: Floats, squares: float, starts: Integers, density: float, cutoff_uhz: float
) -> tuple[Floats, float]:
    """The spline's weights, by a banded LDLᵀ factorisation, and the sum of squares that it leaves."""
    size = starts[-1]
    stiffness = density / (2 * np.sin(np.pi * cutoff_uhz / UHZ_PER_CYCLE_A_DAY * KNOT_D)) ** 6
    band, weights = gram.copy(), overlaps.copy()
    for s in range(len(starts) - 1):
        for k in range(starts[s], starts[s + 1] - 3):
            for j in range(4):
                for m in range(4 - j):
                    band[k + j, m] += stiffness * _THIRD_DIFFERENCE[j] * _THIRD_DIFFERENCE[j + m]
    for k in range(size):
        row = band[k]
        inverse = 1 / (row[0] + 1e-13 * stiffness + 1e-9)  # a stretch of one or two points does not fix a parabola
        for j in range(1, 4):
            ratio = row[j] * inverse
            for m in range(4 - j):
                band[k + j, m] -= ratio * row[j + m]
            weights[k + j] -= ratio * weights[k]
        row[0] = inverse
    left = squares
    for k in range(size - 1, -1, -1):
        row, own, after = band[k], gram[k], weights[k + 1 :]
        weights[k] = (weights[k] - row[1] * after[0] - row[2] * after[1] - row[3] * after[2]) * row[0]
        beside = own[1] * after[0] + own[2] * after[1] + own[3] * after[2]
        left += weights[k] * (own[0] * weights[k] + 2 * (beside - overlaps[k]))
    return weights, left


@kernel
def without_transients(flux: Floats, step_d: float) -> Floats:
    """The flux with momentum dumps, spells of jitter, ramps and the remains of eclipses weighted down.

    It must be free of drifts. An à trous wavelet transform (Holschneider et al. 1989) splits it into octaves, and each
    octave is weighted by its inverse local variance wherever that is far above its usual one.
    """
    count = len(flux)
    longest = min(int(_LONGEST_TRANSIENT_D / step_d), count // 8)
    margin = 2 * max(longest, 1)
    smooth, detail = np.zeros(count + 2 * margin, np.float32), np.zeros(count + 2 * margin, np.float32)
    variance, removed = np.empty(count, np.float32), np.zeros(count, np.float32)
    here, details = smooth[margin:], detail[margin:]
    for i in range(count):
        here[i] = flux[i]
    reach = 1
    while reach <= longest:
        before, after = smooth[margin - reach :], smooth[margin + reach :]
        for i in range(count):
            details[i] = np.float32(0.5) * here[i] - np.float32(0.25) * (before[i] + after[i])
        a, b, c, d = detail[margin - 2 * reach :], detail[margin - reach :], details[reach:], details[2 * reach :]
        for i in range(count):
            near = b[i] * b[i] + details[i] * details[i] + c[i] * c[i]
            variance[i] = near + np.float32(0.5) * (a[i] * a[i] + d[i] * d[i])
        limit = np.float32(_TRANSIENT * median(sample(variance, 63)) + 1e-20)
        for i in range(count):
            removed[i] += details[i] * (np.float32(1) - limit / max(variance[i], limit))
            here[i] -= details[i]
        reach *= 2
    rest = np.empty(count)
    for i in range(count):
        rest[i] = flux[i] - removed[i]
    return rest
