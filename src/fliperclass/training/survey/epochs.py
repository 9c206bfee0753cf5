"""What the networks are shown in each epoch: samples drawn by weight, with fresh noise on their inputs."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from fliperclass.features import FEATURES
from fliperclass.features.layout import Group
from fliperclass.models.scaling import Scaling
from fliperclass.training.survey.descent import Epoch
from fliperclass.training.survey.rows import Rows
from fliperclass.units import Floats, Singles

_SMALLEST_SCALE = 0.1  # inputs are logarithms and shares; one that hardly varies in training is not magnified
_INPUT_NOISE = 0.15  # standard deviations
_HIDDEN_SHARE = 0.35  # of catalogue values
# Without Teff these look like their cool and far more common twins, which should then be the answer.
_HIDDEN_SHARE_OF = {"beta_cephei": 0.06, "spb": 0.06, "sdbv": 0.15}


def learnt(group: Group) -> list[str]:
    """The features that networks read. They see a filter in the spectrum itself, and leave its edges to the rules."""
    return [name for name in group.meanings if name not in ("high_pass", "low_pass")]


def scaling_of(rows: Rows, features: Sequence[str]) -> Scaling:
    columns = FEATURES.columns(features)
    catalogue = np.ma.masked_invalid(np.column_stack([np.log10(rows.teff_k), np.arcsinh(rows.extra)]))
    centre = np.r_[rows.vectors.mean(axis=0, dtype=float)[columns], catalogue.mean(axis=0).filled(0)]
    spread = 0.4 * catalogue.std(axis=0).filled(0)  # magnified, to be heard among hundreds of inputs
    scale = np.r_[rows.vectors.std(axis=0)[columns].clip(_SMALLEST_SCALE), np.where(spread > 0, spread, 1)]
    scale[len(columns)] = _SMALLEST_SCALE  # log Teff: δ Scuti and γ Doradus stars differ by less than this
    return Scaling(columns, centre.astype(np.float32), scale.astype(np.float32))


def epoch_of(rows: Rows, scaling: Scaling, classes: Sequence[str], size: int, noise: float = _INPUT_NOISE) -> Epoch:
    """Epochs of `size` rows drawn by weight, whose catalogue values are blurred and often hidden."""
    hidden_share = rows.chances @ np.array([_HIDDEN_SHARE_OF.get(name, _HIDDEN_SHARE) for name in classes])
    ends = np.cumsum(rows.weight)

    def draw(rng: Generator) -> tuple[Singles, Singles]:
        chosen = np.searchsorted(ends, (np.arange(size) + rng.random(size)) * (ends[-1] / size))
        teff_k = np.where(rng.random(size) < hidden_share[chosen], np.nan, _blurred(rows.teff_k[chosen], rng))
        extra = np.where(rng.random(rows.extra[chosen].shape) < 0.5 * _HIDDEN_SHARE, np.nan, rows.extra[chosen])
        standard = scaling.standard(rows.vectors[chosen], teff_k, extra)
        return with_input_noise(standard, len(scaling.columns), rng, noise), rows.chances[chosen]

    return draw


def with_input_noise(standard: Singles, features: int, rng: Generator, noise: float = _INPUT_NOISE) -> Singles:
    uniform = rng.random((len(standard), features), np.float32) - np.float32(0.5)
    standard[:, :features] += np.float32(noise * 12**0.5) * uniform
    return standard


def _blurred(teff_k: Floats, rng: Generator) -> Floats:
    """Catalogues are mostly right to 2%, sometimes out by 1,000 K, and now and then describe another star."""
    luck, count = rng.random(len(teff_k)), len(teff_k)
    blurred = teff_k * rng.lognormal(0, 0.02, count) + (luck < 0.1) * rng.uniform(-1400, 1400, count)
    return np.where(luck > 0.99, rng.permutation(teff_k), blurred.clip(2000))
