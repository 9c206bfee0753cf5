import numpy as np
import pytest
from curves import curve, noise, sine, times

from fliperclass import power_spectrum
from fliperclass.features import combine, measure
from fliperclass.features.fliper import fliper
from fliperclass.metadata import Metadata
from fliperclass.photon_noise import expected_noise_ppm
from fliperclass.signal import segment
from fliperclass.spectrum import Spectrum


def spectrum(level_at, **more):
    uhz = np.arange(27_778) * 0.01
    return Spectrum(level_at(uhz) * np.random.default_rng(0).exponential(size=len(uhz)), 0.01, 1800, 1157, **more)


def test_values_and_errors_match_their_closed_forms():
    found = fliper(spectrum(lambda uhz: 10 + 1000.0 * (uhz < 100)))
    starts = np.array([0.7, 7, 20, 50])
    assert found.noise == pytest.approx(10, rel=0.05)
    assert found.values == pytest.approx(1000 * (100 - starts) / (277 - starts), rel=0.04)
    assert found.errors == pytest.approx(1010 * np.sqrt((100 - starts) * 100) / ((277 - starts) * 100), rel=0.05)


def test_a_mode_near_nyquist_does_not_raise_the_noise():
    time_d = times(gap=False)
    found = fliper(power_spectrum(curve(time_d, noise(time_d) + sine(time_d, 274, 60))))
    assert found.noise == pytest.approx(2e-6 * 100**2 * 1800, rel=0.3)
    assert not found.noise_dominated


@pytest.mark.parametrize("source", [{"error_ppm": 94 * 2**0.5}, {"meta": Metadata(mission="TESS", mag=8.0)}])
def test_signal_at_the_top_makes_the_noise_an_estimate(source):
    found = fliper(spectrum(lambda uhz: 64 + 3000 * np.exp(-(((uhz - 240) / 50) ** 2)), **source))
    assert found.noise_estimated
    assert found.noise == pytest.approx(64, rel=0.03)


def test_a_star_that_is_only_noisier_than_expected_keeps_its_own_noise():
    found = fliper(spectrum(lambda uhz: 5000 + 0 * uhz, meta=Metadata(mission="TESS", mag=8.0)))
    assert (found.noise_estimated, found.noise_dominated) == (False, True)


def test_expected_noise_matches_published_values():
    assert [round(expected_noise_ppm("TESS", m, 3600)) for m in (8, 10, 12, 14)] == [94, 203, 595, 2285]
    assert [round(expected_noise_ppm("Kepler", m, 1765.5)) for m in (12, 14)] == [54, 143]


def test_a_ruined_segment_does_not_move_a_stars_values():
    time_d = times()
    parts = [measure(segment(curve(time_d, sine(time_d, 30, ppm) + noise(time_d)))) for ppm in (500, 510, 90_000)]
    assert combine(parts).fliper.values[0] == parts[1].fliper.values[0]
    assert combine(parts).peak_ppm == pytest.approx(510, rel=0.03)
