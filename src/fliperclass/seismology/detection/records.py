"""The records of a binned spectrum and of its model. Fixed sizes let the compiler vectorise every loop over bins."""

from typing import Any

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

BINS = 80  # 5% wide at 30 minutes and 10% at 2: always finer than an envelope
IMAGES = 3  # a frequency and the two nearest that alias onto it
PARAMETERS = 12
NODES, NODE_STEP = 39, 0.25  # evenly spaced in log numax, by about an envelope's σ, from 1 to 13,000 µHz

# The data, which no fit changes.
BINNED = np.dtype(
    [
        ("frequency", single, (IMAGES, BINS)),  # µHz
        ("response", single, (IMAGES, BINS)),  # the share of each image's power that the exposure lets through
        ("log_frequency", single, BINS),
        ("highness", single, BINS),  # the square of the frequency over the Nyquist frequency
        ("typical", single, (NODES, BINS)),  # the power of a typical star at each node
        ("count", single, BINS),  # the bin's worth in independent frequencies; 0 outside the band that is fitted
        ("power", single, BINS),  # mean after clipping, ppm²/µHz
        ("raw", single, BINS),  # mean before clipping
        ("mean_log", single, BINS),
        ("highest", single, BINS),
        ("edges", np.int32, BINS + 1),
        ("gain", single),  # the star's power here, over that in Kepler's band without dilution
        ("floor", single),  # the level at the top of the band
        ("padding", single, 13),  # to whole cache lines
    ]
)

# The model of one binned spectrum, at the parameters that were last set.
MODEL = np.dtype(
    [
        ("psd", single, BINS),
        ("slopes", single, (PARAMETERS, BINS)),  # its derivative by each parameter
        ("neighbour", single, BINS),  # the fixed power of another star
        ("white", single),  # this spectrum's white and red noise over its floor, where their parameters are 0
        ("red", single),
        ("padding", single, 14),
    ]
)

Records = NDArray[Any]  # one for each of a star's spectra
Record = Any


def blank(kind: np.dtype[np.void], count: int) -> Records:
    """Records of zeros. numpy would take many times as long to clear them field by field."""
    return np.frombuffer(bytearray(count * kind.itemsize), kind)


def blank_models(count: int) -> Records:
    models = blank(MODEL, count)
    models["white"] = models["red"] = 1.0
    return models
