"""The kinds of variation that stars are built from. Each gives its mean over every exposure of a grid, in ppm."""

from fliperclass.simulation.signals.activity import Flares, Spots
from fliperclass.simulation.signals.coherent import Cycle, Modes
from fliperclass.simulation.signals.grid import Blend, Grid, Logarithmic, Signal
from fliperclass.simulation.signals.stochastic import DampedModes, Harvey, RedNoise

__all__ = [
    "Blend",
    "Cycle",
    "DampedModes",
    "Flares",
    "Grid",
    "Harvey",
    "Logarithmic",
    "Modes",
    "RedNoise",
    "Signal",
    "Spots",
]
