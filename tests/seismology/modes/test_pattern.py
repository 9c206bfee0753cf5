"""The compiled steps of the fit of the modes, against direct sums."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fliperclass import scaling
from fliperclass.seismology.modes import pattern, population, shipped
from fliperclass.seismology.modes.pattern import CELLS, HARMONICS, PARAMETERS
from fliperclass.seismology.modes.posterior import log_likelihoods, phase_prior

STEPS = np.arange(-300, 300) + 0.5
SHARE = 0.7 * np.exp(-((STEPS / 80) ** 2) / 2)


def ridges(kind, orders):
    """Lorentzians at the radial, quadrupole and dipole positions of many orders, with a mean of one."""
    kind = dict(zip(PARAMETERS, kind, strict=True)) | {"radial_power": 1.0, "radial_position": 0.0}
    total = kind["other_power"]
    for name in ("radial", "quadrupole", "dipole"):
        offsets, half = orders[:, None] - kind[f"{name}_position"] - np.arange(-200, 200), kind[f"{name}_width"] / 2
        total = total + kind[f"{name}_power"] * (half / np.pi / (offsets**2 + half**2)).sum(axis=1)
    return total / (1 + kind["quadrupole_power"] + kind["dipole_power"] + kind["other_power"])


def test_the_folded_likelihood_is_whittles():
    kind = np.array([1, 1, 0, 0.05, 0.09, 0.6, -0.13, 0.09, 1.4, 0.52, 0.12, 0, 0.1])

    def model(dnu, cell):
        return 1 + SHARE * (ridges(kind, STEPS / dnu - cell / CELLS) - 1)

    power, dnus = model(64, 5) * np.random.default_rng(1).exponential(size=len(STEPS)), np.array([64.0, 70.0])
    weights, constants = pattern.filters(kind[None], np.ones(HARMONICS), SHARE)
    ours = log_likelihoods(pattern.folds(power, SHARE, -300.0, dnus, 0.0), weights, np.full((1, 2), constants[0]))[0]
    exact = [[(power - power / model(dnu, c) - np.log(model(dnu, c))).sum() for c in range(CELLS)] for dnu in dnus]
    assert ours.argmax() == np.argmax(exact)
    assert ours == pytest.approx(np.array(exact), abs=0.06 * np.ptp(exact))  # the filter is a parabola in the share


@given(st.floats(40, 90), st.floats(0, 0.04))
def test_a_fold_keeps_all_the_power(dnu, bend):
    power = np.random.default_rng(2).uniform(0, 5, len(STEPS))
    folded = pattern.folds(power, SHARE + 0.1, -300.0, np.array([dnu]), bend)[0]
    assert folded.sum(axis=1) == pytest.approx([(power - 1) @ (SHARE + 0.1) ** n for n in (1, 2)], rel=1e-4)


@pytest.mark.parametrize(("numax", "dnu", "heb"), [(10.0, 1.55, 0.0), (32.0, 4.0, 0.9), (200.0, 15.3, 0.0)])
def test_the_prior_follows_the_published_relation_and_the_red_clump(numax, dnu, heb):
    trials, no_power = np.linspace(-1, 1, 2001), np.array([[0.0, 0.0, 1.0]] * 2)
    chances = 0.001 * population.dnu_prior(shipped().mixture, np.log(numax), 0.03, no_power, trials)
    assert scaling.dnu_from_numax(numax) * np.exp(chances.sum(axis=0) @ trials) == pytest.approx(dnu, rel=0.04)
    assert chances[1].sum() == pytest.approx(heb, abs=0.06)


def test_the_prior_on_the_phase_is_normalised():
    assert phase_prior(0.3 + np.arange(CELLS) / CELLS, 20.0).sum() == pytest.approx(1, abs=0.01)


def test_the_constants_survive_their_file():
    assert shipped().to_json() == population.FILE.read_text(encoding="ascii")
