"""Removing the steps and ramps at momentum dumps, which show in the data as short gaps."""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.signal.sampling import BIN_D
from fliperclass.units import Floats, Integers, Singles

SHORTEST_GAP_D = 0.005  # a dump spoils ten minutes or more
ORDER = 16  # of the autoregressive model, in bins
REACH, DECAY = 60, 29  # of a ramp, in bins: it fades in 0.6 days, as in TESS's first two years
LEAST_SIGMAS = 2.0
CHANCE_RAMPS = 8  # where gaps are many, the limit rises as that for this many trials would to all of them
MOST_RAMPS = 24

_HALF = REACH + ORDER
_RAMP = np.r_[np.exp(-np.arange(REACH) / DECAY) - np.exp(-REACH / DECAY), np.zeros(ORDER)]
_BEFORE, _AFTER = np.r_[_RAMP[::-1], np.zeros(_HALF)], np.r_[np.zeros(_HALF), _RAMP]
_SHAPES = np.array([_BEFORE, _AFTER, _AFTER - _BEFORE], np.float32)


@kernel
def without_dumps(time_d: Floats, flux: Floats, step_d: float) -> Floats:
    """The flux less a ramp before, after or across each gap, wherever one stands out from the star's own variation.

    It must be free of drifts. The ramps are fitted by generalised least squares, with an autoregressive model of the
    curve itself for the noise, and taken out strongest first.
    """
    means, starts, gaps = _bins(time_d, flux, step_d)
    rest, count = flux.copy(), len(starts) - 1
    if len(gaps) == 0 or count < 8 * ORDER:
        return rest
    filters, sizes = _matched_filters(means[_HALF : _HALF + count])
    limit = max(LEAST_SIGMAS**2, 2 * np.log(len(_SHAPES) * len(gaps) / CHANCE_RAMPS))
    scores, changed = np.empty((len(gaps), len(_SHAPES))), -1
    for _ in range(MOST_RAMPS):
        best, shape, highest = 0, 0, 0.0
        for g in range(len(gaps)):
            for s in range(len(_SHAPES)):
                if changed < 0 or abs(gaps[g] - changed) < 2 * _HALF:
                    scores[g, s] = _dot(filters[s], means[gaps[g] :])
                if scores[g, s] ** 2 > highest:
                    best, shape, highest = g, s, scores[g, s] ** 2
        if not highest > limit:
            break
        changed, size = gaps[best], scores[best, shape] * sizes[shape] * (1 - 1 / highest)  # shrunk for its error
        for b in range(max(changed - _HALF, 0), min(changed + _HALF, count)):
            ramp = size * _SHAPES[shape, b - changed + _HALF]
            means[b + _HALF] -= ramp
            for i in range(starts[b], starts[b + 1]):
                rest[i] -= ramp
    return rest


@inner
def _bins(time_d: Floats, flux: Floats, step_d: float) -> tuple[Singles, Integers, Integers]:
    """Half-hour means that no gap crosses, between zeros; where each starts; and the bins that follow a gap."""
    points, gap_d = max(int(BIN_D / step_d + 0.5), 1), max(1.5 * step_d, SHORTEST_GAP_D)
    means, starts, gaps = (
        np.zeros(len(flux) + 2 * _HALF, np.float32),
        np.empty(len(flux) + 1, np.int64),
        np.empty(len(flux), np.int64),
    )
    count = gap_count = first = 0
    total = 0.0
    for i in range(len(flux)):
        total += flux[i]
        is_last = i == len(flux) - 1
        is_gap = not is_last and time_d[i + 1] - time_d[i] > gap_d
        if is_gap or is_last or i + 1 - first == points:
            means[_HALF + count], starts[count] = total / (i + 1 - first), first
            count, first, total = count + 1, i + 1, 0.0
            gaps[gap_count] = count
            gap_count += is_gap
    starts[count] = len(flux)
    return means, starts[: count + 1], gaps[:gap_count]


@inner
def _dot(a: Singles, b: Singles) -> float:
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return np.float64(total)


@inner
def _matched_filters(means: Singles) -> tuple[Singles, Floats]:
    """For each shape, the weights that give its significance in σ, and the amplitude of one σ."""
    covariance, terms, former = np.empty(ORDER + 1), np.zeros(ORDER + 1), np.zeros(ORDER + 1)
    for lag in range(ORDER + 1):
        later, total = means[lag:], 0.0  # in double precision, since the recursion magnifies any rounding
        for i in range(len(later)):
            total += np.float64(later[i]) * means[i]
        covariance[lag] = total / len(means)
    terms[0], variance = 1.0, covariance[0] * (1 + 1e-6) + 1e-30
    for order in range(1, ORDER + 1):  # Levinson's recursion
        reflection = 0.0
        for k in range(order + 1):
            reflection -= terms[k] * covariance[order - k] / variance
            former[k] = terms[k]
        for k in range(order + 1):
            terms[k] += reflection * former[order - k]
        variance *= 1 - reflection * reflection
    filters, sizes = np.zeros((len(_SHAPES), 2 * _HALF), np.float32), np.empty(len(_SHAPES))
    weights = np.zeros(ORDER + 1)  # of the inverse covariance, by lag
    for lag in range(ORDER + 1):
        for k in range(ORDER + 1 - lag):
            weights[lag] += terms[k] * terms[k + lag] / variance
    for s in range(len(_SHAPES)):
        shape, row = _SHAPES[s, ORDER : 2 * _HALF - ORDER], filters[s]
        for lag in range(-ORDER, ORDER + 1):
            weight, shifted = np.float32(weights[abs(lag)]), row[ORDER + lag :]
            for k in range(len(shape)):
                shifted[k] += weight * shape[k]
        sizes[s] = _dot(shape, row[ORDER:]) ** -0.5
        for k in range(len(row)):
            row[k] *= sizes[s]
    return filters, sizes
