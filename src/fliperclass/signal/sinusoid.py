"""Fitting one sinusoid to points at any times."""

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.units import Floats

_BLOCKS = 24


@kernel
def cos_sin(cycles: float) -> tuple[float, float]:
    """Cosine and sine of 2π·cycles to 1e-7. Unlike the library's, loops over this vectorise."""
    x = np.pi * (cycles - np.rint(cycles))  # half the angle, where Taylor's series is short
    y = x * x
    sin = x * (1 + y * (-1 / 6 + y * (1 / 120 + y * (-1 / 5040 + y * (1 / 362880 - y / 39916800)))))
    cos = 1 + y * (-1 / 2 + y * (1 / 24 + y * (-1 / 720 + y * (1 / 40320 + y * (-1 / 3628800 + y / 479001600)))))
    return 1 - 2 * sin * sin, 2 * sin * cos


@kernel
def fit(time_d: Floats, flux: Floats, per_day: float, origin_d: float) -> tuple[float, float]:
    """The least-squares a and b of a·cos + b·sin, with phase zero at `origin_d`."""
    with_cos = with_sin = cos_cos = cos_by_sin = 0.0
    for i in range(len(flux)):
        cos, sin = cos_sin(per_day * (time_d[i] - origin_d))
        with_cos += flux[i] * cos
        with_sin += flux[i] * sin
        cos_cos += cos * cos
        cos_by_sin += cos * sin
    sin_sin = len(flux) - cos_cos
    determinant = cos_cos * sin_sin - cos_by_sin * cos_by_sin
    if determinant <= 0.05 * len(flux) ** 2:  # near zero and Nyquist, sine and cosine cannot be told apart
        return with_cos / max(len(flux), 1), with_sin / max(len(flux), 1)
    a, b = with_cos * sin_sin - with_sin * cos_by_sin, with_sin * cos_cos - with_cos * cos_by_sin
    return a / determinant, b / determinant


@kernel
def subtract(time_d: Floats, flux: Floats, per_day: float) -> tuple[float, float]:
    """Take the best sinusoid of this frequency out of `flux`; return its amplitude and phase (of a cosine)."""
    origin_d = time_d[0]
    a, b = fit(time_d, flux, per_day, origin_d)
    for i in range(len(flux)):
        cos, sin = cos_sin(per_day * (time_d[i] - origin_d))
        flux[i] -= a * cos + b * sin
    return np.hypot(a, b), np.arctan2(-b, a)


@kernel
def improve(time_d: Floats, residual: Floats, origin_d: float, term: Floats, least_power: float) -> bool:
    """One Gauss-Newton step for `term` = (frequency, a, b), a sinusoid that `residual` already lacks. Both change.

    A term without amplitude keeps its frequency. Nothing changes, and the answer is False, if a² + b² would be under
    `least_power`. The residual's mean is fitted too, since a sinusoid of few cycles has a mean of its own.
    """
    per_day, a, b = term[0], term[1], term[2]
    count = len(residual)
    r = c = s = d = rc = rs = rd = cc = cs = cd = sd = dd = 0.0
    for i in range(count):
        since_d = time_d[i] - origin_d
        cos, sin = cos_sin(per_day * since_d)
        slope = since_d * (b * cos - a * sin)  # the change with angular frequency
        r, c, s, d = r + residual[i], c + cos, s + sin, d + slope
        rc, rs, rd = rc + residual[i] * cos, rs + residual[i] * sin, rd + residual[i] * slope
        cc, cs, cd, sd, dd = cc + cos * cos, cs + cos * sin, cd + cos * slope, sd + sin * slope, dd + slope * slope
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
    new_per_day, new_a, new_b = per_day + turn / (2 * np.pi), a + step_a, b + step_b
    if new_a * new_a + new_b * new_b < least_power:
        return False
    level = r - step_a * c - step_b * s - turn * d
    for i in range(count):
        cos, sin = cos_sin(per_day * (time_d[i] - origin_d))
        new_cos, new_sin = cos_sin(new_per_day * (time_d[i] - origin_d))
        residual[i] += a * cos + b * sin - new_a * new_cos - new_b * new_sin - level
    term[0], term[1], term[2] = new_per_day, new_a, new_b
    return True


@kernel
def refine(time_d: Floats, flux: Floats, per_day: float) -> float:
    """The frequency of the peak within one bin of `per_day`.

    The points are summed once, in a few blocks, at the rough frequency; the search then turns only those sums.
    """
    span_d = time_d[-1] - time_d[0]
    when, real, imag = np.empty(_BLOCKS), np.empty(_BLOCKS), np.empty(_BLOCKS)
    first = 0
    for block in range(_BLOCKS):
        end = first_after(time_d, time_d[0] + span_d * (block + 1) / _BLOCKS)
        times, values = time_d[first:end], flux[first:end]
        total_d = with_cos = with_sin = 0.0
        for i in range(len(times)):
            cos, sin = cos_sin(per_day * (times[i] - time_d[0]))
            total_d += times[i] - time_d[0]
            with_cos += values[i] * cos
            with_sin += values[i] * sin
        when[block], real[block], imag[block] = total_d / max(len(times), 1) / span_d, with_cos, with_sin
        first = end
    best, highest = 0.0, -1.0
    for trial in range(-4, 5):
        power = _turned_power(when, real, imag, 0.2 * trial)
        if power > highest:
            best, highest = 0.2 * trial, power
    for step in (0.1, 0.02):
        below, here = _turned_power(when, real, imag, best - step), _turned_power(when, real, imag, best)
        above = _turned_power(when, real, imag, best + step)
        if below + above < 2 * here:
            best += min(max(0.5 * step * (above - below) / (2 * here - below - above), -0.1), 0.1)
    return max(per_day + best / span_d, 0.5 / span_d)


@kernel
def _turned_power(when: Floats, real: Floats, imag: Floats, offset_bins: float) -> float:
    x = y = 0.0
    for block in range(len(when)):
        cos, sin = cos_sin(offset_bins * when[block])
        x += real[block] * cos - imag[block] * sin
        y += real[block] * sin + imag[block] * cos
    return x * x + y * y


@kernel
def first_after(time_d: Floats, limit_d: float) -> int:
    low, high = 0, len(time_d)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if time_d[middle] <= limit_d else (low, middle)
    return low


@kernel
def highest_bin(psd: Floats, first: int) -> int:
    """The highest peak from bin `first`. A peak that falls between two bins is judged by both."""
    best, highest = min(first, len(psd) - 1), -1.0
    for k in range(first, len(psd) - 1):
        height = psd[k] + psd[k + 1]
        if height > highest:
            best, highest = (k if psd[k] >= psd[k + 1] else k + 1), height
    return best
