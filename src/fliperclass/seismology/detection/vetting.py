"""Telling a solar-like spectrum from coherent peaks, spots and leaked power that the model was bent to fit.

`describe` says how the best fit looks and where it fails. A small network weighs that (see `Calibration.vet`).
"""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.elementary import ONE, log
from fliperclass.seismology.detection.model import BALANCE, HUMP, POWER, SLOW, WHITE
from fliperclass.seismology.detection.records import BINS, PARAMETERS, Record, Records
from fliperclass.units import Floats

# The spectrum is judged in five zones: where the white noise, the slow term, each granulation term and the hump rule.
ZONES, TRAITS = 5, 8
TRAITS_OF_FIT = PARAMETERS + ZONES * TRAITS
# Rows of the working space that are taken over here, after each zone's share of the model.
_INVERSE, _LOG_RATIO, _RESIDUAL = range(ZONES, ZONES + 3)


@kernel
def describe(records: Records, theta: Floats, out: Floats) -> float:
    """Write the parameters and each zone's traits, and return the hump's power over the background's beneath it.

    The records must hold the model. Their terms are overwritten, but for the hump's.
    """
    for k in range(TRAITS_OF_FIT):
        out[k] = theta[k] if k < PARAMETERS else 0.0
    signal = background = single(1e-9)
    for index in range(len(records)):
        record = records[index]
        work = record.terms
        for i in range(BINS):
            inverse = ONE / record.model[i]
            hump, slow_cells = work[HUMP, i] * inverse, work[BALANCE, i] * inverse
            fast_cells = work[POWER, i] * inverse - hump - slow_cells
            work[0, i], work[1, i] = work[WHITE, i] * inverse, work[SLOW, i] * inverse
            work[2, i], work[3, i], work[4, i] = slow_cells, fast_cells, hump
            work[_INVERSE, i], work[_LOG_RATIO, i] = inverse, log(record.power[i] * inverse)
            work[_RESIDUAL, i] = record.mean_log[i] + log(inverse) + single(np.euler_gamma)
            signal += record.count[i] * hump * hump
            background += record.count[i] * hump * (ONE - hump)
        for zone in range(ZONES):
            traits = _traits(record, zone)
            for k in range(TRAITS):
                out[PARAMETERS + zone * TRAITS + k] += traits[k] / len(records)
    return float(signal / background)


@inner
def _traits(record: Record, zone: int) -> tuple[single, ...]:
    """The zone's size and its overlap with the hump; its misfit, residual, clipped power and peaks, frequency by
    frequency; and its residual and misfit bin by bin, in which the lowest frequencies count for more."""
    size = overlap = misfit = residual = clipped = peaks = bins = bin_residual = bin_misfit = single(0)
    work = record.terms
    for i in range(BINS):
        share, inverse, count = work[zone, i], work[_INVERSE, i], record.count[i]
        weight, bin_weight = count * share * share, min(count, ONE) * share * share
        excess, peak = record.power[i] * inverse - ONE, min(record.highest[i] * inverse, single(1e6))
        size += weight
        overlap += count * share * work[4, i]
        misfit += weight * (excess - work[_RESIDUAL, i])
        residual += weight * work[_RESIDUAL, i]
        clipped += weight * (record.raw[i] - record.power[i]) * inverse
        peaks += bin_weight * peak * peak
        bins += bin_weight
        bin_residual += bin_weight * work[_LOG_RATIO, i]
        bin_misfit += bin_weight * count * (excess - work[_LOG_RATIO, i])
    mean, bin_mean = single(4) / (size + ONE), single(4) / (bins + ONE)  # 4 brings the usual values near 1
    by_frequency = misfit * mean, residual * mean, clipped * mean, peaks * mean
    return size, overlap, *by_frequency, bin_residual * bin_mean, bin_misfit * bin_mean
