"""From a star's segments to the seismic part of its row."""

from collections.abc import Sequence
from math import nan
from typing import Any

from fliperclass.seismology import stellar
from fliperclass.seismology.detection import detect
from fliperclass.seismology.seismic import Seismic
from fliperclass.seismology.stellar import Measured
from fliperclass.signal import Segment

DEFAULT_TEFF_ERR_K = 170.0  # as in the paper
HEADROOM = 1.5  # a cadence holds the whole envelope if its Nyquist frequency is this many times numax


def analyse(
    segments: Sequence[Segment],
    teff_k: float = nan,
    teff_err_k: float = nan,
    *,
    radius_rsun: float = nan,
    logg: float = nan,
    numax_range: tuple[float, float] | None = None,
) -> Seismic:
    """Test all of a star's segments together for solar-like oscillations, and derive what they tell of the star."""
    found = detect(segments, teff_k, numax_range)
    verdict = found.oscillations, found.refusal, found.detection_snr, found.false_alarm
    if not found.numax > 0:
        return Seismic(*verdict, detection=found)
    numax = Measured(found.numax, found.numax_err / found.numax)
    teff = Measured(teff_k, (teff_err_k if teff_err_k >= 0 else DEFAULT_TEFF_ERR_K) / teff_k)
    is_detected = found.oscillations == "detected"
    is_foreign = found.has_second_envelope or stellar.is_ruled_out(numax, teff_k, radius_rsun, logg)
    values: dict[str, Any] = found.terms._asdict()
    if teff_k > 0 and not is_foreign:
        values["logg"], values["logg_err"] = stellar.gravity(numax, teff)
        if is_detected and radius_rsun > 0:
            mass = stellar.mass_from_radius(numax, radius_rsun, teff)
            values.update(mass=mass.value, mass_err=mass.error, mass_source="catalog_radius")
    return Seismic(
        *verdict,
        found.numax,
        found.numax_err,
        found.numax_source,
        **values,
        blend=is_detected and is_foreign,
        detection=found,
    )
