"""A spectrum, reduced to a fixed number of logarithmic bins from which coherent peaks are clipped."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import kernel
from fliperclass.scaling import TESS_AMPLITUDE_RATIO, smearing
from fliperclass.seismology.detection import elementary
from fliperclass.seismology.detection.model import MEAN, NUMAX, OSCILLATIONS, POWER, PRIOR, Relations, set_models
from fliperclass.seismology.detection.records import BINS, NODE_STEP, NODES, RECORD, Records
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.spectrum import Spectrum
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

LOWEST_UHZ = 1.0  # detrending has taken the power below
CLIP = 20.0  # times the local level, in one sector: above all but the very highest modes of a giant
NEIGHBOURS = 6  # the local level comes from at least this many frequencies on each side
MODEL_ERROR = 0.05  # no amount of data makes the model of the power above the white noise better than this
LAYOUT_PRECISION = 2e-4  # steps and cadences that differ by less share a layout, as the sectors of a survey do
KEPLER_CADENCES_S = (58.85, 1765.5)


def binned(spectra: Sequence[Spectrum], observed_d: float, relations: Relations) -> Records:
    """One record for each of a star's spectra, which hold `observed_d` days in all."""
    records = np.empty(len(spectra), RECORD)
    for index, spectrum in enumerate(spectra):
        step, cadence = log(spectrum.step_uhz) / LAYOUT_PRECISION, log(spectrum.cadence_s) / LAYOUT_PRECISION
        layout = _layout(len(spectrum.psd), round(step), round(cadence), relations)
        days = spectrum.span_d * spectrum.duty
        independent = min(spectrum.step_uhz * days / UHZ_PER_CYCLE_A_DAY, 1.0)
        clip = CLIP * max(spectrum.span_d / SECTOR_D, 1.0)  # an unresolved mode grows with the span
        _fill(records, index, layout, spectrum.psd, independent, observed_d / days, clip, _gain(spectrum))
    return records


def _gain(spectrum: Spectrum) -> float:
    """The star's power in this spectrum, over its power in Kepler's band and with no neighbours' light."""
    meta = spectrum.meta
    if meta.mission:
        is_kepler = meta.mission != "TESS"
    else:
        is_kepler = any(abs(spectrum.cadence_s / cadence_s - 1) < 0.005 for cadence_s in KEPLER_CADENCES_S)
    amplitude = 1.0 if is_kepler else TESS_AMPLITUDE_RATIO
    if meta.flux_column.upper() == "SAP_FLUX" and 0 < meta.crowdsap <= 1:  # PDCSAP is corrected for crowding already
        amplitude *= meta.crowdsap
    return amplitude**2


@lru_cache(maxsize=512)
def _layout(size: int, step: int, cadence: int, relations: Relations) -> Records:
    """A record with all that does not depend on the power."""
    step_uhz, cadence_s = exp(step * LAYOUT_PRECISION), exp(cadence * LAYOUT_PRECISION)
    layout = np.zeros(1, RECORD)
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
    layout["edges"], layout["gain"] = edges, 1.0
    theta = PRIOR[MEAN].copy()
    for node in range(NODES):
        theta[NUMAX] = node * NODE_STEP
        set_models(layout, theta, relations.table, OSCILLATIONS)
        layout["typical"][0, node] = layout["terms"][0, POWER]
    return layout


@kernel
def _fill(
    records: Records,
    index: int,
    layout: Records,
    psd: Floats,
    independent: float,
    repeats: float,
    clip: float,
    gain: float,
) -> None:
    """`repeats` is the length of all the star's data over that of this spectrum's."""
    records[index] = layout[0]
    record = records[index]
    edges = record.edges
    log_sums = np.empty(BINS + 1)  # running, so that any range of bins is one subtraction
    log_sums[0] = 0.0
    for i in range(BINS):
        values = psd[edges[i] : edges[i + 1]]
        total = single(0)
        for k in range(len(values)):
            total += elementary.log(single(values[k]) + single(1e-12))
        log_sums[i + 1] = log_sums[i] + total
        record.mean_log[i] = total / max(len(values), 1)
    white = single(0)
    for i in range(BINS - 1, -1, -1):
        # A geometric mean hardly notices a few peaks. Euler's constant turns it into the mean of noise.
        low, high = max(i - 1, 0), min(i + 2, BINS)
        while low > 0 and high < BINS and edges[high] - edges[low] <= 2 * NEIGHBOURS:
            low, high = low - 1, high + 1
        level = np.exp(single((log_sums[high] - log_sums[low]) / max(edges[high] - edges[low], 1) + np.euler_gamma))
        values = psd[edges[i] : edges[i + 1]]
        raw = clipped = highest = 0.0
        for k in range(len(values)):
            raw += values[k]
            clipped += min(values[k], clip * level)
            highest = max(highest, values[k])
        size = max(len(values), 1)
        record.power[i], record.raw[i], record.highest[i] = clipped / size + 1e-9, raw / size, highest
        if white == 0 and len(values):
            white = level
        count, error = independent * len(values), MODEL_ERROR * max(1 - white / level, 0.0)
        record.count[i] = count / (1 + count * repeats * error * error)
    record.gain, record.white, record.slow = gain, white, white
