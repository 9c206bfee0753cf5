"""The folder in which `pysyd run` works (checked against pySYD 6.10.5)."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from fliperclass.outputs.exports.series import Series
from fliperclass.outputs.exports.target import Target
from fliperclass.star_ids import is_mission_id

# Its default smoothing of 2.5 µHz wipes out a giant's Δν, and a star that it cannot fit ends its whole run.
ONE_STAR = "pysyd run --sp 0.5 --star"
COMMAND = f"xargs -n 1 {ONE_STAR} < info/todo.txt"
FINEST_UHZ = 0.1  # its search for Δν fails on giants with the coarse steps of one sector


def names(star_ids: Sequence[str]) -> list[str]:
    """pySYD's star_info.csv takes only whole numbers: each star's mission number, or else the lowest that is free."""
    wanted = [re.sub(r"\D", "", star_id) if is_mission_id(star_id) else "" for star_id in star_ids]
    owner = {number: place for place, number in reversed(list(enumerate(wanted))) if number}
    free = (str(number) for number in range(1, 2 * len(wanted) + 1) if str(number) not in owner)
    return [number if owner.get(number) == place else next(free) for place, number in enumerate(wanted)]


def check(target: Target) -> None:
    """Any star will do: without a numax, pySYD searches for one."""


def write_star(folder: Path, name: str, series: Series) -> None:
    data = folder / "data"
    data.mkdir(exist_ok=True)
    np.savetxt(data / f"{name}_PS.txt", series.spectrum.T, fmt=("%.10f", "%.7e"))
    if series.curve is not None:
        time_d, flux_ppm = series.curve
        np.savetxt(data / f"{name}_LC.txt", np.column_stack([time_d, 1 + 1e-6 * flux_ppm]), fmt=("%.8f", "%.10f"))


def write_index(folder: Path, targets: Mapping[str, Target]) -> None:
    (folder / "info").mkdir()
    (folder / "results").mkdir()
    (folder / "info" / "todo.txt").write_text("".join(f"{name}\n" for name in targets), encoding="ascii")
    columns = ["star", *(f"{key}{part}" for key in ("numax", "dnu", "teff", "logg") for part in ("", "_err"))]
    rows = [(name, *star.numax, *star.dnu, *star.teff, *star.logg) for name, star in targets.items()]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "info" / "star_info.csv", index=False, float_format="%.6g")
