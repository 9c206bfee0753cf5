"""The few numbers that stand for one segment: all that a model sees of it."""

from dataclasses import dataclass

from fliperclass.features.fliper import Fliper
from fliperclass.features.vector import SurveyFeatures


@dataclass(slots=True)
class Features:
    fliper: Fliper
    observed_d: float  # points times cadence: this segment's weight among its star's
    peak_uhz: float
    peak_ppm: float
    survey: SurveyFeatures | None = None  # it keeps the segment alive, so the paper's samples go without
