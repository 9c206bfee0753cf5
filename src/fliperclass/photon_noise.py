"""The noise that a star's magnitude leads one to expect."""

from math import exp, nan, sqrt

from fliperclass.missions import KEPLER_LONG_CADENCE_S

# ln(ppm in one hour) as a polynomial in Tmag, lowest power first (Stassun et al. 2018).
_TESS_TERMS = (3.29685, 0.850021, -0.2850416, 0.03959083, -0.002230802, 4.735084e-5)
_POLYNOMIAL_TMAGS = (5.0, 17.0)  # brighter stars gain nothing, as pointing jitter rules; past 17 the fit diverges


def expected_noise_ppm(mission: str, mag: float, cadence_s: float) -> float:
    """The scatter of one point; NaN where the mission or the magnitude is unknown."""
    if not -2 < mag < 22:
        return nan
    if mission == "TESS":
        tmag = min(max(mag, _POLYNOMIAL_TMAGS[0]), _POLYNOMIAL_TMAGS[1])
        log_ppm = 0.0
        for term in reversed(_TESS_TERMS):
            log_ppm = log_ppm * tmag + term
        fainter = 10 ** (0.4 * max(mag - tmag, 0.0))  # the sky's noise stays, and the star's light falls
        return exp(log_ppm) * fainter * sqrt(3600 / cadence_s)
    if mission in ("Kepler", "K2"):  # Jenkins et al. 2010
        electrons = 3.46e8 * 10 ** (0.4 * (12 - mag))
        variance = electrons + 7e6 * max(1.0, mag / 14) ** 4
        return 1e6 * sqrt(variance * KEPLER_LONG_CADENCE_S / cadence_s) / electrons
    return nan
