"""The parts of fit_seismology.py and score_seismology.py: the stars, what is done to them, the fit and the figures."""
