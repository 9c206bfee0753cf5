"""Single eclipses and transits: finding them, measuring them, and following them from cycle to cycle."""

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.robust import centre_and_scatter
from fliperclass.signal.sinusoid import first_after
from fliperclass.units import Floats

# The columns of a table of dips.
TIME, DEPTH, AREA, SPREAD, HALF, CYCLE, WEIGHT = range(7)
_COLUMNS = 7
_ROUGH = 0.03  # the weight of a dip that lacks a bin
_ALIKE = 0.6  # the least ratio of two eclipses of one series
_FURTHEST_GUESS = 0.15  # of a period: beyond this error, cycles cannot be counted


@inner
def _measure(time_d: Floats, flux: Floats, width_d: float, centre_d: float, half_d: float, dip: Floats) -> bool:
    """Fill `dip` from the bins within `half_d` of the centre, against a line between those on either side.

    The area and the centroid do not depend on where the bins fall. False if the dip is not wholly covered.
    """
    flank_d = max(0.5 * half_d, 2.01 * width_d)
    before, first = first_after(time_d, centre_d - half_d - flank_d), first_after(time_d, centre_d - half_d)
    end, after = first_after(time_d, centre_d + half_d), first_after(time_d, centre_d + half_d + flank_d)
    if before == first or first == end or end == after:
        return False
    left_d = left = right_d = right = 0.0
    for i in range(before, first):
        left_d, left = left_d + time_d[i] / (first - before), left + flux[i] / (first - before)
    for i in range(end, after):
        right_d, right = right_d + time_d[i] / (after - end), right + flux[i] / (after - end)
    depth = area = moment = squares = step_d = 0.0
    for i in range(first, end):
        step_d = max(step_d, time_d[i + 1] - time_d[i], time_d[i] - time_d[i - 1])
        lost = left + (right - left) * (time_d[i] - left_d) / (right_d - left_d) - flux[i]
        weight, since_d = 0.5 * lost * (time_d[i + 1] - time_d[i - 1]), time_d[i] - centre_d
        depth, area = max(depth, lost), area + weight
        moment, squares = moment + weight * since_d, squares + weight * since_d * since_d
    shift_d = min(max(moment / area, -half_d), half_d) if area > 0 else 0.0
    dip[TIME], dip[DEPTH], dip[AREA], dip[HALF] = centre_d + shift_d, depth, area, half_d
    dip[SPREAD] = np.sqrt(max(squares / area - shift_d * shift_d, 0.0)) if area > 0 else 0.0
    dip[WEIGHT] = 1.0 if step_d < max(1.5 * width_d, 0.3 * half_d) else _ROUGH
    return step_d < max(1.5 * width_d, 0.75 * half_d)


@kernel
def find_dips(time_d: Floats, flux: Floats, events: Floats, width_d: float) -> Floats:
    """A table of the runs of negative `events` that have data on both sides."""
    dips, count, i = np.zeros((len(flux) // 2 + 1, _COLUMNS)), 0, 0
    while i < len(flux):
        first, deepest = i, 0.0
        while i < len(flux) and events[i] < 0 and (i == first or time_d[i] - time_d[i - 1] < 0.2):
            deepest = min(deepest, events[i])
            i += 1
        if i == first:
            i += 1
            continue
        last = i - 1
        while events[first] > 0.07 * deepest:  # on a spotted star, the run may go on beyond the eclipse
            first += 1
        while events[last] > 0.07 * deepest:
            last -= 1
        centre_d, half_d = 0.5 * (time_d[first] + time_d[last]), 0.55 * (time_d[last] - time_d[first]) + 1.1 * width_d
        if _measure(time_d, flux, width_d, centre_d, half_d, dips[count]) and dips[count, DEPTH] > -0.4 * deepest:
            count += dips[count, AREA] > 0
    return dips[:count]


@kernel
def box_response(time_d: Floats, flux: Floats, width_d: float, half_d: float) -> tuple[Floats, float]:
    """How far the flux within `half_d` of each bin lies below that beside it (NaN at gaps), and the scatter of that."""
    core = int(half_d / width_d)
    reach = core + max(core, 2)
    sums, response, known = np.zeros(len(flux) + 1), np.empty(len(flux)), np.zeros(len(flux))
    for i in range(len(flux)):
        sums[i + 1], response[i] = sums[i] + flux[i], np.nan
    count = 0
    for i in range(reach, len(flux) - reach):
        if time_d[i + reach] - time_d[i - reach] < (2.1 * reach + 1.2) * width_d:
            inside = sums[i + core + 1] - sums[i - core]
            response[i] = (sums[i + reach + 1] - sums[i - reach] - inside) / (2 * (reach - core)) - inside / (
                2 * core + 1
            )
            known[count] = response[i]
            count += 1
    return response, centre_and_scatter(known[: max(count, 1)])[1]


@kernel
def follow(
    time_d: Floats,
    flux: Floats,
    events: Floats,
    width_d: float,
    seed: Floats,
    period_d: float,
    error_d: float,
    area_noise: float,
) -> tuple[Floats, int, int, float]:
    """Look for a dip like `seed` at every period before and after it, mending the period on the way.

    Returns a table of those found, the number seen only in part, the number that should have shown and did not,
    and the period.
    """
    half_d, area = seed[HALF], seed[AREA]
    first, last = int((time_d[0] - seed[TIME]) / period_d) - 1, int((time_d[-1] - seed[TIME]) / period_d) + 1
    found, count, partial, missed = np.empty((min(last - first + 2, len(flux)), _COLUMNS)), 0, 0, 0
    timing_d = 0.001 + half_d * (0.01 + area_noise / area)
    weight = (timing_d / error_d) ** 2  # of the period so far, as a sum of squared cycles
    for turn in range(2 * max(last, -first) + 1):
        cycle = (turn + 1) // 2 * (1 if turn % 2 else -1)
        doubt_d = 2 * timing_d * abs(cycle) / np.sqrt(weight)
        if doubt_d > _FURTHEST_GUESS * period_d or missed > 2 + 0.3 * count or count == len(found):
            break
        expected_d, dip = seed[TIME] + cycle * period_d, found[count]
        nearest = first_after(time_d, expected_d - max(0.3 * half_d, 0.5 * width_d))
        if nearest == len(flux) or time_d[nearest] > expected_d + max(0.3 * half_d, 0.5 * width_d):
            continue
        centre_d = expected_d
        if doubt_d > 0.3 * half_d:  # after a long gap, start from the deepest point within reach
            for i in range(first_after(time_d, expected_d - doubt_d), first_after(time_d, expected_d + doubt_d)):
                if events[i] < events[nearest]:
                    nearest, centre_d = i, time_d[i]
        whole = _measure(time_d, flux, width_d, centre_d, half_d, dip)
        if whole and dip[AREA] > 5 * area_noise:
            whole = _measure(time_d, flux, width_d, dip[TIME], half_d, dip)
        if not whole:
            partial += events[nearest] < -0.5 * seed[DEPTH]
            missed += events[nearest] >= 0 and area > 12 * area_noise and doubt_d < half_d
            continue
        alike = max(_ALIKE * area - 2 * area_noise, 0.3 * area) < dip[AREA] < area / _ALIKE + 3 * area_noise
        if not alike or abs(dip[TIME] - expected_d) > 0.35 * half_d + doubt_d + 2 * timing_d:
            missed += 1
        else:
            dip[CYCLE] = cycle
            count += 1
            weight += cycle * cycle
            period_d += cycle * (dip[TIME] - expected_d) / weight
    return found[:count], partial, missed, period_d


@kernel
def next_recurrence(
    time_d: Floats,
    flux: Floats,
    events: Floats,
    width_d: float,
    seed: Floats,
    apart_d: float,
    timing_d: float,
    cycles: int,
    area_noise: float,
) -> tuple[int, Floats, int, int, float]:
    """The most cycles in `apart_d`, up to those given, at which the seed recurs, or zero; then what `follow` gives."""
    while True:
        found, partial, missed, period_d = follow(
            time_d, flux, events, width_d, seed, apart_d / cycles, timing_d / cycles, area_noise
        )
        recurs = len(found) >= 2 and missed <= 0.25 * (len(found) - 2)
        if recurs or cycles == 1:
            return cycles * recurs, found, partial, missed, period_d
        cycles -= 1


@kernel
def strongest_between(
    time_d: Floats, response: Floats, noise: float, width_d: float, epoch_d: float, period_d: float, half_d: float
) -> tuple[float, float, float, float]:
    """The most significant dip of the folded `response` away from phase zero: its phase, depth and the depth's error.

    The last value is the share of those phases that was observed. A dip must stand out of the fold itself, so spots
    and tides that turn with the orbit are not taken for one. Phase 0.5 is favoured, as a circular orbit puts it there.
    """
    size = 2 * max(int(0.5 * period_d / max(0.5 * half_d, width_d)), 4)
    sums, squares, counts, depths = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size)
    for i in range(len(time_d)):
        cycles = (time_d[i] - epoch_d) / period_d + 0.5 / size
        if response[i] == response[i]:
            b = min(int((cycles - np.floor(cycles)) * size), size - 1)
            sums[b], squares[b], counts[b] = sums[b] + response[i], squares[b] + response[i] ** 2, counts[b] + 1
    clear = min(int((2 * half_d + 2 * width_d) / period_d * size) + 1, size // 2)
    seen = 0
    for b in range(clear, size - clear + 1):
        if counts[b] > 0:
            depths[seen] = sums[b] / counts[b]
            seen += 1
    level, scatter = centre_and_scatter(depths[:seen]) if seen > 12 else (0.0, 0.0)
    best, phase, depth, error = -np.inf, 0.5, 0.0, noise
    for b in range(clear, size - clear + 1):
        if counts[b] > 0:
            mean, cycles = sums[b] / counts[b], max(counts[b] * size * width_d / period_d, 1.0)
            own = np.sqrt(max(squares[b] / counts[b] - mean * mean, 0.0))  # large if the dip came only once
            here, sigma = mean - level, max(max(noise, own) / np.sqrt(cycles), scatter)
            merit = here / sigma + (1.5 if b == size // 2 else 0.0)
            if merit > best:
                best, phase, depth, error = merit, b / size, here, sigma
    return phase, depth, error, seen / (size - 2 * clear + 1)
