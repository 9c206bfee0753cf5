"""The constants that are fitted to stars by tools/fit_seismology.py."""

import json
from bisect import bisect
from dataclasses import dataclass
from functools import cache
from math import exp
from pathlib import Path
from typing import Any, Self

import numpy as np

from fliperclass.seismology.detection.model import Relations
from fliperclass.seismology.detection.vetting import INPUTS
from fliperclass.units import Floats

SHIPPED = Path(__file__).with_name("calibration.json")
FALSE_ALARMS = (0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002)


@dataclass(slots=True)
class Calibration:
    relations: Relations  # the scaling relations, moved to where real stars lie
    hidden_weights: Floats  # the vetting network
    hidden_biases: Floats
    output_weights: Floats
    output_biases: Floats
    error_scale: float  # the error of log numax is the fit's times this,
    error_floor: float  # and this in quadrature
    granulation_error: float  # and this too, without a detection
    thresholds: list[float]  # the log odds that go with FALSE_ALARMS

    @classmethod
    def of(cls, constants: dict[str, Any]) -> Self:
        """From what calibration.json holds. The network's weights are stored under the names of their inputs."""
        network = constants["network"]
        return cls(
            Relations(constants["offsets"]),
            np.ascontiguousarray(np.transpose([network["weights"][name] for name in INPUTS])),
            np.array(network["biases"]),
            np.array(network["output_weights"]),
            np.array(network["output_biases"]),
            constants["error_scale"],
            constants["error_floor"],
            constants["granulation_error"],
            constants["thresholds"],
        )

    def weigh(self, description: Floats) -> list[float]:
        """Two log odds against an impostor: that a fit so described is of granulation alone, and of oscillations."""
        hidden = np.tanh(self.hidden_weights.dot(np.arcsinh(description)) + self.hidden_biases)
        return (self.output_weights.dot(hidden) + self.output_biases).tolist()

    def false_alarm(self, log_odds: float) -> float:
        """Interpolate the rates among stars without modes. Past the last, the rate falls as the odds rise."""
        odds, rates = self.thresholds, FALSE_ALARMS
        above = bisect(odds, log_odds)
        if above == 0:
            return 1.0
        if above == len(odds):
            return rates[-1] * exp(max(odds[-1] - log_odds, -690.0))
        way = (log_odds - odds[above - 1]) / (odds[above] - odds[above - 1])
        return rates[above - 1] * (rates[above] / rates[above - 1]) ** way


@cache
def shipped() -> Calibration:
    return Calibration.of(json.loads(SHIPPED.read_text(encoding="utf-8")))
