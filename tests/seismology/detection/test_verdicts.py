"""Verdicts and numax on simulated stars, with seeds other than those of the calibration."""

from dataclasses import replace

import numpy as np
import pytest
from curves import curve, eclipses, noise, sine, times
from fliperclass.seismology.detection.bridging import bridged_spectrum
from hypothesis import given
from hypothesis import strategies as st

from fliperclass import signal, simulation
from fliperclass.seismology import FALSE_ALARM_LIMIT, analyse
from fliperclass.seismology.detection.calibration import shipped
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.spectrum import Spectrum


def curves_of(numax, count, modes=True, sectors=1, **how):
    rng = np.random.default_rng(round(numax))
    for _ in range(count):
        star = simulation.star_from_numax(numax, rng)
        if not modes:
            del star.parts["oscillations"]
        yield simulation.observe(star, simulation.Observation(days=sectors * SECTOR_D, **{"tmag": 7} | how), rng).curve


def verdicts(curves):
    return [analyse(signal.segments(each)) for each in curves]


def detected(found):
    return np.mean([each.oscillations == "detected" for each in found])


def offsets(found, numax):
    return np.array([each.numax / numax - 1 for each in found])


@pytest.mark.parametrize(
    ("numax", "how"),
    [
        (7.0, {}),
        (35.0, {}),
        (35.0, {"dilution": 0.5}),
        (150.0, {}),
        (450.0, {"cadence_s": 600.0, "tmag": 5}),
        (1200.0, {"cadence_s": 120.0, "tmag": 4}),
        (3800.0, {"cadence_s": 60.0, "tmag": 1, "noise_factor": 0.3}),
        (3.0, {"sectors": 3}),
    ],
)
def test_oscillators_are_found_and_measured(numax, how):
    found = verdicts(curves_of(numax, 20, **how))
    assert detected(found) >= 0.6
    assert abs(np.nanmedian(offsets(found, numax))) < 0.05
    assert np.mean([abs(each.numax - numax) < 2 * each.numax_err for each in found]) >= 0.7


@pytest.mark.parametrize("numax", [215.0, 340.0])  # each lies on the other's reflection
def test_a_hump_near_nyquist_is_mostly_put_on_its_own_side(numax):
    found = verdicts(curves_of(numax, 20, sectors=13, tmag=5))
    assert detected(found) >= 0.6
    assert np.mean(abs(offsets(found, numax)) < 0.12) >= 0.65


def test_thirteen_sectors_reveal_what_one_hides():
    stars = [signal.segments(each) for each in curves_of(150.0, 12, sectors=13, tmag=10.5)]
    assert detected([analyse(segments[:1]) for segments in stars]) < 0.3
    assert detected([analyse(segments) for segments in stars]) > 0.7


def test_a_ruined_sector_and_another_cadence_do_no_harm():
    rng = np.random.default_rng(5)
    star = simulation.star_from_numax(120.0, rng)
    how = [simulation.Observation(tmag=7), simulation.Observation(120.0, tmag=7), simulation.Observation(tmag=14)]
    segments = [signal.segment(simulation.observe(star, each, rng).curve) for each in how]
    alone, together = analyse(segments[:1]), analyse(segments)
    assert together.false_alarm < alone.false_alarm < FALSE_ALARM_LIMIT
    assert together.numax == pytest.approx(120, abs=3 * together.numax_err)


def test_granulation_alone_gives_a_rough_numax_and_no_detection():
    found = verdicts(curves_of(60.0, 300, modes=False))
    assert detected(found) <= 0.025  # 1%, and 2.5 σ of so few
    assert abs(np.nanmedian(offsets(found, 60.0))) < 0.1
    assert 0.55 < np.mean([abs(each.numax - 60) < each.numax_err for each in found]) < 0.9


def test_many_sectors_of_a_faint_star_raise_no_false_alarm():
    """Sectors whose noise levels were taken as exact once made the star's share of the white noise look like a hump."""
    assert detected(verdicts(curves_of(260.0, 40, modes=False, sectors=13, tmag=11))) <= 0.025


def test_noise_gives_nothing_whatever_the_teff():
    for seed in range(100):
        found = analyse(signal.segments(curve(times(), noise(times(), seed=seed))), 4800.0)
        assert found.oscillations == "not_detected"
        assert np.isnan([found.numax, found.logg]).all()


@given(st.floats(3, 275), st.floats(1, 5), st.integers(1, 4))
def test_coherent_peaks_do_not_pass(uhz, log_ppm, count):
    time_d = times()
    peaks = sum(sine(time_d, uhz * (1 + 0.08 * k), 10**log_ppm, k) for k in range(count))
    assert analyse(signal.segments(curve(time_d, noise(time_d) + peaks))).oscillations != "detected"


def test_a_giant_is_found_between_eclipses():
    found = verdicts(
        curve(each.time_d, each.flux_ppm + eclipses(each.time_d) + sine(each.time_d, 2 / (3.1 * 0.0864), 500))
        for each in curves_of(80.0, 20)
    )
    assert detected(found) > 0.7
    assert abs(np.nanmedian(offsets(found, 80.0))) < 0.04


def test_bridging_stops_slow_power_from_leaking_through_eclipses():
    time_d = times(gap=False)
    segment = signal.segment(curve(time_d, noise(time_d) + sine(time_d, 1.5, 5000) + eclipses(time_d, ppm=200_000)))
    white = 2 * 100**2 * 1800e-6
    band = (segment.calm.frequency_uhz > 40) & (segment.calm.frequency_uhz < 200)
    assert segment.calm.psd[band].mean() > 10 * white
    assert bridged_spectrum(segment).psd[band].mean() == pytest.approx(white, rel=0.3)


def test_teff_gives_logg_and_leaves_numax_alone():
    segments = signal.segments(next(curves_of(50.0, 1)))
    bare, cool, hot = analyse(segments), analyse(segments, 4500.0, 0.0), analyse(segments, 9000.0, 900.0)
    assert bare[:5] == cool[:5] == hot[:5]
    assert np.isnan(bare.logg)
    assert cool.logg == pytest.approx(4.438 + np.log10(cool.numax / 3090 * np.sqrt(4500 / 5777)))
    assert cool.logg_err == pytest.approx(0.4343 * cool.numax_err / cool.numax, rel=1e-3)
    assert hot.logg_err**2 - cool.logg_err**2 == pytest.approx((0.4343 * 0.05) ** 2, rel=1e-3)


def test_stars_beyond_the_sampling_are_out_of_range():
    too_slow, too_fast = verdicts(curves_of(3.0, 60)), verdicts(curves_of(600.0, 60, tmag=2))
    for found in (too_slow, too_fast):
        assert np.mean([each.oscillations == "out_of_range" for each in found]) >= 0.5
    assert np.isnan([each.numax for each in too_slow if each.oscillations == "out_of_range"]).all()
    assert analyse(signal.segments(curve(times(), noise(times()))), 5800.0).oscillations == "out_of_range"


def test_a_ready_made_spectrum_gives_the_same_when_oversampled():
    spectrum = signal.power_spectrum(next(curves_of(50.0, 1)))
    finer = replace(spectrum, psd=np.repeat(spectrum.psd, 5)[2:-2], step_uhz=spectrum.step_uhz / 5)
    plain, oversampled = (analyse(signal.segments(each)) for each in (spectrum, finer))
    assert oversampled.numax == pytest.approx(plain.numax, rel=0.02)
    assert oversampled.numax_err == pytest.approx(plain.numax_err, rel=0.2)


@given(
    st.integers(7, 3000), st.floats(1, 3700), st.floats(-30, 30), st.floats(0, 6), st.floats(0, 1), st.integers(1, 2)
)
def test_no_spectrum_raises_an_error_or_an_absurd_value(size, cadence_s, log_level, slope, empty_share, count):
    rng = np.random.default_rng(size)
    psd = (
        10**log_level * rng.exponential(size=size) * (rng.random(size) > empty_share) / np.arange(1, size + 1) ** slope
    )
    span_d = 2 * (size - 1) * cadence_s / 86400
    found = analyse(signal.segments(Spectrum(psd, 0.5e6 / cadence_s / (size - 1), cadence_s, span_d)) * count)
    assert 0 < found.false_alarm <= 1
    assert np.isnan(found.numax) or 0 < found.numax_err < found.numax < 20_000


@pytest.mark.parametrize("is_combined", [False, True])
def test_the_false_alarm_rate_falls_as_the_odds_rise(is_combined):
    rates = [shipped().false_alarm(odds, is_combined) for odds in np.arange(-1, 900, 0.5)]
    assert rates[0] > FALSE_ALARM_LIMIT > rates[20] > rates[-1] > 0
    assert (np.diff(rates) <= 0).all()
