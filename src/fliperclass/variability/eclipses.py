"""The ephemeris of a series of eclipses or transits, and what tells a period from its half."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.units import Floats
from fliperclass.variability import dips
from fliperclass.variability.dips import AREA, CYCLE, DEPTH, HALF, SPREAD, TIME, WEIGHT
from fliperclass.variability.series import Series

_NEIGHBOURS = 4
_LEAST_SNR = 7.0  # of a whole series
_MOST_CYCLES_BETWEEN = 200


class Eclipses(NamedTuple):
    """Like dips that recur at one interval: the orbital period, or half of it if the two stars are alike."""

    interval_d: float
    error_d: float
    epoch_d: float
    seen: int
    depth_ppm: float
    area_ppm_d: float
    spread_d: float  # the standard deviation of the dip's profile
    half_d: float  # half of a window that holds the whole dip
    alternation: float  # how far odd dips differ from even ones, in standard errors
    alternation_error: float  # the error of the ratio of their areas
    secondary: float  # the significance of the strongest dip between them
    secondary_ratio: float  # its depth over theirs
    secondary_error: float
    coverage: float  # the share of the phases between them that was observed
    unique: bool  # False where gaps leave another interval as good

    @property
    def alternates(self) -> bool:
        return self.alternation > 4

    @property
    def has_secondary(self) -> bool:
        return self.secondary > 5


class _Trial(NamedTuple):
    score: float
    period_d: float
    found: Floats
    seen: int  # with those that a gap cuts short


def find_eclipses(series: Series, table: Floats) -> Eclipses | None:
    """The series that explains the most of the strongest dips in `table`; None if no dip recurs."""
    if len(table) < 2:
        return None
    rows, order = table.tolist(), np.argsort(-table[:, DEPTH]).tolist()
    # The deepest dip may be the instrument's, so a few are tried. Of many, a typical primary is the best start,
    # unless a few far deeper ones recur too.
    typical = order[len(order) // 8 :][:3]
    far_deeper = [order[2]] if len(order) >= 24 and rows[order[2]][DEPTH] > 2 * rows[typical[0]][DEPTH] else []
    for number in far_deeper + typical:
        seed = table[number]
        response, noise = dips.box_response(series.time_d, series.flux_ppm, series.width_d, 0.6 * seed[HALF])
        area_noise = 1.6 * seed[HALF] * noise
        trials = _trials(series, table, rows, number, area_noise)
        if number in far_deeper and not (trials and trials[0].seen > 3):
            continue
        if trials and trials[0].found[:, AREA].sum() > _LEAST_SNR * area_noise * len(trials[0].found) ** 0.5:
            return _describe(series, trials, response, noise, area_noise)
    return None


def _trials(series: Series, table: Floats, rows: list[list[float]], number: int, area_noise: float) -> list[_Trial]:
    """The periods at which the seed recurs, best first."""
    seed, trials = table[number], list[_Trial]()

    def is_new(apart_d: float, timing_d: float, cycles: int) -> bool:
        return cycles > 0 and not any(_is_multiple(apart_d / cycles, 2 * timing_d / cycles, each) for each in trials)

    for apart_d, timing_d, cycles in _intervals(rows, number, area_noise):  # whole fractions of each are tried
        while cycles > 0:
            if is_new(apart_d, timing_d, cycles):
                cycles, found, partial, missed, period_d = dips.next_recurrence(
                    *series, seed, apart_d, timing_d, cycles, area_noise
                )
                if is_new(apart_d, timing_d, cycles):
                    trials.append(_Trial(len(found) + partial - 2 * missed, period_d, found, len(found) + partial))
            cycles -= 1
    if len(trials) > 1:
        trials = [trial._replace(score=trial.score + _others(series, table, trial, area_noise)) for trial in trials]
    return sorted(trials, key=lambda trial: (-trial.score, -trial.period_d))


def _is_multiple(period_d: float, error_d: float, trial: _Trial) -> bool:
    """Whether a period can add nothing to a trial. Twice its period can, if it missed dips: they may alternate."""
    multiple = round(period_d / trial.period_d)
    if multiple == 2 and trial.score < trial.seen:
        return False
    return multiple > 0 and abs(period_d - multiple * trial.period_d) < error_d + 0.3 * trial.found[0, HALF] * (
        multiple > 1
    )


def _intervals(rows: list[list[float]], number: int, area_noise: float) -> Iterator[tuple[float, float, int]]:
    """The times from one dip to the nearest like it, each with its error and the most cycles that it may hold."""
    seed = rows[number]
    near = rows[max(number - 3 * _NEIGHBOURS, 0) : number + 3 * _NEIGHBOURS]
    alike = [row for row in near if row is not seed and abs(row[DEPTH] / seed[DEPTH] - 1.05) < 0.45]
    usual_d = min(after[TIME] - before[TIME] for before, after in pairwise(near)) + seed[HALF]
    timing_d = 0.003 + seed[HALF] * (0.03 + area_noise / seed[AREA])
    for apart_d in sorted(abs(row[TIME] - seed[TIME]) for row in alike)[:_NEIGHBOURS]:
        most = 2 + int(apart_d / usual_d) if len(rows) > 8 else _MOST_CYCLES_BETWEEN
        yield apart_d, timing_d, min(int(apart_d / (2.5 * seed[HALF])), most)


def _others(series: Series, table: Floats, trial: _Trial, area_noise: float) -> float:
    """What the deepest of the remaining dips adds to a period's score, as its secondary eclipse."""
    cycles = (table[:, TIME] - trial.found[0, TIME]) / trial.period_d
    others = table[np.abs(cycles - np.rint(cycles)) * trial.period_d > trial.found[0, HALF]]
    if not len(others):
        return 0.0
    seed = others[np.argmax(others[:, DEPTH])]
    error_d = 0.03 * seed[HALF] / np.abs(trial.found[:, CYCLE]).max()
    found, partial, missed, _ = dips.follow(*series, seed, trial.period_d, error_d, area_noise)
    return 0.5 * max(len(found) + partial - 3 * missed, -1) if seed[AREA] > 8 * area_noise else 0.0


def _describe(series: Series, trials: list[_Trial], response: Floats, noise: float, area_noise: float) -> Eclipses:
    found, half_d = trials[0].found, float(trials[0].found[0, HALF])
    epoch_d, interval_d, error_d, depth, area, spread_d, alternation, ratio_error = _ephemeris(
        found, area_noise, series.width_d
    )
    phase, second, error, coverage = dips.strongest_between(
        series.time_d, response, noise, series.width_d, epoch_d, interval_d, half_d
    )
    first = min(depth, area / (1.2 * half_d))  # as the box sees it
    rivals = [t for t in trials[1:] if t.score > trials[0].score - 0.5 and abs(t.period_d / interval_d - 1) > 0.002]
    return Eclipses(
        *(interval_d, error_d, epoch_d, trials[0].seen, depth, area, spread_d, half_d, alternation, ratio_error),
        *(second / (error + 1e-9) + 1.5 * (phase == 0.5), second / first, error / first, coverage, not rivals),
    )


@kernel
def _ephemeris(
    found: Floats, area_noise: float, width_d: float
) -> tuple[float, float, float, float, float, float, float, float]:
    """A line through the times of the dips, their mean shape, and the difference between the odd and the even."""
    count = len(found)
    means, counts = np.zeros((2, found.shape[1])), np.zeros(2)
    for row in range(count):
        odd = int(found[row, CYCLE]) % 2
        counts[odd] += found[row, WEIGHT]
        for column in range(found.shape[1]):
            means[odd, column] += (found[row, column] - means[odd, column]) * found[row, WEIGHT] / counts[odd]
    share = counts[1] / (counts[0] + counts[1])
    # Each of the two sets has its own zero point, so an eccentric pair of like stars gets its true period.
    cycles_apart, days_apart = means[1, CYCLE] - means[0, CYCLE], means[1, TIME] - means[0, TIME]
    across = counts[0] * share * (1.0 if counts[0] + counts[1] < 2.5 else 1e-3)
    lever, product = across * cycles_apart**2, across * cycles_apart * days_apart
    for row in range(count):
        mean = means[int(found[row, CYCLE]) % 2]
        cycles = found[row, CYCLE] - mean[CYCLE]
        lever += found[row, WEIGHT] * cycles * cycles
        product += found[row, WEIGHT] * cycles * (found[row, TIME] - mean[TIME])
    interval_d, area = product / lever, means[0, AREA] + share * (means[1, AREA] - means[0, AREA])
    half_d, relative = found[0, HALF], area_noise / area
    alternation, error_d, ratio_error = 0.0, 0.0, np.inf
    for column in (TIME, AREA, SPREAD):
        slope = interval_d if column == TIME else 0.0
        # The scatter expected of noise, spots and sampling counts as two more dips.
        expected = (
            area * np.hypot(relative, 0.008)
            if column == AREA
            else np.hypot(0.5 * half_d * np.hypot(relative, 0.004), 0.01 * width_d)
        )
        squares = 2 * expected * expected
        for row in range(count):
            mean = means[int(found[row, CYCLE]) % 2]
            misfit = found[row, column] - mean[column] - slope * (found[row, CYCLE] - mean[CYCLE])
            squares += found[row, WEIGHT] * misfit * misfit
        scatter = np.sqrt(squares / max(count - (column == TIME), 2))
        if column == TIME:
            error_d = scatter / np.sqrt(lever)
        if counts[1] > 0 and (column != TIME or counts[0] + counts[1] > 2.5):
            error = scatter * np.sqrt(1 / counts[0] + 1 / counts[1])
            difference = means[1, column] - means[0, column] - slope * cycles_apart
            alternation = max(alternation, abs(difference) / error)
            ratio_error = error / area if column == AREA else ratio_error
    deeper = means[1 if means[1, DEPTH] > means[0, DEPTH] else 0]
    epoch_d = deeper[TIME] - interval_d * (deeper[CYCLE] - int(deeper[DEPTH] > means[0, DEPTH]))
    return epoch_d, interval_d, error_d, deeper[DEPTH], area, deeper[SPREAD], alternation, ratio_error
