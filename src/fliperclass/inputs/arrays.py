"""The checks behind `LightCurve(time, flux, ...)`."""

import math
from typing import Any

import numpy as np

from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import names
from fliperclass.inputs.ids import canonical_id
from fliperclass.inputs.options import DAYS_IN, ReadOptions
from fliperclass.inputs.products import QUALITY_MASKS
from fliperclass.inputs.samples import Samples, light_curve
from fliperclass.inputs.tables.memory import MemoryTable
from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import PLACEHOLDERS, TEFF_RANGE_K, Metadata


def checked_curve(
    time: Any, flux: Any, flux_err: Any, raw_flux: Any, time_unit: str | None, flux_unit: str | None, **star: Any
) -> LightCurve:
    ReadOptions(flux_unit=flux_unit, time_unit=time_unit)
    if flux_unit == "psd" or time_unit not in (None, *DAYS_IN):
        raise UsageError("those are the units of a spectrum, not of a light curve")
    if flux_err is not None and np.ndim(flux_err) == 0:  # one for all points
        flux_err = flux_err * np.ones(np.shape(flux))
    given = {"time": time, "flux": flux, "flux_err": flux_err, "raw_flux": raw_flux}
    table = MemoryTable({name: values for name, values in given.items() if values is not None})
    meta = _metadata(**star)
    try:
        if time is None or flux is None:
            raise InputError("needs both time and flux")
        columns = table.columns(table.names)
        samples = Samples(columns["time"], columns["flux"], raw=columns.get("raw_flux"), error=columns.get("flux_err"))
        stated, samples.origin_jd = names.time_unit(table.label("time"))
        samples.time_unit, samples.flux_unit = stated or time_unit, names.flux_unit(table.label("flux")) or flux_unit
        return light_curve(samples, meta)
    except InputError as error:
        cause = str(error).replace("--flux-unit", "flux_unit").replace("--time-unit", "time_unit")
        raise InputError(f"the light curve {cause}") from error


def _metadata(teff: Any, mag: Any, star_id: str, mission: str) -> Metadata:
    missions = {name.lower(): name for name in (*QUALITY_MASKS, "")}
    if mission.lower() not in missions:
        raise UsageError(f"{mission!r} is not a mission: choose from {', '.join(QUALITY_MASKS)}")
    teff = _scalar(teff.to("K") if hasattr(teff, "to") else teff, "teff")
    if 0 < teff < TEFF_RANGE_K[0]:
        raise UsageError(f"teff is {teff:g}, but must be in kelvin")
    return Metadata(
        star_id=canonical_id(str(star_id)),
        product="arrays",
        mission=missions[mission.lower()],
        flux_column="flux",
        teff=teff if 0 < teff <= TEFF_RANGE_K[1] and teff not in PLACEHOLDERS else math.nan,
        mag=_scalar(mag, "mag"),
    )


def _scalar(value: Any, name: str) -> float:
    if value is None or getattr(value, "mask", False):
        return math.nan
    try:
        return float(getattr(value, "value", value))
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must be one number, not {value!r}") from error
