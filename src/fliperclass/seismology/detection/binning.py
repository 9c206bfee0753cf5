"""A spectrum, reduced to a fixed number of logarithmic bins from which tall peaks are clipped."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log

import numpy as np
from numpy import float32 as single

from fliperclass.compiled import inner, kernel
from fliperclass.missions import mission_with
from fliperclass.scaling import TESS_AMPLITUDE_RATIO
from fliperclass.seismology.detection import elementary
from fliperclass.seismology.detection.model import MEAN, NUMAX, OSCILLATIONS, POWER, PRIOR, Relations, set_models
from fliperclass.seismology.detection.records import (
    BINNED,
    BINS,
    NODE_STEP,
    NODES,
    Record,
    Records,
    blank,
    blank_models,
)
from fliperclass.seismology.detection.result import Cleaned, aliases
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.signal.lines import is_kepler_short_cadence
from fliperclass.spectrum import Spectrum
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

LOWEST_UHZ = 1.0  # detrending has taken the power below
CLIP = 20.0  # times the local level, in one sector: above all but the very highest modes of a giant
NEIGHBOURS = 6  # the local level comes from at least this many frequencies on each side
FLOOR_BINS = 8  # the floor is the lowest of the last levels, since jitter raises the very last
LAYOUT_PRECISION = 2e-4  # steps and cadences that differ by less share a layout, as the sectors of a survey do

# However long the data, the model is only so good, as a share of the power:
MODEL_ERROR = 0.05  # above the white noise,
RIPPLE_ERROR = 0.25  # in the octave above a high-pass filter's edge, where filters overshoot,
ARTEFACT_ERROR = 0.5  # and among the wide artefacts of Kepler's short cadence (Baran 2013),
ARTEFACTS_UHZ = (110.0, 430.0)  # 10 to 35 cycles per day, and half a bin
ARTEFACT_FLOORS = 3.0  # unless the star's power is well above this many times the white noise.


def binned(parts: Sequence[Cleaned], observed_d: float, relations: Relations) -> Records:
    """One record for each of a star's spectra, which hold `observed_d` days in all."""
    records = blank(BINNED, len(parts))
    for index, part in enumerate(parts):
        spectrum = part.spectrum
        step, cadence = log(spectrum.step_uhz) / LAYOUT_PRECISION, log(spectrum.cadence_s) / LAYOUT_PRECISION
        layout = _layout(len(spectrum.psd), round(step), round(cadence), relations)
        days = spectrum.span_d * spectrum.duty
        independent = min(spectrum.step_uhz * days / UHZ_PER_CYCLE_A_DAY, 1.0)
        clip = CLIP * max(spectrum.span_d / SECTOR_D, 1.0)  # an unresolved mode grows with the span
        worth = independent, observed_d / days, *part.band_uhz, is_kepler_short_cadence(spectrum)
        _fill(records, index, layout, spectrum.psd, clip, _gain(spectrum), worth)
    return records


def _gain(spectrum: Spectrum) -> float:
    """The star's power in this spectrum, over its power in Kepler's band and with no neighbours' light."""
    meta = spectrum.meta
    amplitude = 1.0 if (meta.mission or mission_with(spectrum.cadence_s)) in ("Kepler", "K2") else TESS_AMPLITUDE_RATIO
    if meta.flux_column.upper() == "SAP_FLUX" and 0 < meta.crowdsap <= 1:  # PDCSAP is corrected for crowding already
        amplitude *= meta.crowdsap
    return amplitude**2


@lru_cache(maxsize=512)
def _layout(size: int, step: int, cadence: int, relations: Relations) -> Records:
    """A record with all that does not depend on the power."""
    step_uhz, cadence_s = exp(step * LAYOUT_PRECISION), exp(cadence * LAYOUT_PRECISION)
    layout = blank(BINNED, 1)
    edges = [min(max(round(LOWEST_UHZ / step_uhz), 1), size - 1)]
    for left in range(BINS, 0, -1):
        geometric = round(edges[-1] * (size / edges[-1]) ** (1 / left))
        edges.append(min(max(geometric, edges[-1] + 1), size))
    centre = (np.add(edges[:-1], edges[1:]) - 1) * (step_uhz / 2)
    layout["frequency"], layout["response"] = aliases(centre, cadence_s)
    layout["log_frequency"], layout["highness"] = np.log(centre), (2e-6 * cadence_s * centre) ** 2
    layout["edges"], layout["gain"] = edges, 1.0
    theta, model = PRIOR[MEAN].copy(), blank_models(1)
    for node in range(NODES):
        theta[NUMAX] = node * NODE_STEP
        set_models(layout, model, theta, relations.table, OSCILLATIONS)
        layout["typical"][0, node] = model["slopes"][0, POWER]
    return layout


@kernel
def _fill(records: Records, index: int, layout: Records, psd: Floats, clip: float, gain: float, worth: tuple) -> None:
    """`worth` holds the last arguments of `_weigh`."""
    records[index] = layout[0]
    record = records[index]
    edges = record.edges
    log_sums = np.empty(BINS + 1)  # running, so that any range of bins is one subtraction
    log_sums[0] = 0.0
    levels = np.empty(BINS)
    for i in range(BINS):
        values = psd[edges[i] : edges[i + 1]]
        total = single(0)
        for k in range(len(values)):
            total += elementary.log(single(values[k]) + single(1e-12))
        log_sums[i + 1] = log_sums[i] + total
        record.mean_log[i] = total / max(len(values), 1)
    for i in range(BINS):
        # A geometric mean hardly notices a few peaks. Euler's constant turns it into the mean of noise.
        first, end = max(i - 1, 0), min(i + 2, BINS)
        while first > 0 and end < BINS and edges[end] - edges[first] <= 2 * NEIGHBOURS:
            first, end = first - 1, end + 1
        level = np.exp(single((log_sums[end] - log_sums[first]) / max(edges[end] - edges[first], 1) + np.euler_gamma))
        values = psd[edges[i] : edges[i + 1]]
        raw = clipped = highest = 0.0
        for k in range(len(values)):
            raw += values[k]
            clipped += min(values[k], clip * level)
            highest = max(highest, values[k])
        size = max(len(values), 1)
        record.power[i], record.raw[i], record.highest[i] = clipped / size + 1e-9, raw / size, highest
        levels[i] = level
    record.gain = gain
    _weigh(record, levels, *worth)


@inner
def _weigh(
    record: Record, levels: Floats, independent: float, repeats: float, low: float, high: float, has_artefacts: bool
) -> None:
    """Find the floor, and the worth of each bin from `low` to `high` µHz.

    `repeats` is the length of all the star's data over that of this spectrum's, since they share the model's error.
    """
    record.floor, taken = np.inf, 0
    for i in range(BINS - 1, -1, -1):
        if taken < FLOOR_BINS and record.edges[i + 1] > record.edges[i] and (record.frequency[0, i] <= high or i == 0):
            record.floor, taken = min(record.floor, levels[i]), taken + 1
    for i in range(BINS):
        frequency, floor_share = record.frequency[0, i], record.floor / levels[i]
        error = RIPPLE_ERROR if frequency < 2 * low else MODEL_ERROR * max(1 - floor_share, 0.0)
        if has_artefacts and ARTEFACTS_UHZ[0] < frequency < ARTEFACTS_UHZ[1]:
            error = max(error, ARTEFACT_ERROR * min(ARTEFACT_FLOORS * floor_share, 1.0))
        count = independent * (record.edges[i + 1] - record.edges[i]) * (low <= frequency <= high)
        record.count[i] = count / (1 + count * repeats * error * error)
