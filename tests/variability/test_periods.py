import numpy as np
import pytest
from curves import curve, noise, times
from hypothesis import given
from hypothesis import strategies as st

import fliperclass
from fliperclass.signal import segments
from fliperclass.simulation.instrument.filters import Flattening
from fliperclass.variability import Period, format_period, period


def dips(time_d, period_d, ppm, hours=4.0, phase=0.0):
    from_middle = abs((time_d - 1501.0 + period_d * (0.5 - phase)) % period_d - period_d / 2)
    return -ppm * np.clip(1 - from_middle / (hours / 48), 0, None)


def cosine(time_d, per_day, ppm, phase=0.0):
    return ppm * np.cos(2 * np.pi * per_day * (time_d - 1500) + phase)


def period_of(class_name, signal, sectors=(0,), cadence_s=1800.0):
    pieces = []
    for sector in sectors:
        time_d = times(cadence_s) + 27.4 * sector
        flux = signal(time_d) + noise(time_d, 200, seed=sector)
        pieces += segments(curve(time_d, flux - np.median(flux)))
    return period(pieces, class_name)


def assert_close(found, days, share=0.001):
    assert found.days == pytest.approx(days, abs=min(4 * found.error_d, share * days))
    assert found.error_d < share * days


@pytest.mark.parametrize(
    ("primary", "secondary", "phase"),
    [
        (1e5, 3e4, 0.5),
        (1e5, 93e3, 0.5),
        (1e5, 4e3, 0.5),
        (1e5, 1e5, 0.31),
        (1e5, 1e5, 0.505),
        (4e5, 4e5, 0.5),
        (8e3, 0, 0),
    ],
    ids=[
        "unequal",
        "nearly equal",
        "faint",
        "eccentric twins",
        "barely eccentric twins",
        "deep twins",
        "dark companion",
    ],
)
def test_an_orbit_is_told_from_its_half_and_its_double(primary, secondary, phase):
    found = period_of("eclipsing", lambda t: dips(t, 4.321, primary) + dips(t, 4.321, secondary, phase=phase))
    assert_close(found, 4.321)
    if secondary < primary:
        assert (found.epoch_d - 1501 + 2) % 4.321 == pytest.approx(2, abs=0.005)


def test_eclipses_rule_over_larger_spots():
    assert_close(
        period_of("eclipsing", lambda t: dips(t, 3.3, 2e4) + dips(t, 3.3, 7e3, phase=0.5) + cosine(t, 0.11, 3e4)), 3.3
    )


def test_tides_give_twice_their_period_and_reflection_its_own():
    assert_close(period_of("eclipsing", lambda t: -cosine(t, 2 / 0.37, 1e5) - cosine(t, 4 / 0.37, 2e4)), 0.37)
    assert_close(period_of("eclipsing", lambda t: cosine(t, 1 / 0.29, 2e4) + cosine(t, 2 / 0.29, 2e3)), 0.29)


def test_tides_are_found_under_a_much_larger_drift():
    assert_close(period_of("eclipsing", lambda t: cosine(t, 2 / 1.9, 1500) + 3000 * ((t - 1500) % 13.7)), 1.9, 0.003)


def test_an_orbit_longer_than_a_sector_needs_several():
    def binary(time_d):
        return dips(time_d, 37.77, 1e5, 9) + dips(time_d, 37.77, 4e4, 7, 0.42)

    assert not period_of("eclipsing", binary)
    assert_close(period_of("eclipsing", binary, (0, 1, 2, 5, 6)), 37.77, 1e-4)


def test_no_period_is_given_where_gaps_could_hide_further_eclipses():
    def binary(time_d):
        return dips(time_d, 54.8, 1e5, 9) + dips(time_d, 54.8, 4e4, 7, 0.1)

    assert not period_of("eclipsing", binary, (0, 4, 8))  # 109.6 days fit as well


def test_two_like_eclipses_alone_give_no_period():
    assert not period_of("eclipsing", lambda t: dips(t, 40, 1e5) + dips(t, 40, 1e5, phase=0.4))


@pytest.mark.parametrize("days", [0.31, 2.2, 9.0])
def test_a_plain_variation_gives_its_period(days):
    assert period_of("rotation", lambda t: cosine(t, 1 / days, 5000)).days == pytest.approx(days, rel=0.03)


def test_two_spots_do_not_halve_the_rotation():
    found = period_of("rotation", lambda t: cosine(t, 2 / 4.4, 6000) + cosine(t, 1 / 4.4, 2500, 1.0))
    assert found.days == pytest.approx(4.4, rel=0.02)


def test_a_filter_that_removed_the_rotation_does_not_leave_its_half():
    time_d = times()
    red = np.cumsum(noise(time_d, 60, seed=1))
    spotted = curve(time_d, cosine(time_d, 1 / 3.0, 6000) + cosine(time_d, 2 / 3.0, 2000) + red + noise(time_d))
    found = period(segments(Flattening("savgol", 2.0)(spotted)), "rotation")
    assert found.days != pytest.approx(1.5, rel=0.1)


@given(st.floats(5, 19), st.floats(0, 6))
def test_the_main_mode_is_the_largest_wherever_it_falls_between_bins(per_day, phase):
    found = period_of("delta_scuti", lambda t: cosine(t, per_day, 5000, phase) + cosine(t, per_day + 0.93, 4500))
    assert_close(found, 1 / per_day)


@pytest.mark.parametrize("sectors", [(0, 1, 2), (0, 1, 27, 28), (0, 54)])
def test_more_sectors_sharpen_a_mode_without_a_slip_of_a_cycle(sectors):
    def star(time_d):
        return cosine(time_d, 1.7345, 400)

    found = period_of("gamma_dor", star, sectors)
    assert_close(found, 1 / 1.7345)
    assert found.error_d < period_of("gamma_dor", star).error_d / (1.1 if len(sectors) == 2 else 3)


def test_a_mode_above_the_nyquist_frequency_needs_the_faster_cadence():
    def star(time_d):
        return cosine(time_d, 26.0, 900)

    assert not period_of("delta_scuti", star)
    assert_close(period_of("delta_scuti", star, cadence_s=600.0), 1 / 26)


def test_a_slow_cepheid_is_measured_on_the_whole_curve():
    time_d = times(days=200.0)
    flux = cosine(time_d, 1 / 33.3, 2e5) + cosine(time_d, 2 / 33.3, 6e4, 1.0) + noise(time_d)
    assert period(segments(curve(time_d, flux)), "cepheid").days == pytest.approx(33.3, rel=0.003)


@pytest.mark.parametrize("class_name", ["eclipsing", "rotation", "delta_scuti", "gamma_dor", "cepheid", "lpv"])
def test_noise_has_no_period_whatever_its_class(class_name):
    assert not any(period_of(class_name, np.zeros_like, (seed,)) for seed in range(10))


@pytest.mark.parametrize("class_name", ["quiet", "unknown", "solar_like", "my_class"])
def test_other_classes_have_no_period(class_name):
    assert not period_of(class_name, lambda t: cosine(t, 1.3, 5000))


def test_a_spectrum_gives_a_main_mode_but_no_orbit():
    time_d = times()
    spectrum = segments(segments(curve(time_d, cosine(time_d, 9.1, 5000) + noise(time_d)))[0].spectrum)
    assert_close(period(spectrum, "delta_scuti"), 1 / 9.1, 0.003)
    assert not period(spectrum, "eclipsing")


@pytest.mark.parametrize(
    ("path", "class_name", "days"),
    [("TIC300000680/*", "eclipsing", 11.1208), ("AB_Dor_tessilator.csv.gz", "rotation", 0.5148)],
    ids=["V889 Aql", "AB Dor"],
)
def test_published_periods(shared, path, class_name, days):
    assert_close(period(segments(fliperclass.read(next((shared / "cases").glob(path)))), class_name), days, 0.02)


@pytest.mark.parametrize(
    ("days", "error_d", "text"),
    [
        (11.12081, 4e-4, "11.1208"),
        (9.031, 0.26, "9.0"),
        (0.514791, 1.2e-4, "0.51479"),
        (123.4, 25, "123"),
        (np.nan, 1, ""),
    ],
)
def test_a_period_is_written_to_the_digits_of_its_error(days, error_d, text):
    assert format_period(days, error_d) == text
    assert str(Period(days, error_d)).startswith(f"{text} ± " if text else "no period")
