"""Surface gravity, radius and mass from the scaling relations, and whether a known star can have a given numax."""

from math import exp, hypot, isnan, log, log10, nan, sqrt
from typing import NamedTuple

import numpy as np

from fliperclass.scaling import DNU_SUN_UHZ, LOGG_SUN, NUMAX_SUN_UHZ, TEFF_SUN_K
from fliperclass.seismology.modes.population import PIVOT_NUMAX_UHZ, Population

DWARF_CORRECTION_ERROR = 0.015  # relative; Δν of dwarfs is not corrected, and models put it off by up to 2%
CATALOG_RADIUS_ERROR = 0.05  # relative; typical of radii from Gaia's parallaxes

# A star is ruled out only by more than the errors of catalogues can explain.
MASS_RANGE_MSUN = (0.3, 12.0)  # oscillating stars have 0.6 to 5, and a radius that is 40% off doubles a mass
LARGEST_LOGG_OFFSET = 1.2  # photometric gravities can be off by 1 dex, and a dwarf's exceeds a giant's by more
# The coolest and hottest stars of Yu et al. 2018 and Sayeed et al. 2025, less a few strays, widened by 500 K.
_LOG_NUMAX = np.log([5.0, 30.0, 100.0, 250.0, 600.0, 2000.0, 4500.0])
_COOLEST_K = (3200.0, 3650.0, 3850.0, 4100.0, 4250.0, 4500.0, 4000.0)
_HOTTEST_K = (5600.0, 6400.0, 6400.0, 6600.0, 7600.0, 7600.0, 6900.0)


class Measured(NamedTuple):
    """A positive quantity."""

    value: float = nan
    relative_error: float = nan

    @property
    def error(self) -> float:
        return self.value * self.relative_error


def gravity(numax: Measured, teff: Measured) -> tuple[float, float]:
    """log g in cgs, and its error."""
    logg = LOGG_SUN + log10(_gravity_sun(numax.value, teff.value))
    return logg, hypot(numax.relative_error, teff.relative_error / 2) / log(10)


def corrected_dnu(dnu: Measured, numax_uhz: float, p_heb: float, population: Population) -> Measured:
    """Δν as the root of the mean density would give it. Both states' corrections count by their probability."""
    if isnan(p_heb):
        return Measured(dnu.value, hypot(dnu.relative_error, DWARF_CORRECTION_ERROR))
    rgb, heb = population.dnu_correction
    x = log(numax_uhz / PIVOT_NUMAX_UHZ)
    as_rgb, as_heb, p_rgb = rgb(x), heb(x), 1 - p_heb
    variance = p_rgb * rgb.scatter**2 + p_heb * heb.scatter**2 + p_rgb * p_heb * (as_heb - as_rgb) ** 2
    return Measured(dnu.value * exp(-p_rgb * as_rgb - p_heb * as_heb), sqrt(dnu.relative_error**2 + variance))


def radius_and_mass(numax: Measured, dnu: Measured, teff: Measured) -> tuple[Measured, Measured]:
    """In solar units, from a corrected Δν."""
    g, density = _gravity_sun(numax.value, teff.value), (dnu.value / DNU_SUN_UHZ) ** 2
    g_error, density_error = hypot(numax.relative_error, teff.relative_error / 2), 2 * dnu.relative_error
    return (
        Measured(g / density, hypot(g_error, density_error)),
        Measured(g**3 / density**2, hypot(3 * g_error, 2 * density_error)),
    )


def mass_from_radius(numax: Measured, radius_rsun: float, teff: Measured) -> Measured:
    error = hypot(numax.relative_error, teff.relative_error / 2, 2 * CATALOG_RADIUS_ERROR)
    return Measured(_gravity_sun(numax.value, teff.value) * radius_rsun**2, error)


def is_ruled_out(numax: Measured, teff_k: float, radius_rsun: float, logg: float) -> bool:
    """Whether a star with this Teff, radius or log g, each NaN if unknown, cannot have this numax.

    A radius overrides log g, which catalogues know less well.
    """
    if teff_k > 0:
        log_numax = log(numax.value)
        if not np.interp(log_numax, _LOG_NUMAX, _COOLEST_K) < teff_k < np.interp(log_numax, _LOG_NUMAX, _HOTTEST_K):
            return True
    g, margin = _gravity_sun(numax.value, teff_k if teff_k > 0 else 5000.0), 1 + 2 * numax.relative_error
    if radius_rsun > 0:
        return not MASS_RANGE_MSUN[0] / margin < g * radius_rsun**2 < MASS_RANGE_MSUN[1] * margin
    return abs(LOGG_SUN + log10(g) - logg) > LARGEST_LOGG_OFFSET


def _gravity_sun(numax_uhz: float, teff_k: float) -> float:
    return numax_uhz / NUMAX_SUN_UHZ * sqrt(teff_k / TEFF_SUN_K)
