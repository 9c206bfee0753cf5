"""From a segment to the numbers that models read."""

from fliperclass.features.measure import combine, measure
from fliperclass.features.summary import Features, Fliper

__all__ = ["Features", "Fliper", "combine", "measure"]
