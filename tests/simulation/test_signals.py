"""Each kind of signal against a closed form, or against the same signal sampled finely and averaged."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from fliperclass.simulation.signals import Cycle, DampedModes, Flares, Grid, Harvey, Logarithmic, Modes, RedNoise, Spots


def rng(seed=0):
    return np.random.default_rng(seed)


def one_mode(frequency_uhz, amplitude_ppm=100.0, phase=0.4):
    return Modes(np.array([frequency_uhz]), np.array([amplitude_ppm]), np.array([phase]))


def mean_psd(source, grid, count):
    random = rng()
    curves = [source.render(grid, random) for _ in range(count)]
    frequency, psd = signal.periodogram(curves, 1e6 / grid.cadence_s, window="hann")
    return frequency, psd.mean(axis=0)


@given(st.floats(1, 9000), st.sampled_from([20, 120, 200, 600, 1800]))
def test_a_mode_is_its_exact_mean_over_each_exposure(frequency_uhz, cadence_s):
    grid, omega = Grid(20_000, cadence_s), 2e-6 * np.pi * frequency_uhz
    integral = 100 * np.sin(omega * (np.arange(grid.size + 1) - 0.5) * cadence_s + 0.4) / omega
    assert np.allclose(one_mode(frequency_uhz).render(grid, rng()), np.diff(integral) / cadence_s, atol=1e-5)


def test_exposures_fill_in_a_narrow_eclipse():
    def shape(phase):
        return -1e5 * np.exp(-(((phase % 1 - 0.5) / 0.01) ** 2))

    grid = Grid(500, 1800)
    flux = Cycle(1.234, shape(np.arange(2048) / 2048), 0.2).render(grid, rng())
    moments = grid.time_d[:, None] + (np.arange(200) - 99.5) / 200 * grid.step_d
    assert np.allclose(flux, shape(moments / 1.234 + 0.2).mean(axis=1), atol=300)
    assert flux.min() > -0.85e5


@pytest.mark.parametrize("knee_uhz", [20, 400])
def test_red_noise_is_smeared_at_its_true_frequency_and_then_folded(knee_uhz):
    frequency, psd = mean_psd(RedNoise([Harvey(200, knee_uhz)]), Grid(2000, 1800), 200)
    true = np.abs(frequency + 1e6 / 1800 * np.arange(-30, 31)[:, None])
    harvey = 2 * np.sqrt(2) / np.pi * 200**2 / knee_uhz / (1 + (true / knee_uhz) ** 4)
    ratio = psd / (harvey * np.sinc(true * 1800e-6) ** 2).sum(axis=0)
    assert ratio[10:-91].reshape(9, -1).mean(axis=1) == pytest.approx(1, abs=0.04)  # 1% of noise in each band


@pytest.mark.parametrize(("true_uhz", "seen_uhz"), [(100, 100), (350, 1e6 / 1800 - 350)])
def test_a_damped_mode_has_its_power_and_width_and_is_reflected_at_nyquist(true_uhz, seen_uhz):
    mode = DampedModes(np.array([float(true_uhz)]), np.array([30.0]), np.array([2.0]))
    frequency, psd = mean_psd(mode, Grid(8000, 1800), 100)
    assert psd.sum() * frequency[1] == pytest.approx((30 * np.sinc(true_uhz * 1800e-6)) ** 2, rel=0.05)
    assert psd[np.abs(frequency - seen_uhz) < 1].sum() / psd.sum() == pytest.approx(0.5, abs=0.04)  # a Lorentzian's


def test_spots_have_their_range_and_period():
    grid = Grid(4000, 1800)
    for seed in range(10):
        flux = Spots(3.0, 5000, 1000, 3).render(grid, rng(seed))
        assert np.ptp(np.percentile(flux, [5, 95])) == pytest.approx(5000, rel=0.05)
        assert np.corrcoef(flux[144:], flux[:-144])[0, 1] > 0.99  # 144 exposures are one turn


def test_flares_keep_their_energy_at_any_cadence():
    fine, coarse = (Flares(1, 1000).render(Grid(1_800_000 // step, step), rng()) for step in (20, 1800))
    assert coarse.mean() == pytest.approx(fine.mean(), rel=0.01)
    assert 0 < coarse.max() < fine.max()


def test_a_logarithmic_signal_stays_above_its_floor_and_leaves_a_weak_one_alone():
    grid = Grid(1000, 1800)
    assert -1e6 < Logarithmic(one_mode(3, 3e6)).render(grid, rng()).min() < -0.9e6
    weak = one_mode(30, 10).render(grid, rng())
    assert np.allclose(Logarithmic(one_mode(30, 10), -5000).render(grid, rng()), weak - np.median(weak), atol=0.02)
