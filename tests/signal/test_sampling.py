import numpy as np
import pytest
from astropy.timeseries import LombScargle
from curves import noise, sine, times
from hypothesis import given
from hypothesis import strategies as st

from fliperclass.signal.sampling import binned, cadence_d
from fliperclass.signal.transform import grid_size, periodogram

GAPS = {
    "every third": lambda time_d: np.arange(len(time_d)) % 3 > 0,
    "every fifth": lambda time_d: np.arange(len(time_d)) % 5 > 0,
    "every twentieth": lambda time_d: np.arange(len(time_d)) % 20 > 0,
    "low orbit": lambda time_d: time_d * 1440 / 98.7 % 1 > 0.4,
}


def transformed(time_d, flux, size=None):
    step_d = cadence_d(time_d)
    size = size or grid_size((time_d[-1] - time_d[0]) / step_d + 2)
    return np.arange(size // 2 + 1) / (size * step_d * 0.0864), periodogram(time_d, flux - flux.mean(), step_d, size)


@pytest.mark.parametrize("size", [900, 1000, 1002, 1280])  # quarters that are odd, even and not whole
@pytest.mark.parametrize("jitter", [0, 0.3])
def test_every_bin_agrees_with_astropy(size, jitter):
    rng = np.random.default_rng(size)
    places = np.flatnonzero((rng.random(880) > 0.02) & (abs(np.arange(880) - 400) > 60))
    time_d = 1400 + (places + jitter * rng.uniform(-1, 1, len(places))) / 48
    flux = noise(time_d, 100) + sine(time_d, 150, 80)
    uhz, psd = transformed(time_d, flux, size)
    theirs = LombScargle(time_d, flux, fit_mean=False, normalization="psd").power(uhz[1:-1] * 0.0864, method="cython")
    expected = 2 * 0.0864 * cadence_d(time_d) * theirs
    assert psd[1:-1] == pytest.approx(expected, rel=1e-3, abs=1e-4 * np.median(expected))  # single precision


@pytest.mark.parametrize("gaps", GAPS)
@pytest.mark.parametrize(("cadence_s", "signal_uhz"), [(120, 3.3), (120, 1234.5), (1800, 3.3), (1800, 222.2)])
def test_regular_gaps_give_a_sinusoid_no_alias_and_leave_it_its_power(gaps, cadence_s, signal_uhz):
    time_d = times(cadence_s, gap=False)
    time_d = time_d[GAPS[gaps](time_d)]
    uhz, psd = transformed(time_d, sine(time_d, signal_uhz, 500) + noise(time_d, 100))
    white, near = 2e-6 * 100**2 * cadence_s, abs(uhz - signal_uhz) < 25
    assert psd[near].sum() * uhz[1] == pytest.approx(500**2 / 2, rel=0.08)
    assert psd[~near].max() < 25 * white  # the aliases would be at 20 to 20,000 times the noise
    assert np.median(psd[~near]) == pytest.approx(np.log(2) * white, rel=0.25)


@pytest.mark.parametrize("gaps", GAPS)
def test_regular_gaps_leave_noise_white(gaps):
    time_d = times(120)
    time_d = time_d[GAPS[gaps](time_d)]
    psd = transformed(time_d, noise(time_d, 100))[1][1:] / (2e-6 * 100**2 * 120)
    assert psd.mean() == pytest.approx(1, rel=0.04)
    assert psd.max() < 16  # one chance in a thousand


@given(st.sampled_from([20, 120, 600, 1765.5, 1800]), st.floats(0, 0.5), st.floats(0, 0.4), st.integers(0, 99))
def test_bins_are_the_means_of_their_points(cadence_s, missing, jitter, seed):
    rng, step_d = np.random.default_rng(seed), cadence_s / 86400
    places = np.flatnonzero(rng.random(1000) >= missing)
    time_d, flux = (places + jitter * rng.uniform(-1, 1, len(places))) * step_d, rng.standard_normal(len(places))
    _, means, _, width_d = binned(time_d, flux, step_d)
    _, index, counts = np.unique((time_d - time_d[0] + step_d / 2) // width_d, return_inverse=True, return_counts=True)
    assert means == pytest.approx((np.bincount(index, flux) / counts)[counts >= 0.6 * counts.mean()])
