"""The constants that are fitted to stars (tools/fit_seismology.py), and the tables that follow from them."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from fliperclass import scaling
from fliperclass.seismology.model import FIRST_NODE, NODE_STEP, NODES
from fliperclass.units import Floats

SHIPPED = Path(__file__).with_name("calibration.json")
FWHM_PER_SIGMA = 2.3548

# The mean and σ of each parameter of `model`. The white and slow levels count from the top of the spectrum.
PRIOR = np.array(
    [
        # WHITE SLOW SLOPE NUMAX POWER BALANCE KNEE_1 KNEE_2 HUMP WIDTH
        [0.0, 1.5, 2.0, 4.6, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [1.0, 3.5, 0.7, 2.0, 0.4, 0.25, 0.15, 0.08, 0.5, 0.15],
    ]
)


@dataclass
class Calibration:
    knots_uhz: list[float]
    offsets: list[list[float]]  # at each knot, from the published relations: the parameters from POWER to WIDTH
    error_scale: float  # the error of log numax is the fit's times this,
    error_floor: float  # and this in quadrature
    log_odds: list[float]  # rising, with the share of stars without oscillations that pass each
    false_alarms: list[float]
    table: Floats = field(init=False, repr=False)

    def __post_init__(self) -> None:
        log_numax = FIRST_NODE + NODE_STEP * np.arange(NODES)
        numax = np.exp(log_numax)
        power, balance, shift_1, shift_2, hump, width = (
            np.interp(log_numax, np.log(self.knots_uhz), column) for column in np.transpose(self.offsets)
        )
        amplitude = scaling.granulation_amplitude_ppm(numax)
        knee_1, knee_2 = scaling.granulation_frequencies_uhz(numax) * np.exp([shift_1, shift_2])
        self.table = np.array(
            [
                np.log(scaling.harvey_psd(0, amplitude, knee_1)) + power + balance,
                np.log(knee_1),
                np.log(scaling.harvey_psd(0, amplitude, knee_2)) + power,
                np.log(knee_2),
                np.log(scaling.envelope_height(numax)) + power + hump - width,
                np.log(scaling.envelope_fwhm_uhz(numax) / FWHM_PER_SIGMA) + width,
            ]
        )


@cache
def shipped() -> Calibration:
    return Calibration(**json.loads(SHIPPED.read_text(encoding="utf-8")))
