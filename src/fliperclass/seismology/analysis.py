"""From a detection to the seismic part of a star's row."""

from math import hypot, log, nan, sqrt
from typing import Any

from fliperclass import scaling
from fliperclass.known import DEFAULT_TEFF_ERROR_K
from fliperclass.seismology import modes, stellar
from fliperclass.seismology.detection import Detection, Terms
from fliperclass.seismology.seismic import Seismic
from fliperclass.seismology.stellar import Measured

LEAST_STATE_PROBABILITY = 0.75


def interpret(
    found: Detection,
    teff_k: float = nan,
    teff_err_k: float = nan,
    radius_rsun: float = nan,
    logg: float = nan,
    population: modes.Population | None = None,
) -> Seismic:
    """All that follows from a detection.

    Parameters
    ----------
    found
        As from `detect`.
    teff_k, teff_err_k
        Needed for log g, radius and mass, and of some help with the evolutionary state. The error defaults to 170 K.
    radius_rsun, logg
        What a catalogue says of the star. They never enter the detection, numax or Δν: they show a blend, and the
        radius gives a mass where there is no Δν.
    population
        Takes the place of the shipped constants.
    """
    verdict = found.oscillations, found.refusal, found.detection_snr, found.false_alarm
    if not found.numax > 0:
        return Seismic(*verdict, detection=found)
    numax = Measured(found.numax, found.numax_err / found.numax)
    is_foreign = found.has_second_envelope or stellar.is_ruled_out(numax, teff_k, radius_rsun, logg)
    teff = Measured()  # of the star that oscillates
    values: dict[str, Any] = found.terms._asdict()
    if teff_k > 0 and not is_foreign:
        teff = Measured(teff_k, (teff_err_k if teff_err_k >= 0 else DEFAULT_TEFF_ERROR_K) / teff_k)
        values["logg"], values["logg_err"] = stellar.gravity(numax, teff)
    if found.oscillations == "detected":
        values |= _from_modes(found, numax, teff, radius_rsun, population or modes.shipped())
        values["blend"] = is_foreign
    return Seismic(*verdict, found.numax, found.numax_err, found.numax_source, **values, detection=found)


def _from_modes(
    found: Detection, numax: Measured, teff: Measured, radius_rsun: float, population: modes.Population
) -> dict[str, Any]:
    fit = modes.measure(found, modes.excess_of(found), population)
    p_heb = modes.heb_probability(population, numax.value, fit, teff.value, teff.error)
    state = "heb" if p_heb >= LEAST_STATE_PROBABILITY else "rgb" if 1 - p_heb >= LEAST_STATE_PROBABILITY else ""
    values: dict[str, Any] = {"p_heb": p_heb, "evolutionary_state": state}
    if fit.is_certain:
        dnu = Measured(fit.dnu, fit.relative_error)
        values.update(dnu=dnu.value, dnu_err=dnu.error, epsilon=fit.epsilon)
    else:
        dnu = Measured(float(scaling.dnu_from_numax(numax.value)), scaling.DNU_SCATTER_DEX * log(10))
    amplitude = _radial_amplitude(found.terms, dnu)
    values.update(envelope_amplitude=amplitude.value, envelope_amplitude_err=amplitude.error)
    if teff.value > 0 and fit.is_certain:
        corrected = stellar.corrected_dnu(dnu, numax.value, p_heb, population)
        radius, mass = stellar.radius_and_mass(numax, corrected, teff)
        values.update(radius=radius.value, radius_err=radius.error, mass=mass.value, mass_err=mass.error)
        values["mass_source"] = "dnu"
    elif teff.value > 0 and radius_rsun > 0:
        mass = stellar.mass_from_radius(numax, radius_rsun, teff)
        values.update(mass=mass.value, mass_err=mass.error, mass_source="catalog_radius")
    return values


def _radial_amplitude(terms: Terms, dnu: Measured) -> Measured:
    """The rms in ppm of a radial mode at numax (Kjeldsen et al. 2008)."""
    power_error = hypot(terms.envelope_height_err / terms.envelope_height, dnu.relative_error)
    return Measured(sqrt(terms.envelope_height * dnu.value / scaling.MODES_PER_ORDER), power_error / 2)
