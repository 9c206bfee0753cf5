"""From a table, of any format, to the light curve or spectrum that it holds."""

import math
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from operator import or_, sub
from typing import Any

import numpy as np

from fliperclass.errors import InputError
from fliperclass.inputs import names, spectra
from fliperclass.inputs.archive_flux import level, star_flux
from fliperclass.inputs.choice import Choice, choose
from fliperclass.inputs.header import Header, metadata, number
from fliperclass.inputs.limits import check_rows
from fliperclass.inputs.options import ReadOptions
from fliperclass.inputs.products import ANY_FLAG, KEPSEISMIC, KEPSEISMIC_ORIGIN, RANKS
from fliperclass.inputs.tables.base import Columns, Table
from fliperclass.lightcurve import LightCurve, labels
from fliperclass.lightcurve.fluxes import FLUX_UNITS, check_noise
from fliperclass.lightcurve.samples import FOLDED, Samples, checked
from fliperclass.lightcurve.statistics import typical_step
from fliperclass.lightcurve.times import DAYS_IN, infer_mission
from fliperclass.lightcurve.visits import FEWEST_POINTS_PER_VISIT
from fliperclass.metadata import Metadata
from fliperclass.missions import QUALITY_MASKS
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, Floats, Integers

_SAME_RATIO = 1e-5  # the archives keep single precision


def interpret(table: Table, path: str, options: ReadOptions, raw: bool = True) -> LightCurve | Spectrum:
    meta = metadata(table.header, path)
    try:
        if "FoldedLightCurve" in str(table.header.get("CREATOR")) and options.time_column is None:
            raise InputError(FOLDED)
        choice, columns, stitched = _read(table, options, raw)
        meta.flux_column = choice.flux
        if choice.product is None and spectra.is_spectrum(table, choice, columns, options, path):
            return spectra.spectrum(table, choice, columns, options, meta)
        samples = _samples(table, choice, columns, options, meta)
        if stitched is not None:  # the header is that of one sector only
            samples.sectors, samples.from_archive, meta.sector = stitched, False, None
        time_d, flux_ppm, raw_ppm, error_ppm = checked(samples, meta)
    except InputError as error:
        error.star_id = meta.star_id
        raise
    meta.product = meta.product or _product_name(table, choice, time_d, meta.mission)
    return LightCurve.from_ppm(time_d, flux_ppm, meta, raw_ppm, error_ppm)


def check_magnitude(data: LightCurve | Spectrum) -> None:
    """Refuse a curve whose unit is contradicted by a magnitude that became known after it was read."""
    meta = data.meta
    if meta.product not in RANKS and meta.flux_unit and isinstance(data, LightCurve) and not math.isnan(meta.mag):
        check_noise(data.flux_ppm, typical_step(data.time_d) * SECONDS_PER_DAY, meta)


def _read(table: Table, options: ReadOptions, raw: bool) -> tuple[Choice, Columns, Integers | None]:
    """What to read, those columns, and a number for each row's sector if an archive's sectors were stitched."""
    choice = choose(tuple(table.names), table.named, table.numeric, table.format == "FITS", options, raw)
    columns = table.columns(choice.numbers)
    check_rows(len(columns[choice.time]))
    if choice.own_flux is None or choice.own_flux == choice.flux:
        return choice, columns, None
    # A copy of an archive's table with a flux of the user's choosing: see which of the archive's that is.
    flux, own = columns[choice.flux], columns[choice.own_flux]
    for name in choice.passed_over:
        if (sectors := _rescaled(flux, columns[name])) is not None and level(own) > 0:
            choice, columns, _ = _read(table, replace(options, flux_column=choice.own_flux), raw)
            break
    else:
        if (sectors := _rescaled(flux, own)) is None:
            choice = choice._replace(raw=None)
    return choice, columns, sectors if sectors is not None and sectors[-1] else None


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


def _rescaled(first: Floats, second: Floats) -> Integers | None:
    """If one is a multiple of the other in long stretches, as in stitched sectors, the number of each row's stretch."""
    with np.errstate(all="ignore"):
        ratio = first / second
    rows = np.flatnonzero(np.isfinite(ratio))
    ratio = ratio[rows]
    starts = np.flatnonzero(abs(np.diff(ratio, prepend=np.inf)) > _SAME_RATIO * abs(ratio))
    if not 0 < len(starts) <= 1 + len(rows) // FEWEST_POINTS_PER_VISIT:
        return None
    spread = np.maximum.reduceat(ratio, starts) - np.minimum.reduceat(ratio, starts)
    if (spread > _SAME_RATIO * abs(ratio[starts])).any():
        return None
    return rows[starts[1:]].searchsorted(np.arange(len(first)), "right")


def _samples(table: Table, choice: Choice, columns: Columns, options: ReadOptions, meta: Metadata) -> Samples:
    product = choice.product
    samples = Samples(columns[choice.time], columns[choice.flux], columns.get(choice.raw or ""))
    samples.time_unit, samples.origin_jd = labels.time_unit(table.label(choice.time))
    samples.flux_unit = labels.flux_unit(table.label(choice.flux))
    samples.users_flux_unit = options.flux_unit if options.flux_unit in FLUX_UNITS else None
    samples.sectors = _sectors(table, choice)
    samples.naming = names.naming(choice.flux)
    if choice.error and (product or labels.flux_unit(table.label(choice.error)) in (None, samples.flux_unit)):
        samples.error = columns[choice.error]
    if product is not None:
        samples.time_unit = samples.time_unit or "d"
        if choice.flux == choice.own_flux:
            samples.from_archive = table.format == "FITS"
            samples.flux_unit = product.unit if samples.from_archive else samples.flux_unit or product.unit
            if choice.trends or choice.spare or choice.uncorrected:
                meta.flux_column, samples.flux = star_flux(choice, columns)
    elif table.header.get("ORIGIN") == KEPSEISMIC_ORIGIN:
        _kepseismic(table, samples, meta)
    elif table.format == "FITS":
        _time_keywords(table.header, samples)
    if not table.named:
        _check_not_a_counter(samples.flux, choice)
    samples.time_unit = samples.time_unit or (options.time_unit if options.time_unit in DAYS_IN else None)
    if choice.quality:
        samples.quality = _flags(choice, columns)
        samples.mask = product.mask if product and product.mask else _mask(samples, choice, meta)
    return samples


def _kepseismic(table: Table, samples: Samples, meta: Metadata) -> None:
    """Points that were filled in are kept, as the spectrum's window needs them; gaps left empty are flagged 0."""
    meta.product, meta.sector = KEPSEISMIC.name, None
    if table.format == "FITS":
        samples.time_unit, samples.origin_jd, samples.flux_unit = "d", None, KEPSEISMIC.unit
        if (flags := table.flags()) is not None:
            samples.quality, samples.mask = flags == 0, ANY_FLAG
    else:  # an object keeps the header, and often the unit, whatever its user does to the flux
        samples.flux_unit = samples.users_flux_unit or samples.flux_unit


def _time_keywords(header: Header, samples: Samples) -> None:
    samples.time_unit = samples.time_unit or labels.time_unit(str(header.get("TIMEUNIT")))[0]
    if samples.origin_jd is None and (origin := number(header, ("BJDREFI",))) > 0:
        fraction = number(header, ("BJDREFF",))
        samples.origin_jd = origin + (0.0 if math.isnan(fraction) else fraction)


def _check_not_a_counter(flux: Floats, choice: Choice) -> None:
    steps = np.diff(flux[:200])
    if len(steps) > 100 and (steps > 0).all() and np.ptp(np.sort(steps)[10:-10]) < 1e-3 * steps.min():
        raise InputError(
            f"counts evenly upward in {choice.flux}, as no flux does: give --time-column and --flux-column"
        )


def _flags(choice: Choice, columns: Columns) -> Any:
    flags = [_as_bits(columns[name]) if columns[name].dtype.kind == "f" else columns[name] for name in choice.quality]
    if choice.product and choice.product.harmless[1]:
        column, bits = choice.product.harmless
        flags = [
            each & ~bits if name.lower() == column else each for name, each in zip(choice.quality, flags, strict=True)
        ]
    return reduce(or_, flags)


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
        mission = infer_mission(typical_step(times), meta.star_id)
    return QUALITY_MASKS[mission or ("Kepler" if choice.quality[0].lower() == "sap_quality" else "TESS")]


def _product_name(table: Table, choice: Choice, time_d: Floats, mission: str) -> str:
    if choice.product is None:
        return table.format
    if choice.product.name != "SPOC":
        return choice.product.name
    if mission in ("Kepler", "K2"):
        return mission
    first_d = time_d[:6].tolist()
    shortest_d = min(map(sub, first_d[1:], first_d), default=0)
    return "TESS-SPOC" if shortest_d * SECONDS_PER_DAY > 150 else "SPOC"
