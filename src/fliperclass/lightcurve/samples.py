"""From columns as they were stored to a light curve's arrays: good points only, in order, in fixed units."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fliperclass.errors import InputError
from fliperclass.lightcurve import fluxes, times, timing
from fliperclass.lightcurve.fillers import measured_points
from fliperclass.lightcurve.gathering import LARGEST, Column, good_rows
from fliperclass.lightcurve.statistics import typical_step
from fliperclass.lightcurve.visits import split_visits
from fliperclass.metadata import Metadata
from fliperclass.robust import median
from fliperclass.units import SECONDS_PER_DAY, Floats, Integers

FOLDED = "is a folded light curve: give the curve before folding"
_ERROR_SAMPLES = 5

Points = tuple[Floats, Floats, Floats | None, float]  # time_d, flux_ppm, raw_ppm, error_ppm


@dataclass(slots=True)
class Samples:
    """Columns of one length, with what is known of their units. None means "not stated"."""

    time: Column
    flux: Column
    raw: Column | None = None
    error: Column | None = None
    time_unit: str | None = None
    origin_jd: float | None = None
    flux_unit: str | None = None  # by the column's label or its format
    users_flux_unit: str | None = None  # counts where the other is missing, or cannot be right
    naming: fluxes.Naming = "flux"
    quality: Column | None = None
    mask: int = 0
    sectors: Integers | None = None
    from_archive: bool = False  # one sector, with exact times, whose gaps are NaN and never placeholder values


def checked(samples: Samples, meta: Metadata) -> Points:
    """Leaves `samples` as they are, and completes `meta`."""
    try:
        return _checked(samples, meta)
    except fluxes.UnitError:
        # A label often outlives the unit that it states, as when lightkurve's flux is rescaled.
        level = median(samples.flux[np.isfinite(samples.flux)].astype(np.float64))
        other = samples.users_flux_unit or ("counts" if fluxes.NORMALISED[0] < level < fluxes.NORMALISED[1] else None)
        if samples.flux_unit is None or other in (None, samples.flux_unit):
            raise
    return _checked(replace(samples, flux_unit=other), meta)


def _checked(samples: Samples, meta: Metadata) -> Points:
    time, flux, raw, rows, rising = _good_points(samples)
    step = math.nan if samples.from_archive and meta.mission else typical_step(time)
    exact = rising and (samples.from_archive or timing.is_as_observed(time, step))
    if not exact and samples.time_unit in (None, "d") and timing.is_folded(time):
        raise InputError(FOLDED)
    if not exact and (not rising or timing.is_crowded(time)):
        time, flux, raw, rows = _in_order(time, flux, raw, rows)
        step = typical_step(time)
    if not samples.from_archive and (measured := measured_points(flux)) is not None:
        time, flux, rows, raw = time[measured], flux[measured], rows[measured], None if raw is None else raw[measured]
        step = typical_step(time)
    time_d, step_d = _in_days(time, step, exact, samples, meta)
    cadence_s = step_d * SECONDS_PER_DAY

    unit, error = samples.flux_unit or samples.users_flux_unit, _typical_error(samples.error, rows)
    meta.flux_unit = unit or fluxes.infer_unit(flux, error, cadence_s, meta, samples.naming)
    meta.unit_assumed = unit is None and meta.flux_unit != "counts"
    visits = [slice(None)]
    if not samples.from_archive and meta.flux_unit not in fluxes.PPM_IN:
        visits = split_visits(time_d, flux, None if samples.sectors is None else samples.sectors[rows])
    if len(visits) == 1:
        error_ppm = fluxes.to_ppm(flux, meta.flux_unit) * error
    else:
        errors = [fluxes.to_ppm(flux[at], meta.flux_unit) * _typical_error(samples.error, rows[at]) for at in visits]
        error_ppm = sorted(errors)[len(errors) // 2]
    for visit in visits:
        if raw is not None and not fluxes.raw_to_ppm(raw[visit]):
            raw = None
    fluxes.check_scatter(flux, meta.flux_unit)
    if not samples.from_archive:
        fluxes.check_noise(flux, cadence_s, meta)
        if error_ppm > 0 and not fluxes.LEAST_SCATTER_PPM < error_ppm < 30 * flux.std():  # left in another unit
            error_ppm = math.nan
    return time_d, flux, raw, error_ppm


def _in_days(time: Floats, step: float, exact: bool, samples: Samples, meta: Metadata) -> tuple[Floats, float]:
    unit = samples.time_unit or times.infer_time_unit(float(time[0]), step)
    step_d = step * times.DAYS_IN[unit]
    meta.mission = meta.mission or times.infer_mission(step_d, meta.star_id)
    if unit != "d":
        return time * times.DAYS_IN[unit], step_d
    if not exact and (mended := timing.unrounded(time, step_d)) is not time:
        time, step_d = mended, typical_step(mended)
    if shift := times.days_to_btjd(float(time[0]), samples.origin_jd, meta.mission):
        time += shift
    return time, step_d


def _good_points(samples: Samples) -> tuple[Floats, Floats, Floats | None, Integers, bool]:
    """Fresh arrays of time, flux and raw flux, the rows that they come from, and whether the times rise."""
    stand_in = samples.flux if samples.raw is None else samples.raw
    kept, rows, rising, has_raw = good_rows(samples.time, samples.flux, stand_in, samples.quality, samples.mask)
    if not (count := len(rows)):
        raise InputError(_why_empty(samples))
    raw = kept[2, :count] if has_raw and samples.raw is not None else None
    return kept[0, :count], kept[1, :count], raw, rows, rising


def _in_order(
    time: Floats, flux: Floats, raw: Floats | None, rows: Integers
) -> tuple[Floats, Floats, Floats | None, Integers]:
    """One point for each moment, from one product."""
    order = np.lexsort((flux, time))
    if (wanted := timing.without_overlaps(time)) is not None:
        order = order[wanted[order]]
    first = timing.moments(time[order], flux[order])
    own = ~timing.intruders(time[order[first]])
    raw_means = None if raw is None else _means(raw[order], first)[own]
    return time[order[first[own]]], _means(flux[order], first)[own], raw_means, rows[order[first[own]]]


def _means(values: Floats, first: Integers) -> Floats:
    return np.add.reduceat(values, first) / np.diff(first, append=len(values))


def _why_empty(samples: Samples) -> str:
    rows = len(samples.time)
    if rows == 0:
        return "is empty: its table has no rows"
    for what, column in (("flux", samples.flux), ("time", samples.time)):
        if not np.isfinite(column).any():
            return f"has no good points: the {what} is NaN or missing in all {rows:,} rows"
    return f"has no good points: each of its {rows:,} rows is NaN or flagged as bad"


def _typical_error(error: Column | None, rows: Integers) -> float:
    if error is None:
        return math.nan
    stride = len(rows) // _ERROR_SAMPLES + 1
    stated = sorted([value for value in error[rows[stride // 2 :: stride]].tolist() if 0 < value < LARGEST])
    return stated[len(stated) // 2] if stated else math.nan
