"""Numbers that tell a solar-like spectrum from coherent peaks that the hump's shape was bent to fit."""

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import kernel
from fliperclass.seismology.binning import BINS, Binned
from fliperclass.seismology.elementary import ONE, log
from fliperclass.seismology.model import HUMP, NUMAX, OSCILLATIONS, SLOW, set_model
from fliperclass.units import Floats

INSIDE = 0.3  # a bin is inside the hump if the hump's share of it is this much of the largest share
MISFIT_FROM = 1 / 3  # of numax: spots and a companion's harmonics below say nothing against the hump


@kernel
def inspect_hump(records: Binned, theta: Floats, table: Floats) -> tuple[float, float, float, float, float]:
    """The fields of `Hump`, in order. Each is a mean over spectra, so that it does not grow with their number."""
    lowest = single(np.exp(theta[NUMAX]) * MISFIT_FROM)
    signal = background = hump = slow = kept = raw = top = misfit = bins = 1e-9
    for index in range(len(records)):
        record = records[index]
        set_model(record, theta, table, OSCILLATIONS)
        largest = single(0)
        for i in range(BINS):
            largest = max(largest, record.terms[HUMP, i] / record.model[i])
        highest = inside = 0.0
        for i in range(BINS):
            count, inverse = record.count[i], ONE / record.model[i]
            share, ratio = record.terms[HUMP, i] * inverse, record.power[i] * inverse
            hump += count * share
            slow += count * share * record.terms[SLOW, i] * inverse
            if record.frequency[0, i] > lowest and count > 0:
                misfit += count * (ratio - ONE - log(ratio))
                bins += 1
            if share >= INSIDE * largest:
                inside += count
                signal += count * share
                background += count * (ONE - share)
                kept += count * ratio
                raw += count * record.raw[i] * inverse
                highest = max(highest, record.highest[i] * inverse)
        top += highest - np.log(1 + inside) - np.euler_gamma  # less the highest that noise would give
    return signal / background, misfit / bins, 1 - kept / raw, top / hump, slow / hump
