"""Which of a table's columns to read."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fliperclass.errors import InputError
from fliperclass.inputs import names as naming
from fliperclass.inputs.options import NotALightCurve, ReadOptions
from fliperclass.inputs.products import Product, recognise
from fliperclass.lightcurve.samples import FOLDED

_MAY_VARY = ("id", "name", "source", "file", "filename")  # from row to row of one light curve
_STAR_COLUMNS = [key for key in naming.ID_COLUMNS if key not in _MAY_VARY]


class Choice(NamedTuple):
    time: str  # or frequency
    flux: str  # or power
    error: str | None = None
    quality: tuple[str, ...] = ()
    product: Product | None = None  # whose columns the table has
    own_flux: str | None = None  # the flux that we take from that product
    raw: str | None = None
    spare: str | None = None  # the product's next flux, should this one be unusable
    uncorrected: str | None = None
    trends: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    sector: str | None = None
    constant: tuple[str, ...] = ()  # a star or a filter: one light curve has one of each
    numbers: tuple[str, ...] = ()  # all the columns of numbers to read


@lru_cache(maxsize=256)  # a folder holds thousands of files with the same columns
def choose(
    names: tuple[str, ...], named: bool, numeric: bool, is_fits: bool, options: ReadOptions, raw: bool
) -> Choice:
    by_lower, by_key = {name.lower(): name for name in reversed(names)}, naming.keyed(names)
    if "timeoriginal" in by_key and options.time_column is None:
        raise InputError(f"{FOLDED}, or --time-column time_original")
    if product := recognise(set(by_lower)):
        choice = _product_columns(product, names, by_lower, is_fits, options)
    else:
        _check_plausible(names, numeric, options)
        choice = _plain_columns(names, named, options)
    choice = choice if raw else choice._replace(raw=None)
    fluxes = (choice.flux, choice.own_flux, choice.raw, choice.spare, choice.uncorrected, *choice.passed_over)
    numbers = (choice.time, *fluxes, choice.error, *choice.quality, *choice.trends)
    return choice._replace(
        numbers=tuple(dict.fromkeys(filter(None, numbers))),
        sector=next((by_key[key] for key in naming.SECTOR_COLUMNS if key in by_key), None),
        constant=tuple(by_key[key] for key in (*_STAR_COLUMNS, *naming.BAND_COLUMNS) if key in by_key),
    )


def _plain_columns(names: tuple[str, ...], named: bool, options: ReadOptions) -> Choice:
    time = _given(options.time_column, names, "--time-column") or _time(names, named)
    is_spectrum = naming.parse(time).role == "frequency"
    flux = _given(options.flux_column, names, "--flux-column") or _flux(names, named, time, is_spectrum)
    if flux == time:
        raise InputError(f"cannot have {time} as both time and flux: give --time-column and --flux-column")
    by_key = naming.keyed(names)
    quality = tuple(by_key[key] for key in naming.QUALITY_COLUMNS if key in by_key)[:1]
    return Choice(time, flux, _error(names, flux), quality)


def _product_columns(
    product: Product, names: tuple[str, ...], by_lower: dict[str, str], is_fits: bool, options: ReadOptions
) -> Choice:
    def present(wanted: Sequence[str | None]) -> tuple[str, ...]:
        return tuple(by_lower[name] for name in wanted if name in by_lower)

    def first(*wanted: str | None) -> str | None:
        return next(iter(present(wanted)), None)

    # A position is meant for the files without names that lie among these.
    time_column, flux_column = (None if str(c).isdigit() else c for c in (options.time_column, options.flux_column))
    time = _given(time_column, names, "--time-column") or first(product.time) or _time(names, True)
    own_flux, *others = present(product.flux)
    # lightkurve adds a column `flux`, or takes over the archive's. It holds whatever the user has made of the star.
    users_flux = None if is_fits and "flux" in product.flux else first("flux")
    flux = _given(flux_column, names, "--flux-column") or users_flux or own_flux
    choice = Choice(time, flux, _error(names, flux), present(product.quality), product, own_flux, first(product.raw))
    if flux != own_flux:
        return choice._replace(passed_over=() if flux_column else present(product.passed_over))
    choice = choice._replace(error=first(*product.error), trends=present(product.trends))
    if flux_column:
        return choice
    return choice._replace(spare=next(iter(others), None), uncorrected=first(product.uncorrected))


def is_star_table(names: Sequence[str]) -> bool:
    return any(naming.parse(name).key in naming.ID_COLUMNS for name in names)


def _check_plausible(names: tuple[str, ...], numeric: bool, options: ReadOptions) -> None:
    parsed = [naming.parse(name) for name in names]
    keys = {name.key for name in parsed}
    has_axis = any(name.role in ("time", "frequency") for name in parsed) or options.time_column in names
    if is_star_table(names) and (not has_axis or keys & {"label", "classname"}):
        raise NotALightCurve("is a table of stars, not a light curve")
    if len(names) < 2 or not (has_axis or numeric):
        raise NotALightCurve("is not a light curve: it has no columns of time and flux")


def _listing(names: Sequence[str]) -> str:
    return ", ".join(name[:30] for name in names[:12]) + (" ..." if len(names) > 12 else "")


def _given(wanted: str | int | None, names: tuple[str, ...], option: str) -> str | None:
    if wanted is None:
        return None
    wanted = str(wanted)
    for matches in (
        [name for name in names if name == wanted],
        [name for name in names if naming.parse(name).key == naming.parse(wanted).key],
        [name for position, name in enumerate(names, 1) if wanted == str(position)],
    ):
        if len(matches) == 1:
            return matches[0]
    raise InputError(f"has no column {wanted!r} for {option}; its columns, counted from 1, are {_listing(names)}")


def _best(names: Sequence[str], role: str) -> list[str]:
    ranks = {name: parsed.rank for name in names if (parsed := naming.parse(name)).role == role}
    return [name for name, rank in ranks.items() if rank == min(ranks.values())]


def _time(names: tuple[str, ...], named: bool) -> str:
    """Several columns of time say the same thing, so the first will do."""
    found = _best(names, "time") or _best(names, "frequency") if named else [n for n in names if n != naming.INDEX]
    if not found:
        raise InputError(f"has no column that is plainly time: give --time-column (one of {_listing(names)})")
    return found[0]


def _flux(names: tuple[str, ...], named: bool, time: str, is_spectrum: bool) -> str:
    others = [name for name in names if name not in (time, naming.INDEX)]
    if named:
        found = _best(others, "power" if is_spectrum else "flux")
        found = found or [name for name in others if naming.parse(name).role == "" and len(others) <= 2]
    else:
        found = others[:1] if len(others) <= 2 else []  # a third column is the error, or a flag
    if len(found) != 1:
        what = "several columns that could be" if found else "no column that is plainly"
        raise InputError(f"has {what} the flux: give --flux-column (one of {_listing(found or others)})")
    return found[0]


def _error(names: tuple[str, ...], flux: str) -> str | None:
    """The column named after the flux, or a plain `error` straight after it."""
    words = naming.parse(flux).words
    errors = [name for name in names if naming.parse(name).role == "error"]
    namesakes = [
        name for name in errors if len(naming.parse(name).words - words) == 1 and words <= naming.parse(name).words
    ]
    following = [name for name in names[names.index(flux) + 1 :][:1] if name in errors]
    return next(iter(namesakes + following), None)
