"""Choose stars from a result table, read them again, and write a tool's folder whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import Catalog, read_labels
from fliperclass.outputs.exports import pbjam, pysyd
from fliperclass.outputs.exports.series import whole_series
from fliperclass.outputs.exports.target import Target
from fliperclass.parallel import ordered_map
from fliperclass.pipeline import reanalyse
from fliperclass.results import read_results, write_table
from fliperclass.seismology.fitted_data import sound_segments

TOOLS = {"pysyd": pysyd, "pbjam": pbjam}
INDEX = "stars.csv"
_PROBABILITY = "p_solar_like"
_FROM_CATALOG = ("teff", "teff_err", "bp_rp")


def export(
    results: str | os.PathLike[str] | pd.DataFrame,
    to: str,
    output: str | os.PathLike[str],
    *,
    min_probability: float | None = None,
    labels: Any = None,
    catalog: Any = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Lay out the stars whose oscillations were detected as pySYD or PBjam reads them.

    Parameters
    ----------
    results
        A result table, or its file. The light curves are read again from the files that it names.
    to
        "pysyd" or "pbjam".
    output
        A new or empty folder.
    min_probability
        Take instead the stars that are at least so likely to be solar-like.
    labels
        A file or table such as the report saves. Take instead the stars that it labels `solar_like`.
    catalog
        Fills in the `teff`, `teff_err` (K) and `bp_rp` that the results lack.
    jobs
        The number of processes; by default, one per core.

    Returns
    -------
    pandas.DataFrame
        A row per chosen star: `star_id`, its `name` in the tool, and a `message` that is empty unless the star had to
        be left out.

    Examples
    --------
    >>> fliperclass.export("stars.csv", "pysyd", "seismic/")  # doctest: +SKIP
    """
    if to not in TOOLS:
        raise UsageError(f"cannot export to {to!r}: choose {' or '.join(TOOLS)}")
    table = _chosen(read_results(results), min_probability, labels)
    rows = _completed(table, catalog).to_dict("records")
    index = pd.DataFrame({"star_id": table["star_id"], "name": TOOLS[to].names(list(table["star_id"]))})
    with _drafting(Path(output)) as draft:
        work = list(zip(index["name"], rows, strict=True))
        index["message"] = list(ordered_map(partial(_write_star, to, draft), work, jobs))
        written = index["message"] == ""
        if not written.any():
            raise UsageError(f"no star could be exported. {index['star_id'][0]}: {index['message'][0]}")
        targets = {name: Target.from_row(row) for (name, row), good in zip(work, written, strict=True) if good}
        TOOLS[to].write_index(draft, targets)
        index["name"] = index["name"].where(written, "")
        write_table(index, draft / INDEX)
    return index


def _chosen(table: pd.DataFrame, min_probability: float | None, labels: Any) -> pd.DataFrame:
    if labels is not None and min_probability is not None:
        raise UsageError("choose the stars by labels or by a minimum probability, not both")
    if labels is not None:
        chosen = read_labels(labels).lookup(table["star_id"])["label"] == "solar_like"
        lack = "no star of the results is labelled solar_like"
    elif min_probability is None:
        chosen, lack = table["oscillations"] == "detected", "no star has detected oscillations; see --min-probability"
    elif _PROBABILITY not in table:
        raise UsageError(f"the results have no column {_PROBABILITY!r}")
    elif 0 <= min_probability <= 1:
        chosen, lack = table[_PROBABILITY] >= min_probability, f"no {_PROBABILITY} reaches {min_probability:g}"
    else:
        raise UsageError(f"the minimum probability must be from 0 to 1, not {min_probability}")
    if not chosen.any():
        raise UsageError(f"nothing to export: {lack}")
    return table[chosen].reset_index(drop=True)


def _completed(table: pd.DataFrame, catalog: Any) -> pd.DataFrame:
    if catalog is not None:
        for column, values in Catalog.read(catalog, columns=_FROM_CATALOG).lookup(list(table["star_id"])).items():
            table[column] = np.where(table[column].isna(), values, table[column])
    return table


def _write_star(to: str, folder: Path, work: tuple[str, dict[str, Any]]) -> str:
    """Returns why the star was left out, if it was."""
    name, row = work
    try:
        TOOLS[to].check(Target.from_row(row))
        star = reanalyse(row)
        segments = sound_segments(star.segments, star.seismic.detection)
        TOOLS[to].write_star(folder, name, whole_series(segments, row["numax"], TOOLS[to].FINEST_UHZ))
    except InputError as error:
        return str(error)
    return ""


@contextmanager
def _drafting(folder: Path) -> Iterator[Path]:
    """A tool writes its results into this folder, so one that holds anything is never reused."""
    is_new = not folder.exists()
    if not is_new and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is already in use: give a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as draft:
            yield Path(draft)
            for entry in sorted(Path(draft).iterdir()):
                entry.rename(folder / entry.name)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
