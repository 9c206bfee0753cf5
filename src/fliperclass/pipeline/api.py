"""The calls that users and the other commands make."""

import json
import os
from collections.abc import Iterator, Mapping
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fliperclass.analysis import Analysis
from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import ReadOptions
from fliperclass.known import KnownParameters
from fliperclass.models import SHIPPED_MODELS, Model, load_model
from fliperclass.models.files import ModelLike
from fliperclass.pipeline.grouping import StarData, read_stars, stars
from fliperclass.pipeline.run import table_of
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import Source
from fliperclass.pipeline.steps import Inspection, classified, problems_of
from fliperclass.results import files_of
from fliperclass.results.columns import INPUT_PREFIX

if TYPE_CHECKING:
    import pandas

_STAND_IN = "TIC 1"  # for a row's own id, which a catalogue might refuse or pass over, such as "mean" or "1e5"


def classify(
    inputs: Any,
    *,
    catalog: Any = None,
    teff: float | None = None,
    model: ModelLike | None = None,
    output: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    per_file: bool = False,
    draws: int = 0,
    scheduler: Any = None,
    progress: bool = False,
    time_column: str | None = None,
    flux_column: str | None = None,
    flux_unit: str | None = None,
    time_unit: str | None = None,
) -> "pandas.DataFrame":
    """Classify light curves, and return the same table as `fliperclass classify`: one row per star.

    Parameters
    ----------
    inputs
        A file, folder, glob, "@list.txt", URL or star's name; a `LightCurve` or `Spectrum`; a lightkurve curve or
        collection; an astropy TimeSeries; or a list of any of these.
    catalog : path or table, optional
        An id column and any of teff, teff_err, mag, radius and logg. It overrides the files' headers.
    teff : float, optional
        The effective temperature in K, if the inputs are one star. It overrides the catalogue.
    model : str, path or model, optional
        "survey" (the default), "paper", "paper-kepler", a model file or a loaded model.
    output : path, optional
        A .csv, .ecsv, .parquet or .fits file to write as well. With it, an interrupted call can go on.
    jobs : int, optional
        Processes to use; by default, one for each core.
    per_file : bool
        Give each file a row, instead of each star.
    draws : int
        Monte Carlo draws per star, for the column `stability`.
    scheduler : optional
        The address of a Dask scheduler, or a Dask cluster or client, to run on.
    progress : bool
        Show a progress bar.
    time_column, flux_column, flux_unit, time_unit : str, optional
        What a file does not say; see `read`.

    Returns
    -------
    pandas.DataFrame
        A star that cannot be classified gets a row whose `status` is "error" and whose `message` says why.

    Raises
    ------
    UsageError
        If the call itself is wrong, or no light curve is found.

    Examples
    --------
    >>> table = fliperclass.classify("sector14/", catalog="tic.csv")
    >>> table[table.oscillations == "detected"][["star_id", "numax", "dnu", "mass"]]
    """
    options = ReadOptions(time_column=time_column, flux_column=flux_column, flux_unit=flux_unit, time_unit=time_unit)
    settings = Settings.of(model, catalog, options, per_file, draws, teff)
    target = None if output is None else Path(output)
    return table_of(inputs, settings, output=target, jobs=jobs, scheduler=scheduler, progress=progress)


def inspect(
    inputs: Any,
    *,
    catalog: Any = None,
    teff: float | None = None,
    model: ModelLike | None = None,
    per_file: bool = False,
    draws: int = 0,
    **read_options: Any,
) -> Iterator[Inspection]:
    """Classify star by star, as `classify` does, and keep what each row was made from."""
    settings = Settings.of(model, catalog, ReadOptions(**read_options), per_file, draws, teff)
    for star in stars(inputs, settings.options, per_file):
        yield _inspect(star, settings)


def reanalyse(row: Mapping[str, Any]) -> Analysis:
    """Read a result row's files again, with the options and stellar parameters that it records. No model is loaded.

    Raises InputError if they have all moved, or if one that the row used has gone bad.
    """
    star = _read_again(row)
    known = KnownParameters.of([data.meta for data in star.data], _recorded(row))
    analysis = Analysis(row["star_id"], star.data, known)
    analysis.class_name, problems = row["class_name"], problems_of(star, analysis)
    if not analysis.data or (problems and "file_failed" not in row["flags"]):
        raise InputError("; ".join(problems))
    return analysis


def reinspect(row: Mapping[str, Any], model: ModelLike | None = None) -> Inspection:
    """Classify a result row's files again, with the options and catalogue values that the row records.

    If they have all moved, the new row is an error that says so.
    """
    loaded = model_of(row) if model is None else load_model(model)
    known = {name: row.get(INPUT_PREFIX + name, nan) for name in loaded.description.extra_columns} | _recorded(row)
    catalog = {"star_id": [_STAND_IN]} | {name: [value] for name, value in known.items()}
    found = _inspect(_read_again(row), Settings.of(loaded, catalog, _options_of(row)))
    found.row["star_id"] = row["star_id"]
    if found.analysis:
        found.analysis.star_id = row["star_id"]
    return found


def _recorded(row: Mapping[str, Any]) -> dict[str, float]:
    """A row's stellar parameters, as a catalogue would give them."""
    known = {name: row[name] for name in ("mag", "teff_err", "bp_rp")}
    known |= {name: row.get(f"catalog_{name}", nan) for name in ("radius", "logg")}
    return known | {"teff": nan if row["teff_source"] == "header" else row["teff"]}


def _options_of(row: Mapping[str, Any]) -> ReadOptions:
    return ReadOptions(**json.loads(row["read_options"] or "{}"))


def _read_again(row: Mapping[str, Any]) -> StarData:
    group = [Source(path, True, 0, 0) for path in files_of(row)]
    parts = list(read_stars([group], _options_of(row)))
    errors = [error for part in parts for error in part.errors] if group else ["it was not read from a file"]
    return StarData(_STAND_IN, group, [data for part in parts for data in part.data], errors)


def model_of(row: Mapping[str, Any]) -> Model:
    """The model that a result row names. Raises UsageError if it cannot be found."""
    name = row["model_file"] or row["model"].rpartition(" ")[0]
    if not row["model_file"] and name not in SHIPPED_MODELS:
        raise UsageError(f"the table does not say where its model {row['model']!r} is: give it with --model")
    return load_model(name)


def _inspect(star: StarData, settings: Settings) -> Inspection:
    return classified([star], settings)[0]
