"""The kernels, against closed forms and a general optimiser."""

import numba
import numpy as np
import pytest
from scipy.optimize import minimize

from fliperclass import scaling
from fliperclass.metadata import Metadata
from fliperclass.seismology.detection import elementary, model
from fliperclass.seismology.detection.binning import binned
from fliperclass.seismology.detection.comb import comb_log_odds
from fliperclass.seismology.detection.fitting import fit, penalty
from fliperclass.seismology.detection.model import HUMP, MEAN, NUMAX, OSCILLATIONS, PRIOR, SLOW, Relations, set_models
from fliperclass.spectrum import Spectrum

PUBLISHED = Relations(np.zeros((len(model.KNOTS_UHZ), 2)))
STEP_UHZ, CADENCE_S, SPAN_D = 1e6 / (1800 * 1296), 1800.0, 27.0
FREQUENCY = np.arange(649) * STEP_UHZ


def star_psd(frequency, numax, comb=lambda _: 1):
    """Granulation and hump as the literature gives them, smeared, with twenty aliases folded in."""
    images = abs(frequency + np.arange(-10, 11)[:, None] * 1e6 / CADENCE_S)
    hump = scaling.envelope_height(numax) * 0.5 ** ((2 * (images - numax) / scaling.envelope_fwhm_uhz(numax)) ** 2)
    psd = scaling.granulation_psd(images, numax) + hump * comb(images)
    return (psd * np.sinc(images * CADENCE_S * 1e-6) ** 2).sum(axis=0)


def observed(limit, seed=0):
    psd = limit * np.random.default_rng(seed).exponential(size=len(FREQUENCY))
    spectrum = Spectrum(psd, STEP_UHZ, CADENCE_S, SPAN_D, meta=Metadata(mission="Kepler"))
    return spectrum, binned([spectrum], SPAN_D, PUBLISHED)


def typical(numax):
    theta = PRIOR[MEAN].copy()
    theta[NUMAX] = np.log(numax)
    return theta


def test_log_and_exp_are_good_to_parts_in_a_million():
    x = np.geomspace(1e-15, 1e25, 200, dtype=np.float32)
    log, exp = numba.njit(elementary.log), numba.njit(elementary.exp)
    assert [log(each) for each in x] == pytest.approx(np.log(x), abs=1e-5)
    assert [exp(each) for each in np.log(x)] == pytest.approx(x, rel=2e-5)


@pytest.mark.parametrize("numax", [8.0, 60.0, 240.0, 340.0])
def test_the_model_is_the_published_relations_smeared_and_folded(numax):
    _, records = observed(1.0)
    set_models(records, typical(numax), PUBLISHED.table, OSCILLATIONS)
    expected = star_psd(records["frequency"][0, 0].astype(float), numax)
    seen = expected > 1e-4 * expected.max()
    assert records["terms"][0, model.POWER, seen] == pytest.approx(expected[seen], rel=0.03)


@pytest.mark.parametrize("k", range(OSCILLATIONS))
def test_the_terms_are_the_derivatives_of_the_model(k):
    _, records = observed(30.0)
    theta, step, ends = typical(230.0), 0.004 * np.eye(OSCILLATIONS)[k], []
    for point in (theta - step, theta + step, theta):
        set_models(records, point, PUBLISHED.table, OSCILLATIONS)
        ends.append(records["model"][0].astype(float))
    assert records["terms"][0, k] / ends[2] == pytest.approx((ends[1] - ends[0]) / 0.008 / ends[2], abs=0.01)


def test_the_fit_reaches_the_maximum_that_scipy_finds():
    _, records = observed(star_psd(FREQUENCY, 70.0) + 50)

    def cost(theta):
        set_models(records, theta, PUBLISHED.table, OSCILLATIONS)
        ratio = records["power"][0].astype(float) / records["model"][0]
        prior = sum(penalty(value, PRIOR, k)[0] for k, value in enumerate(theta))
        return records["count"][0] @ (ratio - 1 - np.log(ratio)) + prior

    theta = typical(60.0)
    best = minimize(cost, theta, method="Powell")
    _, log_numax, error = fit(records, theta, PUBLISHED.table, PRIOR, OSCILLATIONS)
    assert cost(theta) < best.fun + 0.3
    assert log_numax == pytest.approx(best.x[NUMAX], abs=0.3 * error)


def test_the_error_is_the_scatter_of_repeated_observations():
    limit = star_psd(FREQUENCY, 100.0) + 20
    fits = np.array(
        [fit(observed(limit, n)[1], typical(95.0), PUBLISHED.table, PRIOR, OSCILLATIONS) for n in range(200)]
    )
    assert fits[:, 1].mean() == pytest.approx(np.log(100), abs=0.005)
    assert 0.7 < fits[:, 1].std() / fits[:, 2].mean() < 1.1  # the error allows for stars unlike the typical one too


def test_a_coherent_peak_is_clipped_and_noise_is_not():
    peak = np.where(np.arange(len(FREQUENCY)) == 400, 1e6, 10.0)
    _, records = observed(peak)
    clipped = records["power"][0] < 0.999 * records["raw"][0]
    assert clipped.sum() == 1
    assert records["power"][0, clipped] < 30


def test_a_comb_counts_for_its_own_spacing_and_noise_gives_even_odds():
    numax = 120.0
    dnu, theta = scaling.dnu_from_numax(numax), typical(numax)
    theta[SLOW], theta[HUMP] = -10, 0

    def odds(comb, trial_dnu, seed):
        spectrum, records = observed(star_psd(FREQUENCY, numax, comb) + 20, seed)
        records["white"] = 20
        set_models(records, theta, PUBLISHED.table, OSCILLATIONS)
        return comb_log_odds(records, [spectrum], trial_dnu)

    def modes(frequency):
        return (1 + np.cos(4 * np.pi * frequency / dnu)) ** 2 / 1.5

    assert odds(modes, dnu, 0) > 3
    assert odds(modes, 1.4 * dnu, 0) < 1
    smooth = np.array([odds(lambda _: 1, dnu, seed) for seed in range(400)])
    assert np.mean(smooth > np.log(10)) < 1 / 10  # Markov's bound on any honest likelihood ratio
    assert np.median(smooth) < 0
