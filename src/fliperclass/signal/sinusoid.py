"""Fitting one sinusoid to points at any times.

Phases are found in double precision. The flux and the waves are in single, so the flux should lie about zero.
"""

from typing import Any

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.robust import highest, mean, singles
from fliperclass.units import Floats, Singles

_BLOCKS = 24
_ZERO = single(0)


@inner
def cos_sin(cycles: single) -> tuple[single, single]:
    """Cosine and sine of 2π·cycles to 5e-7, within half a cycle of zero. Loops over this vectorise."""
    x = single(np.pi) * cycles  # half the angle, where Taylor's series is short
    y = x * x
    sin = single(1 / 120) + y * (single(-1 / 5040) + y * (single(1 / 362880) + y * single(-1 / 39916800)))
    sin = x + x * y * (single(-1 / 6) + y * sin)
    cos = single(-1 / 720) + y * (single(1 / 40320) + y * (single(-1 / 3628800) + y * single(1 / 479001600)))
    cos = single(1) + y * (single(-1 / 2) + y * (single(1 / 24) + y * cos))
    return single(1) - (sin + sin) * sin, (sin + sin) * cos


@inner
def wave(time_d: Floats, per_day: float, origin_d: float) -> tuple[Singles, Singles]:
    """The cosine and the sine at each time, with phase zero at `origin_d`."""
    both = np.empty((2, len(time_d)), single)
    cos, sin = both[0], both[1]
    for i in range(len(time_d)):
        cycles = per_day * (time_d[i] - origin_d)
        cos[i] = cycles - np.rint(cycles)
    for i in range(len(time_d)):  # a loop of its own, so that no double narrows its vectors
        cos[i], sin[i] = cos_sin(cos[i])
    return cos, sin


@inner
def overlaps(flux: Singles, cos: Singles, sin: Singles) -> tuple[float, float]:
    with_cos = with_sin = _ZERO
    for i in range(len(flux)):
        with_cos += flux[i] * cos[i]
        with_sin += flux[i] * sin[i]
    return np.float64(with_cos), np.float64(with_sin)


@inner
def fit(flux: Singles, cos: Singles, sin: Singles) -> tuple[float, float]:
    """The least-squares a and b of a·cos + b·sin."""
    (with_cos, with_sin), (cos_cos, cos_by_sin) = overlaps(flux, cos, sin), overlaps(cos, cos, sin)
    sin_sin = len(flux) - cos_cos
    determinant = cos_cos * sin_sin - cos_by_sin * cos_by_sin
    if determinant <= 0.05 * len(flux) ** 2:  # near zero and Nyquist, sine and cosine cannot be told apart
        return with_cos / max(len(flux), 1), with_sin / max(len(flux), 1)
    a, b = with_cos * sin_sin - with_sin * cos_by_sin, with_sin * cos_cos - with_cos * cos_by_sin
    return a / determinant, b / determinant


@kernel
def best_sinusoid(time_d: Floats, flux: Floats, per_day: float, origin_d: float) -> tuple[float, float]:
    """`fit`, to a flux about any level."""
    return fit(singles(flux, mean(flux)), *wave(time_d, per_day, origin_d))


@inner
def subtract(time_d: Floats, flux: Singles, per_day: float) -> tuple[float, float]:
    """Take the best sinusoid of this frequency out of `flux`; return its amplitude and phase (of a cosine)."""
    cos, sin = wave(time_d, per_day, time_d[0])
    a, b = fit(flux, cos, sin)
    for i in range(len(flux)):
        flux[i] -= single(a) * cos[i] + single(b) * sin[i]
    return np.hypot(a, b), np.arctan2(-b, a)


@inner
def improve(
    time_d: Floats, origin_d: float, since_d: Singles, residual: Singles, term: Floats, least_power: float
) -> bool:
    """One Gauss-Newton step for `term` = (frequency, a, b), a sinusoid that `residual` already lacks. Both change.

    A term without amplitude keeps its frequency. Nothing changes, and the answer is False, if a² + b² would be under
    `least_power`. The residual's mean is fitted too, since a sinusoid of few cycles has a mean of its own.
    """
    per_day, a, b, count = term[0], term[1], term[2], len(residual)
    cos, sin = wave(time_d, per_day, origin_d)
    r, c, s, d, rc, rs, rd, cc, cs, cd, sd, dd = _moments(since_d, residual, cos, sin, single(a), single(b))
    r, c, s, d = r / count, c / count, s / count, d / count
    rc, rs, rd = rc - count * r * c, rs - count * r * s, rd - count * r * d
    cs, cd, sd, dd = cs - count * c * s, cd - count * c * d, sd - count * s * d, dd - count * d * d
    damping = 1e-4 * count  # near zero and Nyquist, sine and cosine cannot be told apart
    cc, ss = cc - count * c * c + damping, count - cc - count * s * s + damping
    determinant = cc * ss - cs * cs
    step_a, step_b = (rc * ss - rs * cs) / determinant, (rs * cc - rc * cs) / determinant
    like_cos, like_sin = (cd * ss - sd * cs) / determinant, (sd * cc - cd * cs) / determinant
    turn = (rd - step_a * cd - step_b * sd) / (dd - like_cos * cd - like_sin * sd + 1e-4 * dd + 1e-300)
    furthest = 1 / (time_d[-1] - time_d[0])  # a sixth of a bin, within which the step is nearly linear
    turn = min(max(turn, -min(furthest, np.pi * per_day)), furthest)
    step_a, step_b = step_a - turn * like_cos, step_b - turn * like_sin
    new_a, new_b = a + step_a, b + step_b
    if new_a * new_a + new_b * new_b < least_power:
        return False
    level = single(r - step_a * c - step_b * s - turn * d)
    for i in range(count):  # the new wave is the old one, turned by less than a radian
        x = single(turn) * since_d[i]
        y = x * x
        along = y * (single(-1 / 2) + y * (single(1 / 24) + y * single(-1 / 720)))  # cos x - 1
        across = x + x * y * (single(-1 / 6) + y * (single(1 / 120) + y * single(-1 / 5040)))
        more_a = single(step_a) + single(new_a) * along + single(new_b) * across
        more_b = single(step_b) + single(new_b) * along - single(new_a) * across
        residual[i] -= more_a * cos[i] + more_b * sin[i] + level
    term[0], term[1], term[2] = per_day + turn / (2 * np.pi), new_a, new_b
    return True


@inner
def _moments(since_d: Singles, residual: Singles, cos: Singles, sin: Singles, a: single, b: single) -> tuple[Any, ...]:
    """Sums and sums of products of r (the residual), c, s and d (the term's change with angular frequency)."""
    r = c = s = d = rc = rs = rd = cc = cs = cd = sd = dd = _ZERO
    for i in range(len(residual)):
        y, u, v = residual[i], cos[i], sin[i]
        slope = since_d[i] * (b * u - a * v)
        r, c, s, d = r + y, c + u, s + v, d + slope
        rc, rs, rd = rc + y * u, rs + y * v, rd + y * slope
        cc, cs, cd, sd, dd = cc + u * u, cs + u * v, cd + u * slope, sd + v * slope, dd + slope * slope
    return r, c, s, d, rc, rs, rd, cc, cs, cd, sd, dd


@inner
def refine(time_d: Floats, flux: Singles, per_day: float) -> float:
    """The frequency of the peak within one bin of `per_day`.

    The points are summed once, in a few blocks, at the rough frequency; the search then turns only those sums.
    """
    span_d = time_d[-1] - time_d[0]
    cos, sin = wave(time_d, per_day, time_d[0])
    edges = np.zeros(_BLOCKS + 1, np.int64)
    for block in range(1, _BLOCKS + 1):
        edges[block] = first_after(time_d, time_d[0] + span_d * block / _BLOCKS)
    blocks = np.empty((3, _BLOCKS), single)  # the mean time, as a share of the span, and the two sums
    for block in range(_BLOCKS):
        first, end, total_d = edges[block], edges[block + 1], 0.0
        for i in range(np.uint64(first), np.uint64(end)):
            total_d += time_d[i] - time_d[0]
        blocks[0, block] = total_d / max(end - first, 1) / span_d
        blocks[1, block], blocks[2, block] = overlaps(flux[first:end], cos[first:end], sin[first:end])
    best, most = 0.0, -1.0
    for trial in range(-4, 5):
        power = _turned_power(blocks, 0.2 * trial)
        if power > most:
            best, most = 0.2 * trial, power
    for step in (0.1, 0.02):
        below, here = _turned_power(blocks, best - step), _turned_power(blocks, best)
        above = _turned_power(blocks, best + step)
        if below + above < 2 * here:
            best += min(max(0.5 * step * (above - below) / (2 * here - below - above), -0.1), 0.1)
    return max(per_day + best / span_d, 0.5 / span_d)


@inner
def _turned_power(blocks: Singles, offset_bins: float) -> float:
    x = y = _ZERO
    for block in range(_BLOCKS):
        cycles = single(offset_bins) * blocks[0, block]
        cos, sin = cos_sin(cycles - np.rint(cycles))
        x += blocks[1, block] * cos - blocks[2, block] * sin
        y += blocks[1, block] * sin + blocks[2, block] * cos
    return np.float64(x) ** 2 + np.float64(y) ** 2


@inner
def first_after(time_d: Floats, limit_d: float) -> int:
    low, high = 0, len(time_d)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if time_d[np.uint64(middle)] <= limit_d else (low, middle)
    return low


@kernel
def highest_bin(psd: Floats, first: int) -> int:
    """The highest peak from bin `first`. A peak that falls between two bins is judged by both."""
    if first >= len(psd) - 1:
        return len(psd) - 1
    pairs, rest = np.empty(len(psd) - 1 - first), psd[first:]
    for k in range(len(pairs)):
        pairs[k] = rest[k] + rest[k + 1]
    k, most = 0, highest(pairs)
    while k < len(pairs) - 1 and pairs[k] != most:
        k += 1
    return first + k + (rest[k] < rest[k + 1])
