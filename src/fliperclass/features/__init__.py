"""From a segment to the numbers that models read."""

from fliperclass.features.fliper import Fliper
from fliperclass.features.measure import combine, describe, measure
from fliperclass.features.summary import Features
from fliperclass.features.vector import FEATURES

__all__ = ["FEATURES", "Features", "Fliper", "combine", "describe", "measure"]
