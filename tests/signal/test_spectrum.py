import numpy as np
import pytest
from astropy.timeseries import LombScargle
from curves import curve, noise, sine, times
from hypothesis import given
from hypothesis import strategies as st

import fliperclass
from fliperclass import power_spectrum
from fliperclass.compiled import kernel
from fliperclass.features import measure
from fliperclass.signal import segments
from fliperclass.signal.transform import grid_power
from fliperclass.signal.trend import detrended


@pytest.mark.parametrize("missing", [0, 0.4, 0.6])
@pytest.mark.parametrize("cadence_s", [20, 120, 200, 600, 1800])
def test_white_noise_has_the_level_two_sigma_squared_dt(cadence_s, missing):
    levels = []
    for seed in range(1 if cadence_s < 100 else 24):  # 24 sectors bring the scatter of the mean under 1.3%
        time_d = times(cadence_s)
        time_d = time_d[np.random.default_rng(seed).random(len(time_d)) >= missing]
        levels.append(power_spectrum(curve(time_d, noise(time_d, 300, seed))).psd[1:].mean())
    assert np.mean(levels) == pytest.approx(2e-6 * 300**2 * cadence_s, rel=0.03)


@pytest.mark.parametrize(("cadence_s", "uhz"), [(1800, 12.34), (1800, 251.7), (120, 2345.6), (20, 9876.5)])
@pytest.mark.parametrize("on_grid", [True, False])
def test_a_sinusoid_comes_back(cadence_s, uhz, on_grid):
    time_d = times(cadence_s, gap=False)
    if not on_grid:
        time_d = time_d + np.random.default_rng(1).uniform(-0.2, 0.2, len(time_d)) * cadence_s / 86400
    [segment] = segments(curve(time_d, sine(time_d, uhz, 1000) + noise(time_d, 10)))
    features, spectrum = measure(segment), segment.spectrum
    assert features.peak_uhz == pytest.approx(uhz, abs=0.02)
    assert features.peak_ppm == pytest.approx(1000, rel=0.01)
    near = abs(spectrum.frequency_uhz - uhz) < 10
    assert spectrum.psd[near].sum() * spectrum.step_uhz == pytest.approx(1000**2 / 2, rel=0.03)


@pytest.mark.parametrize("cadence_s", [20, 120])
def test_barycentric_drift_does_not_cost_fast_modes_their_power(cadence_s):
    time_d = times(cadence_s, gap=False)
    time_d = time_d + 499 / 86400 * np.cos(2 * np.pi * (time_d - time_d.mean()) / 365.25)  # worst: on the ecliptic
    spectrum = power_spectrum(curve(time_d, sine(time_d, 0.4e6 / cadence_s, 1000) + noise(time_d, 10)))
    peak = spectrum.psd.argmax()
    assert spectrum.psd[peak - 20 : peak + 20].sum() * spectrum.step_uhz == pytest.approx(1000**2 / 2, rel=0.03)


def test_band_means_agree_with_astropy_on_real_stars(shared):
    paths = [p for group in ("kepler", "tess_30min") for p in sorted((shared / "stars" / group).iterdir())[::120]]
    paths += sorted((shared / "stars" / "tess_2min").iterdir())[::24]
    for path in paths:
        segment = segments(fliperclass.read(path))[0]
        spectrum, found = segment.spectrum, measure(segment).fliper
        uhz = spectrum.frequency_uhz[1 : int(277 / spectrum.step_uhz) + 1]
        theirs = LombScargle(segment.curve.time_d, segment.detrended_ppm, fit_mean=False, normalization="psd")
        psd = 2e-6 * spectrum.cadence_s * theirs.power(uhz * 0.0864, method="cython")
        expected = [psd[uhz >= start].mean() for start in (0.7, 7, 20, 50)]
        assert found.values + found.noise == pytest.approx(expected, rel=0.02), path


@given(st.floats(1e-3, 1e6), st.sampled_from([-1500.0, 0.0, 2457000.0]), st.integers(0, 99))
def test_flux_units_time_zero_and_row_order_do_not_matter(scale, zero_d, seed):
    time_d = times()
    relative = 1 + 1e-6 * (sine(time_d, 30, 500) + noise(time_d))
    order = np.random.default_rng(seed).permutation(len(time_d))
    plain = fliperclass.fliper(power_spectrum(fliperclass.LightCurve(time_d, relative)))
    changed = fliperclass.LightCurve(time_d[order] + zero_d, relative[order] * scale, flux_unit="counts")
    assert fliperclass.fliper(power_spectrum(changed)).values == pytest.approx(plain.values, rel=1e-3)


@pytest.mark.parametrize(("period_d", "least", "most"), [(60, 0, 0.001), (30, 0, 0.1), (5, 0.9, 1.02)])
def test_only_slow_trends_are_removed(period_d, least, most):
    time_d = times()
    flux = sine(time_d, 11.574 / period_d, 1000)
    assert least <= detrended(time_d, flux).var() / 500_000 <= most


def test_the_trend_is_the_least_squares_polynomial():
    time_d = times(days=80)
    flux = np.cumsum(noise(time_d))
    assert detrended(time_d, flux) == pytest.approx(flux - np.polynomial.Legendre.fit(time_d, flux, 8)(time_d))


@pytest.mark.parametrize("size", [8, 1296, 20_000])
def test_the_power_of_a_grid_is_that_of_numpys_fft(size):
    series = np.random.default_rng(size).normal(3, 100, size).astype(np.float32)
    expected = 0.5 * abs(np.fft.rfft(series.astype(float))) ** 2
    assert kernel(grid_power)(series, 0.5) == pytest.approx(expected, abs=1e-5 * expected.mean())


@pytest.mark.parametrize(
    ("time_d", "ppm", "cause"),
    [
        (times()[:199], 1, "too short"),
        (times(), 0, "constant"),
        (times(7200), 1, "hours apart"),
        (times(1, days=0.1, gap=False), 1, "covers"),
    ],
)
def test_unusable_curves_are_refused_with_the_cause(time_d, ppm, cause):
    with pytest.raises(fliperclass.InputError, match=cause):
        segments(curve(time_d, noise(time_d, ppm)))
