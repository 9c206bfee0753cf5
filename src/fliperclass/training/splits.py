"""Setting stars aside, and the sample of training stars that a model file keeps for plots."""

import zlib
from collections.abc import Sequence

import numpy as np

from fliperclass.units import Floats, Mask

FOLDS = 5
TEST_SHARE = 0.2
PLANE_STARS_A_CLASS = 150


def fold_of(star_id: str) -> int:
    """A real star's fifth, for good. Fold 0 is kept out of all tuning."""
    return zlib.crc32(star_id.encode()) % FOLDS


def generator_of(star_id: str, seed: int) -> np.random.Generator:
    """Random numbers that depend on the seed and the star alone."""
    return np.random.default_rng([seed, zlib.crc32(star_id.encode(errors="replace"))])


def held_out(labels: Sequence[str], seed: int) -> Mask:
    """A seeded share of each class's stars, rounded down, so that a rare class keeps a star to learn from."""
    rng, names = np.random.default_rng(seed), np.asarray(labels)
    test = np.zeros(len(names), dtype=bool)
    for name in np.unique(names):
        members = np.flatnonzero(names == name)
        test[rng.choice(members, int(TEST_SHARE * len(members)), replace=False)] = True
    return test


def plane(labels: Sequence[str], teff_k: Floats, fp07: Floats, seed: int = 0) -> dict[str, list[list[float]]]:
    """`Description.plane`: for each class, [Teff, fp07] of some of its stars that logarithmic axes can show."""
    rng, names = np.random.default_rng(seed), np.asarray(labels)
    sample = {}
    for name in np.unique(names):
        members = rng.permutation(np.flatnonzero((names == name) & (teff_k > 0) & (fp07 > 0)))[:PLANE_STARS_A_CLASS]
        sample[str(name)] = [[float(f"{teff_k[k]:.0f}"), float(f"{fp07[k]:.3g}")] for k in members]
    return sample
