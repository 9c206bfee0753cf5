"""Tables that were stitched, rounded or padded give the points that were measured."""

from contextlib import suppress

import numpy as np
import pytest

from fliperclass import InputError, LightCurve, power_spectrum

RNG = np.random.default_rng(2)
STEP_D = 120 / 86400
GRID_D = 2458325.2951 + STEP_D * np.arange(9000)
TIME_D = np.delete(GRID_D, np.r_[4000:4800, RNG.choice(9000, 200)])
TIME_D += 2e-7 * (TIME_D - TIME_D[0]) ** 2 + 5e-5 * (TIME_D - TIME_D[0])  # the barycentric correction


def star(time_d):
    return 1 + 0.05 * np.sin(2 * np.pi * (time_d - GRID_D[0]) / 0.9)


FLUX = star(TIME_D) + 1e-4 * RNG.normal(size=len(TIME_D))
SLOW_D = GRID_D[7::15] + 0.4 * STEP_D  # a product at 30 minutes, with points in the other's gap too
CLEAN = LightCurve(TIME_D, FLUX)


def assert_same_points(curve):
    assert curve.time_d == pytest.approx(CLEAN.time_d, abs=1e-5)
    assert curve.flux_ppm == pytest.approx(CLEAN.flux_ppm, abs=2)


@pytest.mark.parametrize("slow_first", [False, True])
def test_of_two_products_stitched_the_faster_is_used(slow_first):
    products = [(TIME_D, FLUX), (SLOW_D, 1.2 * star(SLOW_D))][:: -1 if slow_first else 1]
    assert_same_points(LightCurve(*map(np.concatenate, zip(*products, strict=True))))


def test_a_slower_product_still_gives_the_days_that_only_it_covers():
    slow_d = np.append(SLOW_D, SLOW_D + 40)
    curve = LightCurve(np.append(TIME_D, slow_d), np.append(FLUX, star(slow_d)))
    assert curve.time_d == pytest.approx(np.append(TIME_D, SLOW_D + 40) - 2457000, abs=1e-6)


def test_sectors_out_of_order_and_nights_of_two_telescopes_are_all_kept():
    for first in (TIME_D[3000] < TIME_D, TIME_D % 1 < 0.5):
        order = np.argsort(~first, kind="stable")
        assert_same_points(LightCurve(TIME_D[order], FLUX[order]))


def test_a_slower_product_sorted_in_is_dropped():
    slow_d = TIME_D[:-1][np.diff(TIME_D) < 1.5 * STEP_D][7::15] + 0.4 * STEP_D
    time_d = np.append(TIME_D, slow_d)
    order = np.argsort(time_d)
    assert_same_points(LightCurve(time_d[order], np.append(FLUX, star(slow_d))[order]))


def test_a_short_spell_at_a_faster_cadence_is_kept():
    time_d = np.append(np.arange(0, 200, 1 / 48), 201 + np.arange(1000) / 1440)
    flux = np.random.default_rng(6).normal(1, 1e-3, len(time_d))
    assert len(LightCurve(time_d, flux).time_d) == len(time_d)


@pytest.mark.parametrize("arrange", [np.arange(2 * len(TIME_D)), np.argsort(np.tile(TIME_D, 2), kind="stable")])
def test_a_copy_with_fewer_digits_is_no_faster_cadence(arrange):
    time_d, flux = np.append(TIME_D, TIME_D.round(5)), np.append(FLUX, FLUX.round(6))
    assert_same_points(LightCurve(time_d[arrange], flux[arrange]))


@pytest.mark.parametrize("delay_d", [0, 1e-5])
def test_products_at_two_levels_are_not_averaged(delay_d):
    with pytest.raises(InputError, match="several stars or products"):
        LightCurve(np.c_[TIME_D, TIME_D + delay_d].ravel(), np.c_[FLUX, 2 * FLUX].ravel())


@pytest.mark.parametrize("time_d", [TIME_D.round(3), (TIME_D - 2455000).astype("f4")], ids=["spreadsheet", "float32"])
def test_rounded_times_give_no_false_peak(time_d):
    def highest_above_1000_uhz(curve):
        spectrum = power_spectrum(curve)
        return spectrum.psd[int(1000 / spectrum.step_uhz) :].max()

    assert highest_above_1000_uhz(LightCurve(time_d, FLUX)) < 2 * highest_above_1000_uhz(CLEAN)


@pytest.mark.parametrize("share", [1, 0.7, 0.2])
def test_times_that_really_are_round_stay(share):
    time_d = np.arange(20_000)[np.random.default_rng(3).random(20_000) < share] / 1000
    assert LightCurve(time_d, star(time_d), time_unit="d").time_d == pytest.approx(time_d, abs=1e-6)


def test_random_times_are_all_kept():
    time_d = np.sort(np.random.default_rng(7).uniform(1500, 1527, 3000))
    assert np.array_equal(LightCurve(time_d, star(time_d)).time_d, time_d)


def test_hourly_bins_are_in_days():
    time_d = 1500 + np.arange(600) / 23.9999
    assert LightCurve(time_d, star(time_d)).time_d == pytest.approx(time_d)


@pytest.mark.parametrize("filler", [0.0, 1.0, "line"])
def test_a_filled_gap_is_a_gap(filler):
    flux = star(GRID_D) + 1e-4 * np.random.default_rng(4).normal(size=len(GRID_D))
    real = np.delete(np.arange(len(GRID_D)), np.r_[4000:4800, 6000:6010] if filler == "line" else np.r_[50, 4000:4800])
    filled = np.interp(np.arange(len(flux)), real, flux[real]) if filler == "line" else np.full(len(flux), filler)
    filled[real] = flux[real]
    assert LightCurve(GRID_D, filled).time_d == pytest.approx(GRID_D[real] - 2457000, abs=1e-6)


def test_a_gap_longer_than_the_data_may_be_ruled_across():
    real = np.r_[:1500, 7500:9000]
    flux = np.interp(np.arange(9000), real, np.random.default_rng(8).normal(1, 1e-3, len(real)))
    assert LightCurve(GRID_D, flux).time_d == pytest.approx(GRID_D[real] - 2457000, abs=1e-6)


def test_a_curve_interpolated_throughout_has_no_gaps():
    flux = np.interp(np.arange(9000), np.arange(0.4, 9000, 15), np.random.default_rng(9).normal(1, 1e-3, 600))
    assert len(LightCurve(GRID_D, flux).time_d) == len(GRID_D)


def test_single_zeros_for_missing_points_are_dropped():
    missing = np.arange(len(TIME_D)) % 400 == 9
    curve = LightCurve(TIME_D, np.where(missing, 0, FLUX - 1), flux_unit="relative")
    assert curve.time_d == pytest.approx(CLEAN.time_d[~missing], abs=1e-6)


@pytest.mark.parametrize("noise", [2e-4, 4e-4, 1e-3])
def test_zeros_among_coarse_values_are_measurements(noise):
    dmag = np.random.default_rng(5).normal(0, noise, len(TIME_D)).round(3)
    assert len(LightCurve(TIME_D, dmag, flux_unit="mag").time_d) == len(TIME_D)


def test_a_step_between_sectors_goes_though_the_star_varies_by_more():
    time_d = np.r_[np.arange(0, 26, 1 / 48), 27 + np.arange(20) / 48, np.arange(28, 38, 1 / 48)]
    flux = 1 + 0.05 * np.sin(2 * np.pi * time_d / 0.13)
    curve = LightCurve(time_d, 1e4 * flux * np.where(time_d > 26.5, 1.06, 1))
    assert curve.flux_ppm == pytest.approx(1e6 * (flux - 1), abs=3000)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_any_mixture_gives_rising_times_near_those_given_or_a_cause(seed):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        parts = [
            1500
            + rng.uniform(0, 3)
            + np.arange(rng.choice([1, 2, 7, 101, 600])) * rng.choice([0, 20, 120, 1800]) / 86400
            for _ in range(rng.integers(1, 5))
        ]
        time_d = np.concatenate([part[rng.random(len(part)) <= rng.choice([0.5, 1])] for part in parts])
        time_d = (np.sort(time_d) if rng.random() < 0.5 else time_d).round(rng.choice([2, 3, 4, 9]))
        flux = rng.normal(1, 1e-3, len(time_d)).round(rng.choice([2, 3, 9]))
        with suppress(InputError):
            curve = LightCurve(time_d, flux, time_unit="d")
            assert (np.diff(curve.time_d) > 0).all()
            assert np.isfinite(curve.flux_ppm).all()
            assert abs(curve.time_d[:, None] - time_d).min(axis=1).max() < 0.006


@pytest.mark.parametrize("minutes", [7, 20, 25])
def test_bins_finer_than_the_cadence_give_no_false_peak(minutes):
    true_d, width_d = 1500 + np.arange(1300) * 1765.5 / 86400, minutes / 1440
    flux = star(true_d) + 1e-4 * np.random.default_rng(10).normal(size=len(true_d))
    binned_d = 1500 + ((true_d - 1500) // width_d + 0.5) * width_d
    binned, true = (power_spectrum(LightCurve(time_d, flux)) for time_d in (binned_d, true_d))
    assert binned.cadence_s == pytest.approx(1765.5, rel=1e-3)
    assert binned.psd[100:].max() < 10 * true.psd[100:].max()


@pytest.mark.parametrize("as_phase", [False, True])
def test_a_folded_curve_is_refused_without_any_header(as_phase):
    phase = (TIME_D / 0.9001) % 1
    order = np.argsort(phase)
    with pytest.raises(InputError, match="folded"):
        LightCurve((phase if as_phase else 0.9001 * (phase - 0.5))[order], FLUX[order])
