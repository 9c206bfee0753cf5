"""The model of a spectrum: white noise, red noise, two granulation terms and the oscillation envelope.

The star's terms follow numax through a table of scaling relations. The other parameters are offsets from that table.
"""

import numpy as np
from numpy import float32 as single
from numpy.typing import ArrayLike

from fliperclass import scaling
from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.elementary import ONE, exp
from fliperclass.seismology.detection.records import BINS, IMAGES, NODE_STEP, NODES, Record, Records
from fliperclass.units import Floats

# Each parameter's mean and σ. All but the slope are natural logarithms. They are rounded from the scatter of bare
# uncorrected TESS curves and of Kepler's giants, which tools/fit_seismology.py prints.
PRIORS = {
    "white": (0.0, 1.0),  # over the spectrum's floor
    "tilt": (0.0, 0.05),  # the white noise's rise at the Nyquist frequency, which jitter causes
    "red": (3.0, 3.5),  # over the floor, below the bend
    "slope": (2.7, 0.4),
    "bend": (1.2, 0.45),  # µHz; momentum dumps every 2.5 to 5.5 days put it near 3
    "numax": (4.6, 2.0),
    "power": (0.0, 0.35),  # of all the star's terms
    "balance": (0.0, 0.25),  # the slow granulation term over the fast one
    "knee_1": (0.0, 0.15),
    "knee_2": (0.0, 0.08),
    "height": (0.0, 0.4),  # of the envelope, at constant width
    "width": (0.0, 0.15),
}
WHITE, TILT, RED, SLOPE, BEND, NUMAX, POWER, BALANCE, KNEE_1, KNEE_2, HEIGHT, WIDTH = range(len(PRIORS))
MEAN, SPREAD = 0, 1
PRIOR = np.ascontiguousarray(np.transpose(list(PRIORS.values())))

# The three models are nested, so each is named by the number of parameters that it frees.
NOISE, GRANULATION, OSCILLATIONS = NUMAX, HEIGHT, len(PRIORS)

# The relations in the table, all logarithms.
LEVEL_1_AT, KNEE_1_AT, LEVEL_2_AT, KNEE_2_AT, HEIGHT_AT, SIGMA_AT = range(6)
KNOTS_UHZ = (10, 35, 70, 140, 280, 800, 3000)
FWHM_PER_SIGMA = 2.3548


class Relations:
    """The published relations at every node, moved by the offsets of POWER and HEIGHT that are given for each knot."""

    def __init__(self, offsets: ArrayLike) -> None:
        log_numax = NODE_STEP * np.arange(NODES)
        numax = np.exp(log_numax)
        power, height = (np.interp(log_numax, np.log(KNOTS_UHZ), column) for column in np.transpose(offsets))
        amplitude = scaling.granulation_amplitude_ppm(numax)
        knee_1, knee_2 = scaling.granulation_frequencies_uhz(numax)
        self.table: Floats = np.array(
            [
                np.log(scaling.harvey_psd(0, amplitude, knee_1)) + power,
                np.log(knee_1),
                np.log(scaling.harvey_psd(0, amplitude, knee_2)) + power,
                np.log(knee_2),
                np.log(scaling.envelope_height(numax)) + power + height,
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
def set_noise(data: Record, model: Record, theta: Floats) -> None:
    """Start the model with the noise and any neighbour. The red noise is flat below its bend, and a power law above."""
    white, red = data.floor * model.white * exp(single(theta[WHITE])), data.floor * model.red * exp(single(theta[RED]))
    tilt, slope, bend = single(theta[TILT]), single(theta[SLOPE]), single(theta[BEND])
    for i in range(BINS):
        distance = data.log_frequency[i] - bend
        shape = ONE / (ONE + exp(slope * distance))
        flat, falling = white * exp(tilt * data.highness[i]), red * shape * (ONE - shape)
        model.slopes[WHITE, i] = flat
        model.slopes[TILT, i] = flat * data.highness[i]
        model.slopes[RED, i] = red * shape
        model.slopes[SLOPE, i] = -falling * distance
        model.slopes[BEND, i] = falling * slope
        model.psd[i] = flat + red * shape + model.neighbour[i]


@inner
def _add_granulation(data: Record, model: Record, theta: Floats, table: Floats) -> None:
    """Add both terms, smeared and aliased. Moving a knee keeps its term's variance."""
    level_1, level_1_slope = look_up(table[LEVEL_1_AT], theta[NUMAX])
    level_2, level_2_slope = look_up(table[LEVEL_2_AT], theta[NUMAX])
    knee_1, knee_1_slope = look_up(table[KNEE_1_AT], theta[NUMAX])
    knee_2, knee_2_slope = look_up(table[KNEE_2_AT], theta[NUMAX])
    top_1 = data.gain * exp(single(level_1 + theta[POWER] + theta[BALANCE] - theta[KNEE_1]))
    top_2 = data.gain * exp(single(level_2 + theta[POWER] - theta[KNEE_2]))
    time_1, time_2 = exp(single(-knee_1 - theta[KNEE_1])), exp(single(-knee_2 - theta[KNEE_2]))
    for i in range(BINS):
        term_1 = term_2 = shift_1 = shift_2 = single(0)
        for image in range(IMAGES):
            x_1, x_2 = data.frequency[image, i] * time_1, data.frequency[image, i] * time_2
            shape_1, shape_2 = ONE / (ONE + x_1 * x_1 * x_1 * x_1), ONE / (ONE + x_2 * x_2 * x_2 * x_2)
            part_1, part_2 = top_1 * data.response[image, i] * shape_1, top_2 * data.response[image, i] * shape_2
            term_1 += part_1
            term_2 += part_2
            shift_1 += single(4) * part_1 * (ONE - shape_1)
            shift_2 += single(4) * part_2 * (ONE - shape_2)
        model.psd[i] += term_1 + term_2
        model.slopes[POWER, i] = term_1 + term_2
        model.slopes[BALANCE, i] = term_1
        model.slopes[KNEE_1, i] = shift_1 - term_1
        model.slopes[KNEE_2, i] = shift_2 - term_2
        model.slopes[NUMAX, i] = (
            single(level_1_slope) * term_1
            + single(level_2_slope) * term_2
            + single(knee_1_slope) * shift_1
            + single(knee_2_slope) * shift_2
        )


@inner
def _add_envelope(data: Record, model: Record, theta: Floats, table: Floats) -> None:
    """Add a Gaussian and its reflection about the Nyquist frequency. Widening it keeps its power."""
    height, height_slope = look_up(table[HEIGHT_AT], theta[NUMAX])
    sigma, sigma_slope = look_up(table[SIGMA_AT], theta[NUMAX])
    top = data.gain * exp(single(height + theta[POWER] + theta[HEIGHT] - theta[WIDTH]))
    numax, narrowness = exp(single(theta[NUMAX])), exp(single(-sigma - theta[WIDTH]))
    for i in range(BINS):
        envelope = shift = spread = single(0)
        for image in range(2):
            z = (data.frequency[image, i] - numax) * narrowness
            part = top * data.response[image, i] * exp(single(-0.5) * z * z)
            envelope += part
            shift += part * z
            spread += part * z * z
        model.psd[i] += envelope
        model.slopes[POWER, i] += envelope
        model.slopes[HEIGHT, i] = envelope
        model.slopes[WIDTH, i] = spread - envelope
        model.slopes[NUMAX, i] += (
            single(height_slope) * envelope + numax * narrowness * shift + single(sigma_slope) * spread
        )


@kernel
def set_models(spectra: Records, models: Records, theta: Floats, table: Floats, free: int) -> None:
    """Compute the model that has the first `free` parameters."""
    for index in range(len(spectra)):
        set_noise(spectra[index], models[index], theta)
        if free >= GRANULATION:
            _add_granulation(spectra[index], models[index], theta, table)
        if free >= OSCILLATIONS:
            _add_envelope(spectra[index], models[index], theta, table)
