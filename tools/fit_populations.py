"""Fit the simulator's populations to published catalogues, and write simulation/populations.json.

    python tools/fit_populations.py CATALOG_FOLDER

Each population is a Gaussian mixture. Two kinds of row are left out, so that they can test a model trained on the
simulator: stars whose id has a CRC-32 divisible by 5, and the odd-numbered RR Lyrae, Cepheid and β Cep stars.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

from fliperclass import scaling
from fliperclass.training.splits import fold_of
from fliperclass.units import UHZ_PER_CYCLE_A_DAY

OUTPUT = Path(__file__).parents[1] / "src/fliperclass/simulation/populations.json"
# Spectra that keep Parseval's theorem hold this share of the power that Yu et al. list for the same stars.
YU_POWER_SHARE = 0.57
Populations = Iterator[tuple[str, dict[str, pd.Series]]]


def read(folder: Path, name: str) -> pd.DataFrame:
    table = pd.read_csv(folder / f"{name}.csv.gz")
    return table[table.star_id.map(fold_of) != 0]


def read_even(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(folder / f"{name}.csv.gz").iloc[::2]


def solar_like(folder: Path) -> Populations:
    """Giants are described by their ratios to the scaling relations, which carry over to any numax."""
    giants = read(folder, "yu2018_red_giants").dropna(subset="amp_radial_ppm").sort_values("numax_uhz")
    numax, listed = giants.numax_uhz, giants.gran_power_ppm2_per_uhz
    total = YU_POWER_SHARE * (listed + giants.amp_radial_ppm**2 * scaling.MODES_PER_ORDER / giants.dnu_uhz)
    # Kepler spectra follow the granulation relation at every numax, so only the scatter is taken from the catalogue.
    expected = scaling.granulation_psd(numax, numax)
    granulation_ratio = listed / expected / (listed / expected).rolling(1001, center=True, min_periods=1).median()
    columns = {
        "numax": numax,
        "teff": giants.teff_k,
        "dnu_ratio": giants.dnu_uhz / scaling.dnu_from_numax(numax),
        "height_ratio": (total - granulation_ratio * expected) / scaling.envelope_height(numax),
        "width_ratio": giants.env_fwhm_uhz / scaling.envelope_fwhm_uhz(numax),
        "granulation_ratio": granulation_ratio,
    }
    for name, chosen in (("red_giant", giants.phase != "HeB"), ("red_clump", giants.phase == "HeB")):
        yield name, {column: values[chosen] for column, values in columns.items()}
    dwarfs = read(folder, "sayeed2025_dwarfs")
    yield "dwarf", {"numax": dwarfs.numax_uhz, "teff": dwarfs.teff_k, "mass": dwarfs.mass_msun}


def rotators(folder: Path) -> Populations:
    dwarfs = read(folder, "mcquillan2014_rotation")
    for name, stars in (("slow_rotator", dwarfs[dwarfs.prot_d >= 8]), ("fast_rotator", dwarfs[dwarfs.prot_d < 8])):
        yield name, {"teff": stars.teff_k, "period": stars.prot_d, "range": stars.rper_ppm}
    cool = read(folder, "santos2019_rotation").query("pulsator_or_close_binary_flag == 0 and teff_k < 4200")
    yield "m_dwarf_rotator", {"teff": cool.teff_k, "period": cool.prot_d, "range": 3 * cool.sph_ppm}


def binaries(folder: Path) -> Populations:
    """Eclipses under 0.2% are mostly a neighbour's, and an orbit over 20 days may show none in a sector."""
    morphologies = {"detached": (-1, 0.5), "semidetached": (0.5, 0.7), "contact": (0.7, 0.88), "ellipsoidal": (0.88, 2)}
    for mission, catalog in (("kepler", "kirk2016_kepler_eb"), ("tess", "prsa2022_tess_eb")):
        table = read(folder, catalog).query("primary_depth_frac > 0.002 and period_d < 20")
        for name, limits in morphologies.items():
            stars = table[table.morphology.between(*limits)]
            # A secondary eclipse too shallow to measure is blank in the catalogues.
            unseen = 10 ** np.random.default_rng(0).uniform(-2.3, -1, len(stars))
            ratio = stars.secondary_depth_frac / stars.primary_depth_frac
            columns = {
                "period": stars.period_d,
                "depth": stars.primary_depth_frac,
                "depth_ratio": ratio.fillna(pd.Series(unseen, stars.index)) if limits[1] <= 0.7 else ratio,
                "width": stars.primary_width_phase,
            }
            yield f"{mission}_{name}", columns | ({"teff": stars.teff_k} if mission == "kepler" else {})


def fourier_terms(stars: pd.DataFrame) -> dict[str, pd.Series]:
    """Phases are fitted as points on a circle. An undetected harmonic is weak, and follows the one below it."""
    phi21 = stars.phi21_1_rad.fillna(4.7)
    phi31 = stars.phi31_1_rad.fillna(2 * phi21)
    return {
        "period": stars.period1_d,
        "range_mag": stars.amp1_i_mag_p2p,
        "r21": stars.r21_1.where(stars.r21_1 > 0, 0.04),
        "r31": stars.r31_1.where(stars.r31_1 > 0, 0.02),
        "cos21": np.cos(phi21),
        "sin21": np.sin(phi21),
        "cos31": np.cos(phi31),
        "sin31": np.sin(phi31),
    }


def radial_pulsators(folder: Path) -> Populations:
    rr_lyrae, cepheids = read_even(folder, "ogle3_rr_lyrae"), read_even(folder, "ogle3_cepheids")
    groups = {
        "rrab": rr_lyrae.query("subtype == 'RRab'"),
        "rrc": rr_lyrae.query("subtype == 'RRc'"),
        "short_cepheid": cepheids.query("type == 'Cep' and subtype == 'F' and period1_d < 7"),
        "long_cepheid": cepheids.query("type == 'Cep' and subtype == 'F' and period1_d >= 7"),
        "overtone_cepheid": cepheids.query("type == 'Cep' and subtype in ('1', '2')"),
        "anomalous_cepheid": cepheids.query("type == 'aCep'"),
        "bl_her": cepheids.query("subtype == 'BLHer'"),
        "w_vir": cepheids.query("subtype in ('WVir', 'pWVir')"),
        "rv_tau": cepheids.query("subtype == 'RVTau'"),
    }
    for name, stars in groups.items():
        yield name, fourier_terms(stars)
    for name, table in (("rrd", rr_lyrae), ("double_mode_cepheid", cepheids)):
        stars = table.dropna(subset="period2_d")
        second = {"period_ratio": stars.period2_d / stars.period1_d, "second_range_mag": stars.amp2_i_mag_p2p}
        yield name, fourier_terms(stars) | second
    hads = read_even(folder, "gcvs_pulsators").query("type in ('DSCT', 'SXPHE') and range_mag >= 0.15")
    hads = hads[hads.period_d < 0.25]
    yield "hads", {"period": hads.period_d, "range_mag": hads.range_mag}


def mode_list_summary(modes: pd.DataFrame, amplitude: str) -> pd.Series:
    """The strongest p mode of one star, how far the next ones lie from it, and how fast they weaken."""
    strongest = modes[modes.freq_per_day > 3].nlargest(8, amplitude)
    frequency, height = strongest.freq_per_day.to_numpy(), strongest[amplitude].to_numpy()
    summary = {
        "teff": modes.teff_k.iloc[0],
        "frequency": frequency[0] * UHZ_PER_CYCLE_A_DAY,
        "amplitude": height[0],
        "spread": np.log(frequency).std(),
        "decline": np.log(height[0] / height[-1]) / np.log(max(len(height), 2)),
    }
    return pd.Series(summary)


def multimode_pulsators(folder: Path) -> Populations:
    modes = pd.read_csv(folder / "vanrespaille2026_bcep_modes.csv.gz")
    modes = modes[modes.star_id.isin(modes.star_id.unique()[::2])]
    yield "beta_cephei", dict(modes.groupby("star_id").apply(mode_list_summary, "amp_ppt").items())
    young = read(folder, "bedding2020_dsct_modes").groupby("star_id").apply(mode_list_summary, "amp_rel")
    yield "young_delta_scuti", dict(young.drop(columns="amplitude").items())


def long_period_variables(folder: Path) -> Populations:
    for subtype, stars in pd.read_csv(folder / "ogle3_lpv.csv.gz").groupby("subtype"):
        periods = {f"period{k}": stars[f"period{k}_d"] for k in (1, 2, 3)}
        yield subtype.lower(), periods | {f"range{k}": stars[f"amp{k}_i_mag_p2p"] for k in (1, 2, 3)}


def fit(columns: dict[str, pd.Series]) -> dict:
    """Fit a mixture to the logarithm of every column but the sines and cosines."""
    logarithmic = [not name.startswith(("cos", "sin")) for name in columns]
    values = pd.DataFrame(columns).to_numpy(float, copy=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        values[:, logarithmic] = np.log10(values[:, logarithmic])
    values = values[np.isfinite(values).all(axis=1)]
    components = int(np.clip(len(values) // 60, 1, 8))
    mixture = GaussianMixture(components, reg_covar=2e-5, random_state=0).fit(values)
    # A small sample has not shown the ends of its population, so its limits are set wider.
    margin = values.std(axis=0) * 5 / np.sqrt(len(values))
    low, high = np.quantile(values, [0.001, 0.999], axis=0)
    numbers = {
        "weights": mixture.weights_,
        "means": mixture.means_,
        "factors": np.linalg.cholesky(mixture.covariances_),
        "low": low - margin,
        "high": high + margin,
    }
    rounded = {name: array.round(4).tolist() for name, array in numbers.items()}
    return {"stars": len(values), "columns": list(columns), "logarithmic": logarithmic, **rounded}


def main(folder: Path) -> None:
    sources = (solar_like, rotators, binaries, radial_pulsators, multimode_pulsators, long_period_variables)
    fits = {name: fit(columns) for source in sources for name, columns in source(folder)}
    lines = (f"{json.dumps(name)}: {json.dumps(numbers, separators=(',', ':'))}" for name, numbers in fits.items())
    OUTPUT.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print({name: numbers["stars"] for name, numbers in fits.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
