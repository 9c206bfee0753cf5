"""From columns as they were stored to a light curve: good points only, in order, in fixed units."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import kernel
from fliperclass.errors import InputError
from fliperclass.inputs import scales, timing
from fliperclass.inputs.fillers import measured_points
from fliperclass.inputs.limits import check_rows
from fliperclass.inputs.options import DAYS_IN
from fliperclass.inputs.smoothing import running_mean_width
from fliperclass.inputs.visits import split_visits
from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import Metadata
from fliperclass.signal.robust import median, sample
from fliperclass.units import Floats, Integers

LARGEST = 1e30  # no measurement is this large, and its square would overflow single precision
ERROR_SAMPLES = 5


@dataclass(slots=True)
class Samples:
    """Columns of one length, with what is known of their units. None means "not stated"."""

    time: NDArray[Any]
    flux: NDArray[Any]
    time_unit: str | None = None
    origin_jd: float | None = None
    flux_unit: str | None = None
    named_flux: bool = True
    quality: NDArray[Any] | None = None
    mask: int = 0
    raw: NDArray[Any] | None = None
    error: NDArray[Any] | None = None
    sectors: Integers | None = None
    from_archive: bool = False  # its gaps are NaN, never placeholder values


@kernel
def _keep_good(time: Floats, flux: Floats, raw: Floats, quality: Integers, mask: int) -> tuple[Integers, bool, bool]:
    """Move the good points to the front. Gives their rows, whether their times rise, and whether all have `raw`."""
    rows = np.empty(len(time), np.int64)
    count, rising, last, has_raw = np.uint64(0), True, -np.inf, len(raw) > 0
    for row in range(len(time)):
        if abs(time[row]) < LARGEST and abs(flux[row]) < LARGEST and quality[row] & mask == 0:
            rising &= time[row] > last
            last = time[row]
            time[count], flux[count], rows[count] = last, flux[row], row
            if has_raw:
                raw[count] = raw[row]
                has_raw = abs(raw[row]) < LARGEST
            count += np.uint64(1)
    return rows[:count], rising, has_raw


def light_curve(samples: Samples, meta: Metadata) -> LightCurve:
    check_rows(len(samples.time))
    time, flux, raw, rows = _ordered_points(samples)
    if not samples.from_archive and (measured := measured_points(flux)) is not None:
        time, flux, rows, raw = time[measured], flux[measured], rows[measured], None if raw is None else raw[measured]
    if not samples.from_archive and (width := running_mean_width(np.ascontiguousarray(flux, float))):
        raise InputError(f"was smoothed over {width} points, so its noise looks like granulation: give it as observed")

    time_unit = samples.time_unit or scales.infer_time_unit(time)
    if time_unit != "d":
        time *= DAYS_IN[time_unit]
    elif not samples.from_archive:
        time = timing.unrounded(time)
    meta.mission = meta.mission or scales.infer_mission(time, meta.star_id)
    if shift := scales.days_to_btjd(time[0], samples.origin_jd, meta.mission) * (time_unit == "d"):
        time += shift

    unit = samples.flux_unit or scales.infer_flux_unit(flux, samples.named_flux)
    meta.flux_unit, meta.unit_assumed = unit, samples.flux_unit is None and unit != "counts"
    visits = [slice(None)]
    if not samples.from_archive and unit not in scales.PPM_IN:
        visits = split_visits(time, flux, None if samples.sectors is None else samples.sectors[rows])
    errors = [scales.to_ppm(flux[visit], unit) * _typical_error(samples.error, rows[visit]) for visit in visits]
    if raw is not None and not all(_raw_to_ppm(raw[visit]) for visit in visits):
        raw = None
    return LightCurve.from_ppm(time, flux, meta, raw, sorted(errors)[len(errors) // 2])


def _ordered_points(samples: Samples) -> tuple[Floats, Floats, Floats | None, Integers]:
    time, flux = samples.time.astype(np.float64), samples.flux.astype(np.float64)
    raw = np.empty(0) if samples.raw is None else samples.raw.astype(np.float64)
    quality = np.zeros(len(time), np.int64) if samples.quality is None else np.asarray(samples.quality, np.int64)
    rows, rising, has_raw = _keep_good(time, flux, raw, quality, samples.mask)
    if len(rows) == 0:
        raise InputError(_why_empty(samples))
    time, flux, raw = time[: len(rows)], flux[: len(rows)], raw[: len(rows)]
    if rising and (samples.from_archive or not timing.is_crowded(time)):
        return time, flux, raw if has_raw else None, rows
    order = np.lexsort((flux, time))
    if (kept := timing.without_overlaps(time)) is not None:
        order = order[kept[order]]
    first = timing.moments(time[order], flux[order])
    own = ~timing.intruders(time[order[first]])
    raw_means = _means(raw[order], first)[own] if has_raw else None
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


def _raw_to_ppm(raw: Floats) -> bool:
    """In place, if it can be."""
    level = median(sample(raw, 255))  # only its slow changes are used, so a sample will do
    if level > 0:
        raw -= level
        raw *= 1e6 / level
    return level > 0


def _typical_error(error: NDArray[Any] | None, rows: Integers) -> float:
    if error is None:
        return math.nan
    stride = len(rows) // ERROR_SAMPLES + 1
    stated = sorted(value for value in error[rows[stride // 2 :: stride]].tolist() if 0 < value < LARGEST)
    return stated[len(stated) // 2] if stated else math.nan
