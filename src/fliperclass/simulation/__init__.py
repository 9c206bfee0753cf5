"""Simulated TESS light curves. `stars` draws the stars from `signals`, and `instrument` observes them."""

from fliperclass.simulation.instrument.observation import Observation, Observed, draw_observation
from fliperclass.simulation.instrument.observe import observe
from fliperclass.simulation.instrument.real import add_systematics, as_seen_by_tess
from fliperclass.simulation.stars import LABELS, draw_star, star_from_fourier_terms, star_from_modes, star_from_numax
from fliperclass.simulation.stars.radial import FourierTerms
from fliperclass.simulation.stars.star import SimulatedStar

__all__ = [
    "LABELS",
    "FourierTerms",
    "Observation",
    "Observed",
    "SimulatedStar",
    "add_systematics",
    "as_seen_by_tess",
    "draw_observation",
    "draw_star",
    "observe",
    "star_from_fourier_terms",
    "star_from_modes",
    "star_from_numax",
]
