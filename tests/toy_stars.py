"""Made-up features for tests of models and training: three classes, two of which only Teff tells apart."""

import numpy as np

from fliperclass.features.summary import Features, Fliper
from fliperclass.training.sample import Example, Sample

CENTRES = {"solar_like": (1e2, 4800), "gamma_dor": (1e5, 7000), "spb": (1e5, 15000)}  # FliPer, Teff


def segment(power, error=0.01, observed_d=27.0):
    values = np.broadcast_to(np.asarray(power, dtype=float), 4).copy()
    return Features(Fliper(values, error * np.abs(values), 1.0, False, False, 1.0), observed_d, 10.0, 100.0)


def toy_sample(a_class=30, seed=0):
    rng = np.random.default_rng(seed)
    return Sample(
        Example(label, segment(power * 10 ** rng.normal(0, 0.3, 4)), teff * rng.normal(1, 0.03))
        for label, (power, teff) in CENTRES.items()
        for _ in range(a_class)
    )
