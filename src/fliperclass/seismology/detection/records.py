"""The record that holds one binned spectrum. Fixed sizes let the compiler unroll and vectorise every loop over bins."""

from typing import Any

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

BINS = 80  # 5% wide at 30 minutes and 10% at 2: always finer than a hump
IMAGES = 3  # a frequency and the two nearest that alias onto it
PARAMETERS = 10
NODES, NODE_STEP = 39, 0.25  # evenly spaced in log numax, by about a hump's σ, from 1 to 13,000 µHz

RECORD = np.dtype(
    [
        ("frequency", single, (IMAGES, BINS)),  # µHz
        ("response", single, (IMAGES, BINS)),  # the share of each image's power that the exposure lets through
        ("log_frequency", single, BINS),
        ("typical", single, (NODES, BINS)),  # the power of a typical star at each node
        ("count", single, BINS),  # the bin's worth in independent frequencies; 0 in unused bins
        ("power", single, BINS),  # mean after clipping, ppm²/µHz
        ("raw", single, BINS),  # mean before clipping
        ("mean_log", single, BINS),
        ("highest", single, BINS),
        ("model", single, BINS),  # these three are the fit's working space
        ("weight", single, BINS),
        ("terms", single, (PARAMETERS, BINS)),
        ("edges", np.int32, BINS + 1),
        ("gain", single),  # the star's power here, over that in Kepler's band without dilution
        ("white", single),  # the levels that the white and slow parameters scale
        ("slow", single),
        ("padding", single, 12),  # to whole cache lines
    ]
)
Records = NDArray[Any]  # one for each of a star's spectra
Record = Any
