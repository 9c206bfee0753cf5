"""The parts of fit_seismology.py: the stars, the fit of the constants, and the figures."""
