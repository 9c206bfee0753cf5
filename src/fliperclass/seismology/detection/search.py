"""Find the best fit of each model: noise alone, with granulation, and with granulation and oscillations."""

from math import ceil, copysign, exp, log
from operator import attrgetter
from typing import NamedTuple

from fliperclass.seismology.detection.fitting import fit
from fliperclass.seismology.detection.model import GRANULATION, MEAN, NOISE, NUMAX, OSCILLATIONS, PRIOR, set_models
from fliperclass.seismology.detection.records import NODE_STEP, NODES, Records
from fliperclass.seismology.detection.scanning import balance, scan
from fliperclass.units import Floats

MIRRORED = (0.7, 1.35)  # of the Nyquist frequency: an envelope here may be the reflection of one on the other side
LEAST_LOG_ODDS = 0.5  # of a star against noise alone
DWARF_UHZ, LEAST_DWARF_LOG_ODDS = 300.0, -1.0  # above this numax, the pattern of the modes may show before their power


class Fit(NamedTuple):
    evidence: float  # its logarithm
    misfit: float
    log_numax: float
    error: float  # of log numax
    theta: Floats
    factor: Floats  # of the Fisher matrix


class Fits(NamedTuple):
    noise: Fit
    granulation: Fit
    oscillations: list[Fit]  # at each numax that was worth trying, best first


class Problem(NamedTuple):
    """One star's binned spectra, with room for their models."""

    spectra: Records
    models: Records
    table: Floats  # the scaling relations
    nyquist_uhz: float  # the highest
    sectors: float  # the amount of data

    def fit(self, start: Floats, free: int) -> Fit:
        return Fit(*fit(self.spectra, self.models, start, self.table, PRIOR, free))

    def set_models(self, found: Fit) -> None:
        set_models(self.spectra, self.models, found.theta, self.table, OSCILLATIONS)

    def may_be_mirrored(self, found: Fit) -> bool:
        return MIRRORED[0] < exp(found.log_numax) / self.nyquist_uhz < MIRRORED[1]


by_evidence = attrgetter("evidence")


def search(problem: Problem, lowest_uhz: float, highest_uhz: float, *, is_strict: bool = False) -> Fits | None:
    """Scan numax, refine the likely places, and fit the best again without its envelope.

    A fit may leave the range unless `is_strict`. None if noise fits better than any star.
    """
    spectra, models = problem.spectra, problem.models
    if len(spectra) > 1:
        balance(spectra, models, PRIOR[MEAN], 0.0)
    last = min(max(ceil(log(highest_uhz) / NODE_STEP), 1), NODES - 1)
    first = min(max(int(log(lowest_uhz) / NODE_STEP), 1), last)
    starts = scan(spectra, models, PRIOR, first, last, problem.sectors)
    found = [problem.fit(starts[row], OSCILLATIONS) for row in range(1, len(starts))]
    best = max(found, key=by_evidence)
    if len(spectra) > 1:
        problem.set_models(best)
        balance(spectra, models, best.theta, 1.0)
        found = [problem.fit(each.theta, OSCILLATIONS) for each in found]
        best = max(found, key=by_evidence)
    noise = problem.fit(starts[0], NOISE)
    is_dwarf = DWARF_UHZ < exp(best.log_numax) < problem.nyquist_uhz
    if not best.evidence - noise.evidence > (LEAST_DWARF_LOG_ODDS if is_dwarf else LEAST_LOG_ODDS):
        return None
    if problem.may_be_mirrored(best):
        found.append(problem.fit(_mirrored(best, problem.nyquist_uhz), OSCILLATIONS))
    if is_strict and not (found := [each for each in found if lowest_uhz <= exp(each.log_numax) <= highest_uhz]):
        return None
    found.sort(key=by_evidence, reverse=True)
    return Fits(noise, problem.fit(found[0].theta, GRANULATION), found)


def _mirrored(original: Fit, nyquist_uhz: float) -> Floats:
    """A start on the other side of the Nyquist frequency, and far enough from it not to fall back."""
    offset = 1 - exp(original.log_numax) / nyquist_uhz
    theta = original.theta.copy()
    theta[NUMAX] = log(nyquist_uhz * (1 + copysign(max(abs(offset), 0.12), offset)))
    return theta
