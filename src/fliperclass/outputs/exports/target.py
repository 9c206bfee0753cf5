"""A star's starting values for a seismic pipeline."""

from collections.abc import Mapping
from math import hypot, isfinite, log
from typing import Any, NamedTuple, Self

import numpy as np

from fliperclass import scaling
from fliperclass.known import DEFAULT_TEFF_ERROR_K

# Median Gaia colours of the stars in PBjam's own prior (Nielsen et al. 2021), and their scatter about these.
COLOUR_TEFF_K = (4312, 4632, 4813, 5023, 5257, 5727, 6109, 6432)
COLOUR_BP_RP = (1.570, 1.398, 1.332, 1.270, 1.166, 0.861, 0.742, 0.651)
COLOUR_SCATTER = 0.07
CATALOGUE_COLOUR_ERROR = 0.05  # allows for reddening unlike that of the prior's stars


class Target(NamedTuple):
    """Each quantity is a value and its error, NaN where unknown."""

    numax: tuple[float, float]
    dnu: tuple[float, float]
    teff: tuple[float, float]
    logg: tuple[float, float]
    bp_rp: tuple[float, float]

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        numax, numax_err, teff = row["numax"], row["numax_err"], row["teff"]
        dnu = (row["dnu"], row["dnu_err"]) if row["dnu"] > 0 else _typical_dnu(numax, numax_err)
        teff_err = row["teff_err"] if row["teff_err"] > 0 or not isfinite(teff) else DEFAULT_TEFF_ERROR_K
        colour = (row["bp_rp"], CATALOGUE_COLOUR_ERROR) if isfinite(row["bp_rp"]) else _colour(teff, teff_err)
        return cls((numax, numax_err), dnu, (teff, teff_err), (row["logg"], row["logg_err"]), colour)


def _typical_dnu(numax_uhz: float, numax_err_uhz: float) -> tuple[float, float]:
    dnu = float(scaling.dnu_from_numax(numax_uhz))
    shift = float(scaling.dnu_from_numax(numax_uhz + numax_err_uhz)) - dnu
    return dnu, hypot(shift, dnu * scaling.DNU_SCATTER_DEX * log(10))


def _colour(teff_k: float, teff_err_k: float) -> tuple[float, float]:
    red, middle, blue = np.interp([teff_k - teff_err_k, teff_k, teff_k + teff_err_k], COLOUR_TEFF_K, COLOUR_BP_RP)
    return float(middle), hypot(COLOUR_SCATTER, (red - blue) / 2)
