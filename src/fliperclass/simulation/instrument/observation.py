"""How a star is observed, and what comes of it."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass.errors import UsageError
from fliperclass.lightcurve import LightCurve
from fliperclass.photon_noise import expected_noise_ppm
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.simulation.chance import choose, log_normal, log_uniform
from fliperclass.units import Floats

LEVELS = ("clean", "noisy", "sysnoisy")
PRODUCTS = ("spoc", "qlp", "tglc")
MOST_POINTS = 20_000_000

# Scatter in flight over the pre-launch model, by magnitude, after Huber et al. 2022. Bright stars beat the model.
FLIGHT_TMAG = (3, 4, 5, 6, 7, 8, 10, 14)
FLIGHT_RATIO = (0.14, 0.21, 0.38, 0.5, 0.63, 0.79, 0.88, 0.95)


@dataclass(frozen=True, slots=True)
class Observation:
    cadence_s: float = 1800.0
    days: float = SECTOR_D
    tmag: float = 10.0
    level: str = "noisy"  # clean: the star alone; noisy: with white noise; sysnoisy: with systematics too
    dilution: float = 0.0  # the neighbours' share of the light
    product: str = "spoc"  # whose systematics: PDCSAP flux, or the uncorrected flux of QLP or TGLC
    noise_factor: float = 1.0  # this star's noise over that of a typical star of its magnitude
    gaps: bool = True
    lost_d: float = 0.0  # days of each orbit that scattered light spoils
    overcorrected: bool = False  # whether PDCSAP has removed the star's slow variation (sysnoisy spoc only)

    def __post_init__(self) -> None:
        for name, choices in (("level", LEVELS), ("product", PRODUCTS)):
            if getattr(self, name) not in choices:
                raise UsageError(f"the {name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        limits = {"cadence_s": (1, 3600), "days": (1, 3000), "tmag": (-1, 20), "dilution": (0, 1), "lost_d": (0, 8)}
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise UsageError(f"{name} must lie between {low} and {high}, not {getattr(self, name)}")
        if self.points > MOST_POINTS:
            raise UsageError(f"{self.days} days at {self.cadence_s} s make more than {MOST_POINTS:,} points")

    @property
    def points(self) -> int:
        return math.ceil(self.days * 86400 / self.cadence_s) + 1

    @property
    def noise_ppm(self) -> float:
        """The white noise of one point."""
        if self.level == "clean":
            return 0.0
        in_flight = float(np.interp(self.tmag, FLIGHT_TMAG, FLIGHT_RATIO))
        return self.noise_factor * in_flight * expected_noise_ppm("TESS", self.tmag, self.cadence_s)


class Observed(NamedTuple):
    """The flux is the sum of the parts, white noise and a constant."""

    curve: LightCurve
    parts: dict[str, Floats]  # ppm at curve.time_d, after smearing and dilution
    noise_ppm: float  # the white noise of one point


def draw_observation(rng: Generator, **fixed: Any) -> Observation:
    """An observation like those in the archives. Any field of Observation may be fixed instead."""
    cadence_s = fixed.get("cadence_s", choose(rng, {1800.0: 45, 600.0: 20, 200.0: 12, 120.0: 23}))
    product = fixed.get("product", choose(rng, {"spoc": 65, "qlp": 25, "tglc": 10}) if cadence_s >= 200 else "spoc")
    crowded = rng.random() < 0.15
    tmag = fixed.get("tmag", rng.triangular(5, 10.5, 15.5))
    noisier = crowded or (tmag < 6 and rng.random() < 0.5)  # a saturated star may spill out of its aperture
    drawn = {
        "cadence_s": cadence_s,
        "tmag": tmag,
        "level": "sysnoisy",
        "dilution": rng.uniform(0.05, 0.6) if crowded else log_uniform(rng, 0.001, 0.05),
        "product": product,
        "noise_factor": log_normal(rng, 1.35, 0.13) if noisier else log_normal(rng, 1, 0.06),
        "lost_d": rng.uniform(0.3, choose(rng, {4.5: 3, 7.0: 1})) if rng.random() < 0.4 else 0.0,
        "overcorrected": product == "spoc" and rng.random() < 0.3,
    }
    return Observation(**(drawn | fixed))
