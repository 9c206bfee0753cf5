"""Telling a solar-like spectrum from coherent peaks that the hump was bent to fit."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import kernel
from fliperclass.seismology.binning import BINS, Binned
from fliperclass.seismology.elementary import ONE, log
from fliperclass.seismology.model import HUMP, NUMAX, OSCILLATIONS, POWER, SLOW, WIDTH, set_model
from fliperclass.units import Floats

INSIDE = 0.3  # a bin is inside the hump if the hump's share of it is this much of the largest share
MISFIT_FROM = 1 / 3  # of numax: spots and a companion's harmonics below say nothing against the hump


class Hump(NamedTuple):
    """What the best fit looks like. No field grows with the number of spectra."""

    snr: float  # the hump's power over the background's
    power: float  # the log of the star's power over the usual at this numax
    height: float  # the same for the hump, beyond that
    width: float
    misfit: float  # for each bin; noise gives a half
    clipped: float  # the share of the power inside the hump that was clipped
    top: float  # the share of the hump that is in its highest peak
    slow: float  # the share of the model beneath the hump that is the slow term


@kernel
def inspect_hump(records: Binned, theta: Floats, table: Floats) -> tuple[float, ...]:
    """The fields of `Hump`. It leaves the model in the records."""
    lowest = single(np.exp(theta[NUMAX]) * MISFIT_FROM)
    signal = background = hump = slow = kept = raw = top = misfit = bins = 1e-9
    for index in range(len(records)):
        record = records[index]
        set_model(record, theta, table, np.int64(OSCILLATIONS))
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
    offsets = theta[POWER], theta[HUMP], theta[WIDTH]
    return (signal / background, *offsets, misfit / bins, 1 - kept / raw, top / hump, slow / hump)


def is_solar_like(hump: Hump) -> bool:
    return (
        -2.5 < hump.power < 1
        and hump.height < 1.1
        and hump.misfit < 1.1
        and hump.clipped < 0.33
        and hump.top < 0.6
        and hump.slow < 0.25
    )
