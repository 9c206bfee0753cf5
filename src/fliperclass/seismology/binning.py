"""A spectrum, reduced to a fixed number of logarithmic bins from which coherent peaks are clipped."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

from fliperclass.compiled import kernel
from fliperclass.scaling import smearing
from fliperclass.seismology.elementary import log
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats

BINS = 80  # 5% wide at 30 minutes and 10% at 2: always finer than a hump
IMAGES = 3  # a frequency and the two nearest that alias onto it
PARAMETERS = 10
LOWEST_UHZ = 1.0  # detrending has taken the power below
CLIP = 20.0  # times the local level: above all but the very highest modes of a giant
NEIGHBOURS = 6  # the local level comes from at least this many frequencies on each side

# One record a spectrum. Fixed sizes let the compiler unroll and vectorise every loop over bins.
BINNED = np.dtype(
    [
        ("frequency", single, (IMAGES, BINS)),  # µHz
        ("response", single, (IMAGES, BINS)),  # the share of each image's power that the exposure lets through
        ("log_frequency", single, BINS),
        ("count", single, BINS),  # independent frequencies; 0 in unused bins
        ("power", single, BINS),  # mean after clipping, ppm²/µHz
        ("raw", single, BINS),  # mean before clipping
        ("highest", single, BINS),
        ("model", single, BINS),  # from here on, the fit's working space
        ("terms", single, (PARAMETERS, BINS)),
        ("edges", np.int32, BINS + 1),
        ("gain", single),  # the star's power here, over that in Kepler's band without dilution
        ("white", single),  # the levels that the white and slow parameters scale
        ("slow", single),
        ("padding", single, 12),  # to whole cache lines
    ]
)
Binned = NDArray[Any]


def binned(spectra: Sequence[Spectrum], gains: Sequence[float]) -> Binned:
    """One record for each spectrum."""
    records = np.empty(len(spectra), BINNED)
    for index, spectrum in enumerate(spectra):
        # Rounding lets the sectors of a survey share a few layouts, and moves no frequency by over 0.01%.
        layout = _layout(len(spectrum.psd), float(f"{spectrum.step_uhz:.4e}"), float(f"{spectrum.cadence_s:.4e}"))
        independent = min(spectrum.step_uhz * spectrum.span_d * 0.0864 * spectrum.duty, 1.0)
        _fill(records, index, layout, spectrum.psd, independent, gains[index])
    return records


@lru_cache(maxsize=512)
def _layout(size: int, step_uhz: float, cadence_s: float) -> Binned:
    """A record with all that does not depend on the power."""
    layout = np.zeros(1, BINNED)
    edges = [min(max(round(LOWEST_UHZ / step_uhz), 1), size - 1)]
    for left in range(BINS, 0, -1):
        geometric = round(edges[-1] * (size / edges[-1]) ** (1 / left))
        edges.append(min(max(geometric, edges[-1] + 1), size))
    centre = (np.add(edges[:-1], edges[1:]) - 1) * (step_uhz / 2)
    sampling = 1e6 / cadence_s
    images = np.array([centre, sampling - centre, sampling + centre])
    response = smearing(images, cadence_s) ** 2
    response[2] = np.maximum(1 - response[0] - response[1], 0)  # the last image stands for all further ones
    layout["frequency"], layout["response"], layout["log_frequency"] = images, response, np.log(centre)
    layout["edges"], layout["count"] = edges, np.diff(edges)
    return layout


@kernel
def _fill(records: Binned, index: int, layout: Binned, psd: Floats, independent: float, gain: float) -> None:
    records[index] = layout[0]
    record = records[index]
    record.gain = gain
    edges = record.edges
    log_sums = np.zeros(BINS + 1)  # running, so that any range of bins is one subtraction
    for i in range(BINS):
        values = psd[edges[i] : edges[i + 1]]
        total = single(0)
        for k in range(len(values)):
            total += log(single(values[k]) + single(1e-12))
        log_sums[i + 1] = log_sums[i] + total
    for i in range(BINS):
        # A geometric mean hardly notices a few peaks. Euler's constant turns it into the mean of noise.
        low, high = max(i - 1, 0), min(i + 2, BINS)
        while low > 0 and high < BINS and edges[high] - edges[low] <= 2 * NEIGHBOURS:
            low, high = low - 1, high + 1
        ceiling = CLIP * np.exp((log_sums[high] - log_sums[low]) / max(edges[high] - edges[low], 1) + np.euler_gamma)
        values = psd[edges[i] : edges[i + 1]]
        raw = clipped = highest = 0.0
        for k in range(len(values)):
            raw += values[k]
            clipped += min(values[k], ceiling)
            highest = max(highest, values[k])
        size = max(len(values), 1)
        record.power[i], record.raw[i], record.highest[i] = clipped / size + 1e-9, raw / size, highest
        record.count[i] *= independent
        if len(values):  # the last to be set stands: the level at the top of the spectrum
            record.white = record.slow = min(record.power[i], record.power[max(i - 1, 0)])
