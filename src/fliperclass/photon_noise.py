"""The noise that a star's magnitude leads one to expect."""

from math import exp, nan, sqrt

# ln(ppm in one hour) as a polynomial in Tmag, lowest power first (Stassun et al. 2018).
_TESS_TERMS = (3.29685, 0.850021, -0.2850416, 0.03959083, -0.002230802, 4.735084e-5)
_KEPLER_LONG_CADENCE_S = 1765.5


def expected_noise_ppm(mission: str, mag: float, cadence_s: float) -> float:
    """The scatter of one point; NaN where the mission or the magnitude is unknown."""
    if not -2 < mag < 22:
        return nan
    if mission == "TESS":
        tmag = max(mag, 5.0)  # brighter stars gain nothing: pointing jitter rules
        return exp(sum(term * tmag**power for power, term in enumerate(_TESS_TERMS))) * sqrt(3600 / cadence_s)
    if mission in ("Kepler", "K2"):  # Jenkins et al. 2010
        electrons = 3.46e8 * 10 ** (0.4 * (12 - mag))
        variance = electrons + 7e6 * max(1.0, mag / 14) ** 4
        return 1e6 * sqrt(variance * _KEPLER_LONG_CADENCE_S / cadence_s) / electrons
    return nan
