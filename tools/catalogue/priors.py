"""What stars are like at a given numax. Every star whose light curve is at hand is left out of the catalogues."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

from catalogue.stars import Case
from fliperclass import scaling
from fliperclass.seismology.modes.measurement import log_power
from fliperclass.seismology.modes.pattern import PARAMETERS
from fliperclass.seismology.modes.population import GIANT_LIMIT_UHZ, PIVOT_NUMAX_UHZ, PIVOT_TEFF_K, Kinds, Relation

DWARF_KNOTS_UHZ = (300.0, 600.0, 1000.0, 1800.0, 3000.0)
HOT_K = 6100.0
DISPLACEMENT = 0.012  # of Δν: glitches move modes off a smooth ridge by about this much


def catalogue(shared: Path, name: str, scored: Collection[str]) -> pd.DataFrame:
    stars = pd.read_csv(shared / f"catalogs/{name}.csv.gz").dropna(subset=["numax_uhz", "dnu_uhz"])
    stars = stars[~stars.star_id.isin(scored)]
    return stars.assign(x=np.log(stars.numax_uhz), y=np.log(stars.dnu_uhz / scaling.dnu_from_numax(stars.numax_uhz)))


def dnu_relation(giants: pd.DataFrame, dwarfs: pd.DataFrame) -> str:
    """The constants of scaling.dnu_from_numax, from binned medians so that the red clump does not rule the fit."""
    logs = np.log10(pd.concat([giants, dwarfs])[["numax_uhz", "dnu_uhz"]])
    bins = logs.groupby((8 * logs.numax_uhz).round().to_numpy())
    medians = bins.median()[bins.size() >= 8]
    parabola = np.polyfit(medians.numax_uhz, medians.dnu_uhz, 2)
    scatter = (logs.dnu_uhz - np.polyval(parabola, logs.numax_uhz)).std()
    return f"DNU_PARABOLA = {tuple(parabola.round(5).tolist())}, DNU_SCATTER_DEX = {scatter:.3f}"


def by_state(giants: pd.DataFrame) -> list[pd.DataFrame]:
    """Stars without a state are nearly all too luminous for the red clump."""
    return [giants[giants.phase != "HeB"], giants[giants.phase == "HeB"]]


def mixture(giants: pd.DataFrame, dwarfs: pd.DataFrame) -> np.ndarray:
    rows = []
    for state, stars, count in zip((0, 1, 0), (*by_state(giants), dwarfs), (7, 6, 3), strict=True):
        fit = GaussianMixture(count, reg_covar=2e-5, n_init=2, random_state=0).fit(stars[["x", "y"]].to_numpy())
        for weight, mean, ((xx, xy), (_, yy)) in zip(fit.weights_, fit.means_, fit.covariances_, strict=True):
            rows.append([state, weight * len(stars), *mean, xx, xy, yy])
    return np.array(rows)


def teff_relations(giants: pd.DataFrame) -> list[Relation]:
    """The scatter is less the catalogue's own errors, for which each star's are put in."""
    relations = []
    for stars in by_state(giants):
        x = stars.x - np.log(PIVOT_NUMAX_UHZ)
        fit = _linear(np.log(stars.teff_k / PIVOT_TEFF_K), x, x * x, stars.y)
        relations.append(
            fit._replace(scatter=np.sqrt(fit.scatter**2 - (stars.teff_err_k / stars.teff_k).median() ** 2 / 2))
        )
    return relations


def power_relations(cases: Sequence[Case]) -> list[Relation]:
    """From our own fits to the training stars, as catalogues measure the envelope in other ways."""
    rows = [(star["state"], found.numax, star["dnu"], log_power(found)) for star, found in cases]
    stars = pd.DataFrame(rows, columns=["state", "numax", "dnu", "power"])
    stars = stars.assign(
        x=np.log(stars.numax / PIVOT_NUMAX_UHZ), y=np.log(stars.dnu / scaling.dnu_from_numax(stars.numax))
    )
    return [
        _linear(each.power, each.x, each.x**2, each.y) for each in (stars[stars.state == s] for s in ("rgb", "heb"))
    ]


def dnu_corrections(giants: pd.DataFrame) -> list[Relation]:
    """The factors of Sharma et al. 2016, recovered from the masses and radii to which Yu et al. 2018 applied them.

    Teff is left out of the relation. It would explain a third of the scatter, and catalogues' errors in it add as much.
    """
    relations = []
    for stars in (giants[giants.phase == phase] for phase in ("RGB", "HeB")):
        factor = np.log(stars.dnu_uhz / scaling.dnu_uhz(stars.mass_msun, stars.radius_rsun))
        relations.append(_linear(factor, stars.x - np.log(PIVOT_NUMAX_UHZ)))
    return relations


def dwarf_kinds(prior: pd.DataFrame, dwarfs: pd.DataFrame) -> Kinds:
    """From PBjam's prior: cool stars with a regular pattern, cool ones with mixed dipole modes, and F stars.

    Mixed modes are the rule below 1,000 µHz. F stars are few in that prior, so their share and Teff come from `dwarfs`.
    """
    prior, table = prior[prior.numax_uhz > 0.8 * GIANT_LIMIT_UHZ], []
    for numax, mixed in zip(DWARF_KNOTS_UHZ, (0.5, 0.8, 0.7, 0.1, 0.02), strict=True):
        cool, hot = (_nearest(prior[(prior.teff_k > HOT_K) == is_hot], numax, 30) for is_hot in (False, True))
        teff_k = _nearest(dwarfs, numax, 60).teff_k
        hot_share = np.clip((teff_k > HOT_K).mean(), 0.05, 0.6)
        narrow = (cool.mode_fwhm_uhz / cool.dnu_uhz).median()
        broad = _mode_width_uhz(max(teff_k.quantile(0.75), HOT_K)) / scaling.dnu_from_numax(numax)
        table.append(
            [
                _dwarf_kind(cool, (1 - hot_share) * (1 - mixed), narrow, 0.01),
                _dwarf_kind(cool, (1 - hot_share) * mixed, narrow, 0.13),
                _dwarf_kind(hot, hot_share, broad, 0.02),
            ]
        )
    return Kinds(DWARF_KNOTS_UHZ, (0, 0, 0), np.array(table))


def _nearest(stars: pd.DataFrame, numax_uhz: float, count: int) -> pd.DataFrame:
    return stars.loc[(stars.x - np.log(numax_uhz)).abs().nsmallest(count).index]


def _mode_width_uhz(teff_k: float) -> float:
    """About 1.3 µHz in the Sun, and rising as the 13th power of Teff (Appourchaux et al. 2012)."""
    return 0.35 + 0.98 * (teff_k / scaling.TEFF_SUN_K) ** 13


def _dwarf_kind(stars: pd.DataFrame, weight: float, width: float, dipole_scatter: float) -> list[float]:
    """The powers of the degrees are those of Ballot et al. 2011."""
    width, d02 = width + DISPLACEMENT, stars.d02_uhz / stars.dnu_uhz
    kind = {"weight": weight, "epsilon": stars.epsilon.median(), "epsilon_slope": 0.0}
    kind |= {"epsilon_scatter": max(stars.epsilon.std(), 0.1), "radial_width": width, "other_power": 0.1}
    kind |= {"quadrupole_power": 0.55, "quadrupole_position": -d02.median(), "quadrupole_width": width + d02.std()}
    kind |= {"dipole_power": 1.5, "dipole_position": 0.5 - d02.median() / 3, "dipole_width": width}
    return [(kind | {"dipole_scatter": dipole_scatter})[name] for name in PARAMETERS]


def _linear(values: pd.Series, *terms: pd.Series) -> Relation:
    design = np.column_stack([np.ones(len(values)), *terms])
    coefficients = np.linalg.lstsq(design, values)[0]
    return Relation(coefficients.tolist(), float((values - design @ coefficients).std()))
