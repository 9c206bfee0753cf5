"""Solar-like oscillations: their detection, numax and Δν, and the star's state, gravity, radius and mass."""

from fliperclass.seismology.analysis import interpret
from fliperclass.seismology.detection import FALSE_ALARM_LIMIT, Detection, detect
from fliperclass.seismology.seismic import Seismic

__all__ = ["FALSE_ALARM_LIMIT", "Detection", "Seismic", "detect", "interpret"]
