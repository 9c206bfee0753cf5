import numpy as np
import pytest
from curves import noise, sine, times
from hypothesis import given, settings
from hypothesis import strategies as st

from fliperclass.metadata import Metadata
from fliperclass.signal.dumps import without_dumps
from fliperclass.signal.lines import without_lines
from fliperclass.signal.systematics import without_drifts, without_transients
from fliperclass.spectrum import Spectrum

CADENCES = pytest.mark.parametrize("cadence_s", [120, 1800])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.floats(-1e5, 1e5), min_size=6, max_size=6))
def test_a_parabola_in_each_orbit_goes_exactly(terms):
    time_d = times(1800)
    x, is_late = (time_d - time_d[0]) / 27, np.arange(len(time_d)) > np.diff(time_d).argmax()
    flux = np.where(is_late, np.polyval(terms[:3], x), np.polyval(terms[3:], x))
    assert abs(without_drifts(time_d, flux, 0.8, 0.8)[0]).max() < 0.5


@CADENCES
@pytest.mark.parametrize("uhz", [2.0, 3.0, 4.0, 30.0])
def test_the_response_is_that_of_a_third_order_smoother(cadence_s, uhz):
    time_d = np.arange(0, 80, cadence_s / 86400)
    flux = sine(time_d, uhz, 1000)
    rest, cutoff_uhz = without_drifts(time_d, flux, 3.0, 3.0)
    inside = abs(time_d - 40) < 30
    assert rest[inside].var() / flux[inside].var() == pytest.approx((1 + (cutoff_uhz / uhz) ** 6) ** -2, abs=0.03)


def test_the_cutoff_rises_to_take_large_spots_and_not_for_noise():
    time_d = times(1800)
    assert without_drifts(time_d, noise(time_d), 0.8, 13.0)[1] == 0.8
    rest, cutoff_uhz = without_drifts(time_d, noise(time_d) + sine(time_d, 1.45, 1e4), 0.8, 13.0)
    assert cutoff_uhz > 3
    assert rest.std() < 1.3 * noise(time_d).std()


def test_stretches_of_one_or_two_points_do_no_harm():
    time_d = np.r_[0.0, 1.0, 1.02, np.arange(2, 20, 0.02), 25.0]
    rest = without_drifts(time_d, 1e5 + noise(time_d), 0.8, 13.0)[0]
    assert rest.std() == pytest.approx(noise(time_d).std(), rel=0.02)


@CADENCES
def test_stationary_signals_are_no_transients(cadence_s):
    time_d = np.arange(0, 27, cadence_s / 86400)
    flux = noise(time_d) + sine(time_d, 40, 300) + sine(time_d, 43, 300)
    assert (without_transients(flux, cadence_s / 86400) - flux).var() < 0.005 * flux.var()


@CADENCES
def test_a_spell_of_jitter_and_a_dip_are_weighted_down(cadence_s):
    time_d = np.arange(0, 27, cadence_s / 86400)
    spoilt = 10 * noise(time_d, seed=1) * (abs(time_d - 8) < 0.5) - 30 * noise(time_d).std() * (abs(time_d - 20) < 0.05)
    left = without_transients(noise(time_d) + spoilt, cadence_s / 86400) - noise(time_d)
    assert left.var() < 0.06 * spoilt.var()


@CADENCES
def test_ramps_that_end_at_short_gaps_go_and_noise_stays(cadence_s):
    time_d = np.arange(0.03, 27, cadence_s / 86400)
    time_d = time_d[time_d % 3 > 0.025]
    white = noise(time_d) * np.sqrt(1800 / cadence_s)
    ramps = -600 * np.exp((time_d % 3 - 3) / 0.5) * (time_d < 24)
    left = without_dumps(time_d, white + ramps - ramps.mean(), cadence_s / 86400) - white
    assert left.var() < 0.35 * ramps.var()
    assert (without_dumps(time_d, white, cadence_s / 86400) - white).var() < 0.01 * white.var()


@pytest.mark.parametrize(
    ("mission", "cadence_s", "line_uhz", "goes"),
    [
        ("K2", 1765.5, 94.4, True),
        ("Kepler", 1765.5, 94.4, False),
        ("Kepler", 58.85, 4531.2, True),
        ("TESS", 120, 566.4, False),
    ],
)
def test_a_spacecrafts_lines_go_from_its_own_spectra_only(mission, cadence_s, line_uhz, goes):
    psd = np.ones(int(0.5e6 / cadence_s / 0.4) + 1)
    psd[round(line_uhz / 0.4)] = 500.0
    left = without_lines(Spectrum(psd, 0.4, cadence_s, 27.0, meta=Metadata(mission=mission))).psd
    assert left.sum() == pytest.approx(len(psd) if goes else psd.sum())
    assert psd.max() == 500.0
