"""A star's name to its best light curves from MAST, kept in a cache."""

import json
import os
import re
import warnings
from contextlib import closing
from pathlib import Path
from typing import Any

from fliperclass.atomic import CACHED, replacing
from fliperclass.errors import InputError
from fliperclass.inputs.content import Content
from fliperclass.inputs.header import metadata, number
from fliperclass.inputs.ids import mission_id_in_name
from fliperclass.inputs.mast_client import Portal
from fliperclass.inputs.reading import CACHE_NAME, TIC_NOTE, read_file
from fliperclass.inputs.selection import has_large_amplitude
from fliperclass.inputs.tables import open_table
from fliperclass.inputs.tables.fits_layout import BLOCK_BYTES
from fliperclass.lightcurve import LightCurve

_TARGET_NAMES = {"TIC": "{}", "KIC": "kplr{:09}", "EPIC": "ktwo{:09}"}  # a padded TIC number finds nothing
_PROVENANCES = {"TIC": ["SPOC", "TESS-SPOC", "QLP"], "KIC": ["Kepler"], "EPIC": ["K2", "EVEREST", "K2SFF"]}
_OBSERVATIONS_PER_REQUEST = 500

# Best first. The group is the sector or campaign, or for Kepler the time stamp that all of a quarter's files share.
# Kepler's and K2's short cadence is a group of its own, as it may cover only a part of the time.
_FILE_NAMES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"tess\d+-s(\d+)-\d+-\d+-s_lc\.fits",
        r"tess\d+-s(\d+)-\d+-\d+-a_fast-lc\.fits",
        r"hlsp_tess-spoc_tess_phot_\d+-s(\d+)_tess_v[\d.]+_lc\.fits",
        r"hlsp_qlp_tess_ffi_s(\d+)-\d+_tess_v[\d.]+_llc\.fits",
        r"kplr\d+-(\d+_[ls])lc\.fits",
        r"hlsp_everest_k2_llc_\d+-c(\d+)_kepler_v[\d.]+_lc\.fits",
        r"hlsp_k2sff_k2_lightcurve_\d+-c(\d+)_kepler_v[\d.]+_llc\.fits",
        r"ktwo\d+-c(\d+)_llc\.fits",
        r"ktwo\d+-c(\d+_s)lc\.fits",
    )
]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / CACHE_NAME


def download_star(star_id: str) -> list[Path]:
    """The best file of each sector. Raises InputError if there is none, or if any cannot be had."""
    catalogue, _, digits = star_id.rpartition(" ")
    folder = cache_folder() / f"{catalogue}{digits}"
    try:
        if catalogue not in _TARGET_NAMES:
            raise InputError("only TIC, KIC and EPIC stars can be looked up at MAST")
        with closing(Portal()) as portal:
            listed = _products(portal, catalogue, int(digits))
            files = _fetched(portal, listed, folder, star_id)
            if catalogue == "EPIC" and any(map(_may_be_damped, files)):
                own = [product for product in listed if str(product.get("productFilename")).startswith("ktwo")]
                files = list(dict.fromkeys(files + _fetched(portal, own, folder, star_id)))
            if not files:
                raise InputError(
                    "MAST has no light curve of this star: it is unknown, or no pipeline has extracted one"
                )
            if catalogue == "TIC":
                try:
                    _note_tic(portal, digits, folder)
                except InputError as error:
                    warnings.warn(f"{star_id}: its Teff is the header's, as the TIC gave none: {error}", stacklevel=1)
    except (InputError, OSError) as error:
        earlier = f"; the files downloaded so far are in {folder}" if any(folder.glob("[!.]*.fits")) else ""
        raise InputError(f"{star_id}: {error}{earlier}") from error
    return files


def _fetched(portal: Portal, products: list[dict[str, Any]], folder: Path, star_id: str) -> list[Path]:
    best = _best_of_each_sector(products, star_id)
    return [file for product in best if (file := _cached(portal, product, folder, star_id))]


def _may_be_damped(file: Path) -> bool:
    """Then the mission's own curve is fetched too, and `best_products` prefers it."""
    try:
        curve = read_file(str(file))
    except InputError:
        return True
    return isinstance(curve, LightCurve) and has_large_amplitude(curve)


def _filtered(**values: list[str]) -> dict[str, Any]:
    return {"columns": "*", "filters": [{"paramName": name, "values": given} for name, given in values.items()]}


def _products(portal: Portal, catalogue: str, star: int) -> list[dict[str, Any]]:
    """By the exact name, never by position: a cone search would return a neighbour."""
    query = _filtered(
        target_name=[_TARGET_NAMES[catalogue].format(star)],
        dataproduct_type=["timeseries", "cube"],
        provenance_name=_PROVENANCES[catalogue],
    )
    ids = [str(row.get("obsid")) for row in portal.rows("Mast.Caom.Filtered", query)]
    return [
        product
        for start in range(0, len(ids), _OBSERVATIONS_PER_REQUEST)
        for product in portal.rows(
            "Mast.Caom.Products", {"obsid": ",".join(ids[start : start + _OBSERVATIONS_PER_REQUEST])}
        )
    ]


def _best_of_each_sector(products: list[dict[str, Any]], star_id: str) -> list[dict[str, Any]]:
    newest_first = sorted(products, key=lambda product: str(product.get("productFilename")), reverse=True)
    best: dict[str, dict[str, Any]] = {}
    for pattern in _FILE_NAMES:
        for product in newest_first:
            name = str(product.get("productFilename"))
            if (match := pattern.fullmatch(name)) and mission_id_in_name(name) == star_id:
                best.setdefault(match[1], product)
    return [best[sector] for sector in sorted(best)]


def _cached(portal: Portal, product: dict[str, Any], folder: Path, star_id: str) -> Path | None:
    """None if the file turns out to be another star's."""
    path, size = folder / product["productFilename"], number(product, ("size",))
    if not _is_whole(path, size):
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path, CACHED) as draft:
            portal.download(str(product.get("dataURI")), draft)
            if not _is_whole(draft, size):
                raise InputError(f"the download of {path.name} from MAST was cut off; try again later")
    with closing(open_table(Content(str(path)))) as table:
        return path if metadata(table.header, str(path)).star_id == star_id else None


def _is_whole(path: Path, listed_size: float) -> bool:
    """MAST's listing may lack the size, or be out of date; then the file must end at a block, and read to its end."""
    if not path.is_file():
        return False
    size = path.stat().st_size
    try:
        content = Content(str(path))
        if not content.is_fits or size == listed_size:
            return content.is_fits
        with closing(open_table(content)) as table:
            table.columns(table.names[:1])
    except InputError:
        return False
    return size % BLOCK_BYTES == 0


def _note_tic(portal: Portal, digits: str, folder: Path) -> None:
    """Kept beside the files, where `read_file` finds it. Headers hold the TIC of their day, or no Teff at all."""
    if not (folder / TIC_NOTE).exists():
        rows = portal.rows("Mast.Catalogs.Filtered.Tic.Rows", _filtered(ID=[digits]))
        row = next((row for row in rows if str(row.get("ID")) == digits), {})
        with replacing(folder / TIC_NOTE, CACHED) as draft:
            draft.write_text(json.dumps({"format": 1, "Teff": row.get("Teff")}))
