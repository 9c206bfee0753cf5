import numpy as np
import pytest
from curves import noise, times

from fliperclass.signal.prewhitening import Prewhitening

STEP_D = 1800 / 86400


def cosine(time_d, per_day, ppm, phase=0.4):
    return ppm * np.cos(2 * np.pi * per_day * time_d + phase)


def prewhitened(time_d, flux, snr=5.0, related_snr=None):
    """The frequencies, the amplitudes and the residual."""
    found = Prewhitening(time_d, flux, STEP_D)
    while found.subtract_peaks(snr, related_snr):
        pass
    found.refit()
    per_day, a, b = found.terms.T
    return per_day, np.hypot(a, b), found.residual_ppm


def test_sinusoids_come_back_over_four_decades_of_amplitude():
    time_d = times()
    true = {0.27: 200_000, 3.3: 9000, 3.39: 4000, 11.7: 300, 21.9: 50}
    flux = noise(time_d) + sum(cosine(time_d, *term) for term in true.items())
    per_day, amplitude_ppm, residual_ppm = prewhitened(time_d, flux)
    order = np.argsort(per_day)
    assert per_day[order] == pytest.approx(list(true), abs=0.005)
    assert amplitude_ppm[order] == pytest.approx(list(true.values()), abs=15)  # 4 errors of 100·sqrt(2/N)
    assert residual_ppm.std() == pytest.approx(100, rel=0.05)


def test_noise_is_left_alone():
    time_d = times()
    assert sum(len(prewhitened(time_d, noise(time_d, seed=seed))[0]) for seed in range(40)) <= 1


def test_times_off_the_grid_give_the_same_amplitude():
    time_d = times() + np.random.default_rng(1).uniform(-0.3, 0.3, len(times())) * STEP_D
    _, amplitude_ppm, _ = prewhitened(time_d, noise(time_d) + cosine(time_d, 19.3, 1000))
    assert amplitude_ppm == pytest.approx([1000], abs=15)


def test_a_high_limit_takes_weak_harmonics_and_spares_other_weak_peaks():
    time_d = times()
    flux = noise(time_d) + cosine(time_d, 2.1, 50_000) + cosine(time_d, 6.3, 35) + cosine(time_d, 7.8, 35)
    per_day, *_ = prewhitened(time_d, flux, snr=12, related_snr=4)
    assert per_day == pytest.approx([2.1, 6.3], abs=0.01)


def test_single_precision_holds_the_phase_through_four_years():
    time_d = 2_455_000 + np.arange(0, 1460, STEP_D)
    per_day, amplitude_ppm, residual_ppm = prewhitened(time_d, cosine(time_d - time_d[0], 23.1234567, 300_000))
    assert (per_day[0], amplitude_ppm[0]) == pytest.approx((23.1234567, 300_000), rel=1e-5)
    assert residual_ppm.std() < 1
