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
from fliperclass.seismology.detection.fitting import OUTLYING, penalty
from fliperclass.seismology.detection.model import MEAN, NUMAX, OSCILLATIONS, PRIOR, RED, Relations
from fliperclass.seismology.detection.records import blank_models
from fliperclass.seismology.detection.result import Cleaned, Detection, Noise
from fliperclass.seismology.detection.screening import band_sums, shows_excess
from fliperclass.seismology.detection.search import Fit, Problem
from fliperclass.seismology.detection.terms import terms_of
from fliperclass.spectrum import Spectrum

PUBLISHED = Relations(np.zeros((len(model.KNOTS_UHZ), 2)))
STEP_UHZ, CADENCE_S, SPAN_D = 1e6 / (1800 * 1296), 1800.0, 27.0
FREQUENCY = np.arange(649) * STEP_UHZ


def star_psd(frequency, numax, comb=lambda _: 1):
    """Granulation and envelope as the literature gives them, smeared, with twenty aliases folded in."""
    images = abs(frequency + np.arange(-10, 11)[:, None] * 1e6 / CADENCE_S)
    envelope = scaling.envelope_height(numax) * 0.5 ** ((2 * (images - numax) / scaling.envelope_fwhm_uhz(numax)) ** 2)
    psd = scaling.granulation_psd(images, numax) + envelope * comb(images)
    return (psd * np.sinc(images * CADENCE_S * 1e-6) ** 2).sum(axis=0)


def observed(limit, seed=0):
    psd = limit * np.random.default_rng(seed).exponential(size=len(FREQUENCY))
    parts = [Cleaned(Spectrum(psd, STEP_UHZ, CADENCE_S, SPAN_D, meta=Metadata(mission="Kepler")))]
    return parts, Problem(binned(parts, SPAN_D, PUBLISHED), blank_models(1), PUBLISHED.table, FREQUENCY[-1], 1.0)


def model_at(problem, theta):
    problem.set_models(Fit(0.0, 0.0, theta[NUMAX], 0.0, theta, None))
    return problem.models["psd"][0].astype(float)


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
    _, problem = observed(1.0)
    model_at(problem, typical(numax))
    expected = star_psd(problem.spectra["frequency"][0, 0].astype(float), numax)
    seen = expected > 1e-4 * expected.max()
    assert problem.models["slopes"][0, model.POWER, seen] == pytest.approx(expected[seen], rel=0.03)


@pytest.mark.parametrize("k", range(OSCILLATIONS))
def test_the_slopes_are_the_derivatives_of_the_model(k):
    _, problem = observed(30.0)
    theta, step = typical(230.0), 0.004 * np.eye(OSCILLATIONS)[k]
    below, above, here = (model_at(problem, point) for point in (theta - step, theta + step, theta))
    assert problem.models["slopes"][0, k] / here == pytest.approx((above - below) / 0.008 / here, abs=0.01)


def test_the_fit_reaches_the_maximum_that_scipy_finds():
    _, problem = observed(star_psd(FREQUENCY, 70.0) + 50)

    def cost(theta):
        ratio = problem.spectra["power"][0].astype(float) / model_at(problem, theta)
        whittle = problem.spectra["count"][0] * (ratio - 1 - np.log(ratio))
        prior = sum(penalty(value, PRIOR, k)[0] for k, value in enumerate(theta))
        return 2 * OUTLYING * (np.sqrt(1 + whittle / OUTLYING) - 1).sum() + prior

    best = minimize(cost, typical(60.0), method="Powell")
    found = problem.fit(typical(60.0), OSCILLATIONS)
    assert cost(found.theta) < best.fun + 0.3
    assert found.log_numax == pytest.approx(best.x[NUMAX], abs=0.3 * found.error)


def test_values_and_errors_are_those_of_repeated_observations():
    limit = star_psd(FREQUENCY, 100.0) + 20
    fits = [observed(limit, n)[1].fit(typical(95.0), OSCILLATIONS) for n in range(200)]
    log_numax, error = np.transpose([(each.log_numax, each.error) for each in fits])
    assert log_numax.mean() == pytest.approx(np.log(100), abs=0.005)
    assert 0.65 < log_numax.std() / error.mean() < 1.1  # the error allows for stars unlike the typical one too
    terms = np.array([terms_of(each, PUBLISHED.table, 1.0) for each in fits])
    amplitude, knees = scaling.granulation_amplitude_ppm(100.0), scaling.granulation_frequencies_uhz(100.0)
    truths = scaling.envelope_height(100.0), scaling.envelope_fwhm_uhz(100.0), amplitude, knees[0], amplitude, knees[1]
    assert np.median(terms[:, ::2], axis=0) == pytest.approx(truths, rel=0.08)
    ratios = terms[:, ::2].std(axis=0) / terms[:, 1::2].mean(axis=0)
    assert ((ratios > 0.35) & (ratios < 1.2)).all()


def test_the_public_model_is_the_one_that_was_fitted():
    _, problem = observed(star_psd(FREQUENCY, 200.0) + 20)
    found = problem.fit(typical(190.0), OSCILLATIONS)
    frequency, slopes = problem.spectra["frequency"][0, 0].astype(float), problem.models["slopes"][0]
    noise = Noise(CADENCE_S, 1.0, frequency, slopes[model.WHITE] + slopes[RED])
    terms = terms_of(found, PUBLISHED.table, 1.0)
    detection = Detection("detected", numax=np.exp(found.log_numax), terms=terms, noise=[noise])
    fitted = model_at(problem, found.theta)
    assert detection.model(frequency) == pytest.approx(fitted, rel=1e-3)
    assert detection.background(frequency) == pytest.approx(fitted - slopes[model.HEIGHT], rel=1e-3)


def test_a_coherent_peak_is_clipped_and_noise_is_not():
    spectra = observed(np.where(np.arange(len(FREQUENCY)) == 400, 1e6, 10.0))[1].spectra
    clipped = spectra["power"][0] < 0.999 * spectra["raw"][0]
    assert clipped.sum() == 1
    assert spectra["power"][0, clipped] < 30


def test_screening_passes_a_faint_giant_and_few_spectra_of_noise():
    def passed(limit):
        return np.mean([shows_excess(band_sums([observed(limit, seed)[0][0].spectrum])) for seed in range(200)])

    assert passed(1000.0) < 0.1
    assert passed(star_psd(FREQUENCY, 60.0) + 2000) > 0.98


def test_a_comb_counts_for_its_own_spacing_and_noise_gives_even_odds():
    numax = 120.0
    theta = typical(numax)
    theta[RED] = -10

    def odds(comb, seed=0):
        parts, problem = observed(star_psd(FREQUENCY, numax, comb) + 20, seed)
        problem.spectra["floor"] = 20
        model_at(problem, theta)
        return comb_log_odds(problem, parts, Fit(0.0, 0.0, theta[NUMAX], 0.02, theta, None))

    def modes(ratio):
        return lambda f: (1 + np.cos(4 * np.pi * f / (ratio * scaling.dnu_from_numax(numax)))) ** 2 / 1.5

    assert odds(modes(1.0)) > 3
    assert odds(modes(0.72)) < 1
    smooth = np.array([odds(lambda _: 1, seed) for seed in range(400)])
    assert np.mean(smooth > np.log(10)) < 1 / 10  # Markov's bound on any honest likelihood ratio
    assert np.median(smooth) < 0
