"""Made-up features for tests of models and training: three classes, two of which only Teff tells apart."""

import numpy as np

from fliperclass.features import Features, Fliper
from fliperclass.training.sample import Example, Sample

CENTRES = {"solar_like": (1e2, 4800), "gamma_dor": (1e5, 7000), "spb": (1e5, 15000)}  # FliPer, Teff


def segment(power, error=0.01, observed_d=27.0):
    values = np.broadcast_to(np.asarray(power, dtype=float), 4).copy()
    return Features(Fliper(values, error * np.abs(values), 1.0, False, False), observed_d, 10.0, 100.0)


def toy_sample(a_class=30, seed=0):
    rng = np.random.default_rng(seed)
    return Sample(
        Example(label, segment(power * 10 ** rng.normal(0, 0.3, 4)), teff * rng.normal(1, 0.03))
        for label, (power, teff) in CENTRES.items()
        for _ in range(a_class)
    )


def toy_curve(label, rng, days=27.0):
    """Times and ppm of a "slow" or a "fast" sinusoid in noise."""
    time_d = np.arange(0, days, 1 / 48)
    per_day = {"slow": 1.0, "fast": 12.0}[label] * rng.uniform(0.8, 1.2)
    return time_d, rng.uniform(2000, 4000) * np.sin(2 * np.pi * per_day * time_d) + rng.normal(0, 100, len(time_d))


def write_toy_stars(folder, a_class=10, seed=0):
    """Curves of two classes of a user's own naming, and their labels file, whose path is returned."""
    rng, lines = np.random.default_rng(seed), ["star_id,label,teff,log_l"]
    for k, label in enumerate(["slow", "fast"] * a_class, 1):
        table = np.column_stack(toy_curve(label, rng))
        np.savetxt(folder / f"TIC{k}.csv", table, "%.6f", ",", header="time_d,flux_ppm", comments="")
        lines.append(f"TIC {k},{label},{rng.uniform(6000, 8000):.0f},{rng.uniform(0, 2):.2f}")
    (folder / "labels.csv").write_text("\n".join(lines) + "\n")
    return folder / "labels.csv"
