"""Verdicts and numax on simulated stars, with seeds other than those of the calibration."""

from dataclasses import replace

import numpy as np
import pytest
from curves import curve, eclipses, noise, sine, times
from hypothesis import given
from hypothesis import strategies as st

from fliperclass import signal, simulation
from fliperclass.seismology.detection import FALSE_ALARM_LIMIT, detect
from fliperclass.seismology.detection.calibration import shipped
from fliperclass.seismology.detection.measurement import measure
from fliperclass.seismology.detection.verdict import judge
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.simulation.instrument.filters import Flattening, Smoothing
from fliperclass.spectrum import Spectrum


def curves_of(numax, count, modes=True, sectors=1, **how):
    rng = np.random.default_rng(round(numax))
    for _ in range(count):
        star = simulation.star_from_numax(numax, rng)
        if not modes:
            del star.parts["oscillations"]
        yield simulation.observe(star, simulation.Observation(days=sectors * SECTOR_D, **{"tmag": 7} | how), rng).curve


def verdicts(curves):
    return [detect(signal.segments(each)) for each in curves]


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
    ],
)
def test_oscillators_are_found_and_measured(numax, how):
    found = verdicts(curves_of(numax, 20, **how))
    assert detected(found) >= 0.6
    assert abs(np.nanmedian(offsets(found, numax))) < 0.05
    assert np.mean([abs(each.numax - numax) < 2 * each.numax_err for each in found]) >= 0.7


@pytest.mark.parametrize("numax", [215.0, 340.0])  # each lies on the other's reflection
def test_an_envelope_near_nyquist_is_mostly_put_on_its_own_side(numax):
    found = verdicts(curves_of(numax, 20, sectors=13, tmag=5))
    assert detected(found) >= 0.6
    assert np.mean(abs(offsets(found, numax)) < 0.12) >= 0.65


def test_joined_sectors_resolve_the_largest_giants():
    found = verdicts(curves_of(4.0, 20, sectors=3))
    assert detected(found) >= 0.6
    assert abs(np.nanmedian(offsets(found, 4.0))) < 0.1  # the scatter of one star


def test_thirteen_sectors_reveal_what_one_hides():
    stars = [signal.segments(each) for each in curves_of(150.0, 12, sectors=13, tmag=10.5)]
    assert detected([detect(segments[:1]) for segments in stars]) < 0.3
    assert detected([detect(segments) for segments in stars]) > 0.7


@pytest.mark.parametrize(("numax", "tmag", "cadence_s"), [(30.0, 11, 1800), (200.0, 4, 120), (150.0, 9.5, 600)])
def test_fast_data_are_averaged_only_as_far_as_loses_nothing(numax, tmag, cadence_s):
    found = [each for each in verdicts(curves_of(numax, 8, cadence_s=120.0, tmag=tmag)) if each.numax > 0]
    assert np.median([each.cleaned[0].spectrum.cadence_s for each in found]) == pytest.approx(cadence_s, rel=0.01)
    assert abs(np.median(offsets(found, numax))) < 0.06


def test_a_ruined_sector_and_another_cadence_do_no_harm():
    rng = np.random.default_rng(5)
    star = simulation.star_from_numax(120.0, rng)
    how = [simulation.Observation(tmag=7), simulation.Observation(120.0, tmag=7), simulation.Observation(tmag=14)]
    segments = [signal.segment(simulation.observe(star, each, rng).curve) for each in how]
    alone, together = detect(segments[:1]), detect(segments)
    assert together.false_alarm < alone.false_alarm < FALSE_ALARM_LIMIT
    assert together.numax == pytest.approx(120, abs=3 * together.numax_err)


def test_granulation_alone_gives_a_rough_numax_and_no_detection():
    found = verdicts(curves_of(60.0, 300, modes=False))
    assert detected(found) <= 0.025  # 1%, and 2.5 σ of so few
    assert abs(np.nanmedian(offsets(found, 60.0))) < 0.1
    assert 0.55 < np.mean([abs(each.numax - 60) < each.numax_err for each in found]) < 0.9


def test_many_sectors_of_a_faint_star_raise_no_false_alarm():
    assert detected(verdicts(curves_of(260.0, 40, modes=False, sectors=13, tmag=11))) <= 0.025


def test_noise_gives_nothing_whatever_the_teff():
    for seed in range(100):
        found = detect(signal.segments(curve(times(), noise(times(), seed=seed))), 4800.0)
        assert found.oscillations == "not_detected"
        assert np.isnan(found.numax)
        assert found.refusal == ""


@given(st.floats(3, 275), st.floats(1, 5), st.integers(1, 4))
def test_coherent_peaks_do_not_pass(uhz, log_ppm, count):
    time_d = times()
    peaks = sum(sine(time_d, uhz * (1 + 0.08 * k), 10**log_ppm, k) for k in range(count))
    assert detect(signal.segments(curve(time_d, noise(time_d) + peaks))).oscillations != "detected"


def sawtooth(time_d):
    return 2000 * (time_d % 3.1 / 3.1) ** 2 + 3e4 * np.sin(time_d / 9) + 1e4 * (time_d > time_d[len(time_d) // 2])


@pytest.mark.parametrize(
    "added",
    [
        lambda t: eclipses(t) + sine(t, 2 / (3.1 * 0.0864), 500),
        lambda t: sine(t, 1.45, 1e4) + sine(t, 2.9, 3e3),
        lambda t: sine(t, 6.0, 1.5e4),
        lambda t: sine(t, 146.0, 500) + sine(t, 171.0, 2000) + sine(t, 203.0, 700),
        lambda t: sum(sine(t, 31.3 * k, 1e5 / k**3, k) for k in range(1, 9)),
        sawtooth,
    ],
    ids=["eclipses", "spots", "tides", "delta_scuti", "contact", "systematics"],
)
def test_a_giant_is_found_under_a_second_signal(added):
    found = verdicts(curve(each.time_d, each.flux_ppm + added(each.time_d)) for each in curves_of(80.0, 20))
    assert detected(found) > 0.7
    assert abs(np.nanmedian(offsets(found, 80.0))) < 0.04


def test_the_cleaned_series_is_the_giants_own():
    giant = next(curves_of(80.0, 1))
    found = detect(signal.segments(curve(giant.time_d, giant.flux_ppm + sine(giant.time_d, 171.0, 2e4))))
    (cleaned,) = found.cleaned
    assert cleaned.removed.sinusoids[0].frequency_uhz == pytest.approx(171.0, abs=0.01)
    assert cleaned.removed.sinusoids[0].amplitude_ppm == pytest.approx(2e4, rel=0.01)
    assert np.corrcoef(cleaned.flux_ppm, giant.flux_ppm[np.isin(giant.time_d, cleaned.time_d)])[0, 1] > 0.9
    frequency_uhz = cleaned.spectrum.frequency_uhz[10:]
    assert np.mean(cleaned.spectrum.psd[10:] / found.model(frequency_uhz)) == pytest.approx(1, abs=0.1)


def two_giants(count):
    for slow, fast in zip(curves_of(30.0, count, gaps=False), curves_of(130.0, count, gaps=False), strict=True):
        yield signal.segments(curve(slow.time_d, 0.4 * slow.flux_ppm + 0.9 * fast.flux_ppm))


def test_a_second_envelope_shows_and_one_giant_has_none():
    both = [found for found in map(detect, two_giants(20)) if found.has_second_envelope]
    assert len(both) >= 2
    for found in both:
        assert sorted([found.numax, found.second_numax]) == pytest.approx([30, 130], rel=0.25)
    assert not any(found.has_second_envelope for found in verdicts(curves_of(50.0, 100)))


def test_a_range_chooses_the_envelope_and_admits_no_other():
    for segments in two_giants(10):
        for low, high in ((15, 60), (80, 200)):
            numax = detect(segments, numax_range=(low, high)).numax
            assert np.isnan(numax) or low <= numax <= high
    segments = signal.segments(next(curves_of(50.0, 1)))
    assert detect(segments, numax_range=(40, 60)).numax == pytest.approx(detect(segments).numax, rel=0.01)
    assert detect(segments, numax_range=(120, 250)).oscillations == "not_detected"


def test_teff_leaves_a_detection_alone_and_withholds_granulation_from_a_hot_star():
    segments = signal.segments(next(curves_of(50.0, 1)))
    assert detect(segments)[:7] == detect(segments, 9000.0)[:7]
    modeless = [signal.segments(each) for each in curves_of(50.0, 10, modes=False)]
    rough = [segments for segments in modeless if detect(segments, 4800.0).numax_source == "granulation"]
    assert len(rough) > 5
    assert {(found.refusal, found.numax_source) for found in (detect(each, 9000.0) for each in rough)} == {
        ("too_hot", "")
    }


def test_a_signal_far_above_any_giants_is_not_detected():
    assert detected(verdicts(curve(each.time_d, 6 * each.flux_ppm) for each in curves_of(30.0, 10))) == 0


def test_a_refused_fit_gives_its_reason_and_no_numax():
    found = measure(signal.segments(next(curves_of(50.0, 1))), shipped().relations)
    assert judge(found, shipped())[:2] == ("detected", "")
    for reason, change in (("too_strong", {"log_power": 2.0}), ("filtered", {"band_uhz": (45.0, np.inf)})):
        refused = judge(found._replace(**change), shipped())
        assert refused[:2] == ("not_detected", reason)
        assert np.isnan(refused.numax)


def test_filters_give_the_right_numax_or_none():
    assert detected(verdicts(map(Flattening("savgol", 2.0), curves_of(60.0, 20)))) >= 0.85
    assert not any(abs(offsets(verdicts(map(Flattening("savgol", 1.0), curves_of(10.0, 20))), 10.0)) > 0.25)
    white = [curve(times(), noise(times(), 300, seed=seed)) for seed in range(20)]
    assert detected(verdicts(Smoothing("mean", points)(each) for each in white for points in (2, 5))) == 0


def test_out_of_range_needs_granulation_that_says_so():
    too_fast = [each for each in verdicts(curves_of(450.0, 40, tmag=2)) if each.oscillations == "out_of_range"]
    assert len(too_fast) >= 10
    assert all(each.numax > 277 and each.numax_source == "granulation" for each in too_fast)
    rotator = curve(times(), noise(times()) + sine(times(), 2.5, 3000))
    assert detect(signal.segments(rotator), 5800.0).oscillations == "not_detected"


def test_a_ready_made_spectrum_gives_the_same_when_oversampled():
    spectrum = signal.segment(next(curves_of(50.0, 1))).spectrum
    finer = replace(spectrum, psd=np.repeat(spectrum.psd, 5)[2:-2], step_uhz=spectrum.step_uhz / 5)
    plain, oversampled = (detect(signal.segments(each)) for each in (spectrum, finer))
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
    found = detect(signal.segments(Spectrum(psd, 0.5e6 / cadence_s / (size - 1), cadence_s, span_d)) * count)
    assert 0 < found.false_alarm <= 1
    assert np.isnan(found.numax) or 0 < found.numax_err < found.numax < 20_000


def test_the_false_alarm_rate_falls_as_the_odds_rise():
    rates = [shipped().false_alarm(odds) for odds in np.arange(-3, 900, 0.5)]
    assert rates[0] > FALSE_ALARM_LIMIT > rates[20] > rates[-1] > 0
    assert (np.diff(rates) <= 0).all()
