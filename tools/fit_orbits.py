"""Print the constants of `variability/orbit.py` that come from Kepler's binaries outside fold 0.

python tools/fit_orbits.py SHARED
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from period_samples import real_stars

from fliperclass import variability
from fliperclass.training.splits import fold_of
from fliperclass.variability.orbit import CLOSE_D, WANDER


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    listed = pd.read_csv(shared / "catalogs/kirk2016_kepler_eb.csv.gz")
    listed = listed.query("0 <= morphology < 0.5 and primary_depth_frac > 0.003 and period_d < 60")
    listed = listed[listed.star_id.map(fold_of) != 0]
    ratio = listed.secondary_depth_frac / listed.primary_depth_frac
    ratio = np.minimum(ratio, 1 / ratio)
    twin, close = (ratio > 0.9) & ((listed.separation_phase - 0.5).abs() < 0.003), listed.period_d < CLOSE_D
    print(f"_TWINS_IF_CLOSE, _TWINS_IF_WIDE = {twin[close].mean() / 0.1:.2f}, {twin[~close].mean() / 0.1:.2f}")
    # A secondary that is not listed is fainter than those that are, so the faint side is read from the quantiles.
    relative = (ratio / listed.primary_depth_frac).fillna(0)[close & (listed.primary_depth_frac > 0.06)]
    lower, middle = relative.quantile([0.25, 0.5])
    print(f"_RATIO_OVER_DEPTH, _RATIO_SCATTER = {middle:.2f}, {np.log(middle / lower) / 0.6745:.2f}")
    periods = [
        (s.period_d, variability.period(s.segments(), "eclipsing"))
        for s in real_stars(shared, "eclipsing", range(1, 5))
    ]
    sigmas = [
        abs(p.days - true_d) / p.error_d
        for true_d, p in periods
        if np.isnan(p.epoch_d) and abs(p.days / true_d - 1) < 0.01
    ]
    print(f"WANDER = {WANDER * np.quantile(sigmas, 0.95) / 2:.1f}")


if __name__ == "__main__":
    main()
