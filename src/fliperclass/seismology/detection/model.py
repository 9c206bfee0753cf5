"""The model of a spectrum: white noise, a slow power law, two granulation terms and the oscillation hump.

The star's terms follow numax through a table of scaling relations. The other parameters are offsets from that table.
"""

import numpy as np
from numpy import float32 as single
from numpy.typing import ArrayLike

from fliperclass import scaling
from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.elementary import ONE, exp, log
from fliperclass.seismology.detection.records import BINS, IMAGES, NODE_STEP, NODES, Record, Records
from fliperclass.units import Floats

# The parameters. All but SLOPE are natural logarithms. Each hypothesis frees the first so many.
WHITE, SLOW, SLOPE, NUMAX, POWER, BALANCE, KNEE_1, KNEE_2, HUMP, WIDTH = range(10)
NOISE, GRANULATION, OSCILLATIONS = 3, 8, 10
PIVOT_UHZ = 3.0  # SLOW is the power law's level here

# The mean and σ of each parameter. The white and slow levels count from the top of the spectrum.
MEAN, SPREAD = 0, 1
PRIOR = np.array(
    [
        # WHITE SLOW SLOPE NUMAX POWER BALANCE KNEE_1 KNEE_2 HUMP WIDTH
        [0.0, 1.5, 2.0, 4.6, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [1.0, 3.5, 0.7, 2.0, 0.4, 0.25, 0.15, 0.08, 0.5, 0.15],
    ]
)

# The relations in the table, all logarithms.
LEVEL_1_AT, KNEE_1_AT, LEVEL_2_AT, KNEE_2_AT, HEIGHT_AT, SIGMA_AT = range(6)
KNOTS_UHZ = (10, 35, 70, 140, 280, 800, 3000)
FWHM_PER_SIGMA = 2.3548


class Relations:
    """The published relations at every node, moved by the offsets of POWER and HUMP that are given for each knot."""

    def __init__(self, offsets: ArrayLike) -> None:
        log_numax = NODE_STEP * np.arange(NODES)
        numax = np.exp(log_numax)
        power, hump = (np.interp(log_numax, np.log(KNOTS_UHZ), column) for column in np.transpose(offsets))
        amplitude = scaling.granulation_amplitude_ppm(numax)
        knee_1, knee_2 = scaling.granulation_frequencies_uhz(numax)
        self.table: Floats = np.array(
            [
                np.log(scaling.harvey_psd(0, amplitude, knee_1)) + power,
                np.log(knee_1),
                np.log(scaling.harvey_psd(0, amplitude, knee_2)) + power,
                np.log(knee_2),
                np.log(scaling.envelope_height(numax)) + power + hump,
                np.log(scaling.envelope_fwhm_uhz(numax) / FWHM_PER_SIGMA),
            ]
        )


@inner
def look_up(relation: Floats, log_numax: float) -> tuple[float, float]:
    """A relation's value, and its slope against log numax."""
    position = log_numax / NODE_STEP
    node = min(max(int(position), 0), NODES - 2)
    rise = relation[node + 1] - relation[node]
    return relation[node] + (position - node) * rise, rise / NODE_STEP


@inner
def set_noise(record: Record, theta: Floats) -> None:
    """Start the model with the noise. Here and below, `terms` gets the model's derivative by each parameter."""
    white, level, slope = record.white * exp(single(theta[WHITE])), single(theta[SLOW]), single(theta[SLOPE])
    for i in range(BINS):
        distance = single(np.log(PIVOT_UHZ)) - record.log_frequency[i]
        slow = record.slow * exp(level + slope * distance)
        record.terms[WHITE, i] = white
        record.terms[SLOW, i] = slow
        record.terms[SLOPE, i] = slow * distance
        record.model[i] = white + slow


@inner
def add_granulation(record: Record, theta: Floats, table: Floats) -> None:
    """Add both terms, smeared and aliased. Moving a knee keeps its term's variance."""
    level_1, level_1_slope = look_up(table[LEVEL_1_AT], theta[NUMAX])
    level_2, level_2_slope = look_up(table[LEVEL_2_AT], theta[NUMAX])
    knee_1, knee_1_slope = look_up(table[KNEE_1_AT], theta[NUMAX])
    knee_2, knee_2_slope = look_up(table[KNEE_2_AT], theta[NUMAX])
    top_1 = record.gain * exp(single(level_1 + theta[POWER] + theta[BALANCE] - theta[KNEE_1]))
    top_2 = record.gain * exp(single(level_2 + theta[POWER] - theta[KNEE_2]))
    time_1, time_2 = exp(single(-knee_1 - theta[KNEE_1])), exp(single(-knee_2 - theta[KNEE_2]))
    for i in range(BINS):
        term_1 = term_2 = shift_1 = shift_2 = single(0)
        for image in range(IMAGES):
            x_1, x_2 = record.frequency[image, i] * time_1, record.frequency[image, i] * time_2
            shape_1, shape_2 = ONE / (ONE + x_1 * x_1 * x_1 * x_1), ONE / (ONE + x_2 * x_2 * x_2 * x_2)
            part_1, part_2 = top_1 * record.response[image, i] * shape_1, top_2 * record.response[image, i] * shape_2
            term_1 += part_1
            term_2 += part_2
            shift_1 += single(4) * part_1 * (ONE - shape_1)
            shift_2 += single(4) * part_2 * (ONE - shape_2)
        record.model[i] += term_1 + term_2
        record.terms[POWER, i] = term_1 + term_2
        record.terms[BALANCE, i] = term_1
        record.terms[KNEE_1, i] = shift_1 - term_1
        record.terms[KNEE_2, i] = shift_2 - term_2
        record.terms[NUMAX, i] = (
            single(level_1_slope) * term_1
            + single(level_2_slope) * term_2
            + single(knee_1_slope) * shift_1
            + single(knee_2_slope) * shift_2
        )


@inner
def add_hump(record: Record, theta: Floats, table: Floats) -> None:
    """Add a Gaussian and its reflection about the Nyquist frequency. Widening it keeps its power."""
    height, height_slope = look_up(table[HEIGHT_AT], theta[NUMAX])
    sigma, sigma_slope = look_up(table[SIGMA_AT], theta[NUMAX])
    top = record.gain * exp(single(height + theta[POWER] + theta[HUMP] - theta[WIDTH]))
    numax, narrowness = exp(single(theta[NUMAX])), exp(single(-sigma - theta[WIDTH]))
    for i in range(BINS):
        hump = shift = spread = single(0)
        for image in range(2):
            z = (record.frequency[image, i] - numax) * narrowness
            part = top * record.response[image, i] * exp(single(-0.5) * z * z)
            hump += part
            shift += part * z
            spread += part * z * z
        record.model[i] += hump
        record.terms[POWER, i] += hump
        record.terms[HUMP, i] = hump
        record.terms[WIDTH, i] = spread - hump
        record.terms[NUMAX, i] += (
            single(height_slope) * hump + numax * narrowness * shift + single(sigma_slope) * spread
        )


@kernel
def set_models(records: Records, theta: Floats, table: Floats, hypothesis: int) -> None:
    for index in range(len(records)):
        set_noise(records[index], theta)
        if hypothesis >= GRANULATION:
            add_granulation(records[index], theta, table)
        if hypothesis >= OSCILLATIONS:
            add_hump(records[index], theta, table)


@inner
def misfit(record: Record) -> float:
    """Minus the Whittle log-likelihood, counted from a perfect fit: about a half for each bin of a good one."""
    total = single(0)
    for i in range(BINS):
        ratio = record.power[i] / record.model[i]
        total += record.count[i] * (ratio - ONE - log(ratio))
    return float(total)
