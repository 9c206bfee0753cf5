"""Cutting long or stitched curves into pieces of one cadence and about one sector."""

from itertools import pairwise

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.lightcurve import LightCurve
from fliperclass.signal.sampling import cadence_d
from fliperclass.units import Floats

SECTOR_D = 27.4
FEWEST_POINTS = 200
_LONGEST_PIECE_D = 1.5 * SECTOR_D
_BLOCK = 50  # steps that show a cadence
_OTHER_CADENCE = 1.3


def pieces(curve: LightCurve) -> list[LightCurve]:
    """Sector-length pieces. Scraps too small to use are left out, unless there is nothing else."""
    if len(curve.time_d) < 2 * _BLOCK or _is_one_piece(curve.time_d):
        return [curve]
    cut = []
    for run in runs(curve, longest_gap_d=0.5 * SECTOR_D):
        first_d, last_d = run.time_d[0], run.time_d[-1]
        count = max(1, round((last_d - first_d) / SECTOR_D))
        starts = np.searchsorted(run.time_d, np.linspace(first_d, last_d, count + 1)[:-1])
        cut += [_part(run, start, end) for start, end in pairwise([*starts, len(run.time_d)])]
    return [piece for piece in cut if len(piece.time_d) >= FEWEST_POINTS] or [max(cut, key=lambda p: len(p.time_d))]


def runs(curve: LightCurve, longest_gap_d: float) -> list[LightCurve]:
    """The stretches that have one cadence and no longer gap."""
    steps = np.diff(curve.time_d)
    starts = {0, len(curve.time_d), *(np.flatnonzero(steps > longest_gap_d) + 1), *_cadence_changes(steps)}
    return [_part(curve, start, end) for start, end in pairwise(sorted(starts))]


def random_piece(curve: LightCurve, rng: np.random.Generator, days: float = SECTOR_D) -> LightCurve:
    """A piece from a random place, as full as such pieces come; the curve itself if it is not much longer."""
    if curve.time_d[-1] - curve.time_d[0] < 1.1 * days:
        return curve
    options = runs(curve, longest_gap_d=0.5 * days)
    lengths = np.array([run.time_d[-1] - run.time_d[0] for run in options]) ** 2
    run = options[rng.choice(len(options), p=lengths / lengths.sum())] if lengths.any() else curve
    ends = np.searchsorted(run.time_d, run.time_d + days)
    counts = ends - np.arange(len(ends))
    start = rng.choice(np.flatnonzero(counts >= 0.9 * counts.max()))
    return _part(run, start, ends[start])


@kernel
def _is_one_piece(time_d: Floats) -> bool:
    ratio = cadence_d(time_d[:_BLOCK]) / cadence_d(time_d[-_BLOCK:])
    return time_d[-1] - time_d[0] <= _LONGEST_PIECE_D and 1 / _OTHER_CADENCE < ratio < _OTHER_CADENCE


def _cadence_changes(steps: Floats) -> list[int]:
    """The first point of each new cadence. Only evenly sampled blocks count: irregular data have no cadence."""
    blocks = np.sort(steps[: len(steps) // _BLOCK * _BLOCK].reshape(-1, _BLOCK), axis=1)
    shortest, usual = blocks[:, _BLOCK // 10], blocks[:, _BLOCK // 2]
    even = np.flatnonzero(usual < 1.1 * shortest)
    changes = []
    for i in np.flatnonzero(abs(np.diff(np.log(usual[even]))) > np.log(_OTHER_CADENCE)):
        old, new, first = usual[even[i]], usual[even[i + 1]], even[i] * _BLOCK
        between = steps[first : (even[i + 1] + 1) * _BLOCK]
        lead = np.cumsum((abs(between / old - 1) < 0.1).astype(int) - (abs(between / new - 1) < 0.1))
        tied = np.flatnonzero(lead == lead.max())  # after the last old step, and before the first new one
        changes.append(first + tied[np.argmax(between[tied])] + 1)
    return changes


def _part(curve: LightCurve, start: int, end: int) -> LightCurve:
    raw_ppm = None if curve.raw_ppm is None else curve.raw_ppm[start:end]
    return LightCurve.from_ppm(curve.time_d[start:end], curve.flux_ppm[start:end], curve.meta, raw_ppm, curve.error_ppm)
