import numpy as np
import pytest
from curves import noise, times

from fliperclass.signal.prewhitening import prewhiten

STEP_D = 1800 / 86400


def cosine(time_d, per_day, ppm, phase=0.4):
    return ppm * np.cos(2 * np.pi * per_day * time_d + phase)


def test_sinusoids_come_back_over_four_decades_of_amplitude():
    time_d = times()
    true = {0.27: 200_000, 3.3: 9000, 3.39: 4000, 11.7: 300, 21.9: 50}
    flux = noise(time_d) + sum(cosine(time_d, *term) for term in true.items())
    found = prewhiten(time_d, flux, STEP_D)
    order = np.argsort(found.per_day)
    assert found.per_day[order] == pytest.approx(list(true), abs=0.005)
    assert found.amplitude_ppm[order] == pytest.approx(list(true.values()), abs=15)  # 4 errors of 100·sqrt(2/N)
    assert found.residual_ppm.std() == pytest.approx(100, rel=0.05)


def test_noise_is_left_alone():
    time_d = times()
    assert sum(len(prewhiten(time_d, noise(time_d, seed=seed), STEP_D).per_day) for seed in range(40)) <= 1


def test_times_off_the_grid_give_the_same_amplitude():
    time_d = times() + np.random.default_rng(1).uniform(-0.3, 0.3, len(times())) * STEP_D
    found = prewhiten(time_d, noise(time_d) + cosine(time_d, 19.3, 1000), STEP_D)
    assert found.amplitude_ppm == pytest.approx([1000], abs=15)


def test_a_high_limit_takes_weak_harmonics_and_spares_other_weak_peaks():
    time_d = times()
    flux = noise(time_d) + cosine(time_d, 2.1, 50_000) + cosine(time_d, 6.3, 35) + cosine(time_d, 7.8, 35)
    found = prewhiten(time_d, flux, STEP_D, snr=12, related_snr=4)
    assert found.per_day == pytest.approx([2.1, 6.3], abs=0.01)
