"""Find the best fit of each hypothesis: noise alone, with granulation, and with granulation and oscillations."""

from math import copysign, exp, log
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fliperclass.seismology.detection.fitting import fit
from fliperclass.seismology.detection.levels import balance, scan
from fliperclass.seismology.detection.model import GRANULATION, MEAN, NOISE, NUMAX, OSCILLATIONS, PRIOR, set_models
from fliperclass.seismology.detection.records import NODE_STEP, PARAMETERS, Records
from fliperclass.units import Floats

HIGHEST_UHZ = 6000.0
HIGHEST_NYQUISTS = 4.0  # granulation faster than this looks white
MIRRORED = (0.7, 1.35)  # of the Nyquist frequency: a hump here may be the reflection of one on the other side


class Fit(NamedTuple):
    evidence: float  # its logarithm
    log_numax: float
    error: float  # of log numax
    theta: Floats


class Fits(NamedTuple):
    noise: Fit
    granulation: Fit
    oscillations: list[Fit]  # at each numax that was worth trying, best first


by_evidence = attrgetter("evidence")


def search(
    records: Records,
    table: Floats,
    lowest_uhz: float,
    nyquist_uhz: float,
    sectors: float,
    numax_range: tuple[float, float] | None,
) -> Fits | None:
    """Scan numax, refine the likely places, and fit the best again without its hump.

    None if no star fits, or noise fits better.
    """
    if len(records) > 1:
        balance(records, PRIOR[MEAN], 0.0)
    last = max(int(log(min(HIGHEST_NYQUISTS * nyquist_uhz, HIGHEST_UHZ)) / NODE_STEP), 1)
    first = min(int(log(lowest_uhz) / NODE_STEP) - 1, last)
    if numax_range:
        first, last = (min(max(round(log(end) / NODE_STEP), 1), last) for end in numax_range)
    starts = np.empty((3, PARAMETERS))
    count = scan(records, PRIOR, first, last, sectors, starts)
    if count == 0:
        return None
    found = [_fit(records, starts[row], table, OSCILLATIONS) for row in range(1, count + 1)]
    best = max(found, key=by_evidence)
    if len(records) > 1:
        set_models(records, best.theta, table, OSCILLATIONS)
        balance(records, best.theta, 1.0)
        found = [_fit(records, each.theta, table, OSCILLATIONS) for each in found]
        best = max(found, key=by_evidence)
    noise = _fit(records, starts[0], table, NOISE)
    if not best.evidence > noise.evidence:
        return None
    if may_be_mirrored(best, nyquist_uhz):
        found.append(_fit(records, _mirrored(best, nyquist_uhz), table, OSCILLATIONS))
    found.sort(key=by_evidence, reverse=True)
    return Fits(noise, _fit(records, found[0].theta.copy(), table, GRANULATION), found)


def may_be_mirrored(found: Fit, nyquist_uhz: float) -> bool:
    return MIRRORED[0] < exp(found.log_numax) / nyquist_uhz < MIRRORED[1]


def _fit(records: Records, theta: Floats, table: Floats, hypothesis: int) -> Fit:
    return Fit(*fit(records, theta, table, PRIOR, hypothesis), theta)


def _mirrored(original: Fit, nyquist_uhz: float) -> Floats:
    """A start on the other side of the Nyquist frequency, and far enough from it not to fall back."""
    offset = 1 - exp(original.log_numax) / nyquist_uhz
    theta = original.theta.copy()
    theta[NUMAX] = log(nyquist_uhz * (1 + copysign(max(abs(offset), 0.12), offset)))
    return theta
