"""Scaling relations of solar-like stars, shared by the simulator and the seismic analysis.

Frequencies are in µHz, and mass, radius and luminosity in solar units. Amplitudes are those of Kepler's band:
multiply them by TESS_AMPLITUDE_RATIO for TESS. Every function takes numbers or arrays.
"""

from typing import Any

import numpy as np

Values = Any  # a number or an array; the result has the same shape

NUMAX_SUN_UHZ = 3090.0  # Huber et al. 2011
DNU_SUN_UHZ = 135.1
TEFF_SUN_K = 5777.0
LOGG_SUN = 4.438
TESS_AMPLITUDE_RATIO = 0.85  # Campante et al. 2016
HARVEY_NORM = 2 * np.sqrt(2) / np.pi  # gives a term of slope 4 the variance a²
MODES_PER_ORDER = 2.94  # the power of all degrees in one order, over the radial mode's (Chaplin et al. 2011)

# log10 Δν as a parabola in log10 numax, through Yu et al. 2018 and Sayeed et al. 2025, less every star that
# is scored here (tools/fit_modes.py).
DNU_PARABOLA = (0.01565, 0.70563, -0.52399)
DNU_SCATTER_DEX = 0.029
DNU_SLOPE = 0.76  # of that parabola among giants
HEADROOM = 1.5  # a cadence holds the whole envelope if its Nyquist frequency is this many times numax


def numax_uhz(mass: Values, radius: Values, teff_k: Values) -> Values:
    """The frequency of maximum power (Kjeldsen & Bedding 1995)."""
    return NUMAX_SUN_UHZ * mass / radius**2 / (teff_k / TEFF_SUN_K) ** 0.5


def radius_rsun(numax: Values, mass: Values, teff_k: Values) -> Values:
    """The radius at which a star of this mass and temperature has this numax."""
    return (numax_uhz(mass, 1.0, teff_k) / numax) ** 0.5


def dnu_uhz(mass: Values, radius: Values) -> Values:
    """The large separation, from the mean density (Kjeldsen & Bedding 1995)."""
    return DNU_SUN_UHZ * (mass / radius**3) ** 0.5


def dnu_from_numax(numax: Values) -> Values:
    """The large separation of a typical star of unknown mass, good to DNU_SCATTER_DEX."""
    x = np.log10(numax)
    return 10 ** ((DNU_PARABOLA[0] * x + DNU_PARABOLA[1]) * x + DNU_PARABOLA[2])


def logg_from_numax(numax: Values, teff_k: Values) -> Values:
    """log10 of the surface gravity in cm/s²."""
    return LOGG_SUN + np.log10(numax / NUMAX_SUN_UHZ * (teff_k / TEFF_SUN_K) ** 0.5)


def granulation_amplitude_ppm(numax: Values) -> Values:
    """The rms of each of the two granulation terms (Kallinger et al. 2014)."""
    return 3382.0 * numax**-0.609


def granulation_frequencies_uhz(numax: Values) -> tuple[Values, Values]:
    """The knees of the slow and the fast granulation term (Kallinger et al. 2014)."""
    return 0.317 * numax**0.970, 0.948 * numax**0.992


def harvey_psd(frequency: Values, amplitude_ppm: Values, knee_uhz: Values) -> Values:
    """One granulation term, in ppm²/µHz. Its variance is the amplitude squared."""
    return HARVEY_NORM * amplitude_ppm**2 / knee_uhz / (1 + ((frequency / knee_uhz) ** 2) ** 2)


def granulation_psd(frequency: Values, numax: Values) -> Values:
    """Both granulation terms, in ppm²/µHz, before exposure smearing."""
    amplitude = granulation_amplitude_ppm(numax)
    slow, fast = granulation_frequencies_uhz(numax)
    return harvey_psd(frequency, amplitude, slow) + harvey_psd(frequency, amplitude, fast)


def envelope_fwhm_uhz(numax: Values) -> Values:
    """The width of the oscillation envelope: Mosser et al. 2012 in giants, rising to numax / 2 in dwarfs."""
    dwarf = np.clip(np.log10(numax / 300.0), 0.0, 1.0)
    return (1 - dwarf) * 0.66 * numax**0.88 + dwarf * numax / 2


def envelope_height(numax: Values) -> Values:
    """The height of a red giant's smoothed envelope, in ppm²/µHz (Mosser et al. 2012)."""
    return 2.03e7 * numax**-2.38


def radial_amplitude_ppm(radius: Values, teff_k: Values) -> Values:
    """The rms of the strongest radial mode (Chaplin et al. 2011). It fades to 0 at the instability strip."""
    t = teff_k / TEFF_SUN_K
    red_edge_k = 8907.0 * (radius**2 * t**4) ** -0.093
    beta = np.maximum(1 - np.exp((teff_k - red_edge_k) / 1550.0), 0.0)
    return 2.5 * beta * radius**1.85 * t**0.57


def smearing(frequency: Values, cadence_s: float) -> Values:
    """The factor by which an exposure of this length shrinks an amplitude. Square it for power."""
    return np.sinc(frequency * (cadence_s * 1e-6))
