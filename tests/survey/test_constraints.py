"""What Teff, the period, filters and a detection do to the networks' answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fliperclass.classes import CLASSES
from fliperclass.features import FEATURES
from fliperclass.models.constraints import constrained

NAMES = list(CLASSES)


def certain(name):
    return np.array([[float(other == name) for other in NAMES]])


def vector(period_d=1.0, high_pass_uhz=0.0, low_pass_uhz=np.inf, r21=0.4, cadence_s=120):
    values = dict.fromkeys(["main_frequency", "corrected_main_frequency"], -np.log10(period_d))
    values |= {"high_pass": np.log10(1 + high_pass_uhz), "low_pass": np.log10(1 + 5000 / low_pass_uhz)}
    values["cadence"] = np.log10(cadence_s)
    values |= dict.fromkeys(["harmonic_2_ratio", "corrected_harmonic_2_ratio"], np.log10(r21))
    return np.array([[values.get(name, 0.0) for name in FEATURES.meanings]])


@pytest.mark.parametrize(
    ("name", "teff", "data", "detected", "answer"),
    [
        ("cepheid", np.nan, {"period_d": 0.5}, False, "unknown"),
        ("cepheid", 6000, {"period_d": 5}, False, "cepheid"),
        ("rr_lyrae", 6500, {"period_d": 4}, False, "unknown"),
        ("rr_lyrae", 6500, {"period_d": 0.6}, False, "rr_lyrae"),
        ("rr_lyrae", 6500, {"period_d": 0.3, "r21": 0.02}, False, "rr_lyrae"),
        ("rr_lyrae", np.nan, {"period_d": 0.6, "r21": 0.02}, False, "rotation"),
        ("roap", 7500, {}, False, "roap"),
        ("roap", 6000, {"cadence_s": 1800}, False, "rotation"),
        ("beta_cephei", 5400, {}, False, "delta_scuti"),
        ("beta_cephei", 3400, {}, False, "unknown"),
        ("gamma_dor", 15_000, {}, False, "spb"),
        ("solar_like", 9500, {}, True, "unknown"),
        ("eclipsing", 40_000, {"period_d": 0.1}, False, "eclipsing"),
        ("quiet", np.nan, {"high_pass_uhz": 5}, False, "quiet"),
        ("quiet", np.nan, {"high_pass_uhz": 15}, False, "unknown"),
        ("quiet", np.nan, {"low_pass_uhz": 60}, False, "unknown"),
        ("solar_like", np.nan, {"low_pass_uhz": 900}, False, "unknown"),
        ("solar_like", np.nan, {"low_pass_uhz": 900}, True, "solar_like"),
    ],
)
def test_a_class_that_is_ruled_out_gives_way(name, teff, data, detected, answer):
    result = constrained(
        certain(name), NAMES, vector(**data), np.array([teff]), np.array([0.005 if detected else np.nan])
    )
    np.testing.assert_array_equal(result, certain(answer))


@pytest.mark.parametrize(
    ("name", "false_alarm", "answer"),
    [
        ("quiet", 1e-3, "solar_like"),
        ("rotation", 1e-3, "solar_like"),
        ("rotation", np.nan, "rotation"),
        ("eclipsing", 1e-9, "eclipsing"),
    ],
)
def test_a_detection_outranks_only_noise_and_spots(name, false_alarm, answer):
    result = constrained(certain(name), NAMES, vector(), np.array([np.nan]), np.array([false_alarm]))
    assert NAMES[result.argmax()] == answer


@given(st.integers(0, 10**6), st.floats(2000, 50_000), st.floats(0.02, 30), st.floats(0, 0.01))
def test_probabilities_still_sum_to_one(seed, teff, period_d, false_alarm):
    chances = np.random.default_rng(seed).dirichlet(np.full(len(NAMES), 0.2), 1)
    chances = constrained(chances, NAMES, vector(period_d, seed % 20), np.array([teff]), np.array([false_alarm]))
    assert chances.min() >= 0
    assert chances.sum() == pytest.approx(1)
