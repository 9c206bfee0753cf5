"""Whether a star shows solar-like oscillations, and where. The class of the star plays no part."""

from fliperclass.seismology.detection.result import Cleaned, Detection, Terms
from fliperclass.seismology.detection.verdict import FALSE_ALARM_LIMIT, detect

__all__ = ["FALSE_ALARM_LIMIT", "Cleaned", "Detection", "Terms", "detect"]
