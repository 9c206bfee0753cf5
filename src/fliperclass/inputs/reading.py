"""One file to its light curve or spectrum."""

import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from fliperclass.errors import InputError
from fliperclass.inputs.choice import is_star_table
from fliperclass.inputs.content import Content
from fliperclass.inputs.header import stellar_value
from fliperclass.inputs.ids import file_name, mission_id_in_name
from fliperclass.inputs.interpret import interpret
from fliperclass.inputs.options import NO_OPTIONS, NotALightCurve, ReadOptions
from fliperclass.inputs.tables import Table, open_table
from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import TEFF_RANGE_K, Metadata
from fliperclass.spectrum import Spectrum

Opened = TypeVar("Opened")

CACHE_NAME, TIC_NOTE = "fliperclass-mast", ".tic.json"

_PACKED = r"(\.(gz|bz2|xz))?$"
_FITS = re.compile(rf"\.(fits?|fts){_PACKED}", re.IGNORECASE)
_DATA = re.compile(rf"\.(csv|tsv|ecsv|txt|dat|tbl|tab|asc|lc|pow|psd|parquet|pq){_PACKED}", re.IGNORECASE)
_OTHER = re.compile(
    r"\.(md|rst|py|pyc|ipynb|sh|bat|html?|css|js|json|ya?ml|toml|xml|log|tex|pdf|png|jpe?g|svg|gif"
    rf"|zip|tar|tgz|xlsx?|docx?|npz|npy|pkl|h5|sqlite|part|crdownload){_PACKED}",
    re.IGNORECASE,
)


def read(
    path: str | os.PathLike[str],
    *,
    time_column: str | None = None,
    flux_column: str | None = None,
    flux_unit: str | None = None,
    time_unit: str | None = None,
) -> LightCurve | Spectrum:
    """Read the light curve, or the ready-made power spectrum, in a file or at a URL.

    The options settle what a file does not say. Where one is needed, the InputError names it.

    Parameters
    ----------
    path : str or path-like
        FITS, Parquet or text, packed or not.
    time_column, flux_column : str, optional
        A name, or a position from 1.
    flux_unit : str, optional
        counts, relative, ppm, ppt, percent, mag or mmag; for a spectrum, psd (ppm²/µHz).
    time_unit : str, optional
        d, h, min, s or Ms; for a spectrum, uHz, mHz, Hz or c/d.

    Returns
    -------
    LightCurve or Spectrum
        In days and ppm, or in µHz and ppm²/µHz. Its `meta` holds what the header says of the star.

    Examples
    --------
    >>> read("examples/sim340_000000.fits").meta.flux_column
    'PDCSAP_FLUX'
    """
    return read_file(os.fspath(path), ReadOptions(time_column, flux_column, flux_unit, time_unit))


def read_file(
    path: str, options: ReadOptions = NO_OPTIONS, *, raw: bool = True, table: Table | None = None
) -> LightCurve | Spectrum:
    """Without `raw`, the uncorrected flux is left unread, to save time. `table` is what `opened_ahead` gave."""
    name = file_name(path)
    try:
        if table is None:
            if other := _OTHER.search(name):
                raise NotALightCurve(f"is a .{other[1]} file, not a light curve in FITS, Parquet or text")
            table = _open(Content(path), name)
        try:
            data = interpret(table, path, options, raw)
        except NotALightCurve as error:
            if mission_id_in_name(name) and _DATA.search(name) and not is_star_table(table.names):
                raise InputError(f"{error}; its download may have failed") from error
            raise
        finally:
            table.close()
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise
    if CACHE_NAME in path:
        _take_tic_teff(data.meta, Path(path).with_name(TIC_NOTE))
    return data


def opened_ahead(paths: Sequence[str]) -> list[Table | None]:
    """The table of each local FITS file, or None. Whatever is wrong with a file is left for `read_file` to say."""
    contents = [_or_none(Content, path) if path.endswith(".fits") else None for path in paths]
    return [_or_none(open_table, content) if content and content.is_fits else None for content in contents]


def _or_none(step: Callable[[Any], Opened], source: Any) -> Opened | None:
    try:
        return step(source)
    except Exception:
        return None


def _take_tic_teff(meta: Metadata, note: Path) -> None:
    """A star that was downloaded by name has the TIC's temperature beside its files."""
    with suppress(OSError, ValueError):
        if (teff := stellar_value(json.loads(note.read_bytes()), ("Teff",), TEFF_RANGE_K)) > 0:
            meta.teff, meta.teff_source = teff, "catalog"


def _open(content: Content, name: str) -> Table:
    """A file whose name promises data is at fault if it holds none. Any other is just something else."""
    if not content.is_fits and _FITS.search(name):
        cause = (
            "cut short" if b"SIMPLE  =".startswith(content.start) else "not a FITS file; its download may have failed"
        )
        raise InputError(f"is {cause if content.start else 'empty'}")
    try:
        return open_table(content)
    except InputError as error:
        if content.is_fits or _DATA.search(name):
            raise
        raise NotALightCurve(str(error)) from error
