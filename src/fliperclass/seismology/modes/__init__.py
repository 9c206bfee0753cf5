"""The large separation and the evolutionary state, from the pattern of the modes."""

from fliperclass.seismology.modes.excess import excess_of
from fliperclass.seismology.modes.measurement import Modes, heb_probability, measure
from fliperclass.seismology.modes.population import Population, shipped

__all__ = ["Modes", "Population", "excess_of", "heb_probability", "measure", "shipped"]
