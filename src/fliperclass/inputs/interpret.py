"""From a table, of any format, to the light curve or spectrum that it holds."""

import math
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any

import numpy as np

from fliperclass.errors import InputError
from fliperclass.inputs import names, scales, spectra
from fliperclass.inputs.choice import Choice, choose
from fliperclass.inputs.header import metadata, number
from fliperclass.inputs.options import CURVE_UNITS, DAYS_IN, ReadOptions
from fliperclass.inputs.products import ANY_FLAG, KEPSEISMIC, KEPSEISMIC_ORIGIN, QUALITY_MASKS
from fliperclass.inputs.samples import Samples, light_curve
from fliperclass.inputs.tables.base import Batch, Table
from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import Metadata
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, Floats, Integers


def interpret(table: Table, path: str, options: ReadOptions, raw: bool = True) -> LightCurve | Spectrum:
    meta = metadata(table.header, path)
    try:
        choice, columns = _read(table, options, raw)
        meta.flux_column = choice.flux
        if choice.product is None and spectra.is_spectrum(table, choice, columns, options, path):
            return spectra.spectrum(table, choice, columns, options, meta)
        meta.crowdsap = number(table.header if table.table_header is None else table.table_header, "CROWDSAP")
        curve = light_curve(_samples(table, choice, columns, options, meta), meta)
        meta.product = meta.product or _product_name(table, choice, curve)
    except InputError as error:
        error.star_id = meta.star_id
        raise
    return curve


def _read(table: Table, options: ReadOptions, raw: bool) -> tuple[Choice, Batch]:
    choice = choose(tuple(table.names), table.named, table.numeric, options, raw)
    wanted = [choice.time, choice.flux, choice.error, *choice.quality, choice.raw, choice.trend]
    if choice.own_flux is None or choice.own_flux == choice.flux:
        return choice, table.columns([name for name in wanted if name])

    # A copy of an archive's table with a flux of the user's choosing: see which of the archive's that is.
    columns = table.columns([name for name in (*wanted, choice.own_flux, *choice.passed_over) if name])
    if any(_proportional(columns[choice.flux], columns[name]) for name in choice.passed_over):
        return _read(table, replace(options, flux_column=choice.own_flux), raw)
    if choice.raw and not _proportional(columns[choice.flux], columns[choice.own_flux]):
        return choice._replace(raw=None), columns
    return choice, columns


def _sectors(table: Table, choice: Choice) -> Integers | None:
    """A number for each row's sector, where a column names them. Refuses a mix of stars or of filters."""
    if not (names := [name for name in (choice.sector, *choice.constant) if name]):
        return None
    batches = list(table.batches([], names))
    cells = {name: [cell for batch in batches for cell in batch[name].to_pylist()] for name in names}
    for name in choice.constant:
        if len(values := sorted({cell.strip() for cell in set(cells[name]) if cell} - {""})) > 1:
            raise InputError(f"mixes light curves, with {values[0]} and {values[1]} in {name}: give each its own table")
    return np.unique([cell or "" for cell in cells[choice.sector]], return_inverse=True)[1] if choice.sector else None


def _proportional(first: Floats, second: Floats) -> bool:
    with np.errstate(all="ignore"):
        ratio = first / second
    ratio = ratio[np.isfinite(ratio)]
    return len(ratio) > 0 and bool(np.ptp(ratio) <= 1e-5 * abs(ratio[0]))


def _samples(table: Table, choice: Choice, columns: Batch, options: ReadOptions, meta: Metadata) -> Samples:
    product = choice.product
    samples = Samples(columns[choice.time], columns[choice.flux], raw=columns.get(choice.raw or ""))
    samples.time_unit, samples.origin_jd = names.time_unit(table.label(choice.time))
    samples.flux_unit = names.flux_unit(table.label(choice.flux))
    samples.sectors = _sectors(table, choice)
    samples.named_flux = names.parse(choice.flux).role == "flux"
    if choice.error and (product or _same_unit(table, choice.error, samples.flux_unit)):
        samples.error = columns[choice.error]
    if product is None and table.header.get("ORIGIN") == KEPSEISMIC_ORIGIN:
        return _kepseismic(table, samples, meta)
    if product is not None:
        samples.time_unit = samples.time_unit or "d"
        if choice.flux == choice.own_flux:
            samples.flux_unit, samples.from_archive = product.unit, table.format == "FITS"
        if choice.trend:
            samples.flux = _without_trend(samples.flux, columns[choice.trend])
            meta.flux_column = f"{choice.flux}-{choice.trend}+median({choice.trend})"
    elif table.table_header is not None:
        _time_keywords(table, samples)
    if not table.named:
        _check_not_a_counter(samples.flux, choice)
    samples.time_unit = samples.time_unit or (options.time_unit if options.time_unit in DAYS_IN else None)
    samples.flux_unit = samples.flux_unit or (options.flux_unit if options.flux_unit in CURVE_UNITS else None)
    if choice.quality:
        samples.quality = _flags([columns[name] for name in choice.quality])
        samples.mask = product.mask if product and product.mask else _mask(samples, choice, meta)
    return samples


def _same_unit(table: Table, error: str, flux_unit: str | None) -> bool:
    return names.flux_unit(table.label(error)) in (None, flux_unit)


def _kepseismic(table: Table, samples: Samples, meta: Metadata) -> Samples:
    """Points that were filled in are kept, as the spectrum's window needs them; gaps left empty are flagged 0."""
    meta.product, meta.sector = KEPSEISMIC.name, None
    samples.time_unit, samples.origin_jd, samples.flux_unit = "d", None, KEPSEISMIC.unit
    if (flags := table.flags()) is not None:
        samples.quality, samples.mask = flags == 0, ANY_FLAG
    return samples


def _time_keywords(table: Table, samples: Samples) -> None:
    for header in filter(None, (table.table_header, table.header)):
        samples.time_unit = samples.time_unit or names.time_unit(str(header.get("TIMEUNIT")))[0]
        if samples.origin_jd is None and (origin := number(header, "BJDREFI")) > 0:
            fraction = number(header, "BJDREFF")
            samples.origin_jd = origin + (0.0 if math.isnan(fraction) else fraction)


def _without_trend(flux: Floats, trend: Floats) -> Floats:
    finite = trend[np.isfinite(trend)]
    return flux - trend + (float(np.median(finite)) if len(finite) else math.nan)


def _check_not_a_counter(flux: Floats, choice: Choice) -> None:
    steps = np.diff(flux[:200])
    if len(steps) > 100 and (steps > 0).all() and np.ptp(np.sort(steps)[10:-10]) < 1e-3 * steps.min():
        raise InputError(
            f"counts evenly upward in {choice.flux}, as no flux does: give --time-column and --flux-column"
        )


def _flags(columns: list[Any]) -> Integers:
    return reduce(or_, [_as_bits(flags) if flags.dtype.kind == "f" else flags.astype(np.int64) for flags in columns])


def _as_bits(flags: Floats) -> Integers:
    """A blank flag is no flag. lightkurve's CSV files spell flags in binary digits, as their FITS headers ask."""
    flagged = np.flatnonzero(np.isfinite(flags) & (flags != 0))
    values, which = np.unique(flags[flagged].clip(-1, 1e30), return_inverse=True)
    digits = [f"{Decimal(f'{value:.15g}'):.0f}" for value in values[:1000]]
    is_binary = len(values) == len(digits) and set("".join(digits)) == {"0", "1"}
    bits = np.zeros(len(flags), np.int64)
    bits[flagged] = (np.array([int(value, 2) for value in digits]) if is_binary else values.clip(max=2**62))[which]
    return bits


def _mask(samples: Samples, choice: Choice, meta: Metadata) -> int:
    """The mission's own, where the flags may be a mission's."""
    if choice.quality[0].lower() == "catflags":  # ZTF's
        return ANY_FLAG
    mission = meta.mission
    if not mission:
        times = np.unique(samples.time[np.isfinite(samples.time)]) * DAYS_IN[samples.time_unit or "d"]
        mission = scales.infer_mission(times, meta.star_id)
    return QUALITY_MASKS[mission or ("Kepler" if choice.quality[0].lower() == "sap_quality" else "TESS")]


def _product_name(table: Table, choice: Choice, curve: LightCurve) -> str:
    if choice.product is None:
        return table.format
    if choice.product.name != "SPOC":
        return choice.product.name
    if curve.meta.mission in ("Kepler", "K2"):
        return curve.meta.mission
    shortest_d = min((later - earlier for earlier, later in pairwise(curve.time_d[:6].tolist())), default=0)
    return "TESS-SPOC" if shortest_d * SECONDS_PER_DAY > 150 else "SPOC"
