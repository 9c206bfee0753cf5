"""Solar-like oscillations: whether they are seen, numax and log g. The class of the star plays no part."""

from fliperclass.seismology.analysis import FALSE_ALARM_LIMIT, Seismic, analyse

__all__ = ["FALSE_ALARM_LIMIT", "Seismic", "analyse"]
