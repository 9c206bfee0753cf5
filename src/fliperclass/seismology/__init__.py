"""Solar-like oscillations: their detection, numax and Δν, and the star's state, gravity, radius and mass."""

from fliperclass.seismology.analysis import analyse
from fliperclass.seismology.detection import FALSE_ALARM_LIMIT
from fliperclass.seismology.seismic import Seismic

__all__ = ["FALSE_ALARM_LIMIT", "Seismic", "analyse"]
