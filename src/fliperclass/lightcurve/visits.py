"""Where one table joins several sectors: in each, a star has another aperture and other counts."""

from itertools import pairwise

import numpy as np

from fliperclass.robust import median, sample
from fliperclass.units import Floats, Integers

SHORTEST_BREAK_D, LONGEST_BREAK_D = 0.5, 13.7  # between two sectors or quarters, and within one
FEWEST_POINTS_PER_VISIT = 100
_BLOCKS = 4


def split_visits(time_d: Floats, flux: Floats, sectors: Integers | None) -> list[slice]:
    """Stretches to normalise each by itself."""
    steps_d = time_d[1:] - time_d[:-1]
    if sectors is None and steps_d.max(initial=0) <= SHORTEST_BREAK_D:
        return [slice(None)]
    named = np.zeros(len(steps_d), np.bool_) if sectors is None else np.diff(sectors) != 0
    edges = [0, *(np.flatnonzero(named | (steps_d > SHORTEST_BREAK_D)) + 1), len(time_d)]
    if (
        len(edges) - 2 > len(time_d) / FEWEST_POINTS_PER_VISIT
    ):  # nights from the ground, whose levels are the star's own
        return [slice(None)]
    starts = {edge for edge in edges[1:-1] if named[edge - 1] or steps_d[edge - 1] > LONGEST_BREAK_D}
    long = [slice(*ends) for ends in pairwise(edges) if ends[1] - ends[0] >= FEWEST_POINTS_PER_VISIT]
    for before, after in pairwise(long):
        between = [edge for edge in edges if before.stop <= edge <= after.start]  # several, if scraps lie there
        if starts.isdisjoint(between) and _leaps(time_d, flux, before, after):
            starts.add(max(between, key=lambda edge: steps_d[edge - 1]))
    return [slice(*ends) for ends in pairwise([0, *sorted(starts), len(time_d)])]


def _leaps(time_d: Floats, flux: Floats, before: slice, after: slice) -> bool:
    """Whether the level changes across a break by far more than it wanders on either side."""
    earlier, later = _levels(flux[before]), _levels(flux[after])
    shorter_d = min(time_d[side.stop - 1] - time_d[side.start] for side in (before, after))
    break_d = time_d[after.start] - time_d[before.stop - 1]
    wander = max(max(earlier) - min(earlier), max(later) - min(later)) * (1 + break_d / shorter_d)
    return bool(abs(later[0] - earlier[-1]) > 3 * wander)


def _levels(flux: Floats) -> list[float]:
    size = len(flux) // _BLOCKS
    return [median(sample(flux[block * size : (block + 1) * size], 255)) for block in range(_BLOCKS)]
