import numpy as np
import pandas as pd
import pytest
from astropy.timeseries import LombScargle
from hypothesis import given
from hypothesis import strategies as st

from fliperclass import InputError, LightCurve, UsageError
from fliperclass.metadata import Metadata
from fliperclass.simulation import (
    LABELS,
    Observation,
    SimulatedStar,
    add_systematics,
    as_seen_by_tess,
    draw_observation,
    draw_star,
    observe,
    star_from_modes,
)

CONSTANT = SimulatedStar(6000)


def rng(seed=0):
    return np.random.default_rng(seed)


def amplitude(curve, frequency_uhz):
    return np.hypot(*LombScargle(curve.time_d, curve.flux_ppm).model_parameters(frequency_uhz * 0.0864)[1:])


def kepler_sine(frequency_uhz, noise_ppm=0.0, days=90):
    time_d = np.arange(0, days, 1765.5 / 86_400)
    flux = 1000 * np.sin(2 * np.pi * frequency_uhz * 0.0864 * time_d) + rng().normal(0, noise_ppm, len(time_d))
    return LightCurve.from_ppm(time_d, flux, Metadata(mission="Kepler"))


@pytest.mark.parametrize("cadence_s", [20, 120, 200, 600, 1800])
@pytest.mark.parametrize(("tmag", "hourly_ppm"), [(10, 203), (12, 595), (14, 2285)])  # Stassun et al. 2018
def test_noise_follows_magnitude_and_cadence(tmag, hourly_ppm, cadence_s):
    curve = observe(CONSTANT, Observation(cadence_s, tmag=tmag), rng()).curve
    assert 0.8 < curve.flux_ppm.std() / (hourly_ppm * np.sqrt(3600 / cadence_s)) < 1.02  # TESS does a little better
    assert curve.flux_ppm.std() == pytest.approx(curve.error_ppm, rel=0.06)


@pytest.mark.parametrize("tmag", [6, 8, 10, 12, 14])
def test_noise_is_that_of_the_quieter_stars_in_flight(shared, tmag):
    table = pd.read_csv(shared / "catalogs/huber2022_tess_scatter.csv.gz")
    measured = table[(table.tmag - tmag).abs() < 0.15].scatter_2min_ppm.quantile(0.25)
    assert Observation(120, tmag=tmag).noise_ppm == pytest.approx(measured, rel=0.15)


@pytest.mark.parametrize(
    ("cadence_s", "true_uhz", "seen_uhz", "share"),
    [(1800, 250, 250, 0.6986), (1800, 400, 155.5556, 0.3406), (120, 400, 400, 0.9962), (120, 6000, 2333.3333, 0.3406)],
)
def test_exposures_smear_and_alias_a_mode(cadence_s, true_uhz, seen_uhz, share):
    star = star_from_modes("delta_scuti", 7500, true_uhz, 1000, rng())
    curve = observe(star, Observation(cadence_s, level="clean"), rng()).curve
    assert amplitude(curve, seen_uhz) == pytest.approx(1000 * share, rel=1e-3)


def test_neighbours_dilute_the_star():
    star = star_from_modes("gamma_dor", 7000, 10, 1000, rng())
    curve = observe(star, Observation(120, level="clean", dilution=0.3), rng()).curve
    assert (amplitude(curve, 10), curve.meta.crowdsap) == pytest.approx((700, 0.7), rel=1e-3)


def test_a_sector_has_a_gap_of_about_a_day_in_its_middle():
    for seed in range(20):
        time_d = observe(CONSTANT, Observation(), rng(seed)).curve.time_d
        after = np.searchsorted(time_d, 13.3)
        assert 0.9 < time_d[after] - time_d[after - 1] < 4
    assert np.allclose(np.diff(observe(CONSTANT, Observation(gaps=False), rng()).curve.time_d), 1 / 48)


def test_the_three_levels_show_one_star():
    star = draw_star("solar_like", rng(), "red_clump")
    clean, noisy, faulty = (observe(star, Observation(level=level), rng()) for level in ("clean", "noisy", "sysnoisy"))
    white = noisy.curve.flux_ppm - clean.curve.flux_ppm
    assert white.std() == pytest.approx(noisy.noise_ppm, rel=0.06)
    systematics = faulty.curve.flux_ppm - noisy.curve.flux_ppm
    assert systematics.std() > 10
    assert np.ptp(systematics - faulty.parts["systematics"]) < 1e-6


def test_uncorrected_products_drift_more_than_pdcsap():
    def systematics(product):
        how = Observation(level="sysnoisy", product=product)
        return np.median([observe(CONSTANT, how, rng(seed)).parts["systematics"].std() for seed in range(30)])

    assert (
        0.2 * Observation().noise_ppm
        < systematics("spoc")
        < Observation().noise_ppm
        < systematics("qlp")
        < systematics("tglc")
    )


def test_overcorrection_takes_a_slow_variation_from_pdcsap_and_leaves_it_in_sap():
    star = star_from_modes("lpv", 3300, 0.2, 100_000, rng())
    curve = observe(star, Observation(level="sysnoisy", overcorrected=True), rng()).curve
    assert amplitude(LightCurve.from_ppm(curve.time_d, curve.raw_ppm), 0.2) == pytest.approx(100_000, rel=0.1)
    assert curve.flux_ppm.std() < 0.45 * curve.raw_ppm.std()


@given(st.sampled_from(LABELS), st.integers(0, 2**32), st.floats(1, 90), st.floats(120, 3600), st.floats(-1, 20))
def test_any_observation_gives_a_sound_curve_that_is_the_sum_of_its_parts(label, seed, days, cadence_s, tmag):
    random = rng(seed)
    seen = observe(
        draw_star(label, random), draw_observation(random, days=days, cadence_s=cadence_s, tmag=tmag), random
    )
    assert (np.diff(seen.curve.time_d) > 0).all()
    assert seen.curve.time_d[-1] < days + 0.1
    white = seen.curve.flux_ppm - sum(seen.parts.values())
    assert white.std() == pytest.approx(seen.noise_ppm, rel=4 / np.sqrt(len(white)))


@pytest.mark.parametrize(
    "fields",
    [{"cadence_s": 0}, {"cadence_s": np.nan}, {"days": 1e9}, {"level": "loud"}, {"days": 3000, "cadence_s": 2}],
)
def test_an_impossible_observation_is_refused(fields):
    with pytest.raises(UsageError):
        Observation(**fields)


@pytest.mark.parametrize("cadence_s", [120, 600, 1800])
@pytest.mark.parametrize("frequency_uhz", [5, 230])
def test_a_kepler_curve_gets_the_band_and_cadence_of_tess(cadence_s, frequency_uhz):
    curve = as_seen_by_tess(kepler_sine(frequency_uhz), Observation(cadence_s, level="clean"), rng()).curve
    assert np.median(np.diff(curve.time_d)) * 86_400 == pytest.approx(cadence_s)
    assert 25 < np.ptp(curve.time_d) <= 27.4
    assert amplitude(curve, frequency_uhz) == pytest.approx(850, rel=0.02)


@pytest.mark.parametrize("cadence_s", [120, 1800])
def test_a_kepler_curve_keeps_its_own_noise_and_gains_that_of_tess(cadence_s):
    how = Observation(cadence_s, tmag=10)
    real = kepler_sine(5, noise_ppm=300)
    seen = as_seen_by_tess(real, how, rng())
    expected = np.hypot(how.noise_ppm, 0.85 * 300 * np.sqrt(1765.5 / cadence_s))
    assert np.diff(seen.curve.flux_ppm).std() / np.sqrt(2) == pytest.approx(expected, rel=0.07)
    assert seen.noise_ppm == pytest.approx(expected, rel=0.07)
    assert real.meta.mission == "Kepler"


def test_a_real_gap_is_not_filled():
    real = kepler_sine(5, days=27)
    kept = np.abs(real.time_d - 6) > 1
    real = LightCurve.from_ppm(real.time_d[kept], real.flux_ppm[kept], real.meta)
    assert np.abs(as_seen_by_tess(real, Observation(120, gaps=False), rng()).curve.time_d - 6).min() > 0.95


def test_too_short_a_curve_is_refused():
    with pytest.raises(InputError, match="only 25 points"):
        as_seen_by_tess(kepler_sine(5, days=0.5), Observation(), rng())


def test_added_systematics_scale_with_their_strength_and_leave_the_curve_alone():
    curve = observe(CONSTANT, Observation(tmag=11), rng()).curve
    before = curve.flux_ppm.copy()
    once, twice = (add_systematics(curve, rng(), "qlp", strength).curve.flux_ppm - before for strength in (1, 2))
    assert once.std() > 100
    assert np.allclose(twice, 2 * once)
    assert np.array_equal(curve.flux_ppm, before)
