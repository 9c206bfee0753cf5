"""The period of rotation, and not its half.

Each strong peak, and the multiples of its period, is a candidate. A small network weighs the candidates by their
harmonics and autocorrelation, against the answer that none is right. `tools/fit_rotation.py` fits it.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.robust import compress, singles
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.signal.segment import Segment
from fliperclass.signal.systematics import without_drifts, without_transients
from fliperclass.signal.transform import grid_power, grid_size, on_grid
from fliperclass.signal.trend import detrended
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats, Singles
from fliperclass.variability.result import NO_PERIOD, Period
from fliperclass.variability.series import parts_of, series_of

WEIGHTS = Path(__file__).with_name("rotation.json")
SAME_PERIOD = 0.1
SURE = 0.72  # the least probability at which a period is given

_LONGEST_PART_D = 130.0  # spots do not live longer, so more resolution would only split a peak
_SLOWEST_D = 80.0
_DRIFTS_UHZ = 0.8  # about a cubic for each orbit of TESS
_FASTEST_PER_DAY = 12.0
_NEAR_FILTER = 0.45  # of a high-pass filter's period: a longer one may be the harmonic of one that was removed
_FEWEST_CYCLES = 1.4
_PEAKS = ((0, 0.0), (0, 0.0), (0, 0.0), (1, 0.0), (1, 1.0), (1, 2.0))  # from which curve, and at what tilt of its power
_MULTIPLES = (0.5, 0.75, 1.0, 1.3, 1.5, 2.0, 3.0, 4.0)
_LAGS = (0.5, 1.0, 2.0, 3.0)
_EACH_CURVE = len(_MULTIPLES) + len(_LAGS) + 2
_FEATURES = 2 * _EACH_CURVE + 5


class Candidates(NamedTuple):
    per_day: Floats
    features: Floats  # a row for each
    length_d: float  # of the longest part


def rotation_period(segments: Sequence[Segment]) -> Period:
    found, weights = candidates(segments), _weights()
    best, probability = choose(found, weights)
    if probability < SURE:
        return NO_PERIOD
    days = 1 / found.per_day[best].item()
    if days * max(segment.passband.low_uhz for segment in segments) / UHZ_PER_CYCLE_A_DAY > _NEAR_FILTER:
        return NO_PERIOD
    return Period(days, weights["error"].item() * error_scale(days, found), "rotation")


def choose(found: Candidates, weights: dict[str, Floats]) -> tuple[int, float]:
    """The likeliest candidate, and the probability that the period is within a tenth of it."""
    if not len(found.per_day):
        return 0, 0.0
    odds = np.exp(np.tanh(found.features @ weights["hidden"] + weights["bias"]) @ weights["output"])
    best = int(odds.argmax())
    return best, odds @ (np.abs(found.per_day / found.per_day[best] - 1) < SAME_PERIOD) / (1 + odds.sum())


def error_scale(days: float, found: Candidates) -> float:
    """What the error is proportional to. Spots drift less in a fast rotator, and less than a sector blurs the peak."""
    return days**1.5 * max(0.9 * SECTOR_D / found.length_d, 1.0)


def candidates(segments: Sequence[Segment]) -> Candidates:
    """Trial frequencies, described in the curve as it is and in the curve less each orbit's drift."""
    time_d, flux_ppm, events_ppm, width_d = series_of(*segments)
    outside = events_ppm == 0
    if 2 * np.count_nonzero(outside) > len(outside):
        time_d, flux_ppm = compress(time_d, outside), compress(flux_ppm, outside)
    parts = parts_of(time_d, flux_ppm, _LONGEST_PART_D)
    length_d = max(float(times[-1] - times[0]) for times, _ in parts)
    size = grid_size(2 * length_d / width_d + 4)
    grids = np.zeros((len(parts), 2, size), np.float32)
    for (times, flux), grid in zip(parts, grids, strict=True):
        _spread(times, flux, width_d, grid)
    per_day, features = _describe(grids, width_d, length_d, len(time_d) * width_d)
    return Candidates(per_day, features, length_d)


@cache
def _weights() -> dict[str, Floats]:
    return {name: np.array(values) for name, values in json.loads(WEIGHTS.read_text(encoding="utf-8")).items()}


@kernel
def _spread(time_d: Floats, flux: Floats, width_d: float, grid: Singles) -> None:
    steady = without_transients(without_drifts(time_d, flux, _DRIFTS_UHZ, _DRIFTS_UHZ)[0], width_d)
    for curve, values in enumerate((detrended(time_d, flux, _SLOWEST_D), steady)):
        series = on_grid(time_d, singles(values, 0.0), width_d, grid.shape[1])
        for i in range(len(series)):
            grid[curve, i] = series[i]


@kernel
def _describe(grids: Singles, width_d: float, length_d: float, observed_d: float) -> tuple[Floats, Floats]:
    size, step = grids.shape[2] // 2 + 1, 1 / (grids.shape[2] * width_d)
    power, below = np.zeros((2, size)), np.zeros((2, size + 1))
    for curve in range(2):
        for part in range(len(grids)):
            more, total = grid_power(grids[part, curve], 1.0), power[curve]
            for k in range(size):
                total[k] += more[k]
        for k in range(size):
            below[curve, k + 1] = below[curve, k] + power[curve, k] + 1e-12
    resolution = 1 / (length_d * step)
    lowest = max(_FEWEST_CYCLES * resolution, 1 / (_SLOWEST_D * step))
    trials, count = np.zeros(3 * len(_PEAKS)), 0
    peaks = np.zeros(len(_PEAKS))
    for p, (curve, tilt) in enumerate(_PEAKS):
        peaks[p] = _highest(
            power[curve], int(lowest), min(int(_FASTEST_PER_DAY / step), size - 1), tilt, peaks[:p], resolution
        )
        for cycles in range(1, 4 if p == 0 else 3):
            new = peaks[p] / cycles >= lowest
            for c in range(count):
                new &= abs(peaks[p] / cycles / trials[c] - 1) > 0.015
            trials[count] = peaks[p] / cycles
            count += new
    features = np.empty((count, _FEATURES))
    white = (below[0, size] - below[0, size // 2]) / (size - size // 2)
    for c in range(count):
        for curve in range(2):
            row, total = features[c, curve * _EACH_CURVE :], below[curve, size]
            for m, multiple in enumerate(_MULTIPLES):
                row[m] = np.log10(_band(below[curve], multiple * trials[c], resolution) / total + 1e-4)
            for m, lag in enumerate(_LAGS):
                row[len(_MULTIPLES) + m] = _correlation(grids, curve, int(lag * grids.shape[2] / trials[c] + 0.5))
            row[_EACH_CURVE - 2] = below[curve, max(int(0.85 * trials[c] - resolution), 0)] / total
            row[_EACH_CURVE - 1] = np.log10(total / (white * size))
        row = features[c, 2 * _EACH_CURVE :]
        row[0], row[1] = np.log10(trials[c] * step), np.log10(min(trials[c] * step * observed_d, 50.0))
        row[2], row[3] = min(observed_d / length_d, 1.0), np.log10(min(length_d, 60.0))
        row[4] = np.log10(max(np.sqrt(below[1, size] / size * width_d / observed_d), 30.0))
    return trials[:count] * step, features


@inner
def _highest(power: Floats, first: int, end: int, tilt: float, taken: Floats, resolution: float) -> float:
    """The centre, in bins, of the highest peak that is not yet taken; zero if there is none."""
    best, highest = 0, 0.0
    for k in range(max(first, 1), end):
        height = power[k] * (1.0 if tilt == 0 else k if tilt == 1 else k * min(k, 40 * resolution))
        if height > highest and power[k - 1] < power[k] >= power[k + 1]:
            free = True
            for other in taken:
                free &= abs(k - other) > max(0.7 * resolution, 0.06 * k)
            if free:
                best, highest = k, height
    if best == 0:
        return 0.0
    reach, weight, moment = max(1, int(0.04 * best)), 0.0, 0.0
    if reach == 1:
        before, here, after = np.sqrt(power[best - 1]), np.sqrt(power[best]), np.sqrt(power[best + 1])
        return best + 0.5 * (after - before) / (2 * here - before - after)
    for k in range(best - reach, min(best + reach + 1, len(power))):
        weight, moment = weight + power[k] ** 2, moment + k * power[k] ** 2
    return moment / weight


@inner
def _band(below: Floats, centre: float, resolution: float) -> float:
    """The power near a frequency, from the cumulative sum."""
    reach, total = max(0.5 * resolution, 0.05 * centre), 0.0
    for side in (-1.0, 1.0):
        edge = min(max(centre + 0.5 + side * reach, 0.0), len(below) - 1.001)
        total += side * (below[int(edge)] + (edge - int(edge)) * (below[int(edge) + 1] - below[int(edge)]))
    return total


@inner
def _correlation(grids: Singles, curve: int, lag: int) -> float:
    """Of the curve with itself `lag` bins later, shrunk toward zero where little overlaps. Zeros are gaps."""
    product = squares = pairs = 0.0
    half = grids.shape[2] // 2
    for part in range(len(grids)):
        early, late = grids[part, curve], grids[part, curve, min(lag, half) :]
        xy = xx = n = np.float32(0)
        for i in range(half - lag):
            both = np.float32(early[i] * late[i] != 0)
            xy, xx, n = xy + early[i] * late[i], xx + both * (early[i] * early[i] + late[i] * late[i]), n + both
        product, squares, pairs = product + float(xy), squares + float(xx), pairs + float(n)
    return 2 * product / (squares + 1e-9) * pairs / (pairs + 0.3 * lag + 1)
