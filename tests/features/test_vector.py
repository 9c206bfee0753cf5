import numpy as np
import pytest
from curves import curve, eclipses, noise, sine, times
from hypothesis import given, settings
from hypothesis import strategies as st

import fliperclass
from fliperclass.errors import InputError
from fliperclass.features import FEATURES, describe
from fliperclass.signal import segment, segments
from fliperclass.signal.sinusoid import cos_sin

TIME_D = times()


def measured(flux, time_d=TIME_D, **more):
    features = describe(segment(curve(time_d, flux + noise(time_d), **more))).survey
    return features, dict(zip(FEATURES.meanings, features.vector, strict=True))


@given(st.floats(-0.5, 0.5, width=32))
def test_cos_sin_agrees_with_numpy(cycles):
    assert cos_sin(np.float32(cycles)) == pytest.approx(
        (np.cos(2 * np.pi * cycles), np.sin(2 * np.pi * cycles)), abs=5e-7
    )


@pytest.mark.parametrize("cadence_s", [120, 1800])
def test_fourier_terms_come_back(cadence_s):
    time_d = times(cadence_s)
    angle = 2 * np.pi * 0.9 * time_d
    _, inputs = measured(1e5 * np.cos(angle + 1) + 3e4 * np.cos(2 * angle + 2 + 0.7), time_d)
    assert 10 ** inputs["main_frequency"] == pytest.approx(0.9, rel=1e-3)
    assert 10 ** inputs["harmonic_2_ratio"] == pytest.approx(0.3, rel=0.03)
    assert np.arctan2(inputs["harmonic_2_sin"], inputs["harmonic_2_cos"]) == pytest.approx(0.7, abs=0.03)


def test_other_peaks_come_back_in_order():
    _, inputs = measured(sine(TIME_D, 150, 3000) + sine(TIME_D, 17, 500) + sine(TIME_D, 201, 1500))
    assert [10 ** inputs[f"peak_{p}_frequency"] / 0.0864 for p in (2, 3)] == pytest.approx([201, 17], rel=0.003)
    assert 10 ** inputs["peak_3_ratio"] == pytest.approx(1 / 6, rel=0.05)


def test_eclipses_give_their_depth_and_spacing():
    _, inputs = measured(eclipses(TIME_D))
    assert (10 ** inputs["dips_spacing"] - 1) / 10 == pytest.approx(3.1, rel=0.003)
    assert 100 * 10 ** inputs["dips_depth"] == pytest.approx(50_000, rel=0.1)


def test_noise_has_the_same_texture_at_every_scale():
    _, inputs = measured(0.0)
    assert [inputs[f"bend_{hours}h"] for hours in ("0.5", "1", "2", "4", "8")] == pytest.approx([0.08] * 5, abs=0.1)


def test_hybrids_need_peaks_of_both_kinds():
    assert measured(sine(TIME_D, 15, 600) + sine(TIME_D, 170, 2000))[0].hybrid
    assert not measured(sine(TIME_D, 170, 2000))[0].hybrid
    assert not measured(sine(TIME_D, 15, 2000))[0].hybrid


@pytest.mark.parametrize(("raw_ppm", "erased"), [(40_000, True), (3000, False)])
def test_only_a_large_variation_of_the_raw_flux_counts_as_erased(raw_ppm, erased):
    assert (measured(0.0, raw_ppm=sine(TIME_D, 0.4, raw_ppm) + noise(TIME_D))[1]["erased"] > 0) == erased


@settings(max_examples=150)
@given(
    st.integers(0, 10**6),
    st.sampled_from([20, 120, 815, 1800, 3600]),
    st.integers(200, 1500),
    st.sampled_from(["even", "random", "clumps"]),
    st.sampled_from(["noise", "spike", "step", "rounded", "wild", "ramp"]),
    st.sampled_from([1e-6, 1.0, 1e9]),
)
def test_any_curve_gives_finite_inputs_or_a_cause(seed, cadence_s, points, sampling, shape, scale):
    rng = np.random.default_rng(seed)
    steps = {"even": 1.0, "random": rng.exponential(size=points), "clumps": 1 + 300.0 * (rng.random(points) < 0.02)}
    time_d = np.cumsum(np.ones(points) * steps[sampling]) * cadence_s / 86400
    flux = {
        "noise": rng.normal(size=points),
        "spike": 1.0 * (np.arange(points) == rng.integers(points)),
        "step": 1.0 * (np.arange(points) > rng.integers(points)),
        "rounded": np.round(0.3 * rng.normal(size=points)),
        "wild": rng.standard_cauchy(points),
        "ramp": time_d,
    }[shape]
    try:
        parts = [describe(part) for part in segments(curve(time_d, scale * flux))]
    except InputError as error:
        assert str(error)
    else:
        assert all(np.isfinite(part.survey.vector).all() and np.isfinite(part.fliper.values).all() for part in parts)


@pytest.mark.parametrize("ppm", [1e17, 1e20, 1e29])
def test_a_flux_that_would_overflow_gets_an_error_and_no_class(ppm):
    flux = noise(TIME_D) + ppm * np.maximum(np.sin(9 * TIME_D) - 0.3, 0)
    row = fliperclass.classify(curve(TIME_D, flux)).iloc[0]
    assert (row.status, row.class_name) == ("error", "")
    assert "far more than any star's can" in row.message
