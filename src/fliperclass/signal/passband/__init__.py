"""The band of frequencies that survived whatever was done to a curve before it came to us."""

from fliperclass.signal.passband.band import Passband
from fliperclass.signal.passband.edges import find_passband

__all__ = ["Passband", "find_passband"]
