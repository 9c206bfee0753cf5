"""The light curve, and the checks and repairs that its samples get on the way in, from a file or from arrays."""

from fliperclass.lightcurve.curve import LightCurve

__all__ = ["LightCurve"]
